"""Making a course: a new one, one for a new term, or an nbgrader course that gains polytutor."""

import json
import os
import re
import secrets
import shutil
from dataclasses import fields
from pathlib import Path

from polytutor.editions.cells import file_text
from polytutor.editions.colab import checked_address
from polytutor.errors import InputError
from polytutor_autograder.course import CONFIG_FILE, SEED_FILE, SETTINGS_FILE, Course
from polytutor_autograder.course.files import FORMAT, replace_file
from polytutor_autograder.gradebook import database
from polytutor_autograder.sandbox import Limits

CODE_STUB = "# Write your answer in this cell."

_PLUG_IN = """
# polytutor: nbgrader's commands and Formgrader grade its assignments in isolation.
from polytutor_autograder.plugins import configure

configure(c)
"""
_STUB = f"""
# nbgrader's own stub raises an error, which stops Run All at the first unanswered exercise.
c.ClearSolutions.code_stub = {{"python": "{CODE_STUB}"}}
"""


def init_course(root: Path, simulated: bool = False) -> Course:
    """Make an nbgrader course at `root`, changing nothing that is already in order there."""
    _check_place(root)
    root.mkdir(parents=True, exist_ok=True)
    if not (root / SETTINGS_FILE).exists():
        (root / SETTINGS_FILE).write_text(_settings(simulated), encoding="utf-8")
    course = Course(root)
    _write_seed(root / SEED_FILE)
    _write_config(course.root / CONFIG_FILE)
    for folder in (course.source("any").parent, course.lessons):
        folder.mkdir(parents=True, exist_ok=True)
    with database.connect(course):  # nbgrader can make a gradebook only with `alembic` on PATH.
        pass
    return course


def new_term(old: Course, root: Path, colab: str | None = None) -> list[str]:
    """Make a course with the old one's settings, lessons and assignments, on new numbers.

    Return their names. Students, their work, deadlines and edits to source notebooks stay behind.
    """
    _check_place(root)
    if root.exists() and any(root.iterdir()):
        raise InputError(f"{root} is in use. Give a new folder, so that two terms are not mixed.")
    root.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copyfile(old.root / SETTINGS_FILE, root / SETTINGS_FILE)
        # Under the old id, nbgrader's exchange would collect the old term's work again.
        config = (old.root / CONFIG_FILE).read_bytes() + b"\n" + _id_line(root).encode()
        (root / CONFIG_FILE).write_bytes(config)
        course = Course(root)
        if not all(p.is_relative_to(course.root) for p in (course.db_path, course.source("any"))):
            raise InputError(
                f"{old.root / CONFIG_FILE} names folders outside the course, which two terms would "
                "share. Make the new course with plain `init`, and copy lessons/ into it."
            )
        if old.lessons.is_dir():
            shutil.copytree(old.lessons, course.lessons)
        course = _with_colab(init_course(root), colab) if colab else init_course(root)
        for name in old.assigned:
            _assign_again(old, name, course)
    except BaseException:
        shutil.rmtree(root, ignore_errors=True)
        raise
    return course.assigned


def _assign_again(old: Course, name: str, course: Course) -> None:
    from polytutor_autograder.assigning.assign import assign

    if old.source(name).is_dir():
        notebooks = shutil.ignore_patterns("*.ipynb", ".ipynb_checkpoints")
        shutil.copytree(old.source(name), course.source(name), ignore=notebooks)
    request = old.assignment(name).request
    names = [f"{lesson}/{slug}={points}" for lesson, slug, points in request["exercises"]]
    assign(course, name, names, personal=request["personal"])


def use_colab(course: Course, address: str) -> Path:
    """Have notebooks install polytutor from this address; return a folder of the lessons."""
    from polytutor import lessons
    from polytutor.editions.practice import practice

    course, folder = _with_colab(course, address), course.root / "colab"
    for slug in lessons.SLUGS:
        notebook = course.for_students(practice(lessons.load(slug)))
        replace_file(folder / lessons.file_name(slug), file_text(notebook).encode())
    return folder


def _with_colab(course: Course, address: str) -> Course:
    path = course.root / SETTINGS_FILE
    others = re.sub(r"(?m)^colab *=.*\n?", "", path.read_text(encoding="utf-8-sig"))
    replace_file(path, f"colab = {json.dumps(checked_address(address))}\n{others}".encode())
    return Course(course.root)


def _check_place(root: Path) -> None:
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file. Give a folder for the course.")
    if re.search(r"\[.+\]", str(root.resolve())):
        raise InputError(
            f"nbgrader finds no files under {root.resolve()}, since it takes square brackets "
            "for a pattern. Choose a path without them."
        )
    for parent in root.resolve().parents:
        if (parent / SETTINGS_FILE).is_file():
            raise InputError(
                f"{root} is inside the course at {parent}. Choose a folder outside it."
            )


def _settings(simulated: bool) -> str:
    lines = [
        "# polytutor's settings for this course. nbgrader's are in nbgrader_config.py.",
        f"format = {FORMAT}",
        *(["simulated = true  # The students and their work are made up."] if simulated else []),
        "",
        "# What one submission may use while it is graded. To change a limit, remove its #.",
        "[limits]",
        *(f"# {limit.name} = {limit.default}" for limit in fields(Limits)),
    ]
    return "\n".join(lines) + "\n"


def _write_seed(path: Path) -> None:
    # Private from the moment that it exists, rather than from a moment later.
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if not file.tell():
            file.write(f"{secrets.token_hex(16)}\n".encode())


def _write_config(path: Path) -> None:
    existing = path.read_bytes() if path.exists() else b""
    if b"polytutor_autograder.plugins" in existing:
        return
    start = f"c = get_config()\n\n{_id_line(path.parent)}"
    has_stub = re.search(rb"(?m)^\s*c\.ClearSolutions\.code_stub", existing)
    with path.open("a", encoding="utf-8") as file:
        file.write(("\n" if existing else start) + ("" if has_stub else _STUB) + _PLUG_IN)


def _id_line(root: Path) -> str:
    course_id = re.sub(r"[^\w-]+", "-", root.resolve().name).strip("-") or "course"
    return f'c.CourseDirectory.course_id = "{course_id}"\n'
