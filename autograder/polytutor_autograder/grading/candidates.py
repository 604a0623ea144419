"""Which answer counts, where a notebook sets one variable in several cells.

This is the table in docs/grading.md. The rule looks only at where each cell stands and what it
says, never at which value is right, or two answers would be two guesses.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from polytutor.records.statements import bound_in, read_in, statements
from polytutor_autograder.grading.plan import PlacedCell, Role
from polytutor_autograder.grading.rebuild import Rebuilt


class Where(Enum):
    """Where a cell stands, seen from the exercise that asks for the variable."""

    ABOVE_CHECK = auto()
    BELOW_CHECK = auto()
    ELSEWHERE_WITH_CHECK = auto()
    """Outside the exercise, in a cell that calls the exercise's check."""
    ELSEWHERE = auto()
    IN_OTHER_WORKING = auto()
    """In another exercise whose answer uses it, so that the name is likely just borrowed."""


@dataclass(frozen=True)
class Candidate:
    """A cell of the student's that sets a variable which an exercise asks for."""

    placed: PlacedCell
    where: Where
    placeholder: bool
    """Whether its value says "not yet", as `None`, `0`, `"TODO"` and `pass` do."""
    answers_afresh: bool
    """Whether it gives a real value of its own, which `name = name * 1000` does not."""

    @property
    def is_correction(self) -> bool:
        """Whether it is plainly meant for this exercise, though not above its check."""
        return self.where in (Where.BELOW_CHECK, Where.ELSEWHERE_WITH_CHECK)


@dataclass(frozen=True)
class Decision:
    """The candidate that counts, if there is any, and the one that the student may have meant."""

    counted: Candidate | None
    runner_up: Candidate | None = None


def choose(candidates: Sequence[Candidate]) -> Decision:
    """Apply the rule to one variable's candidates, which are in the notebook's order.

    Every cell runs, whether it counts or not. So among those above the check there is no choice:
    the script reads the variable at the check, where it holds what the last of them gave it.
    """
    above_check = [each for each in candidates if each.where is Where.ABOVE_CHECK]
    if not above_check:
        return Decision(_likeliest(candidates))
    checked, last = above_check[-1], candidates[-1]
    if replacements := [each for each in candidates if _replaces(each, checked)]:
        return Decision(_likeliest(replacements), runner_up=checked)
    if last is checked or last.placed.fills_place:
        return Decision(checked)
    return Decision(checked, runner_up=last)


def _replaces(other: Candidate, checked: Candidate) -> bool:
    """Whether a cell takes the place of the answer that stands above the check."""
    if other.where is Where.ABOVE_CHECK or not other.answers_afresh:
        return False
    return other.is_correction or (checked.placeholder and not other.placed.fills_place)


def _likeliest(candidates: Sequence[Candidate]) -> Candidate | None:
    """The last correction, or else the last that is no other exercise's working, or the last."""
    return max(
        reversed(candidates),
        key=lambda each: (each.is_correction, each.where is not Where.IN_OTHER_WORKING),
        default=None,
    )


def candidates_in(rebuilt: Rebuilt) -> dict[str, list[Candidate]]:
    """The candidates for each variable that is asked for."""
    found: dict[str, list[Candidate]] = {name: [] for name in rebuilt.plan.slug_of}
    used_by_answer: dict[str, set[str]] = defaultdict(set)
    below_check_of = set()
    for placed in rebuilt.cells:
        if placed.runs and placed.fills_place:
            used_by_answer[placed.slug] |= read_in(placed.cell.source)
    for placed in rebuilt.cells:
        if placed.fills_place and placed.place.role is Role.TEST:
            below_check_of.add(placed.slug)
        if not (placed.own and placed.runs):
            continue
        for name in bound_in(placed.cell.source) & found.keys():
            slug = rebuilt.plan.slug_of[name]
            if placed.slug == slug:
                where = Where.BELOW_CHECK if slug in below_check_of else Where.ABOVE_CHECK
            elif f'paper.check("{slug}")' in placed.cell.source.replace("'", '"'):
                where = Where.ELSEWHERE_WITH_CHECK
            elif name in used_by_answer[placed.slug]:
                where = Where.IN_OTHER_WORKING
            else:
                where = Where.ELSEWHERE
            found[name].append(_candidate(placed, name, where))
    return found


def _candidate(placed: PlacedCell, name: str, where: Where) -> Candidate:
    setting = [s for s in statements(placed.cell.source) if name in s.binds and not s.blank]
    afresh = [each for each in setting if name not in each.needs]
    return Candidate(
        placed,
        where,
        placeholder=setting[-1].placeholder,
        answers_afresh=bool(afresh) and not afresh[-1].placeholder,
    )
