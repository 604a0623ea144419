"""Writing one submission's marks into the gradebook, leaving manual marks and comments alone."""

from dataclasses import replace
from datetime import datetime
from uuid import uuid4

from polytutor.editions.graded import Item
from polytutor_autograder.gradebook.database import Entry, Gradebook
from polytutor_autograder.gradebook.findings import Findings
from polytutor_autograder.grading.plan import Plan

_NO_RESPONSE = "No response."


def record(
    book: Gradebook, plan: Plan, student: str, new: Findings, timestamp: datetime | None
) -> Findings:
    """Store the marks and findings, inside the caller's transaction, and return what was stored."""
    book.db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", [student])
    old, entry = book.findings(student).get(student), book.entries(student).get(student)
    if new.problem is None:
        notebook_id = entry.id if entry else None
        notebook_id = _submitted_notebook(book, student, timestamp, notebook_id)
        _write_marks(book, plan, notebook_id, entry, old, new)
        new = replace(new, class_flags=old.class_flags if old else ())
    elif old:
        new = replace(old, content=new.content, settings=new.settings, problem=new.problem)
    store_findings(book, student, old, new)
    return new


def store_findings(book: Gradebook, student: str, old: Findings | None, new: Findings) -> None:
    """Store findings, and raise or lower Formgrader's flag if its reasons have changed.

    So a flag that the instructor has lowered stays down until there is something new to see.
    """
    book.db.execute(
        "INSERT OR REPLACE INTO polytutor_findings VALUES (?, ?, ?)",
        [book.assignment_id, student, new.to_json()],
    )
    before = set(old.concerns if old else ())
    seen = before if old and old.content == new.content else set()
    if set(new.concerns) - seen or (before and not new.concerns):
        book.db.execute(
            "UPDATE submitted_notebook SET flagged = ? WHERE assignment_id ="
            " (SELECT id FROM submitted_assignment WHERE assignment_id = ? AND student_id = ?)",
            [bool(new.concerns), book.assignment_id, student],
        )


def _submitted_notebook(
    book: Gradebook, student: str, timestamp: datetime | None, notebook_id: str | None
) -> str:
    moment = timestamp and timestamp.isoformat(" ", "microseconds")
    book.db.execute(
        "INSERT INTO submitted_assignment (id, assignment_id, student_id, timestamp)"
        " VALUES (?, ?, ?, ?)"
        " ON CONFLICT (assignment_id, student_id) DO UPDATE SET timestamp = excluded.timestamp",
        [uuid4().hex, book.assignment_id, student, moment],
    )
    if notebook_id is None:
        book.db.execute(
            "INSERT INTO submitted_notebook (id, notebook_id, flagged, assignment_id)"
            " SELECT ?, ?, 0, id FROM submitted_assignment"
            " WHERE assignment_id = ? AND student_id = ?",
            [notebook_id := uuid4().hex, book.notebook_id, book.assignment_id, student],
        )
    return notebook_id


def _write_marks(
    book: Gradebook,
    plan: Plan,
    notebook_id: str,
    entry: Entry | None,
    old: Findings | None,
    new: Findings,
) -> None:
    items = {item.grade_id: item for item in plan.items}
    grades = []
    for grade_id, cell in book.graded.items():
        # A cell that the instructor added by hand has no key here, so a person marks it.
        item = items.get(grade_id)
        credit = new.exercises[item.slug].credit if item else None
        auto = None if credit is None else round(credit * cell.points, 12)
        pending = auto is None
        if entry and (mark := entry.marks.get(grade_id)):
            changed = old is None or _version(old, item) != _version(new, item)
            commented = (item.answer_id if item else grade_id) in entry.comments
            if mark.manual is not None:
                pending = changed or mark.pending
            elif commented or mark.extra is not None:
                pending = pending or changed or mark.pending
        grades.append((_row_id(notebook_id, cell.id), notebook_id, cell.id, auto, pending))
    book.db.executemany(
        "INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade)"
        " VALUES (?, ?, ?, ?, ?) ON CONFLICT (cell_id, notebook_id) DO UPDATE"
        " SET auto_score = excluded.auto_score, needs_manual_grade = excluded.needs_manual_grade",
        grades,
    )
    blank = {item.answer_id for item in plan.items if new.exercises[item.slug].status == "blank"}
    book.db.executemany(
        "INSERT INTO comment (id, notebook_id, cell_id, auto_comment) VALUES (?, ?, ?, ?)"
        " ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_comment = excluded.auto_comment",
        [
            (_row_id(notebook_id, id), notebook_id, id, _NO_RESPONSE if name in blank else None)
            for name, id in book.commented.items()
        ],
    )


def _version(findings: Findings, item: Item | None) -> str:
    """A digest of the work on one exercise, or on the whole submission for any other cell."""
    found = findings.exercises.get(item.slug) if item else None
    return found.digest if found else findings.content


def _row_id(notebook_id: str, cell_id: str) -> str:
    """An id as random as nbgrader's that keeps a submission's rows on one page of the index."""
    return notebook_id[-16:] + cell_id[-16:]
