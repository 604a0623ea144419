"""Class lists as people save them, and telling which student a row is."""

import openpyxl
import pytest

from polytutor_autograder.course.people import Person, match
from polytutor_autograder.gradebook.book import class_results
from polytutor_autograder.gradebook.students import known_people
from polytutor_autograder.grading.integrity import aliases
from polytutor_autograder.importing.lms import read_class_list
from tests.autograder.helpers import command, nbgrader_gradebook
from tests.autograder.lms.downloads import (
    BLACKBOARD_SHEET,
    CANVAS_SHEET,
    MOODLE_SHEET,
    snapshot,
    write_zip,
)

CLEAN = "id,first_name,last_name,email\njg,José,García,jg@example.org\n007,明,李,\n"


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "roster.csv"
    path.write_bytes(text.encode(encoding))
    return path


def listed(path):
    return [(person.student, person.name) for person in read_class_list(path).distinct()]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        "Statistics 101,,\n,,\nSTUDENT ID, Surname ,Given Name\n\njg,García,José\n,,\n007,李,明\n",
        'Name:,Statistics 101\nName,Username\n"García, José",jg\n"李, 明",="007"\n',
        "Full Name\tStudent ID\tNetID\nJosé García\t1\tjg\n明 李\t2\t007\nJosé García\t1\tjg\n",
        "id,name\njg,José García\n007,明 李\n2 students in all,\n",
        "Name,Statistics 101\nTerm,Autumn\nid,name\njg,José García\n007,明 李\nTotal,2\n",
        "Name,Statistics 101\n\nName,Username\nJosé García,jg\n明 李,007\nTotal students:,2\n",
        "Username,First Name,Last Name,End-of-Line Indicator\n#jg,José,García,#\n#007,明,李,#\n"
        "---\nExported on Monday\n",
        "id,name,hw1\nPoints possible,,10\njg,José García,4\n007,明 李,5\nAverage,,4.5\n",
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, text):
    assert listed(saved(tmp_path, text)) == [("jg", "José García"), ("007", "明 李")]


def test_a_workbook_is_a_roster_too(tmp_path):
    book = openpyxl.Workbook()
    for row in [("Student number", "Name"), (20261234, "Ada Okafor")]:
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    assert listed(tmp_path / "class.xlsx") == [("20261234", "Ada Okafor")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name\n1,Ana\n1,Bo\n", "line 3 and line 2 give the id 1 to both Bo and Ana"),
        ("name\nSam Smith\nSam Smith\n", "Add a column 'id'"),
        ("id,name\n2.02612E+11,Ana\n", "line 2: a spreadsheet has rounded an id"),
        ("id,name\n", "only one row"),
        ("colour,size\nred,2\n", "No column .* 'colour', 'size'"),
    ],
)
def test_an_unclear_roster_gets_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        listed(saved(tmp_path, text))


@pytest.mark.parametrize("sheet", [CANVAS_SHEET, MOODLE_SHEET, BLACKBOARD_SHEET])
def test_an_lms_sheet_is_a_roster_whose_students_are_missing(course, tmp_path, sheet):
    path = saved(tmp_path, sheet.format(points="14.00"))
    assert "6 students listed, 6 new" in command("roster", path)
    assert [result.status for result in class_results(course.assignment("hw1"))] == ["missing"] * 6
    with nbgrader_gradebook(course) as gradebook:
        assert ("José", "García") in [(s.first_name, s.last_name) for s in gradebook.students]
    before = snapshot(course.root)
    command("roster", path)
    assert snapshot(course.root) == before


@pytest.mark.parametrize("roster_first", [True, False])
def test_a_roster_and_a_download_meet_in_either_order(course, tmp_path, roster_first):
    download = write_zip(tmp_path / "z.zip", {"garcíajosé_101_9001_hw1.ipynb": b"{}"})
    steps = [("roster", saved(tmp_path, CLEAN)), ("import", "hw1", download)]
    for step in steps if roster_first else reversed(steps):
        command(*step)
    people = known_people(course)
    (student,) = course.submitters("hw1")
    assert len(people) == 2
    assert people[student].name == "José García"
    assert people[student].ids == {"id": "jg", "email": "jg@example.org", "lms": "101"}


def test_ids_under_the_heading_student_are_not_taken_for_new_names(course, tmp_path):
    command("roster", saved(tmp_path, CLEAN))
    assert "2 students listed, 0 new" in command("roster", saved(tmp_path, "Student\njg\n007\n"))
    assert known_people(course)["jg"].name == "José García"


@pytest.mark.parametrize(
    "change",
    [
        ("101", "555"),
        ("jgarcia", "jg2"),
        ('García, José",101,S001,jgarcia', 'Ruiz, José",101,S001,jr'),
    ],
)
def test_a_changed_id_does_not_split_a_student(course, tmp_path, change):
    own = "id,name,student number\njg,José García,S001\n"
    sheet = CANVAS_SHEET.format(points="14")
    for text in (own, sheet):
        command("roster", saved(tmp_path, text))
    assert "6 students listed, 0 new" in command("roster", saved(tmp_path, sheet.replace(*change)))
    assert {"101", "jgarcia"} <= aliases(known_people(course)["jg"])


def test_work_under_a_new_lms_id_joins_its_student_once_a_sheet_shows_it(course, tmp_path):
    sheet = CANVAS_SHEET.format(points="14")
    command("roster", saved(tmp_path, sheet))
    download = write_zip(tmp_path / "z.zip", {"garcíajosé_555_9001_hw1.ipynb": b"{}"})
    assert "polytutor-course merge" in command("import", "hw1", download)
    command("roster", saved(tmp_path, sheet.replace("101", "555")))
    assert course.submitters("hw1") == ["101"]
    people = known_people(course)
    assert (len(people), people["101"].ids["lms"]) == (6, "555")


def test_a_doubtful_match_is_no_match():
    sams = [Person("s1", "Sam", "Smith", {"id": "s1"}), Person("s2", "Sam", "Smith", {"id": "s2"})]
    assert match([Person("x", "Sam", "Smith")], sams) == {}
    assert match([Person("x", "Sam", "Smith"), Person("y", "Sam", "Smith")], sams[:1]) == {}
    assert match([Person("s3", "Sam", "Smith", {"id": "s3"})], sams[:1]) == {}
    assert match([Person("s1", "Ada", "Okafor", {"lms": "s1"})], sams) == {}
    twin = Person("b", "Bo", "Ek", {"id": "b", "email": "home@example.org"})
    assert match([Person("a", "Al", "Ek", {"id": "a", "email": "home@example.org"})], [twin]) == {}
    assert match([Person("S2")], sams) == {0: sams[1]}
