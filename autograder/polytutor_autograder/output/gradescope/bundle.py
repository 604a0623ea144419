"""The autograder zip: two scripts, the frozen assignment, and polytutor, which no index has."""

import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from zipfile import ZipInfo

from packaging.requirements import Requirement

from polytutor_autograder.course import SETTINGS_FILE
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.output.files import new_zip
from polytutor_autograder.sandbox.launch import package_folder

_SCRIPTS = ("setup.sh", "run_autograder")


def write_bundle(assignment: Assignment, path: Path) -> None:
    """Write the zip to upload to Gradescope; it holds this assignment's keys but not the seed."""
    with new_zip(path) as archive:
        for name, content in _members(assignment):
            member = ZipInfo(name)
            member.external_attr = (stat.S_IFREG | (0o755 if name in _SCRIPTS else 0o644)) << 16
            archive.writestr(member, content, archive.compression)


def _members(assignment: Assignment) -> Iterator[tuple[str, bytes | str]]:
    course, name = assignment.course, assignment.name
    for script in _SCRIPTS:
        # As text, so that a checkout with Windows line ends still gives scripts that run.
        yield script, Path(__file__).with_name(script).read_text(encoding="utf-8")
    yield "python-version.txt", f"{sys.version_info.major}.{sys.version_info.minor}"
    yield "requirements.txt", "".join(f"{line}\n" for line in _requirements())
    yield f"course/{SETTINGS_FILE}", (course.root / SETTINGS_FILE).read_bytes()
    yield f"course/assigned/{name}.json", course.frozen(name).read_bytes()
    notebook = course.release(name) / f"{name}.ipynb"
    for file, content in {
        **Plan.of(assignment).files,
        notebook.name: notebook.read_bytes(),
    }.items():
        yield f"course/release/{name}/{file}", content
    for package in map(package_folder, ("polytutor", "polytutor_autograder")):
        for source in sorted(package.rglob("*")):
            inside = source.relative_to(package.parent)
            # The lessons hold solutions, and grading needs none of them.
            if source.is_file() and {"__pycache__", "lessons"}.isdisjoint(inside.parts):
                yield f"packages/{inside.as_posix()}", source.read_bytes()


def _requirements() -> Iterator[str]:
    """polytutor's libraries at the versions installed here, so that marks there are the same."""
    for line in metadata.requires("polytutor") or []:
        wanted = Requirement(line)
        if wanted.marker is None or wanted.marker.evaluate({"sys_platform": "linux", "extra": ""}):
            version = str(wanted.specifier)
            with suppress(metadata.PackageNotFoundError):  # needed on Linux only
                version = f"=={metadata.version(wanted.name)}"
            yield wanted.name + version
