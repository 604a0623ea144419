"""From each system's zip to its filled sheet, in three commands."""

import io
import zipfile

import nbformat
import pytest

from tests.autograder.helpers import command, worked
from tests.autograder.lms.downloads import (
    BLACKBOARD_SHEET,
    CANVAS_SHEET,
    MOODLE_SHEET,
    NEW_YORK,
    PDF,
    blackboard_attempt,
    feedback_files,
    filled,
    marks_in,
    write_folder,
    write_zip,
    zip_bytes,
)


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
    assert "李明_LATE_102_9051_hw1-feedback.ipynb" in feedback_files(work)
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
    assert "Sam Smith_104_assignsubmission_file_hw1-feedback.html" in feedback_files(work)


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


BRIGHTSPACE_SHEET = (
    "OrgDefinedId,Username,Last Name,First Name,"
    "Homework 1 Points Grade <Numeric MaxPoints:30 Weight:10>,"
    "Quiz 1 Points Grade <Numeric MaxPoints:5>,End-of-Line Indicator\r\n"
    "#S001,#jgarcia,García,José,,4,#\r\n"
    "#S002,#mli,李,明,,,#\r\n"
    "#S003,#ssmith,Smith,Sam,,,#\r\n"
    "#S004,#ssmith2,Smith,Sam,,,#\r\n"
    "#S005,#aokafor,Okafor-Bell,Ada,,,#\r\n"
)


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace(work, joint):
    uploads = {
        ("11-77 - José García - Sep 24, 2026 1126 AM", "hw1.ipynb"): work.none,
        ("11-77 - José García - Sep 24, 2026 926 PM", "hw1 - final.ipynb"): work.three,
        ("11-77 - José García - Oct 3, 2026 100 PM", "scan.pdf"): PDF,
        ("12-77 - 明 李 - Oct 2, 2026 1205 AM", "hw1.ipynb"): work.three,
        ("13-77 - Sam Smith - Sep 30, 2026 900 AM", "hw1.ipynb"): work.one,
        ("15-77 - Ada Okafor-Bell - Oct 1, 2026 1159 PM", "hw1.ipynb"): work.two,
    }
    files = {joint.join(name): data for name, data in uploads.items()} | {"index.html": b"<p>"}
    download = write_zip(work.folder / "Homework 1 Download.zip", files)
    said = command("import", "hw1", download, "--zone", NEW_YORK)
    assert said.startswith("Brightspace: work from 4 students") and "index.html" not in said
    said, text, _ = filled(work, BRIGHTSPACE_SHEET)
    assert marks_in(text, BRIGHTSPACE_SHEET, 4) == ["30", "15", "", "", "20"]
    assert "not in the sheet (1):\n  Sam Smith (sam-smith-13)" in said
    assert "12-77 - 明 李 - Oct 2, 2026 1205 AM - hw1-feedback.html" in feedback_files(work)

    said = command("roster", work.folder / "sheet.csv")
    assert "polytutor-course merge ssmith2 sam-smith-13" in said
    command("merge", "ssmith2", "sam-smith-13")
    _, text, _ = filled(work, BRIGHTSPACE_SHEET)
    assert marks_in(text, BRIGHTSPACE_SHEET, 4) == ["30", "15", "", "10", "20"]


def test_a_brightspace_time_that_cannot_be_read_does_not_pass_for_on_time(work):
    files = {"11-77 - José García - 3 octobre 2026 1126/hw1.ipynb": work.three}
    command("import", "hw1", write_zip(work.folder / "1.zip", files), "--zone", NEW_YORK)
    status, *_, notes = filled(work, BRIGHTSPACE_SHEET)[2]["josé-garcía-11"]
    assert status == "needs-review" and "handed in 3 octobre 2026 11:26" in notes


DEADLINES = """\
Identifier,Full name,Email address,Status,Due date,Grade,Maximum grade,Last modified (submission)
Participant 1,Al Ek,a@example.org,Submitted for grading - 2 days late,"{due}",,3,"{late}"
Participant 2,Bo Ek,b@example.org,"Submitted for grading - {extension}","{due}",,3,"{late}"
Participant 3,Cy Ek,c@example.org,Submitted for grading,"{own}",,3,"{late}"
Participant 4,Di Ek,d@example.org,Submitted for grading,"{too_soon}",,3,"{late}"
Participant 5,Ed Ek,e@example.org,Draft (not submitted),"{due}",,3,"{early}"
""".format(
    due="Thursday, 1 October 2026, 11:59 PM",
    early="Thursday, 1 October 2026, 9:00 AM",
    late="Saturday, 3 October 2026, 9:00 AM",
    too_soon="Friday, 2 October 2026, 5:00 PM",
    own="Sunday, 4 October 2026, 11:59 PM",
    extension="Extension granted until: Monday, 5 October 2026, 12:00 PM",
)


@pytest.mark.parametrize(
    "imports", [["roster zone"], ["roster", "zone"], ["zone", "roster zone", "roster", ""]]
)
def test_moodles_own_deadlines_count_and_a_draft_is_flagged(work, imports):
    names = ["Al Ek_1", "Bo Ek_2", "Cy Ek_3", "Di Ek_4", "Ed Ek_5"]
    files = {f"{name}_assignsubmission_file/hw1.ipynb": work.three for name in names}
    download = write_zip(work.folder / "1.zip", files)
    write_folder(work.folder, {"worksheet.csv": DEADLINES.encode()})
    options = {"roster": ["--roster", work.folder / "worksheet.csv"], "zone": ["--zone", NEW_YORK]}
    for given in imports:
        said = command("import", "hw1", download, *(w for o in given.split() for w in options[o]))
        assert "Bo Ek (bo-ek-2): Late" not in said
    _, text, plain = filled(work, DEADLINES)
    assert marks_in(text, DEADLINES, 5) == ["0", "3", "3", "1.5", "3"]
    assert [status for status, *_ in plain.values()] == ["graded"] * 4 + ["needs-review"]
    assert "draft" in plain["ed-ek-5"][3]


def test_canvas_feedback_fits_the_name_that_canvas_will_give_it(work):
    files = {
        "a_101_9001_hw1.ipynb": work.two,
        "a_101_9002_scan.pdf": PDF,
        "b_102_9003_all.zip": zip_bytes({"hw1.ipynb": work.one}),
        "c_103_9004_scan.pdf": PDF,
    }
    command("import", "hw1", write_zip(work.folder / "1.zip", files))
    command("grade", "hw1", "--jobs", "1")
    sent = feedback_files(work)
    assert list(sent) == ["a_101_9001_hw1-feedback.ipynb", "b_102_9003_hw1-feedback.zip"]
    notebook = nbformat.reads(sent["a_101_9001_hw1-feedback.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    assert "<b>2</b> / 3" in notebook.cells[0].source and "<math" not in notebook.cells[0].source
    with zipfile.ZipFile(io.BytesIO(sent["b_102_9003_hw1-feedback.zip"])) as inner:
        assert b"<b>1</b> / 3" in inner.read("feedback.html")
    assert "c (103): The LMS would name it as a .pdf" in command("export", "hw1", "-o", "../f.zip")


def test_a_mark_that_is_out_of_date_goes_into_no_sheet(work):
    files = {"a_101_9001_hw1.ipynb": work.one, "b_102_9002_hw1.ipynb": work.one}
    command("import", "hw1", write_zip(work.folder / "1.zip", files))
    sheet = CANVAS_SHEET.format(points="3")
    filled(work, sheet)
    command("import", "hw1", write_zip(work.folder / "2.zip", {"a_101_9050_hw1.ipynb": work.two}))
    said = command("export", "hw1", "-o", "../out.csv", "--into", "../sheet.csv")
    text = (work.folder / "out.csv").read_text(encoding="utf-8")
    assert marks_in(text, sheet, 6)[2:4] == ["", "1"] and "polytutor-course grade hw1" in said
    assert list(feedback_files(work)) == ["b_102_9002_hw1-feedback.ipynb"]


def test_a_students_own_package_is_imported_where_their_notebook_finds_it(work):
    hw1 = work.course.assignment("hw1")
    answer = "from utils.poly import right\n" + hw1.items[0].bank[0].solution + " * right"
    notebook = nbformat.writes(worked(hw1, answers={"t-number": answer})).encode()
    files = {"hw/mine.ipynb": notebook, "hw/utils/poly.py": b"right = 1"}
    folder = write_folder(work.folder / "in", {f"ana/{name}": data for name, data in files.items()})
    write_folder(folder, {"bo.zip": zip_bytes(files)})
    command("import", "hw1", folder)
    _, text, _ = filled(work, "id,hw1\nana,\nbo,\n")
    assert text == "id,hw1\nana,3\nbo,3\n"
