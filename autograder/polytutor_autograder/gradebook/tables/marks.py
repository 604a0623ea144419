"""One assignment's rows: each student's submission, grades, comments and findings."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from uuid import uuid4

from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.gradebook.tables.database import (
    add_student,
    connect,
    remove_submissions,
    transaction,
)

# SQLAlchemy stores an interval in SQLite as a moment after this one.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class HandMark(NamedTuple):
    """A mark as it was entered from a marker's sheet."""

    share: float | None
    """Of the exercise's points."""
    comment: str
    checklist: tuple[float, ...]
    """The share earned of each point of the checklist."""
    marker: str


class Grade(NamedTuple):
    """nbgrader's row for one student and one cell."""

    auto: float | None = None
    manual: float | None = None
    extra: float | None = None
    pending: bool = False
    """Formgrader's "needs manual grade"."""
    entered: HandMark | None = None

    @property
    def given(self) -> bool:
        """Whether the row holds a mark."""
        return self.auto is not None or self.manual is not None


class EnteredTotal(NamedTuple):
    """A total from `mark`, as a share of full marks, and a digest of any work handed in by then."""

    share: float
    handed_in: str | None


@dataclass
class StudentRows:
    """All that the gradebook holds on one student for one assignment; cells go by grade id."""

    notebook_id: str | None = None
    timestamp: datetime | None = None
    extension: timedelta = timedelta()
    flagged: bool = False
    late_penalty: float | None = None
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    findings_json: str | None = None
    total: EnteredTotal | None = None


class Tables:
    """One assignment's rows. Whoever writes does so inside `transaction`."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self._db = db
        notebooks = db.execute(
            "SELECT n.name, n.id, a.id FROM notebook n"
            " JOIN assignment a ON a.id = n.assignment_id WHERE a.name = ?",
            [name],
        ).fetchall()
        _check_notebooks(name, [row[0] for row in notebooks])
        _, self._notebook_id, self._id = notebooks[0]
        query = "SELECT name, id, type FROM base_cell WHERE notebook_id = ?"
        cells = db.execute(query, [self._notebook_id]).fetchall()
        self._graded = {name: id for name, id, kind in cells if kind != "SolutionCell"}
        self._commented = {name: id for name, id, kind in cells if kind != "GradeCell"}
        self._names = {id: name for name, id, _ in cells}

    @contextmanager
    def transaction(self, keep: bool = True) -> Iterator[None]:
        """Keep all that the block writes or none of it, with no other writer in between."""
        with transaction(self._db):
            yield
            if not keep:
                self._db.rollback()

    def due(self) -> datetime | None:
        """The class's deadline."""
        query = "SELECT duedate FROM assignment WHERE id = ?"
        return _moment(self._db.execute(query, [self._id]).fetchone()[0])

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

    def read(self, students: Collection[str] | None = None) -> dict[str, StudentRows]:
        """The rows of the class, or of these students; whoever has none is left out."""
        found: dict[str, StudentRows] = {}

        def select(columns: str, tables: str) -> Iterator[tuple[StudentRows, list[Any]]]:
            query = f"SELECT s.student_id, {columns} FROM {tables} WHERE s.assignment_id = ?"
            values = [self._id]
            if students is not None:
                query += " AND s.student_id IN (SELECT value FROM json_each(?))"
                values.append(json.dumps([*students]))
            for student, *row in self._db.execute(query, values):
                yield found.get(student) or found.setdefault(student, StudentRows()), row

        for rows, (text,) in select("findings", "polytutor_findings s"):
            rows.findings_json = text
        for rows, total in select("share, handed_in", "polytutor_totals s"):
            rows.total = EnteredTotal(*total)
        for table in ("polytutor_extensions s", "submitted_assignment s"):
            for rows, (extension,) in select("extension", table):
                rows.extension = end - _EPOCH if (end := _moment(extension)) else rows.extension
        notebooks = "submitted_assignment s JOIN submitted_notebook n ON n.assignment_id = s.id"
        for rows, row in select("n.id, timestamp, flagged, late_submission_penalty", notebooks):
            rows.notebook_id, rows.timestamp = row[0], _moment(row[1])
            rows.flagged, rows.late_penalty = bool(row[2]), row[3]
        for rows, (cell, auto, manual, extra, pending, mark) in select(
            "cell_id, auto_score, manual_score, extra_credit, needs_manual_grade, mark",
            f"{notebooks} JOIN grade g ON g.notebook_id = n.id"
            " LEFT JOIN polytutor_hand_marks ON grade_id = g.id",
        ):
            entered = mark and _hand_mark(mark)
            rows.grades[self._names[cell]] = Grade(auto, manual, extra, bool(pending), entered)
        for rows, (cell, comment) in select(
            "cell_id, manual_comment",
            f"{notebooks} JOIN comment c ON c.notebook_id = n.id AND manual_comment != ''",
        ):
            rows.comments[self._names[cell]] = comment
        return found

    def add_submission(self, student: str, rows: StudentRows) -> str:
        """Store the time and extension of a submission, which may be new; return its notebook."""
        self._db.execute(
            "INSERT INTO submitted_assignment VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (assignment_id, student_id) DO UPDATE SET timestamp = excluded.timestamp",
            [uuid4().hex, self._id, student, _text(rows.timestamp), _interval(rows.extension)],
        )
        self._delete("polytutor_extensions", student)
        if rows.notebook_id:
            return rows.notebook_id
        self._db.execute(
            "INSERT INTO submitted_notebook (id, notebook_id, flagged, assignment_id)"
            " SELECT ?, ?, 0, id FROM submitted_assignment"
            " WHERE assignment_id = ? AND student_id = ?",
            [notebook_id := uuid4().hex, self._notebook_id, self._id, student],
        )
        return notebook_id

    def set_findings(self, student: str, text: str) -> None:
        """Store what grading found."""
        self._put("polytutor_findings", student, text)

    def set_total(self, student: str, total: EnteredTotal | None) -> None:
        """Store a total entered by hand, or remove it."""
        if total:
            self._put("polytutor_totals", student, *total)
        else:
            self._delete("polytutor_totals", student)

    def set_extension(self, student: str, extension: timedelta) -> None:
        """Store how much longer than the class a student has."""
        self._delete("polytutor_extensions", student)
        submitted = self._db.execute(
            "UPDATE submitted_assignment SET extension = ?"
            " WHERE assignment_id = ? AND student_id = ?",
            [_interval(extension), self._id, student],
        )
        if extension and not submitted.rowcount:
            self._put("polytutor_extensions", student, _interval(extension))

    def set_flag_and_penalty(self, rows: StudentRows) -> None:
        """Store Formgrader's flag and the late penalty as these rows have them."""
        self._db.execute(
            "UPDATE submitted_notebook SET flagged = ?, late_submission_penalty = ? WHERE id = ?",
            [rows.flagged, rows.late_penalty, rows.notebook_id],
        )

    def set_automatic(self, notebook_id: str, grades: Mapping[str, Grade]) -> None:
        """Store these grades' `auto` and `pending`, leaving manual marks alone."""
        self._db.executemany(
            "INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade)"
            " VALUES (?, ?, ?, ?, ?) ON CONFLICT (cell_id, notebook_id) DO UPDATE SET"
            " auto_score = excluded.auto_score, needs_manual_grade = excluded.needs_manual_grade",
            [
                (*_row_ids(notebook_id, self._graded[cell]), grade.auto, grade.pending)
                for cell, grade in grades.items()
            ],
        )

    def set_unanswered(self, notebook_id: str, blank: Collection[str]) -> None:
        """Give each answer cell its row for comments, with nbgrader's note on the blank ones."""
        self._db.executemany(
            "INSERT INTO comment (id, notebook_id, cell_id, auto_comment) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (cell_id, notebook_id)"
            " DO UPDATE SET auto_comment = excluded.auto_comment",
            [
                (*_row_ids(notebook_id, id), "No response." if cell in blank else None)
                for cell, id in self._commented.items()
            ],
        )

    def set_manual(
        self, notebook_id: str, cell: str, commented: str, score: float | None, mark: HandMark
    ) -> None:
        """Store a person's mark on one cell and their comment on another, as Formgrader does."""
        where = "WHERE notebook_id = ? AND cell_id = ?"
        grade = [notebook_id, self._graded[cell]]
        self._db.execute(
            "UPDATE grade SET manual_score = ?,"
            f" needs_manual_grade = (? IS NULL AND auto_score IS NULL) {where}",
            [score, score, *grade],
        )
        self._db.execute(
            f"INSERT OR REPLACE INTO polytutor_hand_marks SELECT id, ? FROM grade {where}",
            [json.dumps(mark), *grade],
        )
        self._db.execute(
            f"UPDATE comment SET manual_comment = ? {where}",
            [mark.comment or None, notebook_id, self._commented.get(commented)],
        )

    def remove_submission(self, student: str) -> None:
        """Remove a student's row in Formgrader, and keep their extension for later work."""
        extension = self.read([student])[student].extension
        remove_submissions(self._db, "assignment_id = ? AND student_id = ?", [self._id, student])
        self.set_extension(student, extension)

    def _put(self, table: str, student: str, *values: object) -> None:
        add_student(self._db, student)
        query = f"INSERT OR REPLACE INTO {table} VALUES (?, ?{', ?' * len(values)})"
        self._db.execute(query, [self._id, student, *values])

    def _delete(self, table: str, student: str) -> None:
        query = f"DELETE FROM {table} WHERE assignment_id = ? AND student_id = ?"
        self._db.execute(query, [self._id, student])


@contextmanager
def open_tables(course: Course, name: str) -> Iterator[Tables]:
    """Open the course's gradebook at one assignment."""
    if not course.db_path.is_file():
        raise InputError(
            f"{course.db_path} is missing. Run: nbgrader generate_assignment {name} --force"
        )
    with connect(course) as db:
        yield Tables(db, name)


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


def _moment(text: str | None) -> datetime | None:
    """nbgrader's times are in UTC, without saying so."""
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None


def _text(moment: datetime | None) -> str | None:
    if moment is None:
        return None
    naive = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return naive.isoformat(" ", "microseconds")


def _interval(length: timedelta) -> str | None:
    return _text(_EPOCH + length) if length else None
