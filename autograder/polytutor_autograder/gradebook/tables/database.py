"""Opening the gradebook's file, and what we add to nbgrader's schema."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from polytutor.errors import InputError
from polytutor_autograder.course import Course

_BUSY_SECONDS = 60
NAMED = "assignment_id = (SELECT id FROM assignment WHERE name = ?)"
OF_A_STUDENT = ("polytutor_findings", "polytutor_totals", "polytutor_extensions")
_ADDITIONS = """
    CREATE TABLE IF NOT EXISTS polytutor_findings (
        assignment_id TEXT NOT NULL, student_id TEXT NOT NULL, findings TEXT NOT NULL,
        PRIMARY KEY (assignment_id, student_id));
    CREATE TABLE IF NOT EXISTS polytutor_totals (
        assignment_id TEXT NOT NULL, student_id TEXT NOT NULL, share REAL NOT NULL, handed_in TEXT,
        PRIMARY KEY (assignment_id, student_id));
    -- nbgrader keeps an extension on the submission, and would count an empty one as a mark of 0.
    -- So an extension waits here until there is work.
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


def back_up(course: Course, path: Path) -> None:
    """Copy the gradebook, even while it is in use."""
    with connect(course) as db, closing(sqlite3.connect(path)) as copy:
        db.backup(copy)


@contextmanager
def connect(course: Course) -> Iterator[sqlite3.Connection]:
    """Open the gradebook's database, without the wait for nbgrader unless it has to be made."""
    path = course.db_path
    if not path.is_file():
        course.gradebook().close()
    triggers = (_SCALE_MANUAL_MARKS.format(table=table) for table in ("grade_cells", "task_cells"))
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as db:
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
