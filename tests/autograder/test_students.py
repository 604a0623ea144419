"""`mark`, `merge` and `remove`, on two assignments that are each out of 3."""

import shutil
from pathlib import Path

import pytest

from polytutor.errors import InputError
from polytutor_autograder.assigning.assign import assign
from polytutor_autograder.course import Course
from polytutor_autograder.course.dates import read_deadline
from polytutor_autograder.gradebook.book import class_results, open_gradebook
from polytutor_autograder.gradebook.students import enrolled
from tests.autograder.helpers import (
    command,
    give_mark,
    given,
    hand_in,
    make_course,
    marks,
    nbgrader_gradebook,
    worked,
)

ROSTER = "id,name,email\nada,Ada Byron,ada@example.org\nking,Ada King,ak@example.org\nbo,Bo Li,\n"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """Ada did hw1 as `ada`. As `king` she did hw2 a day late, for 1 + 1.5 by hand - 0.3."""
    course = make_course(tmp_path_factory.mktemp("students") / "course")
    terms = {"due": read_deadline("2027-03-05 12:00 UTC"), "late_percent": 10}
    hw1, _ = assign(course, "hw1", ["t-number", "t-range"], **terms)
    hw2, _ = assign(course, "hw2", ["t-range", "t-written"], **terms)
    hand_in(hw1, "ada", worked(hw1), "2027-03-05 10:00:00 UTC")
    hand_in(hw2, "king", worked(hw2), "2027-03-05 13:00:00 UTC")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(course.root)
        Path("class.csv").write_text(ROSTER)
        command("roster", "class.csv")
        for name in course.assigned:
            command("grade", name, "--jobs", 1)
    with open_gradebook(hw2) as book:
        give_mark(book, "king", "t-written", 1.5, "Say more.")
    return course


@pytest.fixture
def course(template, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(template.root, tmp_path / "course"))
    return Course.find()


def result(course, name, student):
    return next(r for r in class_results(course.assignment(name)) if r.student == student)


def test_a_total_is_final_survives_regrading_and_can_be_undone(course):
    assert "Bo Li (bo), hw2: 2.5 of 3 (was missing)" in command("mark", "hw2", "Bo Li", 2.5)
    command("mark", "hw2", "ak@example.org", 3)
    command("grade", "hw2", "--force", "--jobs", 1)
    assert marks(course, "hw2") == {"ada": None, "bo": 2.5, "king": 3}
    assert result(course, "hw2", "bo").status == "graded"
    command("mark", "hw2", "king", "--undo")
    assert marks(course, "hw2")["king"] == 2.2


def test_work_that_comes_after_a_total_asks_for_a_look(course):
    command("mark", "hw1", "bo", 1)
    hand_in(course.assignment("hw1"), "bo", worked(course.assignment("hw1")))
    command("grade", "hw1", "--jobs", 1)
    found = result(course, "hw1", "bo")
    assert (found.status, found.score) == ("needs-review", 1)
    assert "mark hw1 bo --undo" in found.notes[0]


def test_a_time_that_is_added_later_is_no_new_work(course):
    command("mark", "hw1", "ada", 1)
    (course.submitted("ada", "hw1") / "timestamp.txt").write_text("2027-03-05 11:00:00 UTC")
    assert result(course, "hw1", "ada").status == "graded"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mark", "hw1", "bo", 3.5], "from 0 to 3"),
        (["mark", "hw1", "bo", "nan"], "from 0 to 3"),
        (["mark", "hw1", "bo"], "either a SCORE"),
        (["mark", "hw1", "bo", "--undo"], "No total"),
        (["mark", "hw1", "kingg", 1], "Did you mean Ada King"),
        (["merge", "ada", "Ada Byron"], "Both of those are ada"),
        (["remove", "nobody"], "knows no student"),
    ],
)
def test_a_doubtful_request_changes_nothing(course, arguments, cause):
    with pytest.raises(InputError, match=cause):
        command(*arguments)
    assert marks(course) == {"ada": 3, "bo": None, "king": None}


def test_merging_keeps_work_marks_comments_extensions_and_ids(course):
    command("extend", "hw2", "ada", "--days", 1)
    command("merge", "ada", "king")
    assert "Graded 0 submissions" in command("grade", "hw2")
    assert (marks(course), marks(course, "hw2")) == (
        {"ada": 3, "bo": None},
        {"ada": 2.5, "bo": None},
    )
    assert result(course, "hw2", "ada").exercises["t-written"].comment == "Say more."
    assert (course.feedback("ada", "hw2") / "hw2.html").is_file()
    assert not [*course.root.glob("[saf]*/king")]
    assert "(ada), hw1" in command("mark", "hw1", "ak@example.org", 1)


@pytest.mark.parametrize(("hour", "score", "set_aside"), [(11, 2, "ada"), (9, 3, "king")])
def test_where_both_handed_in_the_later_counts_and_the_other_is_kept(
    course, hour, score, set_aside
):
    hw1 = course.assignment("hw1")
    hand_in(hw1, "king", worked(hw1, ["t-number"]), f"2027-03-05 {hour:02}:00:00 UTC")
    command("grade", "hw1", "--jobs", 1)
    assert "Both handed in hw1" in command("merge", "ada", "king")
    assert marks(course) == {"ada": score, "bo": None}
    assert (course.root / f"removed/king-1/submitted/{set_aside}/hw1/hw1.ipynb").is_file()


@pytest.mark.parametrize("ids", [("ada", "king"), ("king", "ada")])
@pytest.mark.parametrize("graded_first", [True, False])
@pytest.mark.parametrize(
    ("later", "status", "score"),
    [
        ("same words", "graded", 1.2),
        ("other words", "needs-review", 1.2),
        ("", "needs-review", 2.2),
    ],
)
def test_merged_work_is_a_resubmission(course, ids, graded_first, later, status, score):
    hw2 = course.assignment("hw2")
    words = {"t-written": "Otherwise."} if later == "other words" else {}
    hand_in(hw2, "ada", worked(hw2, ["t-written"], answers=words), "2027-03-05 14:00:00 UTC")
    if not later:
        (course.submitted("ada", "hw2") / "hw2.ipynb").write_text("%PDF-1.7")
    if graded_first:
        command("grade", "hw2", "--jobs", 1)
    command("merge", *ids)
    command("grade", "hw2", "--jobs", 1)
    found = result(course, "hw2", ids[0])
    assert (found.status, found.score) == (status, score)
    assert found.exercises["t-written"].comment == "Say more."


def test_of_two_totals_that_of_the_work_that_counts_is_kept(course):
    command("mark", "hw2", "ada", 1)
    command("mark", "hw2", "king", 2)
    command("merge", "ada", "king")
    assert marks(course, "hw2")["ada"] == 2


@pytest.mark.parametrize("graded_first", [True, False])
def test_merged_work_with_no_id_keeps_the_numbers_of_its_folder(personal_course, graded_first):
    own = personal_course.assignment("own")
    theirs, others = (given(own, "t-number", student)["a"] for student in ("king", "ada"))
    assert theirs != others
    hand_in(own, "king", worked(own, [], answers={"t-number": f"t_square = {theirs**2 / 4}"}))
    Path("class.csv").write_text(ROSTER)
    command("roster", "class.csv")
    if graded_first:
        command("grade", "own", "--jobs", 1)
    command("merge", "ada", "king")
    command("grade", "own", "--force", "--jobs", 1)
    found = result(personal_course, "own", "ada")
    assert (found.status, found.score) == ("graded", 2)


def test_a_removed_student_is_in_no_list_and_their_work_is_kept(course):
    command("mark", "hw1", "king", 2)
    command("remove", "Ada King")
    assert [*marks(course)] == [*marks(course, "hw2")] == [*enrolled(course)] == ["ada", "bo"]
    with nbgrader_gradebook(course) as gradebook:
        assert gradebook.assignment_submissions("hw2") == []
    assert (course.root / "removed/king-1/submitted/king/hw2/hw2.ipynb").is_file()
    assert "ak@example.org" not in (course.root / "student_ids.json").read_text()
