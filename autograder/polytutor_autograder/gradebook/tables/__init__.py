"""All access to the gradebook: nbgrader's SQLite file, with a few tables of our own added.

It is read in bulk with plain SQL, since nbgrader's ORM spends longer on one grade than we do on a
whole submission. Our tables are in the same file so that one transaction covers them and the marks.
"""

from polytutor_autograder.gradebook.tables.assignments import (
    assignment_names,
    clear_assignment,
    has_marks,
    save_assignment,
)
from polytutor_autograder.gradebook.tables.database import back_up
from polytutor_autograder.gradebook.tables.marks import (
    EnteredTotal,
    Grade,
    HandMark,
    StudentRows,
    Tables,
    open_tables,
)
from polytutor_autograder.gradebook.tables.people import (
    merge_work,
    remove_student,
    save_students,
    students,
)

__all__ = [
    "EnteredTotal",
    "Grade",
    "HandMark",
    "StudentRows",
    "Tables",
    "assignment_names",
    "back_up",
    "clear_assignment",
    "has_marks",
    "merge_work",
    "open_tables",
    "remove_student",
    "save_assignment",
    "save_students",
    "students",
]
