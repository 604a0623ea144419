import json
from datetime import UTC, datetime

import pytest

from polytutor_autograder.course import Course
from polytutor_autograder.gradebook.book import open_gradebook
from tests.autograder.helpers import command, marks, nbgrader_gradebook, worked
from tests.autograder.lms.downloads import blackboard_attempt, write_zip


@pytest.fixture
def graded_late(course):
    """Ada has 10 of 14, and handed in 25 hours after the deadline."""
    command("assign", "hw1", "--due", "2027-03-05 12:00 UTC")
    with nbgrader_gradebook(course) as gradebook, gradebook.db.no_autoflush:
        gradebook.add_student("ada", email="A.Lovelace@example.org")
        submission = gradebook.add_submission("hw1", "ada", timestamp=datetime(2027, 3, 6, 13))
        submission.notebooks[0].grades[0].manual_score = 10
        gradebook.db.commit()
    return course


def standing(course, student="ada"):
    with nbgrader_gradebook(course) as gradebook:
        submission = gradebook.find_submission("hw1", student)
        return submission.duedate, submission.late_submission_penalty


def test_penalties_follow_the_rate_the_deadline_and_extensions(graded_late):
    command("assign", "hw1", "--late", 25)
    assert standing(graded_late) == (datetime(2027, 3, 5, 12), 7)
    command("assign", "hw1", "--late", 100)
    assert standing(graded_late) == (datetime(2027, 3, 5, 12), 10)
    command("assign", "hw1", "--late", 25, "--due", "2027-03-05 14:00 UTC")
    assert standing(graded_late) == (datetime(2027, 3, 5, 14), 3.5)
    command("extend", "hw1", "a.lovelace", "--until", "2027-03-06 09:00 EST")
    assert standing(graded_late) == (datetime(2027, 3, 6, 14), 0)
    command("extend", "hw1", "ada", "--days", 0)
    assert standing(graded_late) == (datetime(2027, 3, 5, 14), 3.5)


@pytest.mark.parametrize(("day", "theirs"), [(4, 8), (7, 8), (9, 9)])
def test_moving_the_deadline_never_shortens_an_extension(graded_late, day, theirs):
    command("extend", "hw1", "bo", "--days", 3, "--new")
    command("assign", "hw1", "--due", f"2027-03-0{day} 12:00 UTC")
    with open_gradebook(graded_late.assignment("hw1")) as book:
        assert book.result("bo").due == datetime(2027, 3, theirs, 12, tzinfo=UTC)


@pytest.mark.parametrize("mistake", ["2027-03-07", "2028-03-05"])
def test_an_extension_outlasts_a_deadline_that_passes_it_and_comes_back(graded_late, mistake):
    command("assign", "hw1", "--late", 25)
    command("extend", "hw1", "ada", "--days", 2)
    command("assign", "hw1", "--due", f"{mistake} 12:00 UTC")
    assert standing(graded_late) == (datetime.fromisoformat(f"{mistake} 12:00"), 0)
    command("assign", "hw1", "--due", "2027-03-05 12:00 UTC")
    assert standing(graded_late) == (datetime(2027, 3, 7, 12), 0)


def test_an_extension_is_no_submission_to_nbgrader(graded_late):
    command("extend", "hw1", "bo", "--days", 3, "--new")
    with nbgrader_gradebook(graded_late) as gradebook:
        assert [each.student_id for each in gradebook.assignment_submissions("hw1")] == ["ada"]


@pytest.mark.parametrize(
    ("due", "theirs"),
    [
        # New York's clocks go back on 7 November 2027, and forward on 14 March.
        ("2027-11-05 23:59 ET", datetime(2027, 11, 9, 4, 59)),
        ("2027-11-05 23:59 EDT", datetime(2027, 11, 9, 4, 59)),
        ("2027-11-05 23:59 -0400", datetime(2027, 11, 9, 3, 59)),
        ("2027-03-12 23:59 New York", datetime(2027, 3, 16, 3, 59)),
    ],
)
def test_an_extension_in_days_keeps_the_time_of_day(graded_late, due, theirs):
    command("assign", "hw1", "--due", due)
    command("extend", "hw1", "ada", "--days", 3)
    assert standing(graded_late)[0] == theirs


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["adda", "--days", 1], "knows no student 'adda'. Did you mean ada"),
        (["ada"], "either --days"),
        (["ada", "--days", -1], "from 0 to"),
        (["ada", "--until", "2027-03-01 12:00 UTC"], "before the class's deadline"),
    ],
)
def test_a_doubtful_extension_is_refused(graded_late, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        command("extend", "hw1", *arguments)


def test_no_extension_without_a_deadline(course):
    with pytest.raises(ValueError, match="has no deadline"):
        command("extend", "hw1", "ada", "--days", 1)


def test_without_a_rate_the_courses_own_plugin_decides(graded_late):
    assert marks(graded_late) == {"ada": 10}
    with (graded_late.root / "nbgrader_config.py").open("a") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    assert marks(Course(graded_late.root)) == {"ada": 0}


@pytest.mark.parametrize(("due", "is_late"), [("14:22", False), ("14:21", True)])
def test_work_is_called_late_only_when_it_is_penalised(course, tmp_path, due, is_late):
    command("assign", "quiz", "t-range", "--due", f"2026-10-01 {due} EDT", "--late", 10)
    work = {"quiz.ipynb": json.dumps(worked(course.assignment("quiz"))).encode()}
    files = blackboard_attempt("Ada King", "ada", "2026-10-01-14-22-05", work)
    command("import", "quiz", write_zip(tmp_path / "b.zip", files))
    command("grade", "quiz")
    with open_gradebook(course.assignment("quiz")) as book:
        result = book.result("ada")
    assert result.score == pytest.approx(0.9 if is_late else 1)
    assert any("Late" in note for note in result.notes) == is_late


def test_a_replacement_with_no_time_does_not_quietly_lift_a_penalty(course, tmp_path):
    command("assign", "quiz", "t-range", "--due", "2026-09-30 12:00 UTC", "--late", 10)
    work = json.dumps(worked(course.assignment("quiz")))
    files = blackboard_attempt("Ada King", "ada", "2026-10-01-14-22-05", {"q.ipynb": work.encode()})
    command("import", "quiz", write_zip(tmp_path / "b.zip", files))
    (tmp_path / "ada.ipynb").write_text(f"{work}\n")
    command("import", "quiz", tmp_path / "ada.ipynb", "--force")
    assert "An earlier attempt was late" in command("grade", "quiz")
    assert "1 needs-review" in command("export", "quiz")


def test_grade_and_export_agree_on_work_that_canvas_calls_late(course, tmp_path):
    command("assign", "quiz", "t-range", "--due", "2027-03-05 12:00 UTC", "--late", 10)
    work = json.dumps(worked(course.assignment("quiz"))).encode()
    command("import", "quiz", write_zip(tmp_path / "c.zip", {"ada_LATE_101_7_quiz.ipynb": work}))
    assert "Flagged for a look (1)" in command("grade", "quiz")
    assert "1 needs-review" in command("export", "quiz")
    with nbgrader_gradebook(course) as gradebook:
        gradebook.find_submission_notebook("quiz", "quiz", "101").flagged = False
        gradebook.db.commit()
    assert "Flagged" not in command("grade", "quiz", "--force")
    assert "1 graded" in command("export", "quiz")
