"""The zip for Gradescope: two scripts, the frozen assignment, and polytutor, which no index has.

The scripts install it and call `run`.
"""

import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from packaging.requirements import Requirement

from polytutor_autograder.course import SETTINGS_FILE, Course
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import replacing
from polytutor_autograder.gradebook.book import open_gradebook
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.sandbox.isolation import package_folder

_SCRIPTS = ("setup.sh", "run_autograder")
CONTAINER_MB = 768  # Gradescope's default
GRADER_MB = 384  # what the grader and its libraries take of that


def memory_limit(course: Course) -> float:
    """What a submission may use there: the course's own limit, or else what a container leaves."""
    return course.settings.get("limits", {}).get("memory_mb", CONTAINER_MB - GRADER_MB)


def container_advice(course: Course) -> str:
    """What to choose on Gradescope, if its default container is too small."""
    needed = memory_limit(course) + GRADER_MB
    return f"Choose a container with at least {needed:,.0f} MB." if needed > CONTAINER_MB else ""


def write_bundle(assignment: Assignment, path: Path) -> dict[str, float]:
    """Write the zip, which has the keys but not the seed; return each exercise's points."""
    with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED) as archive:
        for name, content in _members(assignment):
            member = ZipInfo(name)
            member.external_attr = (stat.S_IFREG | (0o755 if name in _SCRIPTS else 0o644)) << 16
            archive.writestr(member, content, archive.compression)
    with open_gradebook(assignment) as book:
        return {item.slug: book.terms.points.get(item.grade_id, 0) for item in assignment.items}


def _members(assignment: Assignment) -> Iterator[tuple[str, bytes | str]]:
    course, name = assignment.course, assignment.name
    for script in _SCRIPTS:
        # As text, so that a checkout with Windows line ends still gives scripts that run.
        yield script, Path(__file__).with_name(script).read_text(encoding="utf-8")
    yield "python-version.txt", f"{sys.version_info.major}.{sys.version_info.minor}"
    yield "requirements.txt", "".join(f"{line}\n" for line in _requirements())
    yield f"course/{SETTINGS_FILE}", (course.root / SETTINGS_FILE).read_bytes()
    yield f"course/assigned/{name}.json", course.frozen(name).read_bytes()
    if course.amended(name).exists():
        yield f"course/amended/{name}.json", course.amended(name).read_bytes()
    notebook = assignment.release_file.name
    for file in (notebook, *Plan.of(assignment).files):
        yield f"course/release/{name}/{file}", assignment.released_files[file]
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
