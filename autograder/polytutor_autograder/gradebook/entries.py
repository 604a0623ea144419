"""Reading and writing each student's `Entry` for one assignment, in nbgrader's tables and ours."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any
from uuid import uuid4

from polytutor.errors import InputError
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.dates import read_utc
from polytutor_autograder.gradebook import database
from polytutor_autograder.gradebook.database import read_time
from polytutor_autograder.gradebook.stored import EnteredTotal, Entry, Findings, Grade, HandMark

# SQLAlchemy stores an interval in SQLite as a moment after this one.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SUBMISSIONS = "submitted_assignment s JOIN submitted_notebook n ON n.assignment_id = s.id"
_of_the_submission = attrgetter("notebook_id", "timestamp", "extension", "flagged", "late_penalty")


class Entries:
    """One assignment's rows. Whoever writes an entry has read it in the same `transaction`."""

    def __init__(self, db: sqlite3.Connection, assignment: Assignment) -> None:
        self._db = db
        query = (
            "SELECT n.name, n.id, a.id FROM notebook n"
            " JOIN assignment a ON a.id = n.assignment_id WHERE a.name = ?"
        )
        notebooks = db.execute(query, [assignment.name]).fetchall()
        _check_notebooks(assignment.name, [row[0] for row in notebooks])
        _, self._notebook_id, self._id = notebooks[0]
        query = "SELECT name, id, type FROM base_cell WHERE notebook_id = ?"
        cells = db.execute(query, [self._notebook_id]).fetchall()
        self._graded = {name: id for name, id, kind in cells if kind != "SolutionCell"}
        self._commented = {name: id for name, id, kind in cells if kind != "GradeCell"}
        self._names = {id: name for name, id, _ in cells}
        self._answer_ids = {item.slug: item.answer_id for item in assignment.items}

    @property
    def in_transaction(self) -> bool:
        return self._db.in_transaction

    @contextmanager
    def transaction(self, keep: bool = True) -> Iterator[None]:
        """Keep all that the block writes or none of it, with no other writer in between."""
        with database.transaction(self._db):
            yield
            if not keep:
                self._db.rollback()

    def due(self) -> datetime | None:
        """The class's deadline."""
        query = "SELECT duedate FROM assignment WHERE id = ?"
        return read_time(self._db.execute(query, [self._id]).fetchone()[0])

    def set_due(self, due: datetime) -> None:
        """Move the class's deadline."""
        self._db.execute("UPDATE assignment SET duedate = ? WHERE id = ?", [_text(due), self._id])

    def points(self) -> dict[str, float]:
        """What each graded cell is worth, by grade id."""
        rows = self._db.execute(
            "SELECT c.name, coalesce(g.max_score, t.max_score) FROM base_cell c"
            " LEFT JOIN grade_cells g USING (id) LEFT JOIN task_cells t USING (id)"
            " WHERE c.notebook_id = ?",
            [self._notebook_id],
        )
        return {cell: points for cell, points in rows if points is not None}

    def set_points(self, cell: str, points: float) -> None:
        """Change what a cell is worth, which scales its manual marks."""
        query = "UPDATE grade_cells SET max_score = ? WHERE id = ?"
        self._db.execute(query, [points, self._graded[cell]])

    def read(self, students: Collection[str]) -> dict[str, Entry]:
        """These students' entries, which are empty for those who have no rows."""
        found: dict[str, dict[str, Any]] = {s: {"grades": {}, "comments": {}} for s in students}
        values = [self._id, json.dumps([*students])]

        def select(columns: str, tables: str) -> Iterator[tuple[dict[str, Any], list[Any]]]:
            query = (
                f"SELECT s.student_id, {columns} FROM {tables} WHERE s.assignment_id = ?"
                " AND s.student_id IN (SELECT value FROM json_each(?))"
            )
            return ((found[student], row) for student, *row in self._db.execute(query, values))

        for entry, (text,) in select("findings", "polytutor_findings s"):
            entry["findings"] = Findings.from_json(text)
        for entry, total in select("share, handed_in", "polytutor_totals s"):
            entry["total"] = EnteredTotal(*total)
        for entry, (text,) in select("extension", "polytutor_extensions s"):
            entry["extension"] = read_utc(text) - _EPOCH
        for entry, (text,) in select("extension", "submitted_assignment s"):
            if text and (extension := read_utc(text) - _EPOCH):
                entry["extension"] = extension
        for entry, row in select("n.id, timestamp, flagged, late_submission_penalty", _SUBMISSIONS):
            entry.update(notebook_id=row[0], timestamp=read_time(row[1]))
            entry.update(flagged=bool(row[2]), late_penalty=row[3])
        for entry, (cell, auto, manual, extra, pending, mark) in select(
            "cell_id, auto_score, manual_score, extra_credit, needs_manual_grade, mark",
            f"{_SUBMISSIONS} JOIN grade g ON g.notebook_id = n.id"
            " LEFT JOIN polytutor_hand_marks ON grade_id = g.id",
        ):
            entered = mark and _hand_mark(mark)
            entry["grades"][self._names[cell]] = Grade(auto, manual, extra, bool(pending), entered)
        for entry, (cell, comment) in select(
            "cell_id, manual_comment",
            f"{_SUBMISSIONS} JOIN comment c ON c.notebook_id = n.id AND manual_comment != ''",
        ):
            entry["comments"][self._names[cell]] = comment
        return {student: Entry(student, **fields) for student, fields in found.items()}

    def write(self, old: Entry, new: Entry) -> None:
        """Store whatever differs between a student's entry as it was read and as it is to be."""
        if new.findings and new.findings is not old.findings:
            self._put("polytutor_findings", new.student, [new.findings.to_json()])
        if new.total != old.total:
            self._put("polytutor_totals", new.student, new.total)
        if _of_the_submission(new) != _of_the_submission(old):
            self._write_submission(new)
        if new.notebook_id and new.grades != old.grades:
            self._write_grades(old, new, new.notebook_id)
        if new.notebook_id and self._comments(new) != self._comments(old):
            self._write_comments(new, new.notebook_id)

    def _write_submission(self, entry: Entry) -> None:
        extension = None if entry.extension is None else _text(_EPOCH + entry.extension)
        for_nbgrader = extension if entry.notebook_id and entry.extra_time else None
        waiting = [extension] if extension and not for_nbgrader else None
        self._put("polytutor_extensions", entry.student, waiting)
        whose, key = "assignment_id = ? AND student_id = ?", [self._id, entry.student]
        if not entry.notebook_id:
            database.remove_submissions(self._db, whose, key)
            return
        self._db.execute(
            "INSERT INTO submitted_assignment VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (assignment_id, student_id)"
            " DO UPDATE SET timestamp = excluded.timestamp, extension = excluded.extension",
            [uuid4().hex, *key, _text(entry.timestamp), for_nbgrader],
        )
        self._db.execute(
            "INSERT OR REPLACE INTO submitted_notebook"
            " (id, notebook_id, flagged, late_submission_penalty, assignment_id)"
            f" SELECT ?, ?, ?, ?, id FROM submitted_assignment WHERE {whose}",
            [entry.notebook_id, self._notebook_id, entry.flagged, entry.late_penalty, *key],
        )

    def _write_grades(self, old: Entry, new: Entry, notebook_id: str) -> None:
        changed = {self._graded[c]: g for c, g in new.grades.items() if g != old.grades.get(c)}
        self._db.executemany(
            "INSERT INTO grade (id, notebook_id, cell_id, auto_score, manual_score, extra_credit,"
            " needs_manual_grade) VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (cell_id, notebook_id)"
            " DO UPDATE SET auto_score = excluded.auto_score, manual_score = excluded.manual_score,"
            " extra_credit = excluded.extra_credit,"
            " needs_manual_grade = excluded.needs_manual_grade",
            [
                (*_row_ids(notebook_id, id), g.auto, g.manual, g.extra, g.pending)
                for id, g in changed.items()
            ],
        )
        for cell, grade in new.grades.items():
            if grade.entered and grade.entered != old.grades.get(cell, Grade()).entered:
                self._write_hand_mark(grade.entered, notebook_id, self._graded[cell])

    def _write_hand_mark(self, mark: HandMark, notebook_id: str, cell_id: str) -> None:
        """Its share is also kept for the database's scaling, since the cell may now be worth 0."""
        for table, value in [("hand_marks", json.dumps(mark)), ("manual_shares", mark.share)]:
            self._db.execute(
                f"INSERT OR REPLACE INTO polytutor_{table}"
                " SELECT id, ? FROM grade WHERE notebook_id = ? AND cell_id = ?",
                [value, notebook_id, cell_id],
            )

    def _comments(self, entry: Entry) -> object:
        """All that an entry's rows of comments depend on."""
        return entry.notebook_id, entry.comments, self._blank_cells(entry)

    def _blank_cells(self, entry: Entry) -> set[str]:
        return {self._answer_ids[s] for s, each in entry.answers.items() if each.status == "blank"}

    def _write_comments(self, entry: Entry, notebook_id: str) -> None:
        """Formgrader needs a row for each answer cell, and has its own note on the blank ones."""
        notes = dict.fromkeys(self._blank_cells(entry), "No response.")
        self._db.executemany(
            "INSERT INTO comment (id, notebook_id, cell_id, auto_comment, manual_comment)"
            " VALUES (?, ?, ?, ?, ?) ON CONFLICT (cell_id, notebook_id) DO UPDATE"
            " SET auto_comment = excluded.auto_comment, manual_comment = excluded.manual_comment",
            [
                (*_row_ids(notebook_id, id), notes.get(cell), entry.comments.get(cell) or None)
                for cell, id in self._commented.items()
            ],
        )

    def _put(self, table: str, student: str, values: Collection[object] | None) -> None:
        """Replace a student's row in one of our own tables or, with None, remove it."""
        key = [self._id, student]
        database.add_student(self._db, student)
        self._db.execute(f"DELETE FROM {table} WHERE assignment_id = ? AND student_id = ?", key)
        if values:
            query = f"INSERT INTO {table} VALUES (?, ?{', ?' * len(values)})"
            self._db.execute(query, [*key, *values])


@contextmanager
def open_entries(assignment: Assignment) -> Iterator[Entries]:
    """Open the course's gradebook at one assignment, with nothing brought up to date."""
    course, name = assignment.course, assignment.name
    if not course.db_path.is_file():
        raise InputError(
            f"{course.db_path} is missing. Run: nbgrader generate_assignment {name} --force"
        )
    with database.connect(course) as db:
        yield Entries(db, assignment)


def _check_notebooks(name: str, notebooks: list[str]) -> None:
    if name not in notebooks:
        raise InputError(
            f"{name} is not in the gradebook. Run: nbgrader generate_assignment {name}"
        )
    if others := sorted(set(notebooks) - {name}):
        raise InputError(
            f"{name} has another notebook, {others[0]}.ipynb, for which polytutor has no keys. "
            f"Make that an assignment of its own, then run: nbgrader generate_assignment {name} "
            "--force"
        )


def _hand_mark(text: str) -> HandMark:
    share, comment, checklist, marker = json.loads(text)
    return HandMark(share, comment, tuple(checklist), marker)


def _row_ids(notebook_id: str, cell_id: str) -> tuple[str, str, str]:
    """A row's own id and its two keys; a submission's rows share a page of the index."""
    return notebook_id[-16:] + cell_id[-16:], notebook_id, cell_id


def _text(moment: datetime | None) -> str | None:
    """A time as `read_time` reads it."""
    naive = moment and moment.astimezone(UTC).replace(tzinfo=None)
    return naive.isoformat(" ", "microseconds") if naive else None
