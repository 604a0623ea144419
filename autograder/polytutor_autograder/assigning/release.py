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

from polytutor.editions.cells import Cell, Notebook, file_text
from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.files import replace_file
from polytutor_autograder.gradebook import tables

_SOLUTION = re.compile(r"### BEGIN SOLUTION\n.*\n### END SOLUTION", re.DOTALL)
_HIDDEN_TESTS = re.compile(r"\n### BEGIN HIDDEN TESTS\n.*\n### END HIDDEN TESTS", re.DOTALL)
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
_UNREADABLE = (".pdf", ".gz", ".tgz", ".7z", ".rar")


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
    withhold_solutions(folder, name)
    replace_file(folder / f"{name}.ipynb", file_text(released).encode())
    cells = [_with_checksum(_without_solution(course, cell)) for cell in source["cells"]]
    tables.save_assignment(course, name, source["metadata"]["kernelspec"], cells)


def withhold_solutions(folder: Path, name: str) -> list[str]:
    """Delete from a release each other file that may hold solutions, and return their names."""
    copies = copies_of_solutions(folder, name)
    for path in copies:
        path.unlink()
    return [path.relative_to(folder).as_posix() for path in copies]


def copies_of_solutions(folder: Path, name: str) -> list[Path]:
    """The files that are, or may be, a copy of a source notebook or a lesson's exercises."""
    ignored = {".ipynb_checkpoints", "__pycache__"}
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.suffix != ".ipynb"
        if ignored.isdisjoint(path.relative_to(folder).parts) and _may_hold_solutions(path, name)
    ]


def _may_hold_solutions(path: Path, name: str) -> bool:
    if path.suffix.lower() in _UNREADABLE:
        # An export or archive has the notebook's name, with at most a word such as "copy" added.
        words = re.findall(r"[^\W\d_]+", path.name.lower().replace(name.lower(), " ", 1))[:-1]
        telling = {"solution", "solutions", "answers", "key"} & {*words}
        plain = name.lower() in path.name.lower() and {*words} <= {"copy", "of", "ipynb", "tar"}
        return bool(telling or plain)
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
        cell["source"] = _HIDDEN_TESTS.sub("", cell["source"])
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
        cell["source"] = _SOLUTION.sub(lambda _: _code_stub(course) or "", cell["source"])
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
    withhold_solutions(course.release(name), name)
