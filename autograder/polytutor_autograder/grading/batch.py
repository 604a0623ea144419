"""Grading a class: find what has changed, grade it, and store each outcome as it comes."""

import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.dates import read_timestamp
from polytutor_autograder.course.files import replace_file
from polytutor_autograder.course.submission import TIMESTAMP, read_submission
from polytutor_autograder.gradebook.book import Gradebook, open_gradebook
from polytutor_autograder.gradebook.result import Result
from polytutor_autograder.gradebook.stored import Findings
from polytutor_autograder.grading.feedback import (
    notebook_path,
    saved_notebook,
    update_page,
    write_page,
)
from polytutor_autograder.grading.integrity import flag_class
from polytutor_autograder.grading.job import Outcome
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.grading.workers import cores, in_parcels, on_this_machine

Progress = Callable[[Iterable[Outcome], int], Iterable[Outcome]]
"""Passes on the outcomes, given how many there will be, and shows how far they have come."""

# Waiting for the disk after every submission would hold up the workers. So would a long commit,
# during which they run out of submissions.
_SECONDS_PER_COMMIT, _MOST_PER_COMMIT = 0.5, 100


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


class Done(NamedTuple):
    """Whose work a run graded, and how many submissions it left as they were."""

    graded: list[str]
    unchanged: int


def grade(
    course: Course,
    name: str,
    options: Options | None = None,
    progress: Progress | None = None,
    on_result: Callable[[Result], None] = lambda result: None,
) -> Done:
    """Fill the gradebook, autograded/ and feedback/ for one assignment.

    `on_result` is given the final result of each student asked for, or else of the class, once.
    """
    assignment, options = course.assignment(name), options or Options()
    plan = Plan.of(assignment, options.sandbox)
    students, told = _students(course, name, options.students), set[str]()
    due = [*students] if options.force else []

    def tell_if_final(result: Result) -> None:
        # Comparing personal papers may yet flag one, and a group's result goes to its members.
        if not (plan.varying or result.is_group_work or result.person.is_group):
            told.add(result.student)
            on_result(result)

    with course.lock(name), open_gradebook(assignment) as book:
        for result in () if options.force else book.filed(students):
            if not _stands(result, plan):
                due.append(result.student)
            else:
                if options.feedback:
                    update_page(result, options.reveal)
                tell_if_final(result)
        if due:
            with closing(_outcomes(course, plan, due, options)) as outcomes:
                for group in _grouped(progress(outcomes, len(due)) if progress else outcomes):
                    for result in _store(book, group, options):
                        tell_if_final(result)
        if plan.varying:
            flag_class(book)
        asked = (book.result(student) for student in students if student not in told)
        for result in book.results(but=told) if options.students is None else asked:
            on_result(result)
    return Done(due, len(students) - len(due))


def _students(course: Course, name: str, asked: Collection[str] | None) -> list[str]:
    submitters = course.submitters(name)
    if asked is None:
        return submitters
    if unknown := sorted({*asked} - {*submitters}):
        folder = course.submitted(unknown[0], name)
        raise InputError(f"{unknown[0]} has not handed in {name}: there is no folder {folder}.")
    return sorted({*asked})


def _stands(result: Result, plan: Plan) -> bool:
    """Whether the stored marks are still those of what was handed in."""
    found = result.findings
    if found is None or result.needs_grading or found.settings != plan.digest:
        return False
    return bool(found.problem or saved_notebook(result))


def _outcomes(
    course: Course, plan: Plan, students: Sequence[str], options: Options
) -> Generator[Outcome, None, None]:
    submissions = (read_submission(s, course.submitted(s, plan.name)) for s in students)
    parcels = in_parcels(submissions, len(students))
    if options.scheduler:
        from polytutor_autograder.grading.cluster import on_cluster

        return on_cluster(plan, parcels, options.scheduler)
    return on_this_machine(plan, parcels, min(options.jobs or cores(), len(students)))


def _grouped(outcomes: Iterable[Outcome]) -> Iterator[list[Outcome]]:
    group, due = [], 0.0
    for outcome in outcomes:
        group.append(outcome)
        if len(group) == _MOST_PER_COMMIT or time.monotonic() >= due:
            yield group
            group, due = [], time.monotonic() + _SECONDS_PER_COMMIT
    yield group


def _store(book: Gradebook, outcomes: Sequence[Outcome], options: Options) -> list[Result]:
    """Write the notebooks, then the marks in one transaction, and then the pages.

    After a kill in between, the notebooks no longer match the findings, and so are graded again.
    """
    for outcome in outcomes:
        if outcome.notebook:
            path = notebook_path(book.assignment, outcome.student)
            for name, data in {**outcome.receipts, path.name: outcome.notebook}.items():
                replace_file(path.with_name(name), data)
    results = book.store({each.student: _timed(book.assignment, each) for each in outcomes})
    for outcome in outcomes if options.feedback else ():
        if outcome.notebook:
            write_page(results[outcome.student], outcome.html, outcome.receipts, options.reveal)
        else:
            update_page(results[outcome.student], options.reveal)
    return [*results.values()]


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
