"""Making a course, or adding what is missing to one that is already there."""

import os
import re
import secrets
from dataclasses import fields
from pathlib import Path

from polytutor_autograder.course import CONFIG_FILE, FORMAT, SEED_FILE, SETTINGS_FILE, Course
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
    if root.exists() and not root.is_dir():
        raise ValueError(f"{root} is a file. Give a folder for the course.")
    if re.search(r"\[.+\]", str(root.resolve())):
        raise ValueError(
            f"nbgrader finds no files under {root.resolve()}, since it takes square brackets "
            "for a pattern. Choose a path without them."
        )
    for parent in root.resolve().parents:
        if (parent / SETTINGS_FILE).is_file():
            raise ValueError(
                f"{root} is inside the course at {parent}. Choose a folder outside it."
            )
    root.mkdir(parents=True, exist_ok=True)
    if not (root / SETTINGS_FILE).exists():
        (root / SETTINGS_FILE).write_text(_settings(simulated), encoding="utf-8")
    course = Course(root)
    _write_seed(root / SEED_FILE)
    _write_config(course.root / CONFIG_FILE)
    for folder in (course.source("any").parent, course.lessons):
        folder.mkdir(parents=True, exist_ok=True)
    return course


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
    course_id = re.sub(r"[^\w-]+", "-", path.parent.name).strip("-") or "course"
    start = f'c = get_config()\n\nc.CourseDirectory.course_id = "{course_id}"\n'
    has_stub = re.search(rb"(?m)^\s*c\.ClearSolutions\.code_stub", existing)
    with path.open("a", encoding="utf-8") as file:
        file.write(("\n" if existing else start) + ("" if has_stub else _STUB) + _PLUG_IN)
