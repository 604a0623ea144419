"""From each system's zip to its filled sheet, in three commands."""

import zipfile
from types import SimpleNamespace

import nbformat
import pytest

from tests.autograder.helpers import command, worked
from tests.autograder.lms.downloads import (
    BLACKBOARD_SHEET,
    CANVAS_SHEET,
    MOODLE_SHEET,
    PDF,
    blackboard_attempt,
    rows_of,
    write_zip,
)

NEW_YORK = "America/New_York"


@pytest.fixture
def work(empty_course):
    """Notebooks worth 0, 1, 2 and 3 points, for a deadline after which a day costs 1.5."""
    due = f"2026-10-01 23:59 {NEW_YORK}"
    command("assign", "hw1", "t-number", "t-range", "--due", due, "--late", "50")
    hw1 = empty_course.assignment("hw1")
    solved = {"none": [], "one": ["t-range"], "two": ["t-number"], "three": None}
    notebooks = {
        name: nbformat.writes(worked(hw1, slugs)).encode() for name, slugs in solved.items()
    }
    return SimpleNamespace(course=empty_course, folder=empty_course.root.parent, **notebooks)


def filled(work, sheet, encoding="utf-8"):
    """What grading and exporting print, the filled sheet, and the plain export by student."""
    path = work.folder / "sheet.csv"
    path.write_bytes(sheet.encode(encoding))
    command("grade", "hw1", "--jobs", "1")
    said = command("export", "hw1", "-o", work.folder / "out.csv", "--into", path)
    assert path.read_bytes() == sheet.encode(encoding)
    command("export", "hw1", "-o", work.folder / "plain.csv")
    plain = rows_of((work.folder / "plain.csv").read_text(encoding="utf-8"))
    text = (work.folder / "out.csv").read_bytes().decode(encoding)
    return said, text, {student: rest for student, *rest in plain[1:]}


def marks_in(text, sheet, column, separator=","):
    """A column of the filled sheet, having checked that all others are as they were."""
    before, after = rows_of(sheet, separator), rows_of(text, separator)
    assert [row[:column] + row[column + 1 :] for row in after] == [
        row[:column] + row[column + 1 :] for row in before
    ]
    return [row[column] for row in after[1:]]


def feedback_names(work):
    command("export", "hw1", "-o", work.folder / "feedback.zip")
    with zipfile.ZipFile(work.folder / "feedback.zip") as archive:
        return archive.namelist()


def test_canvas(work):
    first = {
        "garcíajosé_101_9001_hw1.ipynb": work.none,
        "smithsam_103_9003_hw1.ipynb": work.one,
        "smithsam_104_9004_hw1 (1).ipynb": work.two,
        "smithsam_104_9005_scan.pdf": PDF,
        "okaforada_105_9006_hw1.pdf": PDF,
        "droppeddan_107_9007_hw1.ipynb": work.one,
    }
    second = {
        "garcíajosé_101_9050_hw1-1.ipynb": work.three,
        "李明_LATE_102_9051_a.ipynb": work.three,
    }
    assert "scan.pdf: not a" in command("import", "hw1", write_zip(work.folder / "1.zip", first))
    command("import", "hw1", write_zip(work.folder / "2.zip", second))
    sheet = CANVAS_SHEET.format(points="3.00")
    said, text, plain = filled(work, sheet)
    assert marks_in(text, sheet, 6) == ["Manual Posting", "3.00", "3", "3", "1", "2", "", "", ""]
    assert "droppeddan (107)" in said and "Petr Novák (106)" in said
    assert plain["101"] == ["graded", "3", "3", "The latest of 2 attempts."]
    assert plain["102"][0] == "needs-review" and "Late, says Canvas" in plain["102"][3]
    assert plain["105"][:2] == ["could-not-grade", ""] and "PDF" in plain["105"][3]
    assert not list(work.course.root.rglob("timestamp.txt"))
    assert "李明_LATE_102_9051_hw1-feedback.html" in feedback_names(work)
    with pytest.raises(ValueError, match="overwrite the downloaded sheet"):
        command("export", "hw1", "-o", "../sheet.csv", "--into", work.folder / "sheet.csv")


def test_moodle(work):
    files = {
        "José García_101_assignsubmission_file/hw1.ipynb": work.none,
        "明 李_102_assignsubmission_file/hw1.ipynb": work.three,
        "Sam Smith_103_assignsubmission_file/hw1.ipynb": work.one,
        "Sam Smith_104_assignsubmission_file/hw1.ipynb": work.two,
        "Sam Smith_104_assignsubmission_file/scan.pdf": PDF,
        "Ada Okafor_105_assignsubmission_file/hw1.pdf": PDF,
    }
    said = command("import", "hw1", write_zip(work.folder / "1.zip", files, (2026, 9, 30, 9, 0, 0)))
    assert "Lateness is unknown for 5 students" in said
    files["José García_101_assignsubmission_file/hw1.ipynb"] = work.three
    sheet, worksheet = MOODLE_SHEET.format(points="100.00"), work.folder / "worksheet.csv"
    worksheet.write_text(sheet, encoding="utf-8")
    download = write_zip(work.folder / "2.zip", files)
    command("import", "hw1", download, "--roster", worksheet, "--zone", NEW_YORK)
    said, text, plain = filled(work, sheet)
    assert marks_in(text, sheet, 4) == ["100", "50", "33.33", "66.67", "", ""]
    assert "scaled" in said
    assert plain["petr-novák-106"] == ["missing", "", "3", ""]
    assert "2026-10-02 04:05:00 UTC" in plain["明-李-102"][3]
    assert "Sam Smith_104_assignsubmission_file_hw1-feedback.html" in feedback_names(work)


def test_blackboard(work):
    attempts = [
        ("José García", "jgarcia", "2026-09-29-10-00-00", {"hw1.ipynb": work.none}),
        ("José García", "jgarcia", "2026-10-01-23-58-00", {"hw1.ipynb": work.three}),
        ("明 李", "m_li", "2026-10-02-00-05-00", {"hw1.ipynb": work.three}),
        ("Sam Smith", "ssmith", "2026-09-30-10-00-00", {"hw1.ipynb": work.one}),
        ("Sam Smith", "ssmith2", "2026-09-30-10-00-00", {"hw1.ipynb": work.two, "scan.pdf": PDF}),
        ("Ada Okafor", "aokafor", "2026-09-30-10-00-00", {"hw1.pdf": PDF}),
    ]
    # CST is the name of two zones, so the receipts do not settle the time.
    files = {name: data for a in attempts for name, data in blackboard_attempt(*a, "CST").items()}
    download = write_zip(work.folder / "gradebook.zip", files)
    assert "明 李 (m_li): Perhaps late" in command("import", "hw1", download)
    sheet = BLACKBOARD_SHEET.format(points="3")
    said, text, plain = filled(work, sheet, "utf-16-le")
    assert marks_in(text, sheet, 6, "\t") == ["3", "3", "1", "2", "Needs Grading", ""]
    assert "Provisional" in said
    assert (plain["m_li"][0], plain["ssmith"][0]) == ("needs-review", "graded")

    command("import", "hw1", download, "--zone", NEW_YORK)
    said, text, plain = filled(work, sheet, "utf-16-le")
    assert marks_in(text, sheet, 6, "\t") == ["3", "1.5", "1", "2", "Needs Grading", ""]
    assert "Provisional" not in said


def test_a_username_whose_zeros_a_spreadsheet_dropped_gets_its_mark(work):
    files = blackboard_attempt("Sam Smith", "00123", "2026-09-30-10-00-00", {"x.ipynb": work.two})
    command("import", "hw1", write_zip(work.folder / "gradebook.zip", files))
    sheet = BLACKBOARD_SHEET.format(points="3").replace("ssmith2", "123")
    _, text, _ = filled(work, sheet)
    assert marks_in(text, sheet, 6, "\t")[2:4] == ["Needs Grading", "2"]


def test_a_blank_resubmission_is_no_final_zero(work):
    first = {"a_101_9001_hw1.ipynb": work.three, "b_102_9002_hw1.ipynb": work.none}
    command("import", "hw1", write_zip(work.folder / "1.zip", first))
    command("import", "hw1", write_zip(work.folder / "2.zip", {"a_101_9050_hw1.ipynb": work.none}))
    said, _, plain = filled(work, CANVAS_SHEET.format(points="3"))
    assert (plain["101"][:2], plain["102"][:2]) == (["needs-review", "0"], ["graded", "0"])
    assert "attempts/101/hw1" in said
