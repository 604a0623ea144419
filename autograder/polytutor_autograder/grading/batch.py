"""Grading a class: find what has changed, grade it, and store each outcome as it comes."""

import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import replace_file
from polytutor_autograder.course.ledger import read_timestamp
from polytutor_autograder.course.submission import TIMESTAMP, read_submission
from polytutor_autograder.gradebook import Findings, Gradebook, Result, marks_lock, open_gradebook
from polytutor_autograder.grading import integrity
from polytutor_autograder.grading.feedback import (
    notebook_path,
    saved_notebook,
    update_pages,
    write_page,
)
from polytutor_autograder.grading.job import Outcome
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.grading.workers import cores, on_this_machine

Progress = Callable[[Iterable[Outcome], int], Iterable[Outcome]]
"""Passes on the outcomes, given how many there will be, and shows how far they have come."""

# Waiting for the disk after every submission would hold up all the workers.
_SECONDS_PER_COMMIT = 0.5


@dataclass(frozen=True)
class Options:
    """How to grade; the names are those of the command's options."""

    jobs: int | None = None
    force: bool = False
    students: Collection[str] | None = None
    sandbox: bool = True
    scheduler: str | None = None
    feedback: bool = True
    reveal: bool = False


@dataclass(frozen=True)
class Summary:
    """Whose work this run graded, and where everyone now stands."""

    graded: Sequence[str]
    unchanged: int
    results: Sequence[Result]


def grade(
    course: Course, name: str, options: Options | None = None, progress: Progress | None = None
) -> Summary:
    """Fill the gradebook, autograded/ and feedback/ for one assignment."""
    assignment, options = course.assignment(name), options or Options()
    plan = Plan.of(assignment, options.sandbox)
    students = _students(course, name, options.students)
    with marks_lock(assignment), open_gradebook(assignment) as book:
        due = students if options.force else _changed(plan, book, students)
        if due:
            with closing(_outcomes(course, plan, due, options)) as outcomes:
                for group in _grouped(progress(outcomes, len(due)) if progress else outcomes):
                    _store(book, group, options)
        if plan.personal:
            _flag_across_class(book)
        results = book.results(options.students)
        if options.feedback:
            # A group's result goes to its members, but its page is filed under the group.
            listed = {s for s, result in results.items() if result.filed_under == s}
            filed = results | book.results({*students} - listed)
            update_pages((filed[student] for student in students), options.reveal)
    return Summary(due, len(students) - len(due), list(results.values()))


def _students(course: Course, name: str, asked: Collection[str] | None) -> list[str]:
    submitters = course.submitters(name)
    if asked is None:
        return submitters
    if unknown := sorted({*asked} - {*submitters}):
        folder = course.submitted(unknown[0], name)
        raise InputError(f"{unknown[0]} has not handed in {name}: there is no folder {folder}.")
    return sorted({*asked})


def _changed(plan: Plan, book: Gradebook, students: Sequence[str]) -> list[str]:
    """The students whose stored marks are not, or no longer, those of what they handed in."""

    def stands(result: Result) -> bool:
        found = result.findings
        if found is None or result.needs_grading or found.settings != plan.digest:
            return False
        return bool(found.problem or saved_notebook(result))

    return [student for student, result in book.results(students).items() if not stands(result)]


def _outcomes(
    course: Course, plan: Plan, students: Sequence[str], options: Options
) -> Generator[Outcome, None, None]:
    submissions = (read_submission(s, course.submitted(s, plan.name)) for s in students)
    if options.scheduler:
        from polytutor_autograder.grading.cluster import on_cluster

        return on_cluster(plan, submissions, options.scheduler)
    return on_this_machine(plan, submissions, min(options.jobs or cores(), len(students)))


def _grouped(outcomes: Iterable[Outcome]) -> Iterator[list[Outcome]]:
    group, due = [], 0.0
    for outcome in outcomes:
        group.append(outcome)
        if time.monotonic() >= due:
            yield group
            group, due = [], time.monotonic() + _SECONDS_PER_COMMIT
    yield group


def _store(book: Gradebook, outcomes: Sequence[Outcome], options: Options) -> None:
    """Write the notebooks, then the marks in one transaction, and then the pages.

    After a kill in between, the notebooks no longer match the findings, and so are graded again.
    """
    for outcome in outcomes:
        if outcome.notebook:
            path = notebook_path(book.assignment, outcome.student)
            for name, data in {**outcome.receipts, path.name: outcome.notebook}.items():
                replace_file(path.with_name(name), data)
    results = book.store({each.student: _timed(book.assignment, each) for each in outcomes})
    for outcome in outcomes:
        if options.feedback and outcome.notebook:
            write_page(results[outcome.student], outcome.html, outcome.receipts, options.reveal)


def _timed(assignment: Assignment, outcome: Outcome) -> tuple[Findings, datetime | None]:
    """The findings, and when the work was handed in."""
    findings = outcome.findings
    if not (outcome.notebook and outcome.receipts.get(TIMESTAMP, b"").strip()):
        return findings, None
    path = notebook_path(assignment, outcome.student).with_name(TIMESTAMP)
    try:
        return findings, read_timestamp(path, Path(TIMESTAMP))
    except (ValueError, OverflowError) as error:
        return replace(findings, flags=(*findings.flags, str(error))), None


def _flag_across_class(book: Gradebook) -> None:
    sheets = {
        student: integrity.AnswerSheet(found.entered_id, found.captured)
        for student, found in book.findings().items()
        if found.answers
    }
    book.set_class_flags(integrity.flags(book.assignment, sheets))
