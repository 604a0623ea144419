"""What Formgrader shows a marker, and its Release Feedback for a class that was partly imported."""

import pytest
from nbgrader.exchange import ExchangeFactory, abc
from traitlets.config import Config

from polytutor_autograder.plugins import configure
from tests.autograder.engine.test_browser import formgrader
from tests.autograder.helpers import command, hand_in, nbgrader, nbgrader_gradebook, worked
from tests.autograder.lms.test_sheets import DOLLARS


def test_a_marker_sees_the_students_own_key_and_why_they_are_flagged(
    personal_course, page, tmp_path
):
    own = personal_course.assignment("own")
    answers = {"t-written": DOLLARS, "t-number": "t_square = 123.456"}
    hand_in(own, "ana", worked(own, student_id="bo", answers=answers))
    hand_in(own, "bo", worked(own, student_id="bo"))
    command("grade", "own", "--jobs", "1")
    command("amend", "own", "t-range", "--full-marks")
    with nbgrader_gradebook(personal_course) as book:
        submission = book.find_submission_notebook("own", "own", "ana").id
    with formgrader(personal_course, tmp_path) as address:
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.request.get(f"{address}/lab?token=test")
        page.goto(f"{address}/formgrader/submissions/{submission}/")
        flags, number, span, words = page.locator(".markers-note").all_text_contents()
        assert page.locator(".tex2jax_ignore", has_text="420").inner_text().strip() == DOLLARS
    assert "Flagged: Worked under the id 'bo'" in flags and "<" not in flags + words
    assert "Everyone gets full marks" in span
    question = own.items[0].question_for("bo")
    assert question.parts[0].key.text in number and question.setup in number
    key = own.items[-1].question_for("bo").parts[0].key
    assert key.model_answer in words and all(point in words for point in key.checklist)
    for folder in (personal_course.autograded, personal_course.feedback):
        files = folder("ana", "own").iterdir()
        assert not any(key.model_answer in file.read_text(encoding="utf-8") for file in files)


def test_release_feedback_goes_on_past_a_student_who_was_imported(course, tmp_path):
    hw1 = course.assignment("hw1")
    for student in ("ana", "bo", "cy"):
        folder = hand_in(hw1, student, worked(hw1, []), "2026-10-01 10:00:00 UTC").parent
        if student != "bo":
            (folder / "submission_secret.txt").write_text(student, encoding="utf-8")
    command("grade", "hw1", "--jobs", "1")
    (tmp_path / "exchange").mkdir()
    release = ["release_feedback", "hw1", f"--Exchange.root={tmp_path / 'exchange'}"]
    assert "No feedback was released to bo, whose" in nbgrader(course.root, *release)
    assert len(list((tmp_path / "exchange").rglob("*.html"))) == 2
    with pytest.raises(AssertionError, match="No feedback was released to bo"):
        nbgrader(course.root, *release, "--student", "bo")


def test_a_hubs_own_exchange_is_left_in_place(monkeypatch):
    trait = ExchangeFactory.release_feedback
    monkeypatch.setattr(trait, "default_value", trait.default_value)
    hub, course = (
        Config({"ExchangeFactory": {"release_feedback": abc.ExchangeReleaseFeedback}}),
        Config(),
    )
    configure(course)
    hub.merge(course)
    assert ExchangeFactory(config=hub).release_feedback is abc.ExchangeReleaseFeedback
    assert ExchangeFactory(config=course).release_feedback.__name__ == "ReleaseFeedback"
