"""Where a student stands: every status and total, from their entry and what they handed in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from polytutor.checking import Verdict, Written
from polytutor.checking.question import Question
from polytutor.editions.graded import Item
from polytutor_autograder.course.assignment import WAIVERS, Assignment, Terms
from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.course.people import Person
from polytutor_autograder.course.submission import read_submission
from polytutor_autograder.gradebook.handing_in import import_remarks
from polytutor_autograder.gradebook.stored import (
    Answer,
    EnteredTotal,
    Entry,
    Findings,
    Grade,
    HandMark,
)

Status = Literal["graded", "needs-review", "could-not-grade", "missing"]

_TO_THE_STUDENT = {
    "rekey": "The key to this exercise was corrected.",
    "accept": "",
    "full-marks": "Everyone gets full marks for this exercise.",
    "drop": "This exercise was dropped, and does not count.",
}


@dataclass(frozen=True, slots=True)
class ExerciseResult:
    """One student's outcome on one exercise, or on a graded cell that the instructor added."""

    max_score: float
    grade: Grade
    comment: str = ""
    item: Item | None = field(default=None, repr=False)
    answer: Answer | None = None
    """None for an added cell, and where plain nbgrader did the marking."""
    paper_id: str = ""
    amended: str = ""
    """The kind of amendment that is in force, if any."""

    @property
    def waived(self) -> bool:
        """Whether an amendment gives everyone the same marks, whatever they answered."""
        return self.amended in WAIVERS

    @property
    def by_hand(self) -> bool:
        """Whether a person's mark is the one that counts."""
        return self.grade.manual is not None and not self.waived

    @property
    def automatic(self) -> float | None:
        """The points that the answer earns with no person's say, or None if it needs one."""
        return self.max_score if self.waived else self.grade.auto

    @property
    def score(self) -> float:
        """The points that count, with any extra credit, as nbgrader adds them up."""
        base = self.grade.manual if self.by_hand else self.automatic
        return 0.0 if base is None or self.amended == "drop" else base + (self.grade.extra or 0)

    @property
    def has_score(self) -> bool:
        """Whether anyone, machine or person, has marked it."""
        return self.by_hand or self.automatic is not None

    @property
    def pending(self) -> bool:
        """Whether a person has yet to mark it, or to look again at an answer that has changed."""
        return self.grade.pending and self.max_score > 0 and not self.waived

    @property
    def status(self) -> str:
        """A verdict's status, or "marked" (by a person), "full-marks" or "dropped"."""
        if self.waived:
            return "dropped" if self.amended == "drop" else "full-marks"
        if self.by_hand:
            return "marked"
        if self.answer:
            return self.answer.status
        if not self.has_score:
            return "unmarked"
        return "correct" if self.score >= self.max_score else "wrong"

    @property
    def verdicts(self) -> Mapping[str, Verdict]:
        """The key's verdict on each variable, which a person may have overruled."""
        return self.answer.verdicts if self.answer else {}

    @property
    def mistakes(self) -> tuple[str, ...]:
        """The names of the mistakes made, each once."""
        return tuple(dict.fromkeys(v.mistake for v in self.verdicts.values() if v.mistake))

    @property
    def question(self) -> Question | None:
        """The student's own draw."""
        return self.item.question_for(self.paper_id) if self.item else None

    @property
    def hand_mark(self) -> HandMark | None:
        """What a marker's sheet last entered, unless Formgrader has changed the mark since."""
        entered, manual = self.grade.entered, self.grade.manual
        if entered is None or entered.share is None or manual is None:
            return entered if entered and (entered.share, manual) == (None, None) else None
        return entered if abs(entered.share * self.max_score - manual) < 1e-9 else None

    @property
    def checklist(self) -> list[tuple[str, float]]:
        """Each point of a written answer's checklist with the share of it earned, if ticked."""
        question, entered = self.question, self.hand_mark
        key = question.parts[0].key if question else None
        if not (entered and self.by_hand and isinstance(key, Written)):
            return []
        if len(key.checklist) != len(entered.checklist):  # rekeyed since
            return []
        return list(zip(key.checklist, entered.checklist, strict=True))

    @property
    def amendment(self) -> str:
        """What to tell the student of an amendment."""
        return _TO_THE_STUDENT.get(self.amended, "")


@dataclass(frozen=True)
class Result:
    """One student's outcome on an assignment."""

    terms: Terms = field(repr=False)
    person: Person
    entry: Entry = field(repr=False)
    folder: Path | None = None
    """Where their work is, under submitted/, if they have handed any in."""
    attempts: Sequence[Attempt] = ()
    due: datetime | None = None
    """Their own deadline."""

    @property
    def student(self) -> str:
        """The student's id in the course."""
        return self.person.student

    @property
    def filed_under(self) -> str:
        """Whose folders hold the work and its feedback: the student's own, or their group's."""
        return self.entry.student

    @property
    def assignment(self) -> Assignment:
        return self.terms.assignment

    @property
    def max_score(self) -> float:
        return self.terms.max_score

    @property
    def findings(self) -> Findings | None:
        return self.entry.findings

    @property
    def entered_total(self) -> EnteredTotal | None:
        return self.entry.total

    @property
    def is_group_work(self) -> bool:
        return bool(self.attempts and self.attempts[-1].members)

    @property
    def shared(self) -> "Result":
        """The result as a whole group shares it: a total entered for one member is left out."""
        if self.entered_total and self.is_group_work and not self.person.is_group:
            return replace(self, entry=replace(self.entry, total=None))
        return self

    @property
    def work_digest(self) -> str | None:
        """A digest of the student's own files as they are now, if they have any."""
        return read_submission(self.filed_under, self.folder).work_digest if self.folder else None

    @cached_property
    def exercises(self) -> dict[str, ExerciseResult]:
        """By slug, in order; empty unless the work has been graded."""
        entry, points, amended = self.entry, self.terms.points, self.assignment.amended
        if not (entry.grades and entry.answers) and not any(g.given for g in entry.grades.values()):
            return {}
        paper_id = (entry.findings and entry.findings.entered_id) or entry.student
        return {
            item.slug: ExerciseResult(
                points.get(cell, 0),
                entry.grades.get(cell) or Grade(),
                entry.comments.get(item.answer_id, ""),
                item,
                entry.answers.get(item.slug),
                paper_id,
                amended.get(item.slug, ""),
            )
            for cell, item in self.assignment.graded_in.items()
        }

    @cached_property
    def extras(self) -> dict[str, ExerciseResult]:
        """The cells that the instructor added to the source, by grade id."""
        grades, comments, points = self.entry.grades, self.entry.comments, self.terms.points
        added = {*points, *comments} - self.assignment.marked_cells if self.exercises else ()
        return {
            cell: ExerciseResult(
                points.get(cell, 0), grades.get(cell, Grade()), comments.get(cell, "")
            )
            for cell in sorted(added)
        }

    @property
    def status(self) -> Status:
        """Whether the score is final and, if there is none, why."""
        if self.score is None:
            return "missing" if self.folder is None else "could-not-grade"
        return "needs-review" if self.flags or self.awaiting_marks else "graded"

    @cached_property
    def earned(self) -> float:
        """The points for the notebook, before any late penalty."""
        return sum(cell.score for cell in self._cells.values())

    @property
    def late_penalty(self) -> float:
        """What lateness takes off the score; a total entered by hand is final."""
        return 0 if self.entered_total else self.entry.late_penalty or 0

    @property
    def score(self) -> float | None:
        """After any late penalty; None if the work is missing or could not be graded."""
        if self.entered_total:
            return round(self.entered_total.share * self.max_score, 9)
        return round(self.earned - self.late_penalty, 9) if self.exercises else None

    @property
    def awaiting_marks(self) -> bool:
        """Whether a person has an answer to mark."""
        return bool(self._waiting)

    @property
    def not_run(self) -> dict[str, str]:
        """For each answer whose code could not be run here, and that nobody has marked, why."""
        answers = {slug: cell.answer for slug, cell in self._waiting.items()}
        return {slug: a.not_run_because for slug, a in answers.items() if a and a.not_run_because}

    @property
    def mark_outdated(self) -> bool:
        """Whether an answer has changed since it was marked by hand."""
        return any(cell.has_score for cell in self._waiting.values())

    @property
    def flagged(self) -> bool:
        """Whether the instructor should have a look."""
        return bool(self.flags)

    @cached_property
    def flags(self) -> tuple[str, ...]:
        """Why the instructor should have a look."""
        outdated = (self.out_of_date,) if self.out_of_date else ()
        if self.entered_total or not self.exercises:
            return outdated
        concerns = self.findings.concerns if self.findings else ()
        raised = (concerns or ("Flagged in Formgrader.",)) if self.entry.flagged else ()
        too_high = (
            f"The mark for {name}, {cell.grade.manual:g}, is above its {cell.max_score:g} points."
            for name, cell in self._cells.items()
            if cell.by_hand and (cell.grade.manual or 0) > cell.max_score + 1e-9
        )
        return (*outdated, *raised, *too_high)

    @cached_property
    def out_of_date(self) -> str:
        """Why the score is not that of what is now handed in and released, or "" if it is."""
        name = self.assignment.name
        if self.entered_total:
            if self.work_digest in (None, self.entered_total.work_digest):
                return ""
            return (
                "Work was handed in after the total was entered. Enter it again, or run: "
                f"polytutor-course mark {name} {self.student} --undo"
            )
        change = self._change_since_grading if self.exercises else ""
        return change and f"{change} since it was graded. Run: polytutor-course grade {name}"

    @property
    def needs_grading(self) -> bool:
        """Whether the work in the student's folder has yet to be graded as things now stand."""
        found = self.findings
        return not (found and (self.exercises or found.problem)) or bool(self._change_since_grading)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """For the instructor in every export and list, most pressing first; may name others."""
        import_flags, notes = import_remarks(self.assignment, self.entry, self.attempts, self.due)
        # Once the flag in Formgrader is lowered, its reasons from the import stay on as notes.
        lowered = () if self.entry.flagged and self.findings else import_flags
        return (*self.flags, *self._explanations(), *lowered, *notes)

    @property
    def in_brief(self) -> str:
        """A line for a list: who it is, their status, and the most pressing note."""
        return " ".join([f"{self.person.label}: {self.status}.", *self.notes[:1]])

    @cached_property
    def _cells(self) -> dict[str, ExerciseResult]:
        return self.exercises | self.extras

    @cached_property
    def _waiting(self) -> dict[str, ExerciseResult]:
        cells = {} if self.entered_total else self._cells
        return {name: cell for name, cell in cells.items() if cell.pending}

    @cached_property
    def _change_since_grading(self) -> str:
        if (found := self.findings) is None:
            return ""
        if self.folder and read_submission(self.filed_under, self.folder).digest != found.content:
            return "The submission has changed"
        if found.release_version not in ("", self.assignment.release_version):
            return "The released code or data has changed"
        for slug, version in self.assignment.key_versions.items():
            answer = found.answers.get(slug)
            if answer and answer.verdicts and answer.key_version != version:
                return f"The key to {slug} has changed"
        return ""

    def _explanations(self) -> Iterator[str]:
        if self.entered_total:
            yield "The total was entered by hand."
        elif self.status == "could-not-grade":
            cause = self.findings and not self.needs_grading and self.findings.problem
            yield cause or f"Not graded yet. Run: polytutor-course grade {self.assignment.name}"
        elif self.exercises:
            yield from self._why_waiting()
            yield from self.findings.notes if self.findings else ()
            if self.late_penalty:
                yield f"Late penalty: {self.late_penalty:g}."

    def _why_waiting(self) -> Iterator[str]:
        reasons: dict[str, list[str]] = {}
        for name, cell in sorted(self._waiting.items()):
            if cell.has_score:
                why = "Changed since it was marked by hand"
            else:
                why = (cell.answer and cell.answer.not_run_because) or "Awaiting a mark by hand"
            reasons.setdefault(why.removesuffix("."), []).append(name)
        return (f"{why}: {', '.join(names)}." for why, names in reasons.items())
