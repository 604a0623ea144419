"""From an assignment's source folder to what students get, with no solution in it.

nbgrader takes four seconds to load and to fill its gradebook a row at a time. So unless the course
has settings for that step, we write what it would have written, and a test holds us to that.
"""

import copy
import hashlib
import logging
import re
import shutil
import zipfile
from logging.handlers import BufferingHandler
from pathlib import Path
from urllib.parse import unquote

from polytutor.editions.cells import Cell, Notebook, file_text
from polytutor.editions.personal import unpack
from polytutor.errors import InputError
from polytutor_autograder.assigning.own_lessons import is_named
from polytutor_autograder.course import Course
from polytutor_autograder.course.edits import HIDDEN_TESTS, SOLUTION, read_our_notebook
from polytutor_autograder.course.files import replace_file
from polytutor_autograder.gradebook import database

_NBGRADER_MARKUP = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)|AUTOTEST")
_NOT_COPIED = (".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", "*.ipynb")
# The sections of nbgrader's configuration that have no say in a release, and the known settings.
_UNRELATED = (
    *("Autograd", "Execute", "LateSubmission", "AssignLatePenalties", "Exchange"),
    *("GenerateFeedback", "HTMLExporter", "Formgrade"),
)
_FOLLOWED = re.compile(
    r"ClearSolutions\.code_stub|GenerateAssignment\.exporter_class"
    r"|CourseDirectory\.(root|course_id|db_url|\w+_directory)"
)

# Comments survive whole in HTML, LaTeX, scripts, backups and an editor's swap files.
_SIGNS_OF_SOLUTIONS = re.compile(
    rb"BEGIN (SOLUTION|HIDDEN TESTS)|Set(-|\\PYZhy\{\})up: run this cell|polytutor\.checking"
)
_UNREADABLE = (".pdf", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar")
_PACKED = re.compile(r'pt\.paper\(globals\(\), "([^"]+)"')
HOW_TO_RELEASE = "For a PDF or archive that holds none, name it in the notebook and generate again."


def release(course: Course, name: str, source: Notebook | None = None) -> None:
    """Do what `nbgrader generate_assignment --force` does; `source` is a notebook just written."""
    released = source and _default_release(course, name, source)
    if not (source and released):
        _release_with_nbgrader(course, name)
        return
    folder, ignore = course.release(name), shutil.ignore_patterns(*_NOT_COPIED)
    if folder.exists():
        shutil.rmtree(folder)
    shutil.copytree(course.source(name), folder, ignore=ignore, copy_function=shutil.copyfile)
    withhold_solutions(course, name)
    replace_file(folder / f"{name}.ipynb", file_text(released).encode())
    cells = [_with_checksum(_without_solution(course, cell)) for cell in source["cells"]]
    database.save_assignment(course, name, source["metadata"]["kernelspec"], cells)


def withhold_solutions(course: Course, name: str) -> list[str]:
    """Delete from a release each other file that may hold solutions, and return their names."""
    copies = copies_of_solutions(course, name)
    for copied in copies:
        (course.release(name) / copied).unlink(missing_ok=True)
    return copies


def copies_of_solutions(course: Course, name: str) -> list[str]:
    """The files in the source folder that are, or may be, a copy of a notebook or a lesson.

    We cannot see into a PDF, so one is safe only if the notebook sends students to it by name.
    """
    folder, ignored = course.source(name), {".ipynb_checkpoints", "__pycache__"}
    copies = []
    for path in sorted(folder.rglob("*")):
        within = path.relative_to(folder)
        if not path.is_file() or path.suffix == ".ipynb" or ignored & {*within.parts}:
            continue
        unsafe = _shows_solutions(path)
        if not unsafe and _is_unreadable(path):
            # "Hand in hw1.pdf" names no handout.
            is_export = path.name.lower().startswith(f"{name.lower()}.")
            text = _text_for_students(folder / f"{name}.ipynb")
            unsafe = is_export or not is_named(within.as_posix(), text)
        if unsafe:
            copies.append(within.as_posix())
    return copies


def _text_for_students(notebook: Path) -> str:
    """A notebook's cells, with the prompts and set-ups that its set-up cell has packed."""
    text = "\n".join(cell["source"] for cell in read_our_notebook(notebook)["cells"])
    banks = (bank for packed in _PACKED.findall(text) for bank in unpack(packed).values())
    drawn = (f"{draw.get('prompt', '')} {draw['setup']}" for bank in banks for draw in bank)
    return "\n".join([unquote(text), *drawn])


def _is_unreadable(path: Path) -> bool:
    """Whether a file is, or is a zip that holds, one that `_shows_solutions` cannot see into."""
    if not zipfile.is_zipfile(path):
        return path.suffix.lower() in _UNREADABLE
    with zipfile.ZipFile(path) as archive:
        return any(name.lower().endswith((*_UNREADABLE, ".zip")) for name in archive.namelist())


def _shows_solutions(path: Path) -> bool:
    if zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                return any(_SIGNS_OF_SOLUTIONS.search(archive.read(m)) for m in archive.namelist())
        except (zipfile.BadZipFile, RuntimeError):  # damaged, or locked with a password
            return True
    return bool(_SIGNS_OF_SOLUTIONS.search(path.read_bytes()))


def _default_release(course: Course, name: str, source: Notebook) -> Notebook | None:
    """The released notebook, or None where only nbgrader can say what that is."""
    config = course.config
    settings = (f"{section}.{key}" for section, keys in config.items() for key in keys)
    if not all(each.startswith(_UNRELATED) or _FOLLOWED.fullmatch(each) for each in settings):
        return None
    if not _code_stub(course):
        return None
    cells = []
    for cell in source["cells"]:
        cell = _without_solution(course, cell)
        cell["source"] = HIDDEN_TESTS.sub("", cell["source"])
        if _NBGRADER_MARKUP.search(cell["source"]):
            return None
        cells.append(_with_checksum(cell))
    return source | {"cells": cells}


def _code_stub(course: Course) -> str | None:
    stubs = course.config.ClearSolutions.get("code_stub")
    return stubs.get("python") if isinstance(stubs, dict) else None


def _without_solution(course: Course, cell: Cell) -> Cell:
    cell = copy.deepcopy(cell)
    cell["metadata"]["deletable"] = False
    if not cell["metadata"]["nbgrader"]["solution"]:
        cell["metadata"]["editable"] = False
    elif cell["cell_type"] == "code":
        cell["source"] = SOLUTION.sub(lambda _: _code_stub(course) or "", cell["source"])
    else:
        cell["source"] = "YOUR ANSWER HERE"
    return cell


def _with_checksum(cell: Cell) -> Cell:
    """The cell with the checksum of `nbgrader.utils.compute_checksum`."""
    marks = cell["metadata"]["nbgrader"]
    flags = [marks[name] for name in ("grade", "solution", "locked", "grade_id")]
    points = [float(marks["points"])] if marks["grade"] else []
    text = "".join(map(str, [cell["source"], cell["cell_type"], *flags, *points]))
    checksum = hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
    marks |= {"checksum": checksum, "cell_type": cell["cell_type"]}
    return cell


def _release_with_nbgrader(course: Course, name: str) -> None:
    from nbgrader.converters import GenerateAssignment
    from nbgrader.converters.base import NbGraderException
    from nbgrader.coursedir import CourseDirectory

    log, errors = logging.Logger("nbgrader", logging.ERROR), BufferingHandler(capacity=100)
    log.addHandler(errors)
    directory = CourseDirectory(config=course.config, assignment_id=name, db_url=course.db_url)
    converter = GenerateAssignment(directory, config=course.config, log=log, force=True)
    try:
        converter.start()
    except NbGraderException as error:
        logged = [record.getMessage().strip() for record in errors.buffer]
        causes = [text.splitlines()[-1] for text in logged if text.startswith("Traceback")]
        raise InputError(f"nbgrader could not release {name}: {[*causes, error][0]}") from None
    withhold_solutions(course, name)
