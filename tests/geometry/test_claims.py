"""The restricted eigenvalue and the net lemma: true versions pass, and false ones do not."""

from dataclasses import replace

import pytest

from sparsecheck.auditing import audit
from sparsecheck.claims.net_lemma import NET_LEMMA, NET_LEMMA_SHARP
from sparsecheck.claims.restricted_eigenvalue import RESTRICTED_EIGENVALUE as RE
from sparsecheck.claims.restricted_eigenvalue import RESTRICTED_EIGENVALUE_SHARP as RE_SHARP
from sparsecheck.runner import Run


def briefly(property, **constants):
    brief = replace(property, required=50, search=0, remarks=())
    return audit(brief, constants=constants, run=Run(effort="quick", jobs=1)).results[0]


@pytest.mark.parametrize(
    ("property", "constants"),
    [
        (RE_SHARP, {}),
        (RE, {"coherence": 13}),
        (RE, {"coherence": "(15+sqrt(97))/2"}),
        (RE, {"coherence": 8, "kappa2": "2/7"}),
        (RE, {"coherence": 0.5, "kappa2": 0}),
        (NET_LEMMA_SHARP, {}),
        (NET_LEMMA, {"radius": "1/2", "factor": "32/17"}),
        (NET_LEMMA, {"radius": "(sqrt(6)-sqrt(2))/2"}),
        (NET_LEMMA, {"radius": "1e-4", "factor": "1.0000001"}),
    ],
)
def test_true_versions_pass(property, constants):
    assert briefly(property, **constants).status == "passed"


@pytest.mark.parametrize(
    ("property", "constants"),
    [
        (RE_SHARP, {"kappa2": "1.02*50/91"}),
        (RE_SHARP, {"coherence": 13.72}),
        (RE, {"coherence": "0.98*(15+sqrt(97))/2"}),
        (RE, {"coherence": 8, "kappa2": "1.02*2/7"}),
        (RE, {"coherence": 30.5, "kappa2": "1.02*26.5**2/(30.5*29.5)"}),
        (RE, {"coherence": 3, "kappa2": "0.001"}),
        (NET_LEMMA_SHARP, {"factor": "0.98*512/449"}),
        (NET_LEMMA_SHARP, {"radius": 0.255}),
        (NET_LEMMA, {"radius": "1.02*(sqrt(6)-sqrt(2))/2"}),
        (NET_LEMMA, {"radius": "1/2", "factor": "0.98*32/17"}),
        (NET_LEMMA, {"radius": 3, "factor": 1000}),
    ],
)
def test_two_percent_past_sharp_is_refuted_with_a_small_file(property, constants):
    result = briefly(property, **constants)
    assert result.figures["outcome"] == "refuted"
    assert len(result.counterexamples[0].content) < 25_000


def test_search_alone_comes_within_five_percent_and_every_declaration_verifies():
    property = replace(NET_LEMMA, claim=replace(NET_LEMMA.claim, id="alone"))
    result = audit(property, constructions=False, run=Run(seed=7, jobs=1)).results[0]
    bound = result.claim.bounds[0]
    assert (result.status, bound.origin) == ("passed", "searched")
    assert result.claim.nontrivial >= 200
    assert 0.95 <= bound.closest / bound.sharp_ratio <= 1 + 1e-6
    assert len(result.claim.remarks) == len(property.remarks)
    assert all(premise.necessity for premise in result.claim.premises)
