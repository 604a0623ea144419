"""Assigning: drawing the numbers, writing the source notebook, releasing it, freezing its keys."""

import json
import re
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from polytutor.editions.cells import Notebook, file_text
from polytutor.editions.graded import Item, graded_notebook
from polytutor.errors import InputError
from polytutor_autograder.assigning.own_lessons import copy_files, data_files, is_own, shown
from polytutor_autograder.assigning.release import release
from polytutor_autograder.assigning.selection import Chosen, choose, draw_items
from polytutor_autograder.course import Course
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.dates import place_of
from polytutor_autograder.course.files import replace_file, unused_path
from polytutor_autograder.gradebook import database
from polytutor_autograder.gradebook.book import open_gradebook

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
        _check_late(late_percent, due or (database.due_date(course, name) if existing else None))
    if lessons:
        chosen = choose(course, lessons, points)
        exercises = [[each.lesson.slug, each.exercise.slug, each.points] for each in chosen]
        request = {"exercises": exercises, "personal": personal}
    elif not existing or personal or again or points is not None:
        raise InputError(f"Say what to assign, as in: polytutor-course assign {name} effects")
    if existing and (not lessons or (request == existing.request and not again)):
        assignment = existing
    else:
        _check_free(course, name, again)
        items, givens = draw_items(chosen, f"{course.seed} {name} {new_salt()}", personal)
        notebook = course.for_students(graded_notebook(name, items))
        sources = {cell["id"]: cell["source"] for cell in notebook["cells"]}
        late, zone = (existing.late_percent, existing.zone) if existing else (0, "")
        assignment = Assignment(course, name, items, sources, request, late, zone, givens)
        _publish(assignment, notebook, _data(course, chosen, items))
    written = assignment is not existing
    if late_percent is not None:
        assignment = replace(assignment, late_percent=late_percent)
    if due:
        assignment = replace(assignment, zone=place_of(due))
    if due or late_percent is not None:
        assignment.save()
        with open_gradebook(assignment) as book:
            book.set_deadline(due)
    return assignment, written


def new_salt() -> str:
    """What makes the numbers new even in a copy of last year's course, with its seed and names."""
    return secrets.token_hex(8)


def _check_name(course: Course, name: str) -> None:
    if not _NAME.fullmatch(name) or name.endswith(".ipynb"):
        raise InputError(
            f"{name!r} cannot name an assignment. Use up to 64 letters, digits and hyphens, "
            "as in hw1."
        )
    for folder in course.source(name).parent.glob("*"):
        # They would be one folder on a student's Mac or Windows machine.
        if folder.name != name and folder.name.casefold() == name.casefold():
            raise InputError(f"The course has {folder.name} already. Write it so, not as {name}.")


def _check_late(percent: float, due: datetime | None) -> None:
    if not 0 <= percent <= 100:
        raise InputError(f"--late takes a percentage from 0 to 100, not {percent:g}.")
    if percent and not due:
        raise InputError("A late penalty needs a deadline. Give one with --due.")


def _check_free(course: Course, name: str, again: bool) -> None:
    """Refuse to write over anything that students have seen or that somebody else made."""
    notebooks = [*course.source(name).glob("*.ipynb"), *course.release(name).glob("*.ipynb")]
    # A notebook of ours with no frozen keys was left by a run that was killed.
    ours = name in course.assigned or (notebooks and all(map(_is_ours, notebooks)))
    worked_on = database.has_marks(course, name) or course.submitters(name)
    if not ours and (worked_on or notebooks):
        raise InputError(
            f"The course has an assignment {name} that `assign` did not make. Choose another name."
        )
    if worked_on:
        raise InputError(
            f"Students have handed in {name}, so it cannot be made anew.\n"
            f"  To correct a key or drop an exercise: polytutor-course amend {name} EXERCISE ...\n"
            f"  To move its deadline: polytutor-course assign {name} --due WHEN\n"
            "  To set it again in a new term: polytutor-course init NEW-FOLDER --from ."
        )
    if others := [
        path for path in notebooks if path.stem != name and path.is_relative_to(course.source(name))
    ]:
        raise InputError(f"{others[0]} would be released too. Move it out of that folder.")
    if ours and not again:
        raise InputError(
            f"{name} exists already, and this could change it. Choose another name, "
            "or add --replace if no student has it yet."
        )


def _is_ours(notebook: Path) -> bool:
    try:
        return "polytutor" in json.loads(notebook.read_bytes())["metadata"]
    except (ValueError, KeyError, TypeError):
        return False


def _data(course: Course, chosen: Sequence[Chosen], items: Sequence[Item]) -> dict[str, Path]:
    """The data files that the questions name."""
    files: dict[str, Path] = {}
    for choice, item in zip(chosen, items, strict=True):
        if is_own(course, choice.lesson):
            for name, path in data_files(choice.lesson, shown(item.bank)).items():
                if files.setdefault(name, path).read_bytes() != path.read_bytes():
                    raise InputError(f"{files[name]} and {path} differ, yet have one name.")
    return files


def _publish(assignment: Assignment, notebook: Notebook, data: dict[str, Path]) -> None:
    """Write source, release, gradebook and keys: all of them or, on a failure, none."""
    course, name = assignment.course, assignment.name
    folder, text = course.source(name), file_text(notebook).encode()
    written = [folder / file for file in (f"{name}.ipynb", *data)]
    earlier = {path: path.read_bytes() for path in written if path.exists()}
    new_folders = [each for each in (folder, course.release(name)) if not each.exists()]
    recorded = name in database.assignment_names(course)
    try:
        database.clear_assignment(course, name)
        copy_files(data, folder)
        replace_file(written[0], text)
        release(course, name, notebook)
        course.amended(name).unlink(missing_ok=True)
        assignment.save()
    except BaseException:
        for path in written:
            path.unlink(missing_ok=True)
        for path, content in earlier.items():
            replace_file(path, content)
        for each in new_folders:
            shutil.rmtree(each, ignore_errors=True)
        database.clear_assignment(course, name, entirely=not recorded)
        if written[0] in earlier:
            release(course, name)
        raise
    for path, content in earlier.items():
        if content != path.read_bytes():  # It may hold the instructor's own edits.
            replace_file(unused_path(course.root / "replaced", path.stem, path.suffix), content)
