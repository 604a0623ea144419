"""Keeping the pages in feedback/ in step with the gradebook, without running any code again."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path

from polytutor_autograder.course import Course
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import printable, replace_file
from polytutor_autograder.course.submission import read_submission
from polytutor_autograder.gradebook.database import Gradebook, open_gradebook
from polytutor_autograder.gradebook.results import marks_and_findings
from polytutor_autograder.grading.feedback.page import REVEALED, Page
from polytutor_autograder.grading.feedback.sections import work_html
from polytutor_autograder.grading.store import saved_notebook, turn_at


def update_feedback(
    course: Course, name: str, reveal: bool | None = None, students: Collection[str] | None = None
) -> list[Path]:
    """Rewrite the pages that are out of date, and return all that there are.

    With `reveal=None`, a page goes on showing solutions if it did so before.
    """
    assignment = course.assignment(name)
    with turn_at(assignment), open_gradebook(course, name) as book:
        return update_pages(assignment, book, reveal, students)


def update_pages(
    assignment: Assignment, book: Gradebook, reveal: bool | None, students: Collection[str] | None
) -> list[Path]:
    """Do as `update_feedback`, for a caller whose turn it already is."""
    course, name = assignment.course, assignment.name
    entries, findings = marks_and_findings(assignment, book)
    paths = []
    for student in sorted(findings.keys() if students is None else findings.keys() & students):
        paths.append(path := _path(assignment, student))
        opening = _first_line(path)
        shown = REVEALED in opening if reveal is None else reveal
        page = Page(assignment, book, student, entries.get(student), findings[student], shown)
        if page.stamp not in opening:
            saved = saved_notebook(assignment, student, page.findings)
            receipts = read_submission(student, course.submitted(student, name)).receipts
            write_page(page, work_html(json.loads(saved)) if saved else {}, receipts)
    return paths


def write_page(page: Page, work: Mapping[str, str], receipts: Mapping[str, bytes]) -> None:
    """Write a page, with the files that nbgrader needs beside it to return it."""
    path = _path(page.assignment, page.student)
    for name, data in receipts.items():
        replace_file(path.with_name(name), data)
    replace_file(path, printable(page.html(work)).encode())


def _path(assignment: Assignment, student: str) -> Path:
    return assignment.course.feedback(student, assignment.name) / f"{assignment.name}.html"


def _first_line(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.readline()
