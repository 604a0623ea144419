"""How each of a paper's answers last read, for the list in its last cell."""

from collections.abc import Set
from dataclasses import dataclass, replace

from polytutor.checking import Verdict
from polytutor.records.provenance import AGAIN, Link
from polytutor.records.session import Session
from polytutor.records.statements import bound_in, read_in
from polytutor.study.feedback import verdict_text


@dataclass(frozen=True)
class Reading:
    """An answer as it was recorded."""

    verdict: Verdict
    links: frozenset[Link]
    student_id: str
    checked: bool = False
    changed_since_check: bool = False


class Readings:
    """What a kernel can tell of how its answers will be marked; it never sees the saved file."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.latest: dict[str, Reading] = {}
        self.reached_end = False
        self._failed = set[str]()
        self._checks_above: dict[frozenset[str], int] = {}

    def was_checked(self, name: str) -> bool:
        """Whether the latest reading is the one that its check showed."""
        return name in self.latest and self.latest[name].checked

    def set_again(self, name: str, reading: Reading) -> None:
        """Note that a checked answer was set again, by a cell that may or may not be its own."""
        if reading.verdict == self.latest[name].verdict:
            self.latest[name] = replace(reading, checked=True)
        else:
            self.latest[name] = replace(self.latest[name], changed_since_check=True)

    def note_outcome(self, names: Set[str], failed: bool) -> None:
        """Note whether the cell that sets these variables ended in an error."""
        self._failed = self._failed | names if failed else self._failed - names

    def likeness(self, source: str) -> object:
        """What a cell with no id is known by: the variables it sets, and how far down it stands."""
        sets = frozenset(bound_in(source) - read_in(source))
        if not self.reached_end or sets not in self._checks_above:
            self._checks_above[sets] = sum(map(self.was_checked, self.latest))
        return (sets, self._checks_above[sets]) if sets else source

    def standing(self, name: str, student_id: str) -> tuple[bool, str]:
        """Whether an answer is ready to be marked, and what to say of it."""
        reading, outdated = self.latest.get(name), f"⚠ `{name}`: **Out of date.**"
        if reading is None:
            return False, f"○ `{name}`: **Not run** since the set-up cell."
        if reading.student_id not in ("", student_id):
            return False, f"{outdated} It has another id's numbers. Run all cells."
        if reading.changed_since_check:
            advice = "Keep the answer in one cell above the check, and run both."
            return False, f"{outdated} It has changed since its check. {advice}"
        if any(self._session.is_edited(cell) or AGAIN in cell for cell, _, _ in reading.links):
            cause = "A cell that it uses has changed or run twice."
            return False, f"{outdated} {cause} Restart the kernel and run all cells."
        if reading.verdict.status == "blank" and name in self._failed:
            return False, f"⚠ `{name}`: **No value.** Its cell ended in an error."
        return reading.verdict.is_readable, verdict_text(reading.verdict, name)
