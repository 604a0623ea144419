"""Work handed in by groups: marked once, and credited to the members and to nobody else."""

import re

import nbformat
import openpyxl
import pytest

from polytutor_autograder.course import Course
from polytutor_autograder.gradebook.book import class_results, open_gradebook
from polytutor_autograder.importing.class_list import groups_named
from tests.autograder.helpers import command, give_mark, graded_results, worked
from tests.autograder.lms.downloads import (
    CANVAS_SHEET,
    NEW_YORK,
    feedback_files,
    filled,
    marks_in,
    write_folder,
    write_zip,
)

WORKSHEET = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Last modified (submission)
Participant 7,Al Ek,a@example.org,Submitted,Team_Blue,,3,"{early}"
Participant 8,Bo Ek,b@example.org,Submitted,R&D: Red,,3,"{late}"
Participant 9,Cy Ek,c@example.org,"Submitted - {extension}",R&D: Red,,3,"{late}"
Participant 10,Di Ek,d@example.org,Submitted,Team_Blue,,3,"{early}"
Participant 11,Ed Ek,e@example.org,Submitted,Default group,,3,"{early}"
Participant 12,Fa Ek,f@example.org,No submission,Green,,3,-
""".format(
    early="Thursday, 1 October 2026, 9:00 AM",
    late="Saturday, 3 October 2026, 9:00 AM",
    extension="Extension granted until: Monday, 5 October 2026, 12:00 PM",
)
GROUP_SET = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"García, José",101,S001,jgarcia,A,Team 1,55,
"李, 明",102,S002,mli,A,Team 1,55,
"Smith, Sam",103,S003,ssmith,A,Team 2,56,
"Smith, Sam",104,S004,ssmith2,B,Team 1,55,
"Okafor, Ada",105,S005,aokafor,B,Team 2,56,
"Novák, Petr",106,S006,pnovak,B,,,
"""


def run_steps(work, steps, files, class_list):
    download = write_zip(work.folder / "download.zip", files)
    path = write_folder(work.folder, {"groups.csv": class_list.encode()}) / "groups.csv"
    commands = {
        "roster": ["roster", path],
        "import": ["import", "hw1", download],
        "grade": ["grade", "hw1", "--jobs", "1"],
        "both": ["import", "hw1", download, "--roster", path, "--zone", NEW_YORK],
    }
    return "".join(command(*commands[step]) for step in steps.split())


def moodle_files(work):
    """Each group's number is also the number of a student in another group."""
    return {
        "RD Red_7_assignsubmission_file/hw1.ipynb": work.three,
        "Team Blue_12_assignsubmission_file/hw1.ipynb": work.one,
        "Default group_assignsubmission_file/hw1.ipynb": work.two,
    }


ORDERS = ["both", "roster both", "roster import both", "import grade both import"]


@pytest.mark.parametrize("steps", [*ORDERS, "import"])
def test_moodle_groups(work, steps):
    run_steps(work, steps, moodle_files(work), WORKSHEET)
    said, text, plain = filled(work, WORKSHEET)
    assert marks_in(text, WORKSHEET, 5) == ["1", "3", "3", "1", "2", ""]
    assert "not in the sheet" not in said
    if steps != "import":
        scores = {student[:2]: score for student, (_, score, *_) in plain.items()}
        assert scores == {"al": "1", "bo": "3", "cy": "3", "di": "1", "ed": "2", "fa": ""}
    assert set(feedback_files(work)) == {
        name.replace("/hw1.ipynb", "_hw1-feedback.html") for name in moodle_files(work)
    }


@pytest.mark.parametrize("steps", ["both", "roster import", "import"])
def test_moodle_groups_under_anonymous_marking(work, steps):
    nameless = re.sub(r"(?m)^([^,]*),[^,]*,[^,]*", r"\1", WORKSHEET)
    run_steps(work, steps, moodle_files(work), nameless)
    assert marks_in(filled(work, nameless)[1], nameless, 3) == ["1", "3", "3", "1", "2", ""]


def test_a_groups_paper_is_marked_once_and_may_be_under_any_members_id(personal_course, tmp_path):
    paper = nbformat.writes(worked(personal_course.assignment("own"), student_id="c")).encode()
    download = write_zip(tmp_path / "z.zip", {"RD Red_7_assignsubmission_file/x.ipynb": paper})
    (tmp_path / "sheet.csv").write_text(WORKSHEET, encoding="utf-8")
    command("import", "own", download, "--roster", tmp_path / "sheet.csv")
    command("grade", "own", "--jobs", "1")
    assert "with 1 answer" in command("sheets", "own")
    book = openpyxl.load_workbook("marking/own/marker.xlsx")
    book.worksheets[1]["D2"] = 1
    book.save("marking/own/marker.xlsx")
    command("sheets", "own", "--read")
    results = class_results(personal_course.assignment("own"))
    assert {r.student: r.score for r in results if r.status == "graded"} == {
        "bo-ek-8": 14,
        "cy-ek-9": 14,
    }


def test_the_worksheet_knows_best_who_is_in_which_group(work):
    run_steps(work, "both", moodle_files(work), WORKSHEET)
    moved = WORKSHEET.replace("a@example.org,Submitted,Team_Blue", "a@example.org,-,Green")
    moved = moved.replace("d@example.org,Submitted,Team_Blue", "d@example.org,-,R&D: Red")
    assert marks_in(filled(work, moved)[1], moved, 5) == ["", "3", "3", "3", "2", ""]


def test_a_group_that_the_sheet_does_not_name_gives_nobody_its_mark(work):
    renamed = WORKSHEET.replace("R&D: Red", "Crimson")
    assert "RD Red, filed under rd-red-7" in run_steps(work, "both", moodle_files(work), renamed)
    said, text, _ = filled(work, renamed)
    assert marks_in(text, renamed, 5) == ["1", "", "", "1", "2", ""] and "rd-red-7" in said


@pytest.mark.parametrize("steps", ORDERS)
def test_canvas_groups(work, steps):
    files = {"team1_102_9001_hw1.ipynb": work.three, "team2_105_9002_hw1.ipynb": work.one}
    run_steps(work, steps, files, GROUP_SET)
    sheet = CANVAS_SHEET.format(points="3")
    _, text, plain = filled(work, sheet)
    assert marks_in(text, sheet, 6)[2:8] == ["3", "3", "1", "3", "1", ""]
    assert plain["104"] == ["graded", "3", "3", "Group work of Team 1."]
    assert len(feedback_files(work)) == 2
    assert len(graded_results(Course.find(), "hw1")) == 6


def test_a_canvas_groups_next_attempt_may_come_under_another_member(work):
    run_steps(work, "both grade", {"team1_102_9001_hw1.ipynb": work.one}, GROUP_SET)
    run_steps(work, "both", {"team1_101_9050_hw1.ipynb": work.three}, GROUP_SET)
    sheet = CANVAS_SHEET.format(points="3")
    assert marks_in(filled(work, sheet)[1], sheet, 6)[2:8] == ["3", "3", "", "3", "", ""]


@pytest.mark.parametrize("sender", ["102", "101"])
def test_a_groups_next_attempt_is_a_resubmission_whoever_sends_it(work, sender):
    run_steps(work, "both grade", {"team1_102_9001_hw1.ipynb": work.one}, GROUP_SET)
    hw1 = Course.find().assignment("hw1")
    with open_gradebook(hw1) as book:
        give_mark(book, "102", "t-range", 0.5, "Show why.")
    command("mark", "hw1", "104", 2)
    run_steps(work, "both grade", {f"team1_{sender}_9050_hw1.ipynb": work.three}, GROUP_SET)
    results = {result.student: result for result in class_results(hw1)}
    assert [(results[s].status, results[s].score) for s in ("101", "102", "104")] == [
        ("graded", 2.5),
        ("graded", 2.5),
        ("needs-review", 2),
    ]
    assert "(was 2.5 of 3)" in command("mark", "hw1", "102", 1)
    command("remove", {"101": "102", "102": "101"}[sender])
    assert "2.5 of 3 (was 2 of 3)" in command("mark", "hw1", "104", "--undo")


def test_a_student_who_changes_group_takes_no_mark_back_to_the_old_one(work):
    run_steps(work, "both", {"team1_102_9001_hw1.ipynb": work.one}, GROUP_SET)
    moved = GROUP_SET.replace("mli,A,Team 1", "mli,A,Team 2")
    files = {"team2_102_9050_hw1.ipynb": work.three}
    assert "with --roster (2):\n  101\n  104\n" in run_steps(work, "both", files, moved)
    sheet = CANVAS_SHEET.format(points="3")
    assert marks_in(filled(work, sheet)[1], sheet, 6)[2:8] == ["", "3", "3", "", "3", ""]
    run_steps(work, "both", files | {"team1_101_9002_hw1.ipynb": work.one}, moved)
    assert marks_in(filled(work, sheet)[1], sheet, 6)[2:8] == ["1", "3", "3", "1", "3", ""]


def test_canvas_groups_are_asked_for_and_single_work_stays_single(work):
    files = {"team1_102_9001_hw1.ipynb": work.three, "okaforada_105_9002_hw1.ipynb": work.one}
    sheet = CANVAS_SHEET.format(points="3")
    said = run_steps(work, "both", files, sheet)
    assert "members (1):\n  team1, filed under 102" in said
    run_steps(work, "both", files, GROUP_SET)
    assert marks_in(filled(work, sheet)[1], sheet, 6)[2:8] == ["3", "3", "", "3", "1", ""]


@pytest.mark.parametrize("steps", ["roster import", "import roster"])
def test_groups_from_another_time_get_nobodys_mark(work, steps):
    said = run_steps(work, steps, {"team2_102_9001_hw1.ipynb": work.three}, GROUP_SET)
    assert "import NAME PATH --roster" in said
    sheet = CANVAS_SHEET.format(points="3")
    assert marks_in(filled(work, sheet)[1], sheet, 6)[2:8] == ["", "3", "", "", "", ""]


def test_a_group_has_the_longest_extension_of_its_members(work):
    command("assign", "hw1", "--due", "2026-09-29 10:00 ET", "--late", 10)
    run_steps(work, "both grade", moodle_files(work), WORKSHEET)

    def blue():
        return [marks_in(filled(work, WORKSHEET)[1], WORKSHEET, 5)[row] for row in (0, 3)]

    assert blue() == ["0.4", "0.4"]  # 1 of 3, less 0.3 for each of two days
    command("extend", "hw1", "Al Ek", "--days", 1)
    assert blue() == ["0.7", "0.7"]
    command("extend", "hw1", "Di Ek", "--days", 2)
    assert blue() == ["1", "1"]


def test_a_label_names_one_group_or_none():
    groups = {"1": ["1", "2"], "Lab 1-2": ["3"], "Lab 12": ["4"], "A:B": ["5"], "A/B": ["6"]}
    labels = {"1": "1", "x": "Lab 1-2", "y": "Lab 12", "3": "lab12", "2": "lab12"}
    assert groups_named(labels, groups) == {"x": "Lab 1-2", "y": "Lab 12", "3": "Lab 1-2"}
    with pytest.raises(ValueError, match="'A:B' or 'A/B'"):
        groups_named({"z": "AB"}, groups)
