"""`restricted_eigenvalue` keeps to its limits of work, time and memory, and stops once it is done."""

import math
from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from properties.library.inputs import LAYOUTS, counting, examples, generators, patched
from properties.library.references import assert_close
from sparsecheck.claims.library.bracket import assert_bracket_is_sound
from sparsecheck.claims.library.calls import one_of
from sparsefit import restricted_eigenvalue
from sparsefit.restricted import bracket, branching, meter
from sparsefit.restricted.bounds import verified_inverse
from sparsefit.restricted.descent import Incumbent
from sparsefit.restricted.gram import Gram
from sparsefit.restricted.meter import Meter


@examples(0.2)
@given(work=st.floats(1e5, 2e7), by_clock=st.booleans(), rng=generators())
def test_a_search_that_cannot_finish_uses_its_limit_and_little_more(work, by_clock, rng):
    """The clock is one that advances with the work done."""
    X = rng.normal(size=(30, 32))
    limit = {"budget": work / 1e9} if by_clock else {"budget": None, "work": work}
    spent = [0.0]
    charge = Meter.charge

    def charging(self, units):
        assert units > 0
        spent[0] += units
        charge(self, units)

    clock = mock.Mock(monotonic=lambda: 100 + spent[0] / 1e9)
    with (
        patched(one_of(rng, [{}, {"restricted.gram._LARGEST_STORED": 0}])),
        mock.patch.object(Meter, "charge", charging),
        mock.patch.object(meter, "time", clock),
        counting(Gram, "times") as products,
    ):
        found = restricted_eigenvalue(one_of(rng, LAYOUTS)(X), 3, cone=0.5, **limit)
    assert_bracket_is_sound(X, 3, found, 0.5)
    assert not found.closed and 0.2 * work <= spent[0] <= work + 5e6
    assert products.call_count <= 5 + work / 1e5


@examples(0.3)
@given(work=st.floats(1, 1e9), shares=st.lists(st.floats(0.01, 1.5), max_size=6))
def test_a_reservation_is_paid_for_and_leaves_something(work, shares):
    counter = Meter(None, work)
    for share in shares:
        before = counter.remaining
        granted = counter.reserve(share * before)
        assert counter.remaining == before - granted * share * before > 0 and (granted or share > 0.5)
    counter.charge(counter.remaining)
    assert counter.exhausted


@examples(0.2)
@given(d=st.integers(4, 30), s=st.integers(1, 3), rng=generators())
def test_the_search_ends_as_soon_as_the_bracket_is_closed(d, s, rng):
    """Orthogonal columns close it by the first bound, and a column of zeros before that."""
    lengths = rng.permutation(np.r_[one_of(rng, [0, 1]), rng.uniform(2, 3, d - 1)])
    with (
        counting(Incumbent, "offer") as offers,
        counting(bracket, "verified_inverse") as inverses,
        counting(bracket, "branch_and_bound") as branches,
    ):
        found = restricted_eigenvalue(one_of(rng, LAYOUTS)(np.diag(lengths)), s)
    assert found.closed and not (offers.called or inverses.called or branches.called)
    assert_close(np.array([found.lower, found.upper]), np.full(2, lengths.min() / d))
    assert_bracket_is_sound(np.diag(lengths), s, found)


@examples(0.1)
@given(
    n=st.integers(300, 500), d=st.integers(200, 300), layout=st.sampled_from(LAYOUTS), stored=st.booleans()
)
def test_the_work_that_is_charged_is_near_the_count_of_products(n, d, layout, stored):
    """Blocked products are cheaper than their count, and sparse ones and small calls are dearer."""
    X, columns = np.random.default_rng(0).normal(size=(n, d)), np.arange(d // 2)
    counter = Meter(None, 1e15)

    def assert_costs(products, step):
        before = counter.remaining
        result = step()
        assert products / 30 <= before - counter.remaining <= 50 * products
        return result

    with patched({} if stored else {"restricted.gram._LARGEST_STORED": 0}):
        gram = assert_costs(n * d * d * stored, lambda: Gram(layout(X), counter))
    assert_costs(n * d * d * (not stored), lambda: gram.off_diagonal)
    assert_costs(len(columns) ** 2 * (1 if stored else n), lambda: gram.block(columns))
    assert_costs(d * (len(columns) if stored else n), lambda: gram.times(columns, np.ones(len(columns))))
    inverse = assert_costs(d**3 * stored, lambda: verified_inverse(gram))
    assert_costs(200 * d * d, lambda: branching._list_supports(gram, 2, 1.0, None))
    if inverse is not None:
        assert_costs(d**3, lambda: inverse.overall_bound(gram, 2))
        # A step that cannot be paid for is not begun.
        counter.charge(counter.remaining - 100)
        assert verified_inverse(gram) is None and branching._list_supports(gram, 2, 1.0, None) is None
        assert branching.branch_and_bound(Incumbent(gram, 2, 1.0, 1e-6), None) == 0


@examples(0.15)
@given(d=st.integers(5, 7), limit=st.sampled_from(["_MOST_QUEUED", "_LARGEST_BRANCHED"]), rng=generators())
def test_past_a_limit_of_memory_the_bracket_is_left_open_and_sound(d, limit, rng):
    X = rng.normal(size=(d - 1, d))
    with patched({f"restricted.branching.{limit}": 1}), counting(branching, "_refine") as sectors:
        found = restricted_eigenvalue(X, 2, cone=0.1, budget=None, work=1e10)
    assert_bracket_is_sound(X, 2, found, 0.1)
    assert all(call.args[0].s == 1 for call in sectors.call_args_list)


@examples(0.3)
@given(d=st.integers(2, 12), s=st.integers(2, 12))
def test_supports_are_listed_while_their_entries_are_within_the_limit(d, s):
    s = min(s, d)
    entries = math.comb(d, s) * s
    for limit in (entries, entries - 1):
        with patched({"restricted.branching._MOST_SUPPORT_ENTRIES": limit}):
            assert branching.enumerable(d, s) == (limit == entries) and branching.enumerable(d, 1)
    assert branching.enumerable(100 + d, 99 + d) and not branching.enumerable(10**6, 1000 * s)
