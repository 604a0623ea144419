"""Where each student stands on an assignment, for the export, the report and the feedback."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from polytutor.editions.graded import Item
from polytutor_autograder.course import Course
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.submission import read_submission
from polytutor_autograder.gradebook.database import Entry, Gradebook, Mark, open_gradebook
from polytutor_autograder.gradebook.findings import Findings, PartFinding
from polytutor_autograder.gradebook.lateness import with_late_penalties

Status = Literal["graded", "needs-review", "could-not-grade", "missing"]

_UNMARKED = Mark(None, None, None, pending=True)


@dataclass(frozen=True)
class ExerciseResult:
    """One student's outcome on one exercise."""

    score: float
    max_score: float
    status: str
    """A verdict's status; a written answer is `unmarked` until a person makes it `marked`."""
    parts: tuple[PartFinding, ...] = ()
    by_hand: bool = False
    comment: str = ""

    @property
    def mistakes(self) -> tuple[str, ...]:
        """The names of the mistakes made, each once."""
        return tuple(dict.fromkeys(part.mistake for part in self.parts if part.mistake))


@dataclass(frozen=True)
class Result:
    """One student's outcome on the assignment."""

    student: str
    status: Status
    score: float | None
    """After any late penalty; None if the work is missing or could not be graded."""
    max_score: float
    notes: tuple[str, ...] = ()
    """For the instructor: they may name other students."""
    exercises: Mapping[str, ExerciseResult] = field(default_factory=dict)
    """By slug, in order; empty where `score` is None."""
    late_penalty: float = 0
    awaiting_marks: bool = False
    mark_outdated: bool = False
    """Whether an answer has changed since it was marked by hand."""
    flagged: bool = False
    name: str = ""


def results(course: Course, name: str) -> list[Result]:
    """The result of everyone who is on the roster or has handed in, sorted by student."""
    assignment = course.assignment(name)
    with open_gradebook(course, name) as book:
        return class_results(assignment, book, contents(course, name, course.submitters(name)))


def contents(course: Course, name: str, students: Iterable[str]) -> dict[str, str]:
    """A digest of what each of these students has handed in."""
    return {s: read_submission(s, course.submitted(s, name)).digest for s in students}


def class_results(
    assignment: Assignment, book: Gradebook, handed_in: Mapping[str, str]
) -> list[Result]:
    """Do as `results`, given the `contents` of the submissions."""
    entries, findings = marks_and_findings(assignment, book)
    found = (
        result_of(assignment, book, s, entries.get(s), findings.get(s), handed_in.get(s))
        for s in sorted({*book.names, *handed_in})
    )
    return [replace(result, name=book.names.get(result.student, "")) for result in found]


def marks_and_findings(
    assignment: Assignment, book: Gradebook
) -> tuple[dict[str, Entry], dict[str, Findings]]:
    """The class's marks and findings, with late penalties that allow for any marking since."""
    with book.transaction():
        return with_late_penalties(assignment, book, book.entries()), book.findings()


def result_of(
    assignment: Assignment,
    book: Gradebook,
    student: str,
    entry: Entry | None,
    findings: Findings | None,
    content: str | None,
) -> Result:
    """One student's result; `content` is the digest of what is in their folder now, if any."""
    max_score = _rounded(book.max_score)
    fresh = findings is None or content in (None, findings.content)
    command = f"polytutor-course grade {assignment.name}"
    if entry is None or not entry.marked:
        if content is None:
            return Result(student, "missing", None, max_score)
        cause = findings.problem if findings and fresh else None
        notes = (cause or f"Not graded yet. Run: {command}",)
        return Result(student, "could-not-grade", None, max_score, notes)

    # Marks made by plain nbgrader come with no findings.
    findings = findings or Findings(content="", settings="")
    flags = (findings.concerns or ("Flagged in Formgrader.",)) if entry.flagged else ()
    if not fresh:
        flags += (f"The submission has changed since it was graded. Run: {command}",)
    waiting = _waiting(assignment, entry)
    penalty = entry.late_penalty or 0
    late = (f"Late penalty: {penalty:g}.",) if penalty else ()
    return Result(
        student,
        status="needs-review" if flags or waiting else "graded",
        score=_rounded(entry.earned - penalty),
        max_score=max_score,
        notes=(*flags, *waiting, *findings.notes, *late),
        exercises={i.slug: _exercise(i, book, entry, findings) for i in assignment.items},
        late_penalty=penalty,
        awaiting_marks=bool(waiting),
        mark_outdated=any(mark.pending and mark.given for mark in entry.marks.values()),
        flagged=bool(flags),
    )


def _waiting(assignment: Assignment, entry: Entry) -> list[str]:
    slugs = {item.grade_id: item.slug for item in assignment.items}
    pending = {slugs.get(cell, cell): mark for cell, mark in entry.marks.items() if mark.pending}
    groups = {
        "Awaiting a mark in Formgrader": [n for n, mark in pending.items() if not mark.given],
        "Changed since it was marked by hand": [n for n, mark in pending.items() if mark.given],
    }
    return [f"{why}: {', '.join(sorted(names))}." for why, names in groups.items() if names]


def _exercise(item: Item, book: Gradebook, entry: Entry, findings: Findings) -> ExerciseResult:
    mark, points = entry.marks.get(item.grade_id, _UNMARKED), book.graded[item.grade_id].points
    found = findings.exercises.get(item.slug)
    if item.written and mark.manual is not None:
        status = "marked"
    elif found:
        status = found.status
    else:
        status = "unmarked" if not mark.given else "correct" if mark.score >= points else "wrong"
    parts, comment = found.parts if found else (), entry.comments.get(item.answer_id, "")
    return ExerciseResult(mark.score, points, status, parts, mark.manual is not None, comment)


def _rounded(points: float) -> float:
    """Points without the noise of adding floats."""
    return round(points, 9)
