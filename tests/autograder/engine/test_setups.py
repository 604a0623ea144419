"""Grading without isolation, on a cluster, with personal numbers, and beside other questions."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.apps import NbGraderAPI

from polytutor.editions.personal import ID_METADATA
from polytutor_autograder.grading.batch import Options, grade
from polytutor_autograder.sandbox import runner
from tests.autograder.engine.classes import FULL, Paper, by_student, page_of, put
from tests.autograder.helpers import graded_results, nbgrader_gradebook, questions_for


def formgrader_api(course):
    """The object behind Formgrader's buttons."""
    return NbGraderAPI(config=course.config)


def stock_test(grade_id, source, points):
    about = {"schema_version": 3, "grade_id": grade_id, "grade": True, "points": points}
    about |= {"solution": False, "locked": True, "task": False}
    return new_code_cell(source, metadata={"nbgrader": about})


def test_without_isolation_nothing_is_run_unless_told_otherwise(course, monkeypatch):
    monkeypatch.setattr(runner, "isolation_problem", lambda: "this is macOS")
    assignment = course.assignment("hw1")
    put(course, "ada", Paper(assignment))
    put(course, "bob", Paper(assignment, False).insert(None, "import sys; sys.displayhook(2.0)"))
    ada, bob = graded_results(course, "hw1", Options(jobs=2))
    assert (ada.status, ada.score, bob.status, bob.score) == ("needs-review", 0, "graded", 0)
    assert "this is macOS" in formgrader_api(course).autograde("hw1", "ada")["log"]

    results = graded_results(course, "hw1", Options(sandbox=False))
    assert [(each.status, each.score) for each in results] == [
        ("graded", FULL),
        ("graded", 0),
    ]


def test_formgraders_button_reports_a_damaged_file(course):
    put(course, "ada", {"hw1.ipynb": '{"cells": ['})
    outcome = formgrader_api(course).autograde("hw1", "ada")
    assert not outcome["success"]
    assert "cut short or damaged" in outcome["log"]


def test_formgraders_buttons_grade_one_student_and_write_their_feedback(course):
    assignment = course.assignment("hw1")
    stamp = {"timestamp.txt": "2026-10-01 10:00:00.123456 UTC", "submission_secret.txt": "abc"}
    put(course, "ada", {"hw1 (1).ipynb": Paper(assignment), **stamp})
    put(course, "bob", Paper(assignment))
    api = formgrader_api(course)
    assert api.autograde("hw1", "ada")["success"]
    assert api.get_autograded_students("hw1") == {"ada"}
    assert api.get_submission("hw1", "ada")["score"] == FULL
    assert api.generate_feedback("hw1", "ada")["success"]
    assert {file.name for file in course.feedback("ada", "hw1").iterdir()} == {"hw1.html", *stamp}


def test_an_instructors_own_test_awaits_a_person_and_changed_points_count(course):
    path = course.source("hw1") / "hw1.ipynb"
    book = nbformat.read(path, 4)
    book.cells.append(stock_test("own-test", "assert t_square > 0", 5))
    next(c for c in book.cells if c.id == "t-number-test").metadata.nbgrader.points = 3
    nbformat.write(book, path)
    (course.source("hw1") / "four.txt").write_text("4")
    assert formgrader_api(course).generate_assignment("hw1")["success"]
    paper = Paper(course.assignment("hw1"))
    paper.write("t-number-answer", "t_square = a**2 / int(open('four.txt').read())")
    put(course, "ada", {"hw1.ipynb": paper, "four.txt": "5"})

    (result,) = graded_results(course, "hw1")
    assert (result.status, result.score, result.max_score) == ("needs-review", FULL + 1, 20)
    assert result.notes == ("Awaiting a mark by hand: own-test.",)
    assert "own-test" in (course.autograded("ada", "hw1") / "hw1.ipynb").read_text("utf-8")


def test_a_second_notebook_in_the_assignment_is_refused(course):
    with nbgrader_gradebook(course) as book:
        book.add_notebook("essay", "hw1")
    with pytest.raises(ValueError, match=r"essay\.ipynb"):
        grade(course, "hw1")


def test_personal_numbers_follow_the_id_that_was_entered(personal_course):
    course, assignment = personal_course, personal_course.assignment("own")

    def typed(student_id):
        paper = Paper(assignment, student_id=student_id)
        key = paper.questions["t-number"].parts[0].key
        return paper.write("t-number-answer", f"t_square = {key.text}")

    on_hub = typed("hub").write("student-id", 'student_id = ""')
    shown = nbformat.v4.new_output("display_data", metadata={ID_METADATA: "hub"})
    on_hub["t-number-givens"].outputs = [shown]
    papers = {
        "ada": typed(" ADA "),
        "bob": typed("bob").forget().insert(None, "paper.show('t-number')"),
        "cy": typed("cy").delete("student-id"),
        "hub": on_hub,
        "eve": typed("ada"),
    }
    for student, paper in papers.items():
        put(course, student, {"own.ipynb": paper}, name="own")
    grade(course, "own", Options(jobs=1))
    marks = by_student(course, "own")
    assert {result.score for result in marks.values()} == {FULL}
    assert marks["eve"].flagged and not marks["bob"].flagged
    assert not any(note in page_of(course, "eve", "own") for note in marks["eve"].notes)
    prompt = questions_for(assignment, "bob")[0].prompt
    assert prompt.split(" to ")[1] in page_of(course, "bob", "own")


def test_a_cluster_finishes_the_job_when_a_worker_is_lost(course):
    from distributed import LocalCluster

    assignment = course.assignment("hw1")
    for number in range(16):
        put(course, f"s{number}", Paper(assignment).insert(None, "import time; time.sleep(0.2)"))
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    lost = []

    def losing_a_worker(outcomes, total):
        for done, outcome in enumerate(outcomes):
            if done == 3:
                process = cluster.workers[0].process.process
                lost.append(process.pid)
                cluster.sync(process.kill)
            yield outcome

    with cluster:
        options = Options(scheduler=cluster.scheduler_address)
        results = graded_results(course, "hw1", options, losing_a_worker)
    assert lost
    assert [result.score for result in results] == [FULL] * 16
