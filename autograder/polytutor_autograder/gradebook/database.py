"""One assignment's rows in nbgrader's gradebook, read in bulk with plain SQL.

nbgrader's ORM spends longer on one grade than we do on a whole submission. Our findings go in a
table of their own in the same database, so that one transaction covers them and the marks.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from polytutor_autograder.course import Course
from polytutor_autograder.gradebook.findings import Findings

_BUSY_SECONDS = 60
# SQLAlchemy stores an interval in SQLite as a moment after this one.
_EPOCH = datetime(1970, 1, 1)

# Without the indexes, nbgrader's own export and Formgrader's lists take quadratic time.
_ADDITIONS = """
    CREATE TABLE IF NOT EXISTS polytutor_findings (
        assignment_id TEXT NOT NULL, student_id TEXT NOT NULL, findings TEXT NOT NULL,
        PRIMARY KEY (assignment_id, student_id));
    CREATE INDEX IF NOT EXISTS polytutor_grades ON grade (notebook_id);
    CREATE INDEX IF NOT EXISTS polytutor_comments ON comment (notebook_id);
    CREATE INDEX IF NOT EXISTS polytutor_notebooks ON submitted_notebook (assignment_id);
    CREATE INDEX IF NOT EXISTS polytutor_submissions ON submitted_assignment (student_id);
"""


@dataclass(frozen=True)
class GradedCell:
    """A cell that carries points."""

    id: str
    points: float


@dataclass(frozen=True)
class Mark:
    """One student's grade for one cell."""

    auto: float | None
    manual: float | None
    extra: float | None
    pending: bool
    """Formgrader's "needs manual grade"."""

    @property
    def given(self) -> bool:
        """Whether anyone, machine or person, has marked the cell."""
        return self.auto is not None or self.manual is not None

    @property
    def score(self) -> float:
        """The points as nbgrader adds them up."""
        base = self.auto if self.manual is None else self.manual
        return 0.0 if base is None else base + (self.extra or 0)


@dataclass(frozen=True)
class Entry:
    """One student's submitted notebook, with its marks and manual comments by grade id."""

    id: str
    flagged: bool
    seconds_late: float
    late_penalty: float | None
    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)

    @property
    def marked(self) -> bool:
        """Whether it has been graded, and was not only made to hold an extension."""
        return any(mark.given for mark in self.marks.values())

    @property
    def earned(self) -> float:
        """The points before any late penalty."""
        return sum(mark.score for mark in self.marks.values())


class Gradebook:
    """The gradebook as far as one assignment goes."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self.db = db
        notebooks = db.execute(
            "SELECT n.name, n.id, a.id, a.duedate FROM notebook n"
            " JOIN assignment a ON a.id = n.assignment_id WHERE a.name = ?",
            [name],
        ).fetchall()
        _check_notebooks(name, [row[0] for row in notebooks])
        _, self.notebook_id, self.assignment_id, due = notebooks[0]
        self.due = due and datetime.fromisoformat(due)
        cells = db.execute(
            "SELECT c.name, c.id, c.type, coalesce(g.max_score, t.max_score) FROM base_cell c"
            " LEFT JOIN grade_cells g USING (id) LEFT JOIN task_cells t USING (id)"
            " WHERE c.notebook_id = ?",
            [self.notebook_id],
        ).fetchall()
        self.graded = {n: GradedCell(id, top) for n, id, _, top in cells if top is not None}
        self.max_score = sum(cell.points for cell in self.graded.values())
        self.commented = {n: id for n, id, kind, _ in cells if kind != "GradeCell"}
        self._cell_names = {id: n for n, id, _, _ in cells}

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all that the block writes or none of it, with no other writer in between."""
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    @cached_property
    def names(self) -> dict[str, str]:
        """Everyone on the roster, with their name if it has one."""
        rows = self.db.execute("SELECT id, first_name, last_name FROM student")
        return {student: " ".join(filter(None, names)) for student, *names in rows}

    def findings(self, student: str | None = None) -> dict[str, Findings]:
        """What grading found, for the class or for one student."""
        rows = self._select("student_id, findings FROM polytutor_findings s", student)
        return {student: Findings.from_json(text) for student, text in rows}

    def entries(self, student: str | None = None) -> dict[str, Entry]:
        """The marks of the class or of one student."""
        notebooks = "submitted_assignment s JOIN submitted_notebook n ON n.assignment_id = s.id"
        columns = "n.id, n.flagged, s.timestamp, s.extension, n.late_submission_penalty"
        rows = self._select(f"s.student_id, {columns} FROM {notebooks}", student)
        entries = {
            who: Entry(id, bool(flagged), self._seconds_late(timestamp, extension), penalty)
            for who, id, flagged, timestamp, extension, penalty in rows
        }
        columns = "g.cell_id, g.auto_score, g.manual_score, g.extra_credit, g.needs_manual_grade"
        grades = f"s.student_id, {columns} FROM {notebooks} JOIN grade g ON g.notebook_id = n.id"
        for who, cell, auto, manual, extra, pending in self._select(grades, student):
            entries[who].marks[self._cell_names[cell]] = Mark(auto, manual, extra, bool(pending))
        comments = (
            f"s.student_id, c.cell_id, c.manual_comment FROM {notebooks}"
            " JOIN comment c ON c.notebook_id = n.id AND c.manual_comment != ''"
        )
        for who, cell, comment in self._select(comments, student):
            entries[who].comments[self._cell_names[cell]] = comment
        return entries

    def _select(self, what: str, student: str | None) -> sqlite3.Cursor:
        query = f"SELECT {what} WHERE s.assignment_id = ?"
        if student is None:
            return self.db.execute(query, [self.assignment_id])
        return self.db.execute(f"{query} AND s.student_id = ?", [self.assignment_id, student])

    def _seconds_late(self, timestamp: str | None, extension: str | None) -> float:
        if not (timestamp and self.due):
            return 0
        due = self.due + (datetime.fromisoformat(extension) - _EPOCH) if extension else self.due
        return max(0, (datetime.fromisoformat(timestamp) - due).total_seconds())


def _check_notebooks(name: str, notebooks: list[str]) -> None:
    if name not in notebooks:
        raise ValueError(
            f"{name} is not in the gradebook. Run: nbgrader generate_assignment {name}"
        )
    if others := sorted(set(notebooks) - {name}):
        raise ValueError(
            f"{name} has another notebook, {others[0]}.ipynb, for which polytutor has no keys. "
            f"Make that an assignment of its own, then run: nbgrader generate_assignment {name} "
            "--force"
        )


@contextmanager
def open_gradebook(course: Course, name: str) -> Iterator[Gradebook]:
    """Open the course's gradebook at one assignment."""
    path = course.db_path
    if not path.is_file():
        raise ValueError(f"{path} is missing. Run: nbgrader generate_assignment {name} --force")
    with connect(course) as db:
        db.executescript(_ADDITIONS)
        yield Gradebook(db, name)


@contextmanager
def connect(course: Course) -> Iterator[sqlite3.Connection]:
    """Open the gradebook's database, without the wait for nbgrader unless it has to be made."""
    path = course.db_path
    if not path.is_file():
        course.gradebook().close()
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        raise ValueError(f"The gradebook {path} cannot be used: {error}.") from error
