"""Assigning: writing the source notebook, having nbgrader release it, and freezing its keys."""

import itertools
import logging
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from logging.handlers import BufferingHandler
from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.converters.base import NbGraderException
from nbgrader.coursedir import CourseDirectory

from polytutor.editions.cells import file_text
from polytutor.editions.graded import graded_notebook
from polytutor_autograder.course import Course
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.dates import place_of
from polytutor_autograder.course.files import replace_file
from polytutor_autograder.course.selection import choose, draw_items
from polytutor_autograder.gradebook import lateness

_NAME = re.compile(r"\w([\w.-]{0,62}\w)?")


def assign(
    course: Course,
    name: str,
    lessons: Sequence[str] = (),
    *,
    points: float | None = None,
    personal: bool = False,
    due: datetime | None = None,
    late_percent: float | None = None,
    again: bool = False,
) -> tuple[Assignment, bool]:
    """Make an assignment or change its terms, and tell whether a notebook was written.

    Only with `again` is a released notebook replaced, and never once work has been handed in.
    """
    _check_name(course, name)
    existing = course.assignment(name) if name in course.assigned else None
    if late_percent is not None:
        _check_late(late_percent, due or (existing.due if existing else None))
    if lessons:
        chosen = choose(course, lessons, points)
        exercises = [[each.lesson.slug, each.exercise.slug, each.points] for each in chosen]
        request = {"exercises": exercises, "personal": personal}
    elif not existing or personal or again or points is not None:
        raise ValueError(f"Say what to assign, as in: polytutor-course assign {name} effects")
    if existing and (not lessons or (request == existing.request and not again)):
        assignment = existing
    else:
        _check_free(course, name, again)
        items = draw_items(chosen, f"{course.seed} {name}", personal)
        notebook = graded_notebook(name, items)
        sources = {cell["id"]: cell["source"] for cell in notebook["cells"]}
        terms = (existing.late_percent, existing.zone) if existing else ()
        assignment = Assignment(course, name, items, sources, request, *terms)
        _publish(assignment, file_text(notebook).encode())
    written = assignment is not existing
    if late_percent is not None:
        assignment = replace(assignment, late_percent=late_percent)
    if due:
        assignment = replace(assignment, zone=place_of(due))
    if due or late_percent is not None:
        assignment.save()
        lateness.set_terms(assignment, due)
    return assignment, written


def _check_name(course: Course, name: str) -> None:
    if not _NAME.fullmatch(name) or name.endswith(".ipynb"):
        raise ValueError(
            f"{name!r} cannot name an assignment. Use up to 64 letters, digits and hyphens, "
            "as in hw1."
        )
    for folder in course.source(name).parent.glob("*"):
        # They would be one folder on a student's Mac or Windows machine.
        if folder.name != name and folder.name.casefold() == name.casefold():
            raise ValueError(f"The course has {folder.name} already. Write it so, not as {name}.")


def _check_late(percent: float, due: datetime | None) -> None:
    if not 0 <= percent <= 100:
        raise ValueError(f"--late takes a percentage from 0 to 100, not {percent:g}.")
    if percent and not due:
        raise ValueError("A late penalty needs a deadline. Give one with --due.")


def _check_free(course: Course, name: str, again: bool) -> None:
    """Refuse to write over anything that students have seen or that somebody else made."""
    with course.gradebook() as gradebook:
        records = [record for record in gradebook.assignments if record.name == name]
        marked = any(
            grade.auto_score is not None or grade.manual_score is not None
            for record in records
            for submission in record.submissions
            for notebook in submission.notebooks
            for grade in notebook.grades
        )
    notebooks = [*course.source(name).glob("*.ipynb"), *course.release(name).glob("*.ipynb")]
    # A notebook of ours with no frozen keys was left by a run that was killed.
    ours = name in course.assigned or (notebooks and all(map(_is_ours, notebooks)))
    worked_on = marked or course.submitters(name)
    if not ours and (worked_on or notebooks):
        raise ValueError(
            f"The course has an assignment {name} that `assign` did not make. Choose another name."
        )
    if worked_on:
        raise ValueError(
            f"Students have handed in {name}, so its exercises cannot change. Assign these under "
            f"another name. Its deadline can: polytutor-course assign {name} --due WHEN"
        )
    if ours and not again:
        raise ValueError(
            f"{name} exists already, and this could change it. Choose another name, "
            "or add --replace if no student has it yet."
        )


def _is_ours(notebook: Path) -> bool:
    return "polytutor" in nbformat.read(notebook, nbformat.NO_CONVERT).get("metadata", {})


def _publish(assignment: Assignment, notebook: bytes) -> None:
    """Write source, release, gradebook and keys: all of them or, on a failure, none."""
    course, name = assignment.course, assignment.name
    source = course.source(name) / f"{name}.ipynb"
    new_folders = [f for f in (course.source(name), course.release(name)) if not f.exists()]
    earlier = source.read_bytes() if source.exists() else None
    with course.gradebook() as gradebook:
        record = next((each for each in gradebook.assignments if each.name == name), None)
        # These hold no work or marks, but nbgrader changes no notebook while there are any.
        extensions = {s.student_id: s.extension for s in record.submissions} if record else {}
        for student in extensions:
            gradebook.remove_submission(name, student)
    try:
        replace_file(source, notebook)
        _generate_release(course, name)
        assignment.save()
    except BaseException:
        if earlier is None:
            source.unlink(missing_ok=True)
            for folder in new_folders:
                shutil.rmtree(folder, ignore_errors=True)
            with course.gradebook() as gradebook:
                if not record and name in [each.name for each in gradebook.assignments]:
                    gradebook.remove_assignment(name)
        else:
            replace_file(source, earlier)
            _generate_release(course, name)
        raise
    finally:
        for student, extension in extensions.items():
            lateness.extend(assignment, student, extension)
    if earlier not in (None, notebook):
        # It may hold the instructor's own edits.
        replace_file(_spare_path(course, name), earlier)


def _spare_path(course: Course, name: str) -> Path:
    paths = (course.root / "replaced" / f"{name}-{number}.ipynb" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def _generate_release(course: Course, name: str) -> None:
    """Do what `nbgrader generate_assignment --force` does, with its log kept for a failure."""
    log, errors = logging.Logger("nbgrader", logging.ERROR), BufferingHandler(capacity=100)
    log.addHandler(errors)
    directory = CourseDirectory(config=course.config, assignment_id=name, db_url=course.db_url)
    converter = GenerateAssignment(directory, config=course.config, log=log, force=True)
    try:
        converter.start()
    except NbGraderException as error:
        logged = [record.getMessage().strip() for record in errors.buffer]
        causes = [text.splitlines()[-1] for text in logged if text.startswith("Traceback")]
        raise ValueError(f"nbgrader could not release {name}: {[*causes, error][0]}") from None
