"""The neighbourhood of one case: which fields can vary, and how, found by trying."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from sparsecheck.search.evaluator import Evaluator, Outcome
from sparsecheck.search.gauge import Gauge, Reading
from sparsecheck.search.habits import Floats, Habits, habits_of
from sparsecheck.search.motions import Exact, Motion, fractions, motions
from sparsespec.claim import Case, Claim

# A change is smooth if it is under _SMALL at the first nudge, or shrinks with the nudge at the second.
_NUDGES = (2.0**-30, 2.0**-40)
_SMALL = 1e-6
_TRIES_OUTSIDE = 6
# Of the sizes that floats can steer by.
_RANGE = 1e140
# How much a field on a plateau is enlarged.
_DEEPER = 64
_MOST_SURVEYED = 300


def quantity(value: Any) -> bool:
    """Whether a field holds real numbers. Ints, masks, strings and lists of ints count or name things."""
    if isinstance(value, np.ndarray):
        return value.size > 0 and (value.dtype.kind in "iuf" or isinstance(value.flat[0], (Fraction, int)))
    if isinstance(value, (list, tuple)):
        return bool(value) and all(isinstance(entry, (float, Fraction)) for entry in value)
    return isinstance(value, (float, np.floating, Fraction))


def within_range(case: Case) -> bool:
    """Whether floats can steer a search from here, with room for squares."""
    sizes = (np.abs(np.ravel(value)).max() for value in case.values() if quantity(value))
    return all(size == 0 or 1 / _RANGE < size < _RANGE for size in sizes)


def survey(claim: Claim, cases: Sequence[Case], free: frozenset[str] = frozenset()) -> dict[str, Habits]:
    """The habits of each field that can vary. A `free` one has none."""
    mentioned = {name for premise in claim.premises for name in claim.names_used(premise)}
    values: dict[str, list[Floats]] = {}
    for case in cases[:: len(cases) // _MOST_SURVEYED + 1]:
        for name, value in case.items():
            if quantity(value):
                values.setdefault(name, []).append(np.asarray(value).astype(float))
    with np.errstate(all="ignore"):
        found = {
            name: Habits() if name in free else habits_of(each, in_premises=name in mentioned)
            for name, each in values.items()
            if len({x.ndim for x in each}) == 1
        }
    return {name: habits for name, habits in found.items() if habits is not None}


@dataclass(frozen=True)
class Field:
    name: str
    motion: Motion
    habits: Habits
    scale: float  # a power of two near the largest parameter
    size: float  # the same for the value


@dataclass(frozen=True)
class Visit:
    """A point of a space, judged."""

    parameters: Exact
    outcome: Outcome
    reading: Reading
    habitual: bool

    @property
    def admissible(self) -> bool:
        return self.habitual and self.outcome.admissible


class Space:
    """The cases that differ from `origin` in `fields`, as points with one coordinate for each parameter."""

    def __init__(self, evaluator: Evaluator, gauge: Gauge, origin: Case, fields: Sequence[Field]) -> None:
        self.evaluator, self.gauge, self.origin, self.fields = evaluator, gauge, origin, fields
        counts = [len(field.motion.start) for field in fields]
        self.slices = [slice(end - count, end) for end, count in zip(np.cumsum(counts), counts, strict=True)]
        self.start: Exact = np.concatenate([np.empty(0, object), *(field.motion.start for field in fields)])
        self.scales: Floats = np.repeat([field.scale for field in fields], counts)

    def coordinates(self, parameters: Exact) -> Floats:
        return np.asarray(parameters.astype(float) / self.scales)

    def parameters(self, coordinates: Floats) -> Exact:
        return np.array(list(map(Fraction, (coordinates * self.scales).tolist())), object)

    def nudged(self, parameters: Exact, j: int, step: float) -> Exact:
        moved = parameters.copy()
        moved[j] += Fraction(step * self.scales[j])
        return moved

    def visit(self, parameters: Exact) -> Visit | None:
        """None where the claim cannot be read."""
        built = self._built(parameters)
        return None if built is None else self._read(parameters, self.evaluator(built[0]), *built[1:])

    def visit_inside(self, parameters: Exact) -> Visit | float:
        """The visit if the point is admissible. Else how far outside it is, found without the conclusion."""
        if (built := self._built(parameters)) is None:
            self.evaluator.charge(self.origin)
            return np.inf
        case, rooms, habitual = built
        if not habitual:
            self.evaluator.charge(case)
            return float(-rooms[rooms < 0].sum())
        outcome = self.evaluator(case, inside_only=True)
        if outcome is not None and not outcome.admissible:
            leaves = [leaf for premise in outcome.premises for leaf in premise.leaves]
            return sum(leaf.gap or 1.0 for leaf in leaves if not leaf.holds)
        visit = self._read(parameters, outcome, rooms, habitual)
        return visit if visit is not None and visit.admissible else np.inf

    def _built(self, parameters: Exact) -> tuple[Case, Floats, bool] | None:
        """The case, the room left in its habits, and whether it keeps them."""
        case, rooms, habitual = dict(self.origin), [], True
        for field, part in zip(self.fields, self.slices, strict=True):
            try:
                value = field.motion.build(parameters[part])
            except ZeroDivisionError:
                return None
            if not field.habits.shaped(value):
                return None
            room, kept = field.habits.slacks(value)
            rooms.append(room / field.size)
            habitual &= kept
            before = case[field.name]
            case[field.name] = type(before)(value) if isinstance(before, (list, tuple)) else value[()]
        return case, np.concatenate(rooms), habitual

    def _read(
        self, parameters: Exact, outcome: Outcome | None, rooms: Floats, habitual: bool
    ) -> Visit | None:
        reading = None if outcome is None else self.gauge.read(outcome)
        if outcome is None or reading is None:
            return None
        reading = replace(reading, slacks=np.concatenate([reading.slacks, rooms]))
        return Visit(parameters, outcome, reading, habitual and not self.gauge.owed_to_rounding(outcome))


def explore(
    evaluator: Evaluator, case: Case, habits: Mapping[str, Habits], rng: np.random.Generator
) -> Space | None:
    """Give each field the freest motion along which the claim changes smoothly. None if nothing can move."""
    outcome = evaluator(case)
    for definition in evaluator.claim.definitions:
        # A field that the claim can compute, such as a minimizer, must follow the others.
        if definition.__name__ in case:
            without = {name: value for name, value in case.items() if name != definition.__name__}
            if (recomputed := evaluator(without)) is not None and recomputed.admissible:
                case, outcome = without, recomputed
    if outcome is None:
        return None
    gauge = Gauge(outcome, rounded=any(each.rounded for each in habits.values()))
    before = gauge.read(outcome)
    if before is None:
        return None
    fields = []
    for name in case:
        if name in habits and quantity(case[name]):
            value = fractions(case[name])
            for motion in _keeping_equalities(evaluator, gauge, case, name, value, habits[name], rng):
                field = Field(name, motion, habits[name], _power_of_two(motion.start), _power_of_two(value))
                alone = Space(evaluator, gauge, case, [field])
                change = _change(alone, before, _NUDGES[0], rng)
                if change < _SMALL or (
                    change < np.inf and _change(alone, before, _NUDGES[1], rng) < change / 16
                ):
                    # A field that makes no difference here may make one further on, unless it holds indices.
                    if change:
                        fields.append(field)
                    elif not (field.habits.natural or _is_derived(alone)):
                        fields.append(_deeper_in_its_plateau(alone, before))
                    break
    return Space(evaluator, gauge, case, fields) if fields else None


def _keeping_equalities(
    evaluator: Evaluator,
    gauge: Gauge,
    case: Case,
    name: str,
    value: Exact,
    habits: Habits,
    rng: np.random.Generator,
) -> list[Motion]:
    """The motions, but first one with fixed lengths if that keeps equalities which the freest would break.

    Rounding can restore a linear equality exactly, and not one such as "the columns are equally long".
    """
    found = list(motions(value))

    def breaks(motion: Motion) -> bool:
        alone = Space(evaluator, gauge, case, [Field(name, motion, habits, _power_of_two(motion.start), 1.0)])
        moved = _nudged(alone, _NUDGES[0], rng)
        return moved is None or bool(moved.reading.misses.any())

    if gauge.has_equalities and breaks(found[0]):
        return [
            *itertools.islice((each for each in found if each.keeps_lengths and not breaks(each)), 1),
            *found,
        ]
    return found


def _deeper_in_its_plateau(alone: Space, before: Reading) -> Field:
    """Enlarge a field whose size makes no difference, so that the climb does not stall where it begins to."""
    field = alone.fields[0]
    larger = alone.visit(alone.start * _DEEPER)
    if larger is None or not larger.admissible or larger.reading.gain != before.gain:
        return field
    return replace(field, motion=replace(field.motion, start=larger.parameters), scale=field.scale * _DEEPER)


def _is_derived(alone: Space) -> bool:
    """Whether the only field of a space is overwritten before the claim sees it."""
    name = alone.fields[0].name
    moved = alone.visit(alone.start + alone.parameters(np.full(len(alone.start), _NUDGES[0])))
    return moved is None or np.array_equal(moved.outcome.case[name], alone.origin[name])


def _nudged(space: Space, size: float, rng: np.random.Generator) -> Visit | None:
    """Outside the premises a start is often false by a tie, which only some nudges break the right way."""
    for turn in range(_TRIES_OUTSIDE if space.evaluator.looks_outside else 1):
        steps = size * rng.uniform(-1 if turn else 0.2, 1, len(space.start))
        if len(steps) and (visit := space.visit(space.start + space.parameters(steps))):
            return visit
    return None


def _change(space: Space, before: Reading, size: float, rng: np.random.Generator) -> float:
    after = _nudged(space, size, rng)
    if after is None:
        return np.inf
    changes = [
        (after.reading.gain - before.gain) / max(abs(before.gain), 1),
        *(after.reading.slacks[: len(before.slacks)] - before.slacks),
        *(after.reading.misses - before.misses),
    ]
    return float(np.abs(changes).max())


def _power_of_two(values: Exact) -> float:
    largest = float(np.abs(values.astype(float)).max(initial=0))
    return float(2.0 ** np.round(np.log2(largest))) if largest else 1.0
