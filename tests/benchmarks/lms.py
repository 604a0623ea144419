"""From a Moodle download to its filled worksheet, with markers' sheets, as the class grows.

One notebook is graded and its findings are stored for everyone, so no time goes on grading.
"""

import contextlib
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import nbformat
import openpyxl

from polytutor_autograder.course.submission import read_submission
from polytutor_autograder.gradebook.book import open_gradebook
from tests.autograder.helpers import command, make_course, worked
from tests.autograder.lms.downloads import write_zip
from tests.benchmarks.timing import duration, print_table

SIZES = (200, 2000)
HEADER = "Identifier,Full name,Email address,Grade,Maximum grade,Last modified (submission)\n"


def processor_time(line):
    start = time.process_time()
    command(*line.split())
    return line, duration(time.process_time() - start)


def grade_everyone_alike(assignment):
    course = assignment.course
    students = course.submitters("hw1")
    command("grade", "hw1", "--jobs", "1", "--student", students[0])
    with open_gradebook(assignment) as book:
        findings = book.result(students[0]).findings
        digests = {s: read_submission(s, course.submitted(s, "hw1")).digest for s in students}
        book.store({s: (replace(findings, content=digests[s]), None) for s in students})


def tick_every_row(path):
    book = openpyxl.load_workbook(path)
    for [cell] in book.worksheets[1].iter_rows(min_row=2, min_col=4, max_col=4):
        cell.value = 1
    book.save(path)


def steps(assignment, size):
    notebook = nbformat.writes(worked(assignment)).encode()
    files = {f"First{n} Last{n}_{n}_assignsubmission_file/a.ipynb": notebook for n in range(size)}
    write_zip(Path("../moodle.zip"), files)
    row = "Participant {0},First{0} Last{0},s{0}@example.org,,100,2026-10-01 14:22\n"
    Path("../sheet.csv").write_text(HEADER + "".join(map(row.format, range(size))), "utf-8")
    yield processor_time("import hw1 ../moodle.zip --roster ../sheet.csv --zone UTC")
    grade_everyone_alike(assignment)
    yield processor_time("sheets hw1")
    tick_every_row("marking/hw1/marker.xlsx")
    yield processor_time("sheets hw1 --read")
    yield processor_time("export hw1 -o ../upload.csv --into ../sheet.csv")
    yield processor_time("report hw1")


def timed(size):
    with tempfile.TemporaryDirectory() as folder:
        course = make_course(Path(folder, "course"), "hw1")
        with contextlib.chdir(course.root):
            return dict(steps(course.assignment("hw1"), size))


def main():
    columns = [timed(size) for size in SIZES]
    rows = [[f"`{line}`", *(column[line] for column in columns)] for line in columns[0]]
    print_table(["Processor time of", *(f"{size:,} students" for size in SIZES)], rows)


if __name__ == "__main__":
    main()
