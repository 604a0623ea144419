"""A student's rows, across all assignments."""

from collections.abc import Iterable
from typing import Any

from polytutor_autograder.course import Course
from polytutor_autograder.gradebook.tables.database import (
    NAMED,
    OF_A_STUDENT,
    add_student,
    connect,
    remove_submissions,
    transaction,
)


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
        for table in OF_A_STUDENT:
            db.execute(f"DELETE FROM {table} WHERE student_id = ?", [student])
        db.execute("DELETE FROM student WHERE id = ?", [student])


def merge_work(course: Course, name: str, keep: str, other: str, winner: str) -> None:
    """File the winner's marks for an assignment under `keep`, with either's entered total."""
    loser, rows = other if winner == keep else keep, f"{NAMED} AND student_id = ?"
    with connect(course) as db, transaction(db):
        add_student(db, keep)
        remove_submissions(db, rows, [name, loser])
        db.execute(f"DELETE FROM polytutor_findings WHERE {rows}", [name, loser])
        for table in ("submitted_assignment", *OF_A_STUDENT):
            query = f"UPDATE OR IGNORE {table} SET student_id = ? WHERE {rows}"
            db.execute(query, [keep, name, other])
