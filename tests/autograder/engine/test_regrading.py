"""Nothing is lost when work is graded again, marked by hand, late, or interrupted."""

import contextlib
import html
import sqlite3
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from polytutor_autograder.assigning.assign import assign
from polytutor_autograder.course import CONFIG_FILE, Course
from polytutor_autograder.gradebook.book import open_gradebook
from polytutor_autograder.grading import job
from polytutor_autograder.grading.batch import Options, grade
from polytutor_autograder.grading.feedback import update_feedback
from polytutor_autograder.sandbox import Runner
from tests.autograder.engine.classes import FULL, Paper, by_student, page_of, put, set_limits
from tests.autograder.helpers import command, give_mark, nbgrader_gradebook

NUMBER, WRITTEN = "t-number-answer", "t-written-answer"
GRADE = [sys.executable, "-c", "from polytutor_autograder.cli import main; main()", "grade", "hw1"]


@pytest.fixture(scope="module")
def runner(course_template):
    with Runner(course=course_template.root) as runner:
        yield runner


@pytest.fixture
def regrade(course, runner, monkeypatch):
    """Grade with one sandbox for the whole module, and return who was graded."""
    monkeypatch.setattr(job, "Runner", lambda *_: contextlib.nullcontext(runner))
    return lambda **options: grade(Course(course.root), "hw1", Options(jobs=1, **options)).graded


@pytest.fixture
def paper(course):
    assignment = course.assignment("hw1")
    return lambda: Paper(assignment)


def mark_by_hand(course, student, cell, score=None, comment=None):
    """Do to the gradebook what Formgrader does."""
    with nbgrader_gradebook(course) as book:
        if score is not None:
            grade = book.find_grade(cell, "hw1", "hw1", student)
            grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(cell, "hw1", "hw1", student).manual_comment = comment
        book.db.commit()


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_mode) for path in files
    }


def test_a_second_run_grades_only_what_changed(course, regrade, paper):
    for student in "abcd":
        put(course, student, paper())
    submitted = snapshot(course.root / "submitted")
    assert regrade() == [*"abcd"]
    feedback = snapshot(course.root / "feedback")
    assert regrade() == []
    assert snapshot(course.root / "feedback") == feedback
    assert snapshot(course.root / "submitted") == submitted

    put(course, "a", paper().blank("t-number"))
    (course.submitted("b", "hw1") / "timestamp.txt").write_text("2026-10-01 10:00:00 UTC")
    (course.autograded("c", "hw1") / "hw1.ipynb").unlink()
    assert "has changed since" in by_student(course)["a"].notes[0]
    assert regrade() == [*"abc"]
    assert by_student(course)["a"].score == FULL - 2

    assert regrade(force=True, students=["d"]) == ["d"]
    set_limits(course.root, cell_seconds=20)
    assert regrade() == [*"abcd"]


def test_regrading_keeps_manual_marks_and_flags_those_whose_answer_changed(course, regrade, paper):
    for student in ("same", "reworded", "fixed"):
        put(course, student, paper().write(WRITTEN, "It bends.").write(NUMBER, "t_square = 1"))
    regrade()
    for student in ("same", "reworded", "fixed"):
        mark_by_hand(course, student, WRITTEN, 1.5, "Say *which* way.")
        mark_by_hand(course, student, "t-number-test", 0.5)
    put(course, "reworded", paper().write(WRITTEN, "It curves.").write(NUMBER, "t_square = 1"))
    put(course, "fixed", paper().write(WRITTEN, "It bends."))
    regrade(force=True)
    regrade(force=True)

    marks = by_student(course)
    assert {result.score for result in marks.values()} == {FULL - 2 + 0.5 + 1.5}
    assert marks["same"].status == "graded"
    assert marks["reworded"].notes == ("Changed since it was marked by hand: t-written.",)
    assert marks["fixed"].notes == ("Changed since it was marked by hand: t-number.",)
    assert "Say <em>which</em> way." in page_of(course, "reworded")


def test_a_page_stops_saying_so_far_though_the_score_stays(course, regrade, paper):
    for student in ("totalled", "confirmed"):
        put(course, student, paper().write(WRITTEN, "It bends."))
    regrade()
    mark_by_hand(course, "confirmed", WRITTEN, 1)
    put(course, "confirmed", paper().write(WRITTEN, "It curves."))
    regrade()
    assert all("so far" in page_of(course, student) for student in ("totalled", "confirmed"))

    command("mark", "hw1", "totalled", 12)
    mark_by_hand(course, "confirmed", WRITTEN, 1)
    regrade()
    assert "<b>12</b> / 14</p>" in page_of(course, "totalled")
    assert "Your instructor entered this total" in page_of(course, "totalled")
    assert "<b>13</b> / 14</p>" in page_of(course, "confirmed")


def test_feedback_follows_manual_marks_without_running_code(course, regrade, paper):
    put(course, "ada", paper().write(WRITTEN, "It bends."))
    regrade()
    assert "<b>12</b> / 14 <small>so far" in page_of(course, "ada")
    mark_by_hand(course, "ada", WRITTEN, 1)
    assert regrade() == []
    assert "<b>13</b> / 14<" in page_of(course, "ada")
    mark_by_hand(course, "ada", WRITTEN, 2, "Good.")
    assert update_feedback(course, "hw1", course.submitters("hw1")) == 1
    path = course.feedback("ada", "hw1") / "hw1.html"
    assert all(words in path.read_text("utf-8") for words in ("<b>14</b>", "Good.", "It bends."))


def test_feedback_never_contradicts_a_mark_given_by_hand(course, regrade, paper):
    put(course, "raised", paper().write(NUMBER, "t_square = a * 2 / 4"))
    put(course, "lowered", paper())
    regrade()
    for student, score in {"raised": 2, "lowered": 0}.items():
        mark_by_hand(course, student, "t-number-test", score)
        update_feedback(course, "hw1", course.submitters("hw1"))
        section = page_of(course, student).partition('id="t-number"')[2].partition("</section>")[0]
        assert f"Your instructor gave this {score} / 2" in section
        assert "Read as" in section
        assert "orrect" not in section


def test_feedback_keeps_money_as_text_and_shows_the_checklist_earned(course, regrade, paper):
    words = "The first adds $420, which is 9% of the mean, down to $240 for the last."
    put(course, "ada", paper().write(WRITTEN, words))
    regrade()
    with open_gradebook(course.assignment("hw1")) as book:
        give_mark(book, "ada", "t-written", 2, "Not $5 but $6, as $x^2$ grows.", checklist=[1])
    update_feedback(course, "hw1", course.submitters("hw1"))
    page = page_of(course, "ada")
    assert words in html.unescape(page)
    assert "Not $5 but $6, as <span><math" in page
    assert "✓ Earned</b><p>SECRET checklist item." in page


def test_keys_are_shown_only_on_request(course, regrade, paper):
    put(course, "ada", Paper(course.assignment("hw1"), solved=False))
    key = paper().questions["t-number"].parts[0].key.text
    regrade()
    saved = (course.autograded("ada", "hw1") / "hw1.ipynb").read_text("utf-8")
    for secret in ("SECRET", "HIDDEN", "paper.score", key):
        assert secret not in page_of(course, "ada") + saved
    assert regrade(reveal=True) == []
    update_feedback(course, "hw1", course.submitters("hw1"))
    assert all(s in page_of(course, "ada") for s in ("SECRET working", "SECRET model answer", key))
    regrade()
    assert "SECRET" not in page_of(course, "ada")


def test_a_resubmission_that_cannot_be_graded_is_flagged_until_seen(course, regrade, paper):
    put(course, "ada", paper())
    regrade()
    put(course, "ada", {"hw1.ipynb": ""})
    regrade()
    result = by_student(course)["ada"]
    assert (result.status, result.score) == ("needs-review", FULL)
    assert "earlier attempt" in result.notes[0] and "is empty" in result.notes[0]
    assert "t_square" in page_of(course, "ada") and "is empty" in page_of(course, "ada")

    with nbgrader_gradebook(course) as book:
        notebook = book.find_submission_notebook("hw1", "hw1", "ada")
        assert notebook.flagged
        notebook.flagged = False
        book.db.commit()
    regrade(force=True)
    assert by_student(course)["ada"].status == "graded"


def test_late_penalties_follow_nbgraders_plugin_extensions_and_manual_marks(course, regrade, paper):
    assign(course, "hw1", due=datetime(2026, 10, 1, 12, tzinfo=UTC))
    with (course.root / CONFIG_FILE).open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    course = Course(course.root)
    stamps = {"early": "07:59:00 -0400", "late": "12:00:01.5 UTC", "excused": "13:00:00 UTC"}
    for student, stamp in (stamps | {"garbled": "noon"}).items():
        put(course, student, {"hw1.ipynb": paper(), "timestamp.txt": f"2026-10-01 {stamp}"})
    regrade()
    mark_by_hand(course, "late", WRITTEN, 2)
    with nbgrader_gradebook(course) as book:
        assert book.find_submission("hw1", "late").total_seconds_late == 1.5
        assert book.find_submission("hw1", "excused").late_submission_penalty == FULL
        book.grant_extension("hw1", "excused", hours=1)
    marks = by_student(course)
    assert [marks[student].score for student in stamps] == [FULL, 0, FULL]
    assert marks["garbled"].flagged
    assert regrade() == []
    assert "Late penalty" in page_of(course, "late")
    assert "Late penalty" not in page_of(course, "excused")
    assert (course.feedback("late", "hw1") / "timestamp.txt").is_file()


def test_work_that_is_missing_or_not_yet_graded_has_no_score(course, paper):
    with nbgrader_gradebook(course) as book:
        book.add_student("absent")
        book.add_student("excused")
        book.add_submission("hw1", "excused")
    put(course, "waiting", paper())
    assert [(r.status, r.score) for r in by_student(course).values()] == [
        ("missing", None),
        ("missing", None),
        ("could-not-grade", None),
    ]


def test_a_fault_of_ours_spoils_one_submission_and_is_retried(course, regrade, paper, monkeypatch):
    put(course, "ada", paper())
    with monkeypatch.context() as broken:
        broken.setattr(job, "Script", lambda *_: 1 / 0)
        regrade()
    assert by_student(course)["ada"].status == "could-not-grade"
    assert regrade() == ["ada"]
    assert by_student(course)["ada"].score == FULL


def test_the_command_sums_up_what_needs_attention(course, regrade, paper):
    assert "Nothing has been handed in" in command("grade", "hw1")
    put(course, "ada", paper().write(WRITTEN, "It bends."))
    put(course, "bob", {"\x1b[2J.pdf": b"%PDF"})
    said = command("grade", "hw1", "--jobs", 1)
    for words in ("Graded 2 submissions", "bob: ?[2J.pdf is a PDF", "1 to mark by hand"):
        assert words in said
    with pytest.raises(ValueError, match="eve has not handed in hw1"):
        command("grade", "hw1", "--student", "eve")


def grades_per_student(course):
    with contextlib.closing(sqlite3.connect(course.root / "gradebook.db", timeout=60)) as db:
        query = """SELECT count(g.auto_score) FROM submitted_assignment s
            LEFT JOIN submitted_notebook n ON n.assignment_id = s.id
            LEFT JOIN grade g ON g.notebook_id = n.id GROUP BY s.id"""
        return [count for (count,) in db.execute(query)]


def test_runs_that_are_killed_or_overlap_leave_a_consistent_gradebook(course, paper):
    students = [f"s{number:02}" for number in range(30)]
    for student in students:
        slow = paper().write("t-plot-answer", "import time; time.sleep(0.1)")
        put(course, student, slow.insert(NUMBER, f"# {student}"))
    done = 0
    for jobs in ("2", "1"):
        with subprocess.Popen([*GRADE, "--jobs", jobs], stdout=subprocess.PIPE) as run:
            while len(grades_per_student(course)) <= done + 1:
                assert run.poll() is None
                time.sleep(0.01)
            run.kill()
            # The pipe closes only when every worker has ended too.
            run.communicate(timeout=60)
        counts = grades_per_student(course)
        assert set(counts) == {10}
        done = len(counts)
    assert done < len(students)

    runs = [subprocess.Popen(GRADE, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    graded = sorted(int(run.communicate()[0].split()[1]) for run in runs)
    assert graded == [0, len(students) - done]
    assert [result.score for result in by_student(course).values()] == [FULL - 1] * len(students)
    assert all("<b>11</b>" in page_of(course, student) for student in students)
