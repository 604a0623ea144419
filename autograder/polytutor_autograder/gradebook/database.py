"""The gradebook's file, and the rows that define the course: its assignments and students.

The file is nbgrader's, with a few tables of our own added, so that one transaction covers them and
the marks. It is used through plain SQL, since nbgrader's ORM spends longer on one grade than we do
on a whole submission.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.dates import read_utc

_BUSY_SECONDS = 60
_NAMED = "assignment_id = (SELECT id FROM assignment WHERE name = ?)"
_OF_A_STUDENT = ("polytutor_findings", "polytutor_totals", "polytutor_extensions")
_ADDITIONS = """
    CREATE TABLE IF NOT EXISTS polytutor_findings (
        assignment_id TEXT NOT NULL, student_id TEXT NOT NULL, findings TEXT NOT NULL,
        PRIMARY KEY (assignment_id, student_id));
    CREATE TABLE IF NOT EXISTS polytutor_totals (
        assignment_id TEXT NOT NULL, student_id TEXT NOT NULL, share REAL NOT NULL, handed_in TEXT,
        PRIMARY KEY (assignment_id, student_id));
    -- nbgrader keeps an extension on the submission, and would count an empty one as a mark of 0.
    -- So an extension waits here until there is work, and while the class's deadline is as late.
    CREATE TABLE IF NOT EXISTS polytutor_extensions (
        assignment_id TEXT NOT NULL, student_id TEXT NOT NULL, extension TEXT NOT NULL,
        PRIMARY KEY (assignment_id, student_id));
    CREATE TABLE IF NOT EXISTS polytutor_hand_marks (grade_id TEXT PRIMARY KEY, mark TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS polytutor_manual_shares (grade_id TEXT PRIMARY KEY, share REAL);
    -- Without these, nbgrader's own export and Formgrader's lists take quadratic time.
    CREATE INDEX IF NOT EXISTS polytutor_grades ON grade (notebook_id);
    CREATE INDEX IF NOT EXISTS polytutor_comments ON comment (notebook_id);
    CREATE INDEX IF NOT EXISTS polytutor_notebooks ON submitted_notebook (assignment_id);
    CREATE INDEX IF NOT EXISTS polytutor_submissions ON submitted_assignment (student_id);
"""
# nbgrader changes a cell's points without telling us, and afterwards nobody could say what a manual
# mark was out of. So the database scales the marks itself, by shares that outlast a spell at 0.
_SCALE_MANUAL_MARKS = """
    CREATE TRIGGER IF NOT EXISTS polytutor_scale_{table} AFTER UPDATE OF max_score ON {table}
    WHEN NEW.max_score != OLD.max_score AND EXISTS (
        SELECT 1 FROM base_cell c JOIN notebook n ON n.id = c.notebook_id
        JOIN polytutor_findings f ON f.assignment_id = n.assignment_id WHERE c.id = NEW.id)
    BEGIN
        INSERT OR REPLACE INTO polytutor_manual_shares SELECT id, manual_score / OLD.max_score
            FROM grade WHERE cell_id = NEW.id AND OLD.max_score > 0;
        UPDATE grade SET manual_score = round(NEW.max_score
            * (SELECT share FROM polytutor_manual_shares WHERE grade_id = grade.id), 12)
            WHERE cell_id = NEW.id AND manual_score IS NOT NULL;
    END;
"""


@contextmanager
def connect(course: Course) -> Iterator[sqlite3.Connection]:
    """Open the gradebook's database, making it if there is none."""
    path = course.db_path
    triggers = (_SCALE_MANUAL_MARKS.format(table=table) for table in ("grade_cells", "task_cells"))
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                empty = Path(__file__).with_name("nbgrader.sql").read_text(encoding="utf-8")
                db.executescript(f"BEGIN IMMEDIATE; {empty} COMMIT;")
            db.executescript(_ADDITIONS + "".join(triggers))
            yield db
    except sqlite3.DatabaseError as error:
        raise InputError(f"The gradebook {path} cannot be used: {error}.") from error


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Keep all that the block writes or none of it; an inner block joins the outer."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def add_student(db: sqlite3.Connection, student: str) -> None:
    """Add a student's id, unless it is there."""
    db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", [student])


def remove_submissions(db: sqlite3.Connection, condition: str, values: list[str]) -> None:
    """Delete the submissions that meet an SQL condition, with their marks and comments."""
    submissions = f"SELECT id FROM submitted_assignment WHERE {condition}"
    notebooks = f"SELECT id FROM submitted_notebook WHERE assignment_id IN ({submissions})"
    grades = f"SELECT id FROM grade WHERE notebook_id IN ({notebooks})"
    for rows in (
        f"polytutor_hand_marks WHERE grade_id IN ({grades})",
        f"polytutor_manual_shares WHERE grade_id IN ({grades})",
        f"grade WHERE notebook_id IN ({notebooks})",
        f"comment WHERE notebook_id IN ({notebooks})",
        f"submitted_notebook WHERE assignment_id IN ({submissions})",
        f"submitted_assignment WHERE {condition}",
    ):
        db.execute(f"DELETE FROM {rows}", values)


def back_up(course: Course, path: Path) -> None:
    """Copy the gradebook, even while it is in use."""
    with connect(course) as db, closing(sqlite3.connect(path)) as copy:
        db.backup(copy)


def read_time(text: str | None) -> datetime | None:
    """A time in one of nbgrader's columns, which may be empty."""
    return read_utc(text) if text else None


def due_date(course: Course, name: str) -> datetime | None:
    """The class's deadline, in UTC."""
    with connect(course) as db:
        row = db.execute("SELECT duedate FROM assignment WHERE name = ?", [name]).fetchone()
    return read_time(row and row[0])


def assignment_names(course: Course) -> list[str]:
    """The assignments in the gradebook, whoever made them."""
    with connect(course) as db:
        return [name for (name,) in db.execute("SELECT name FROM assignment")]


def has_marks(course: Course, name: str, student: str | None = None) -> bool:
    """Whether this student, or anyone, has a mark for the assignment."""
    marked = (
        "SELECT s.assignment_id, student_id FROM submitted_assignment s"
        " JOIN submitted_notebook n ON n.assignment_id = s.id JOIN grade g ON g.notebook_id = n.id"
        " WHERE coalesce(auto_score, manual_score) IS NOT NULL"
        " UNION ALL SELECT assignment_id, student_id FROM polytutor_totals"
    )
    query = f"SELECT 1 FROM ({marked}) WHERE {_NAMED} AND student_id = coalesce(?, student_id)"
    with connect(course) as db:
        return db.execute(query, [name, student]).fetchone() is not None


def clear_assignment(course: Course, name: str, entirely: bool = False) -> None:
    """Remove an unmarked assignment's notebook; unless `entirely`, its due dates stay."""
    notebooks = f"SELECT id FROM notebook WHERE {_NAMED}"
    cells = f"SELECT id FROM base_cell WHERE notebook_id IN ({notebooks})"
    with connect(course) as db, transaction(db):
        db.execute(
            "INSERT OR REPLACE INTO polytutor_extensions SELECT assignment_id, student_id,"
            f" extension FROM submitted_assignment WHERE {_NAMED} AND extension IS NOT NULL",
            [name],
        )
        remove_submissions(db, _NAMED, [name])
        for rows in (
            *(f"{kind}_cells WHERE id IN ({cells})" for kind in ("grade", "solution", "task")),
            *(f"{kind}_cell WHERE notebook_id IN ({notebooks})" for kind in ("base", "source")),
            *(f"{table} WHERE {_NAMED}" for table in ("notebook", "polytutor_findings")),
            *(["assignment WHERE name = ?"] if entirely else []),
        ):
            db.execute(f"DELETE FROM {rows}", [name])


def save_assignment(
    course: Course, name: str, kernelspec: object, cells: Iterable[dict[str, Any]]
) -> None:
    """Add the rows that nbgrader's SaveCells would, for an assignment that has no notebook."""
    with connect(course) as db, transaction(db):

        def insert(table: str, **row: object) -> str:
            row = {"id": uuid4().hex} | row
            columns, marks = ", ".join(row), ", ".join("?" * len(row))
            db.execute(
                f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({marks})", [*row.values()]
            )
            return str(row["id"])

        insert("course", id=course.course_id)
        insert("assignment", name=name, course_id=course.course_id)
        (owner,) = db.execute("SELECT id FROM assignment WHERE name = ?", [name]).fetchone()
        book = insert("notebook", name=name, assignment_id=owner, kernelspec=json.dumps(kernelspec))
        for cell in cells:
            marks, kind = cell["metadata"]["nbgrader"], cell["cell_type"]
            named = {"name": marks["grade_id"], "notebook_id": book}
            kept = {"locked": marks["locked"], "checksum": marks["checksum"]}
            insert("source_cell", **named, **kept, cell_type=kind, source=cell["source"])
            if marks["grade"]:
                row_id = insert("base_cell", **named, type="GradeCell")
                insert("grade_cells", id=row_id, max_score=marks["points"], cell_type=kind)
            if marks["solution"]:
                insert("solution_cells", id=insert("base_cell", **named, type="SolutionCell"))


def students(course: Course) -> list[tuple[Any, ...]]:
    """Each student's id, first name, last name, email and LMS id."""
    with connect(course) as db:
        return [*db.execute("SELECT id, first_name, last_name, email, lms_user_id FROM student")]


def save_students(course: Course, rows: Iterable[tuple[Any, ...]]) -> None:
    """Add or update students, from rows like those of `students`."""
    with connect(course) as db, transaction(db):
        db.executemany(
            "INSERT INTO student (id, first_name, last_name, email, lms_user_id)"
            " VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
            " SET first_name = excluded.first_name, last_name = excluded.last_name,"
            " email = excluded.email, lms_user_id = excluded.lms_user_id",
            rows,
        )


def remove_student(course: Course, student: str) -> None:
    """Remove a student, and all that is recorded of them."""
    with connect(course) as db, transaction(db):
        remove_submissions(db, "student_id = ?", [student])
        for table in _OF_A_STUDENT:
            db.execute(f"DELETE FROM {table} WHERE student_id = ?", [student])
        db.execute("DELETE FROM student WHERE id = ?", [student])


def merge_work(course: Course, name: str, keep: str, other: str, winner: str) -> None:
    """File the winner's rows for an assignment under `keep`, and delete those of the loser."""
    loser, rows = other if winner == keep else keep, f"{_NAMED} AND student_id = ?"
    with connect(course) as db, transaction(db):
        add_student(db, keep)
        remove_submissions(db, rows, [name, loser])
        for table in ("submitted_assignment", *_OF_A_STUDENT):
            db.execute(f"DELETE FROM {table} WHERE {rows}", [name, loser])
            db.execute(f"UPDATE {table} SET student_id = ? WHERE {rows}", [keep, name, other])
