"""A family is a named way to make cases, aimed at one kind of fault."""

from collections.abc import Callable
from dataclasses import dataclass

from sparsecheck.core.calls import Call, Case
from sparsecheck.errors import InputError
from sparsecheck.problems.dice import Dice


@dataclass(frozen=True)
class Family:
    name: str
    aim: str  # the fault that it is meant to expose
    draw: Callable[[Dice], Call | Case]  # the family's own idea, before other axes are crossed in
    count: int = 100  # cases at normal effort
    needs: tuple[str, ...] = ()  # features without which it is skipped
    easy: bool = False  # giving up on one of its well-conditioned cases is a failure
    delicate: bool = False  # ill-conditioned by design, so never rounded to float32
    demanding: bool = False  # so large that running out of time or memory on it is no failure
    sequence: bool = False  # whether a case is several related calls
    opening: int = 2  # how many of its cases come early in a plan, where `--calls` may end it

    def case(self, dice: Dice) -> Case:
        drawn = self.draw(dice)
        case = (drawn,) if isinstance(drawn, Call) else drawn
        if len(case) > 1 and not self.sequence:
            raise InputError(f"the family {self.name} draws several calls, so it needs sequence=True")
        return case


@dataclass(frozen=True)
class Feature:
    """A property of a call that `--with` and `--without` switch. It is read off the call itself."""

    name: str
    meaning: str
    holds: Callable[[Call], bool]
    default: bool = True
    incidental: bool = False  # tiny inputs tend to have it by accident, so it says little about a fault
    keyword: str = ""  # the subject's keyword that switches it on
    is_form: bool = False  # whether it is about how an array is stored, and not about its values
    part_of: str = ""  # the feature that switches it on and off as well
