"""A term with 200 simulated students, as the guide tells it.

`Markbook` is the instructor's own arithmetic on what each student was made to do. It uses no key
and no result, and after every step each export must equal it.
"""

import csv
import json
import re
import zipfile
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path
from random import Random

import nbformat
import openpyxl
import pytest

from polytutor_autograder.assigning.release import release
from tests.autograder.helpers import cell, command, edit_lesson, given, worked
from tests.autograder.lms.downloads import PDF, blackboard_attempt, write_folder, write_zip

CLASS = [f"sim{number:03}" for number in range(200)]
DUE = datetime(2027, 3, 5, 17)


class Markbook:
    """One assignment's marks, as each student's share of each exercise; None awaits a marker."""

    def __init__(self, name, **points):
        self.name, self.points, self.students = name, points, [*CLASS]
        self.shares, self.days_late, self.totals, self.unusable = {}, {}, {}, set()

    def row(self, student):
        top = sum(self.points.values())
        if student in self.totals:
            return "graded", self.totals[student] * top
        if student not in self.shares:
            return "could-not-grade" if student in self.unusable else "missing", None
        shares = [self.shares[student][slug] for slug in self.points]
        earned = sum((s or 0) * p for s, p in zip(shares, self.points.values(), strict=True))
        penalty = Fraction(self.days_late.get(student, 0) * top, 10)
        return "needs-review" if None in shares else "graded", max(earned - penalty, 0)

    def check(self):
        top, rows = sum(self.points.values()), {s: self.row(s) for s in self.students}
        command("export", self.name, "-o", "marks.csv")
        assert {
            row["student"]: (row["status"], number(row["score"]), float(row["max_score"]))
            for row in read_csv("marks.csv")
        } == {s: (status, near(score), top) for s, (status, score) in rows.items()}

        column = f"{self.name} [Total Pts: 100 Score] |42"
        lines = [f"Last Name,First Name,Username,{column}", *(f"{s},Sim,{s}," for s in rows)]
        Path("lms.csv").write_text("\n".join(lines))
        command("export", self.name, "--into", "lms.csv", "-o", "upload.csv")
        assert {row["Username"]: number(row[column]) for row in read_csv("upload.csv")} == {
            s: near(score and score * 100 / top) for s, (_, score) in rows.items()
        }


def read_csv(path):
    return csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines())


def number(text):
    return float(text) if text else None


def near(score):
    return None if score is None else pytest.approx(float(score), abs=0.0051)


def file_of(notebook):
    return json.dumps(notebook).encode()


def hand_in_homework(assignment, book, rng):
    """Write a Blackboard download, and return what each student answered to t-number."""
    a, span = given(assignment, "t-number")["a"], given(assignment, "t-range")
    squares = {"right": a * a / 4, "as the key": a * a / 5, "doubled": a / 2}
    ranges = {1: (0, span["high"] ** 2), 0: (span["low"] ** 2, span["high"] ** 2)}
    files, answered = {}, {}
    for student in CLASS[3:]:
        hours_late = rng.choices([-30, -1, 1, 30], [5, 10, 1, 1])[0]
        time = f"{DUE + timedelta(hours=hours_late):%Y-%m-%d-%H-%M-%S}"
        answered[student] = rng.choices([*squares], [8, 1, 1])[0]
        in_range, wrote = rng.randint(0, 1), rng.random() < 0.9
        answers = {
            "t-number": f"t_square = {squares[answered[student]]}",
            "t-range": f"t_span = {ranges[in_range]}",
        } | ({"t-written": f"It adds $420, down to $240, says {student}."} if wrote else {})
        work = {"hw1.ipynb": file_of(worked(assignment, solve=[], answers=answers))}
        if student == CLASS[3]:
            work = {"scan.pdf": PDF}
            book.unusable.add(student)
        else:
            book.shares[student] = {
                "number": int(answered[student] == "as the key"),
                "range": in_range,
                "written": None if wrote else 0,
            }
            book.days_late[student] = {1: 1, 30: 2}.get(hours_late, 0)
        files |= blackboard_attempt(f"Sim {student}", student, time, work, zone="UTC")
    write_zip(Path("download.zip"), files)
    return answered


def mark_sheets(book, rng):
    for path in sorted(Path("marking", book.name).glob("*.xlsx")):
        workbook = openpyxl.load_workbook(path)
        rows = [*workbook.worksheets[-1].iter_rows()]
        start = next(i for i, row in enumerate(rows) if "Reference" in [c.value for c in row])
        point = next(c.column for c in rows[start] if str(c.value).startswith("1. "))
        for row in rows[start + 1 :]:
            (student,) = re.findall(r"\$240, says (\w+)", " ".join(str(c.value) for c in row))
            book.shares[student]["written"] = share = Fraction(rng.randint(0, 2), 2)
            row[point - 1].value = float(share)
        workbook.save(path)


def homework(course, rng):
    """A wrong key, lateness, markers' sheets, work on paper, and second thoughts on the points."""
    edit_lesson(course, "return a**2 / 4", "return a**2 / 5")
    terms = ["--due", f"{DUE} UTC", "--late", 10]
    command("assign", "hw1", "t-number=4", "t-range=2", "t-written=4", *terms)
    book = Markbook("hw1", number=4, range=2, written=4)
    answered = hand_in_homework(course.assignment("hw1"), book, rng)
    excused, appealed = [s for s, days in book.days_late.items() if days == 2][:2]
    command("extend", "hw1", excused, "--days", 2)
    book.days_late[excused] = 0
    command("import", "hw1", "download.zip")
    command("grade", "hw1", "--jobs", 1)
    book.check()

    edit_lesson(course, "return a**2 / 5", "return a**2 / 4")
    command("amend", "hw1", "t-number", "--rekey")
    for student, shares in book.shares.items():
        shares["number"] = int(answered[student] == "right")
    book.check()

    command("sheets", "hw1", "kim", "lee")
    mark_sheets(book, rng)
    command("sheets", "hw1", "--read")
    command("amend", "hw1", "t-number", "--accept", "square-as-double")
    for student, shares in book.shares.items():
        shares["number"] = int(answered[student] != "as the key")
    command("extend", "hw1", appealed, "--days", 1)
    book.days_late[appealed] = 1
    for student, score in [(CLASS[0], 6), (CLASS[3], 7.5)]:
        command("mark", "hw1", student, score)
        book.totals[student] = Fraction(score) / 10
    book.check()

    source = nbformat.read(course.source("hw1") / "hw1.ipynb", 4)
    cell(source, "t-written-answer").metadata.nbgrader.points = book.points["written"] = 9
    nbformat.write(source, course.source("hw1") / "hw1.ipynb")
    release(course, "hw1")
    book.check()

    command("amend", "hw1", "t-range", "--drop")
    del book.points["range"]
    command("grade", "hw1", "--jobs", 1)
    book.check()
    return book


def quiz(course, rng):
    """Personal numbers, with one student's work filed under a new login."""
    command("assign", "quiz", "t-numbers=3", "t-formula", "--personal")
    assignment, book = course.assignment("quiz"), Markbook("quiz", powers=3, formula=1)
    files = {}
    for student in CLASS[2:]:
        b = given(assignment, "t-numbers", student)["b"]
        right, models = rng.randint(0, 1), rng.randint(0, 1)
        answers = {
            "t-numbers": f"t_powers = {[b, b * b, b**3 if right else 3 * b]}",
            "t-formula": f"t_model = {['y ~ x', 'y ~ I(x * x) + x'][models]!r}",
        }
        login = "renamed" if student == CLASS[7] else student
        files[f"{login}/quiz.ipynb"] = file_of(worked(assignment, [], student, answers))
        book.shares[student] = {"powers": right, "formula": models}
    command("import", "quiz", write_folder(course.root.parent / "quiz", files))
    command("merge", CLASS[7], "renamed")
    command("grade", "quiz", "--jobs", 1)
    book.check()

    command("amend", "quiz", "t-formula", "--full-marks")
    for shares in book.shares.values():
        shares["formula"] = 1
    return book


def test_every_export_of_a_term_equals_the_instructors_own_arithmetic(empty_course):
    rng = Random(15)
    Path("class.csv").write_text("\n".join(["username,name", *(f"{s},Sim {s}" for s in CLASS)]))
    command("roster", "class.csv")
    books = [homework(empty_course, rng), quiz(empty_course, rng)]

    command("remove", CLASS[9])
    for book in books:
        book.students.remove(CLASS[9])
        book.check()
        command("export", book.name, "-o", "feedback.zip")
        with zipfile.ZipFile("feedback.zip") as archive:
            pages = {
                re.search(r"sim\d+", n)[0]: archive.read(n).decode() for n in archive.namelist()
            }
        assert CLASS[9] not in pages
        for student in book.shares.keys() - {CLASS[9]}:
            score, top = float(book.row(student)[1]), sum(book.points.values())
            text = " ".join(re.sub(r"<[^>]*>", " ", pages[student]).split())
            assert re.search(rf"\b{round(score, 2):g} (/|of) {top}\b", text)
