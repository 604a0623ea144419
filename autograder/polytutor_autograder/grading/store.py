"""The one writer: it puts outcomes in autograded/ and the gradebook, and may be killed at will."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import checksum, replace_file
from polytutor_autograder.course.ledger import read_timestamp
from polytutor_autograder.course.submission import TIMESTAMP
from polytutor_autograder.gradebook.database import Entry, Gradebook
from polytutor_autograder.gradebook.findings import Findings
from polytutor_autograder.gradebook.lateness import with_late_penalties
from polytutor_autograder.gradebook.record import record
from polytutor_autograder.grading.job import Outcome
from polytutor_autograder.grading.plan import Plan


@contextmanager
def turn_at(assignment: Assignment) -> Iterator[None]:
    """Wait until no other run is writing this assignment's marks or feedback."""
    frozen = assignment.course.frozen(assignment.name)
    lock = FileLock(frozen.with_name(f".{assignment.name}.lock"))
    try:
        turn = lock.acquire(blocking=False)
    except Timeout:
        logging.getLogger(__name__).warning("Waiting for another run on %s.", assignment.name)
        turn = lock.acquire()
    with turn:
        yield


def store(
    assignment: Assignment, plan: Plan, book: Gradebook, outcomes: Sequence[Outcome]
) -> list[tuple[Entry | None, Findings]]:
    """Write the notebooks and then, in one transaction, the marks; return these as stored.

    After a kill in between, the notebooks no longer match the findings, and so are graded again.
    """
    for outcome in outcomes:
        if outcome.notebook:
            path = _notebook_path(assignment, outcome.student)
            for name, data in {**outcome.receipts, path.name: outcome.notebook}.items():
                replace_file(path.with_name(name), data)
    stored = []
    with book.transaction():
        for outcome in outcomes:
            student = outcome.student
            findings = record(book, plan, student, *_timed(assignment, outcome))
            entries = with_late_penalties(assignment, book, book.entries(student))
            stored.append((entries.get(student), findings))
    return stored


def saved_notebook(assignment: Assignment, student: str, findings: Findings) -> bytes | None:
    """The file in autograded/, if it is still the one that these findings were made with."""
    path = _notebook_path(assignment, student)
    data = path.read_bytes() if path.is_file() else b""
    return data if checksum(data) == findings.notebook else None


def _notebook_path(assignment: Assignment, student: str) -> Path:
    return assignment.course.autograded(student, assignment.name) / f"{assignment.name}.ipynb"


def _timed(assignment: Assignment, outcome: Outcome) -> tuple[Findings, datetime | None]:
    """The findings, and when the work was handed in, in UTC as nbgrader stores it."""
    findings = outcome.findings
    if not (outcome.notebook and outcome.receipts.get(TIMESTAMP, b"").strip()):
        return findings, None
    path = _notebook_path(assignment, outcome.student).with_name(TIMESTAMP)
    try:
        return findings, read_timestamp(path, Path(TIMESTAMP)).replace(tzinfo=None)
    except (ValueError, OverflowError) as error:
        return replace(findings, flags=(*findings.flags, str(error))), None
