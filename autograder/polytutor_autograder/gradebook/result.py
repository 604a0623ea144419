"""Where a student stands: every status and total, derived from what the gradebook holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self

from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import digest
from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.course.people import Person
from polytutor_autograder.gradebook.exercise_result import (
    ExerciseResult,
    dropped_cells,
    exercise_results,
)
from polytutor_autograder.gradebook.judging import Rejudge
from polytutor_autograder.gradebook.stored import Findings
from polytutor_autograder.gradebook.tables import EnteredTotal, Grade

Status = Literal["graded", "needs-review", "could-not-grade", "missing"]


@dataclass(frozen=True)
class Result:
    """One student's outcome on an assignment."""

    assignment: Assignment = field(repr=False, compare=False)
    person: Person
    max_score: float
    findings: Findings | None = field(default=None, repr=False)
    exercises: Mapping[str, ExerciseResult] = field(default_factory=dict, repr=False)
    """By slug, in order; empty unless the work has been graded."""
    extras: Mapping[str, ExerciseResult] = field(default_factory=dict, repr=False)
    """The cells that the instructor added to the source, by grade id."""
    handed_in: str | None = None
    """A digest of what is in the student's folder now, if they have one."""
    flag_raised: bool = False
    """The flag in Formgrader, which the instructor lowers once they have had a look."""
    seconds_late: float = 0
    penalty_on_notebook: float = 0
    entered_total: EnteredTotal | None = None
    attempts: Sequence[Attempt] = field(default=(), repr=False)
    import_notes: tuple[str, ...] = ()
    filed_under: str = ""
    """Whose folders hold the work and its feedback: the student's own, or their group's."""

    @classmethod
    def of(cls, assignment: Assignment, student: str, findings: Findings) -> Self:
        """The result of one submission by itself, where there is no gradebook."""
        findings = Rejudge(assignment)(student, findings)
        points = assignment.released_points | dict.fromkeys(dropped_cells(assignment), 0.0)
        answers = {item.grade_id: findings.answers.get(item.slug) for item in assignment.items}
        waiting = {cell for cell in points if not (a := answers.get(cell)) or a.credit is None}
        grades = {cell: Grade(pending=cell in waiting) for cell in points if findings.answers}
        exercises, extras = exercise_results(assignment, student, findings, points, grades, {})
        return cls(
            assignment,
            Person(student),
            round(sum(points.values()), 9),
            findings,
            exercises,
            extras,
            handed_in=findings.content,
            flag_raised=bool(findings.concerns),
            filed_under=student,
        )

    @property
    def student(self) -> str:
        """The student's id in the course."""
        return self.person.student

    @property
    def name(self) -> str:
        """The student's name, if the roster has it."""
        return self.person.name

    @property
    def status(self) -> Status:
        """Whether the score is final and, if there is none, why."""
        if self.score is None:
            return "missing" if self.handed_in is None else "could-not-grade"
        return "needs-review" if self.flags or self.awaiting_marks else "graded"

    @cached_property
    def earned(self) -> float:
        """The points for the notebook, before any late penalty."""
        return sum(cell.score for cell in self._cells().values())

    @property
    def total_by_hand(self) -> float | None:
        """The total entered with `mark`, scaled to any change of points since."""
        return self.entered_total and round(self.entered_total.share * self.max_score, 9)

    @property
    def late_penalty(self) -> float:
        """What lateness takes off the score; a total entered by hand is final."""
        return 0 if self.entered_total else self.penalty_on_notebook

    @property
    def score(self) -> float | None:
        """After any late penalty; None if the work is missing or could not be graded."""
        if self.entered_total:
            return self.total_by_hand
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
        raised = (concerns or ("Flagged in Formgrader.",)) if self.flag_raised else ()
        too_high = (
            f"The mark for {name}, {cell.grade.manual:g}, is above its {cell.max_score:g} points."
            for name, cell in self._cells().items()
            if cell.by_hand and (cell.grade.manual or 0) > cell.max_score + 1e-9
        )
        return (*outdated, *raised, *too_high)

    @cached_property
    def out_of_date(self) -> str:
        """Why the score is not that of what is now handed in and released, or "" if it is."""
        name = self.assignment.name
        if self.entered_total:
            if self.handed_in in (None, self.entered_total.handed_in):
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
        """For the instructor, the most pressing first; they may name other students."""
        return (*self.flags, *self._explanations(), *self.import_notes)

    @property
    def stamp(self) -> str:
        """A digest of all that the student's feedback may show."""
        found = self.findings
        work = found and (found.content, found.notebook, found.problem, found.notes)
        marks = [
            (c.score, c.max_score, c.status, c.comment, c.amended, c.grade.entered)
            for c in self._cells().values()
        ]
        keys = self.assignment.key_versions
        return digest(work, marks, keys, self.score, self.late_penalty, self.person.label)

    def _cells(self) -> dict[str, ExerciseResult]:
        return {**self.exercises, **self.extras}

    @cached_property
    def _waiting(self) -> dict[str, ExerciseResult]:
        cells = {} if self.entered_total else self._cells()
        return {name: cell for name, cell in cells.items() if cell.pending}

    @property
    def _change_since_grading(self) -> str:
        if (found := self.findings) is None:
            return ""
        if self.handed_in not in (None, found.content):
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
