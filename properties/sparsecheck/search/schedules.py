"""How the evaluations are shared among the climbs from several starts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from sparsecheck.search.climbing import PAST_ONE, REFUTING, Climb
from sparsecheck.search.evaluator import Evaluator
from sparsecheck.search.evolving import Evolution
from sparsecheck.search.habits import Habits
from sparsecheck.search.rounding import simplest
from sparsecheck.search.space import Visit, explore
from sparsespec.claim import Case

# Shares of the evaluations. The rest goes to climbing on from the best point.
_FOR_STARTS = 0.5
_FOR_ONE_START = 0.3
_FOR_ONE_ENLARGED = 1.0
_FOR_ROUNDING = 0.08
# The share of each climb's evaluations that is kept for hops.
_FOR_HOPS = 0.1
# How far each further climb is thrown from the best point, to leave a kink or a local maximum.
_KICKS = (1e-4, 0.1, 1e-4, 0.5)
# Idle steps before giving up. The leader gets longer, since the metric is slow to learn a narrow valley.
_PATIENCE = 4
_LEADERS_PATIENCE = 15
# Climbs within this share of the lead are neck and neck.
_CLOSE = 0.03
# Climbs that take turns get this many times the evaluations, and the seconds, of one stage.
_STAGES_IN_TURN = 2
# An evolution runs in spells of this share, while each closes this share of the way that is left.
_FOR_ONE_SPELL = 0.15
_CLOSING_IN = 0.05
_PER_PARAMETER = 80  # evaluations, if that makes a shorter spell
_MOST_SPELLS = 8


@dataclass
class Climbs:
    """The climbs that have been made on one conclusion."""

    evaluator: Evaluator
    habits: Mapping[str, Habits]
    evaluations: int
    rng: np.random.Generator
    made: list[Climb] = field(default_factory=list)

    @property
    def highest(self) -> float:
        return max((climb.best.reading.gain for climb in self.made), default=0.0)

    def rounded_best(self) -> Visit | None:
        """The highest point, or else the next, in small numbers that meet the premises exactly."""
        self.evaluator.begin_stage()
        leaders = sorted(self.made, key=lambda climb: -climb.best.reading.gain)[:2]
        return next(
            filter(None, (simplest(climb, _FOR_ROUNDING * self.evaluations) for climb in leaders)), None
        )

    def from_closest(self, starts: list[Case]) -> None:
        """Climb a little from each start, then on from the highest."""

        def left() -> float:
            share = 1 - _FOR_ROUNDING
            return 0 if self.highest >= REFUTING else share * self.evaluations - self.evaluator.spent

        until = _FOR_STARTS * self.evaluations
        for climb in self._begun(starts, until):
            allowance = min(_FOR_ONE_START * self.evaluations, until - self.evaluator.spent)
            self._kick(climb, _KICKS[0], allowance, _PATIENCE)
            # A large case that leads and is still rising is a better bet than another start.
            if climb.rising and climb is max(self.made, key=lambda each: each.promise):
                self._kick(climb, _KICKS[0], left(), _PATIENCE)
        for turn, size in enumerate(_KICKS if self.made else ()):
            # The first turn goes to the smallest of those that are neck and neck, as it gets the most steps.
            lead = max(climb.promise for climb in self.made)
            leaders = [
                each for each in self.made if lead - each.promise <= (0 if turn else _CLOSE * abs(lead))
            ]
            self._kick(min(leaders, key=lambda each: len(each.space.start)), size, left(), _LEADERS_PATIENCE)

    def in_turn(self, starts: list[Case]) -> None:
        """Climb each start to its top."""
        self.evaluator.begin_stage(_STAGES_IN_TURN)
        for climb in self._begun(starts, self.evaluator.spent + _STAGES_IN_TURN * self.evaluations):
            self._kick(climb, _KICKS[0], _FOR_ONE_START * self.evaluations, _PATIENCE)

    def by_evolution(self, starts: list[Case], stages: float) -> None:
        """Evolve from each start for as long as it closes in on the bound, and climb on if it leads."""
        self.evaluator.begin_stage(max(1, stages))
        for climb in self._begun(starts, self.evaluator.spent + stages * self.evaluations):
            evolution = Evolution(climb.space.coordinates(climb.best.parameters), self.rng)
            record = self.highest
            spell = min(_FOR_ONE_SPELL * self.evaluations, _PER_PARAMETER * len(climb.space.start))
            for _ in range(_MOST_SPELLS):
                before = climb.best.reading.gain
                with self.evaluator.allowing(spell):
                    evolution.run(climb.fitness)
                gain = climb.best.reading.gain
                if gain > PAST_ONE or gain - before < _CLOSING_IN * max(min(1 - gain, abs(gain)), _CLOSE):
                    break
            if climb.best.reading.gain > record + _CLOSE * abs(record):
                self._kick(climb, _KICKS[0], _FOR_ONE_START * self.evaluations, _LEADERS_PATIENCE)

    def from_enlarged(self, starts: list[Case], stages: float) -> None:
        """An enlarged case has zeros or repeated lines, so each climb begins well away from it."""
        self.evaluator.begin_stage(max(1, stages))
        until = self.evaluator.spent + stages * self.evaluations
        for climb in self._begun(starts, until):
            allowance = min(_FOR_ONE_ENLARGED * self.evaluations, until - self.evaluator.spent)
            self._kick(climb, _KICKS[1], allowance, _LEADERS_PATIENCE)

    def _begun(self, starts: list[Case], until: float) -> Iterator[Climb]:
        """A climb from each start, which is used up, until the evaluations are or the bound is passed."""
        while starts and self.evaluator.spent < until and self.highest <= PAST_ONE:
            if self.evaluator.is_late:
                return
            space = explore(self.evaluator, starts.pop(0), self.habits, self.rng)
            if space is not None and (start := space.visit(space.start)) is not None:
                self.made.append(Climb(space, start))
                yield self.made[-1]

    def _kick(self, climb: Climb, size: float, allowance: float, patience: int) -> None:
        """Climb from near the best point. Generated cases have zeros and ties, where slopes mislead."""
        z = climb.space.coordinates(climb.best.parameters)
        with self.evaluator.allowing((1 - _FOR_HOPS) * allowance):
            climb.optimise([z + size * self.rng.standard_normal(len(z)), z], patience)
        with self.evaluator.allowing(_FOR_HOPS * allowance):
            climb.hop()
