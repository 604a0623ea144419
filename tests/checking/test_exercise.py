"""Writing, posing and vetting exercises."""

import numpy as np
import pytest

from polytutor.checking import Function, Number, Numbers, vetting
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.errors import InputError
from polytutor.lessons import load_folder

DOUBLED = Misconception("square-as-double", lambda x: 2 * x, "You doubled <<x>>.")


def squaring(draw, *misconceptions):
    exercise = Exercise("squaring", "Square", "Square <<x>>.", ["Times itself."], {"x": 5}, draw)

    @exercise.part(Number, *misconceptions)
    def square(x):
        """It is <<square>>."""
        # A comment is kept.
        return x * x

    return exercise


def test_the_solutions_body_is_the_worked_answer():
    question = squaring(lambda rng: {}, DOUBLED).pose({"x": -3})
    assert (question.prompt, question.setup) == ("Square -3.", "x = -3")
    assert question.stub == "square = ..."
    assert question.solution == "# A comment is kept.\nsquare = x * x"
    assert question.parts[0].working == "It is 9."


def test_a_function_is_asked_for_by_its_heading_without_annotations():
    exercise = Exercise("f", "F", "Write `cube`.", ["Two stars."])

    @exercise.part(Function, probes=[2, -1])
    def cube():
        def cube(x: float) -> float:
            return x**3

        return cube

    question = exercise.pose()
    assert question.stub == "def cube(x):\n    return ..."
    assert question.solution == "def cube(x):\n    return x**3"


def test_draws_avoid_numbers_that_hide_a_slip_and_the_lessons_own():
    exercise = squaring(lambda rng: {"x": rng.choice([0, 2, 3, 5])}, DOUBLED)
    assert {vetting.draw(exercise, str(seed)).setup for seed in range(20)} == {"x = 3"}


@pytest.mark.parametrize(
    ("x", "misconceptions", "fault"),
    [
        (2, [DOUBLED], "finds square-as-double correct"),
        (3, [DOUBLED, Misconception("plus-3", lambda x: x + 3, "No.")], "takes plus-3 for square"),
        (1.23456, [DOUBLED], "over 7 figures"),
        (3, [Misconception("doubled", lambda x: 2 * x, "")], "both a name and an explanation"),
        (3, [Misconception("typo", lambda y: y, "No.")], "`y`, which is no given"),
    ],
)
def test_vetting_says_what_is_wrong(x, misconceptions, fault):
    [found] = vetting.faults(squaring(lambda rng: {"x": x}, *misconceptions), draws=1)
    assert fault in found


def test_a_draw_on_which_the_solution_is_refused_is_drawn_again():
    def refuse_odd(x):
        if x % 2:
            raise InputError("The sample has too few rows.")

    slip = Misconception("unused", refuse_odd, "No.")
    exercise = squaring(lambda rng: {"x": rng.choice([3, 4])}, slip)
    assert {vetting.draw(exercise, str(seed)).setup for seed in range(10)} == {"x = 4"}


def test_hints_and_misconceptions_are_optional():
    exercise = Exercise("bare", "Bare", "Set `total` to 2 + 3, and `odd` to what it is.")

    @exercise.part(Number)
    def total():
        """Count on."""
        return 5

    @exercise.choice(Option("even"), Option("odd"))
    def odd():
        """Halve it."""
        return "B"

    assert vetting.faults(exercise, draws=2) == []
    question = exercise.pose()
    verdict = question.mark(question.capture({"odd": "A"})).verdicts["odd"]
    assert (verdict.status, verdict.mistake) == ("wrong", None)


def test_shuffled_options_keep_their_meaning():
    exercise = Exercise("pick", "Pick", "Which is even?", ["Halve it."])

    @exercise.choice(
        Option("three", "odd-3", "No."), Option("four"), Option("five", "odd-5", "No.")
    )
    def even():
        """Four halves."""
        return "B"

    letters = set()
    for seed in range(12):
        question = vetting.draw(exercise, str(seed))
        [part] = question.parts
        assert part.key.judge("four").status == "correct"
        assert part.key.judge("five", part.mistakes).mistake == "odd-5"
        letters.add(question.solution)
    assert letters == {'even = "A"', 'even = "B"', 'even = "C"'}


def test_a_lesson_is_split_at_headings_code_and_exercises(tmp_path):
    text = "# T\r\n\r\n```r\r\n# no heading\r\n```\r\n"
    text += "## S\r\n```python\r\n1\r\n```\r\n<!-- exercise: e -->"
    (tmp_path / "lesson.md").write_bytes(text.encode("utf-8-sig"))
    (tmp_path / "exercises.py").touch()
    lesson = load_folder(tmp_path)
    assert [(block.kind, block.section) for block in lesson.blocks] == [
        ("prose", "T"),
        ("prose", "S"),
        ("code", "S"),
        ("exercise", "S"),
    ]
    with pytest.raises(ValueError, match="'e' must be defined once"):
        assert lesson.exercises


@pytest.mark.parametrize(
    ("z", "squares", "score"),
    [
        ([-2, -4], [4, 16], 1),
        ([7, 9], [49, 81], 1),
        ([0, 0], [0, 0], 0),
        ([-1, -1], [1, 1], 0),
    ],
)
def test_follow_through_is_earned_only_by_work(z, squares, score):
    exercise = Exercise("two", "Two", "Center, then square.", ["Subtract 3."])

    @exercise.part(Numbers)
    def offsets():
        return np.array([2, 4])

    @exercise.part(Numbers)
    def squared(offsets):
        return offsets**2

    question = exercise.pose()
    marks = question.mark(question.capture({"offsets": z, "squared": squares}))
    assert marks.score == score


@pytest.mark.parametrize(
    ("misconceptions", "score"), [([], 0), ([Misconception("none", lambda: 0, "No.")], 1)]
)
def test_a_zero_leads_to_marks_only_if_a_known_mistake_gives_it(misconceptions, score):
    exercise = Exercise("two", "Two", "Find the log odds, then the chance.", ["Invert."])

    @exercise.part(Number, *misconceptions)
    def log_odds():
        return 2

    @exercise.part(Number)
    def chance(log_odds):
        return 1 / (1 + np.exp(-log_odds))

    question = exercise.pose()
    assert question.mark(question.capture({"log_odds": 0, "chance": 0.5})).score == score
