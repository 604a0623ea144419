"""The rows that define an assignment, as nbgrader would write them."""

import json
from collections.abc import Iterable
from uuid import uuid4

from polytutor.editions.cells import Cell
from polytutor_autograder.course import Course
from polytutor_autograder.gradebook.tables.database import (
    NAMED,
    connect,
    remove_submissions,
    transaction,
)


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
    query = f"SELECT 1 FROM ({marked}) WHERE {NAMED} AND student_id = coalesce(?, student_id)"
    with connect(course) as db:
        return db.execute(query, [name, student]).fetchone() is not None


def clear_assignment(course: Course, name: str, entirely: bool = False) -> None:
    """Remove an unmarked assignment's notebook; unless `entirely`, its due dates stay."""
    notebooks = f"SELECT id FROM notebook WHERE {NAMED}"
    cells = f"SELECT id FROM base_cell WHERE notebook_id IN ({notebooks})"
    with connect(course) as db, transaction(db):
        db.execute(
            "INSERT OR REPLACE INTO polytutor_extensions SELECT assignment_id, student_id,"
            f" extension FROM submitted_assignment WHERE {NAMED} AND extension IS NOT NULL",
            [name],
        )
        remove_submissions(db, NAMED, [name])
        for rows in (
            *(f"{kind}_cells WHERE id IN ({cells})" for kind in ("grade", "solution", "task")),
            *(f"{kind}_cell WHERE notebook_id IN ({notebooks})" for kind in ("base", "source")),
            *(f"{table} WHERE {NAMED}" for table in ("notebook", "polytutor_findings")),
            *(["assignment WHERE name = ?"] if entirely else []),
        ):
            db.execute(f"DELETE FROM {rows}", [name])


def save_assignment(course: Course, name: str, kernelspec: object, cells: Iterable[Cell]) -> None:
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
