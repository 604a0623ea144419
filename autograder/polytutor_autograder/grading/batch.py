"""Grading a class: find what has changed, grade it, and store each outcome as it comes."""

import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from polytutor_autograder.course import Course
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.submission import read_submission
from polytutor_autograder.gradebook.database import Gradebook, open_gradebook
from polytutor_autograder.gradebook.record import store_findings
from polytutor_autograder.gradebook.results import Result, class_results, contents
from polytutor_autograder.grading import copying
from polytutor_autograder.grading.feedback.page import Page
from polytutor_autograder.grading.feedback.update import update_pages, write_page
from polytutor_autograder.grading.job import Outcome
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.grading.pool import cores, on_this_machine
from polytutor_autograder.grading.store import saved_notebook, store, turn_at

Progress = Callable[[Iterable[Outcome], int], Iterable[Outcome]]
"""Passes on the outcomes, given how many there will be, and shows how far they have come."""

# Waiting for the disk after every submission would hold up all the workers.
_SECONDS_PER_COMMIT = 0.25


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
    with turn_at(assignment), open_gradebook(course, name) as book:
        handed_in = contents(course, name, students)
        due = students if options.force else _changed(assignment, plan, book, handed_in)
        if due:
            with closing(_outcomes(course, plan, due, options)) as outcomes:
                for group in _grouped(progress(outcomes, len(due)) if progress else outcomes):
                    _store(assignment, plan, book, group, options)
        if plan.personal:
            _flag_across_class(assignment, book)
        if options.feedback:
            update_pages(assignment, book, options.reveal, options.students)
        results = class_results(assignment, book, handed_in)
    asked = [
        result for result in results if options.students is None or result.student in handed_in
    ]
    return Summary(due, len(students) - len(due), asked)


def _students(course: Course, name: str, asked: Collection[str] | None) -> list[str]:
    submitters = course.submitters(name)
    if asked is None:
        return submitters
    if unknown := sorted({*asked} - {*submitters}):
        folder = course.submitted(unknown[0], name)
        raise ValueError(f"{unknown[0]} has not handed in {name}: there is no folder {folder}.")
    return sorted({*asked})


def _changed(
    assignment: Assignment, plan: Plan, book: Gradebook, handed_in: dict[str, str]
) -> list[str]:
    """The students whose stored marks are not, or no longer, those of what they handed in."""
    findings, entries = book.findings(), book.entries()

    def stands(student: str) -> bool:
        found, entry = findings.get(student), entries.get(student)
        if not found or (found.content, found.settings) != (handed_in[student], plan.digest):
            return False
        marked = entry and entry.marked and saved_notebook(assignment, student, found)
        return bool(found.problem or marked)

    return [student for student in handed_in if not stands(student)]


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


def _store(
    assignment: Assignment, plan: Plan, book: Gradebook, group: Sequence[Outcome], options: Options
) -> None:
    stored = store(assignment, plan, book, group)
    for outcome, (entry, findings) in zip(group, stored, strict=True):
        if options.feedback and outcome.notebook:
            page = Page(assignment, book, outcome.student, entry, findings, options.reveal)
            write_page(page, outcome.html, outcome.receipts)


def _flag_across_class(assignment: Assignment, book: Gradebook) -> None:
    findings = {student: found for student, found in book.findings().items() if found.exercises}
    work = {
        student: copying.AnswerSheet(f.entered_id, f.answers) for student, f in findings.items()
    }
    flags = copying.flags(assignment, work)
    with book.transaction():
        for student, old in findings.items():
            if (new := tuple(flags.get(student, ()))) != old.class_flags:
                store_findings(book, student, old, replace(old, class_flags=new))
