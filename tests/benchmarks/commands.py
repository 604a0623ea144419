"""Every command from a cold start, as typed, on a small class and a large one."""

import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from tests.benchmarks.timing import duration, once, print_table

ALONE = [
    "polytutor --help",
    "polytutor list",
    "polytutor start --no-lab",
    "polytutor check workbook/solutions/02_effects.ipynb",
    "polytutor check workbook/solutions",
    "polytutor exam",
    "polytutor-course --help",
    "polytutor-course init course",
]
IN_A_COURSE = [
    "polytutor-course assign hw1 features effects",
    "polytutor-course assign hw2 features effects --personal",
    "polytutor-course assign all 1 2 3 4 5 6 7 8 9 10 11 12 13",
    "polytutor-course vet effects",
    "polytutor-course gradescope hw1",
]
WITH_A_CLASS = [
    "polytutor-course import hw1 ../download.zip",
    "polytutor-course grade hw1",
    "polytutor-course grade hw1  # again",
    "polytutor-course export hw1 -o marks.csv",
    "polytutor-course export hw1 -o feedback.zip",
    "polytutor-course report hw1",
]
SIZES = (30, 1000)


def timed(line, folder):
    program, *arguments = shlex.split(line, comments=True)
    command = [Path(sysconfig.get_path("scripts")) / program, *arguments]
    return duration(
        once(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))
    )


def with_a_class(folder, students):
    """The time of `demo`, and of each command once its work is taken out and handed in anew."""
    folder.mkdir()
    demo = timed(f"polytutor-course demo course --students {students}", folder)
    course = folder / "course"
    for handed_in in course.glob("submitted/*/hw1"):
        shutil.move(handed_in, folder / "download" / handed_in.parent.name)
        handed_in.parent.rmdir()
    for made in ("autograded", "feedback"):
        shutil.rmtree(course / made)
    shutil.make_archive(folder / "download", "zip", folder / "download")
    return [demo, *(timed(line, course) for line in WITH_A_CLASS)]


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [[f"`{line}`", timed(line, folder)] for line in ALONE]
        rows += [[f"`{line}`", timed(line, folder / "course")] for line in IN_A_COURSE]
        print_table(["Command", "Time"], rows)
        columns = [with_a_class(folder / str(students), students) for students in SIZES]
        lines = [f"`{line}`" for line in ["polytutor-course demo", *WITH_A_CLASS]]
        print_table(
            ["Command", *(f"{n:,} students" for n in SIZES)], zip(lines, *columns, strict=True)
        )


if __name__ == "__main__":
    main()
