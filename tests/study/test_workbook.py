import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import polytutor as pt
from polytutor import lessons
from polytutor.checking import Number
from polytutor.checking.exercise import Exercise
from polytutor.checking.vetting import draw
from polytutor.editions.practice import practice


@pytest.fixture
def wb():
    return pt.workbook("effects")


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        (0.6, "linear-coefficient-as-effect"),
        (0.4, "slope-for-unit-change"),
        (0.25, "step-from-wrong-end"),
        ("0,55", "add-the-coefficients"),
        (-0.35, "change-reversed"),
        (3.35, "level-for-change"),
    ],
)
def test_a_wrong_answer_is_told_which_mistake_it_is(wb, answer, mistake):
    feedback = wb.check("one-unit-change", answer)
    assert (feedback.status, feedback.verdicts["gain"].mistake) == ("wrong", mistake)
    assert 'wb.hint("one-unit-change")' in feedback.text
    assert "`0.35`" not in feedback.text


@pytest.mark.parametrize(
    ("answers", "named"),
    [
        ((6, 3.8), {}),
        (((6, 3.8),), {}),
        (({"vertex": 6, "peak_mean": 3.8},), {}),
        ((6,), {"peak_mean": "19/5"}),
    ],
)
def test_parts_may_be_given_in_order_together_or_by_name(wb, answers, named):
    assert wb.check("turning-point", *answers, **named).score == 2


def test_a_pair_may_be_given_without_its_brackets():
    assert pt.workbook("formulas").check("read-r-range", 1, 25).status == "correct"


def test_a_part_worked_from_a_wrong_answer_earns_its_marks(wb):
    feedback = wb.check("turning-point", 12, 2 + 0.6 * 12 - 0.05 * 144)
    assert feedback.verdicts["vertex"].mistake == "vertex-drops-2"
    assert feedback.score == 1
    assert "follows correctly from your `vertex`" in feedback.text


def test_follow_through_works_from_an_expression(wb):
    # 2 - 0.5 * 4 + 0.1 * 16
    assert wb.check("cubic-slope", "b1 + b2 x + b3 x^2", 1.6).score == 1


@pytest.mark.parametrize(
    "tower", ["exp(exp(exp(exp(x))))", "x^(x^(x^x))", "2^(2^(2^(2^x)))", "exp(x^30)^(x^30)"]
)
def test_follow_through_does_not_work_out_a_tower_of_powers(wb, tower):
    assert wb.check("cubic-slope", tower, 3).score == 0


@pytest.mark.parametrize("filler", [0, 1])
def test_the_same_number_in_every_blank_earns_nothing(filler):
    wb = pt.workbook("ranges")
    assert wb.check("centered-columns", *[[filler] * 5] * 3).score == 0
    assert wb.check("centered-ranges", *[(filler, filler)] * 3).score == 0


def test_hints_come_one_at_a_time_and_end_at_the_solution(wb):
    first, second, third = (wb.hint("one-unit-change").text for _ in range(3))
    assert "Hint 1 of 2" in first
    assert "Hint 2" not in first
    assert second == third
    assert "wb.solution" in second
    assert "3.35 - 3 = 0.35" in wb.solution("one-unit-change").text


def test_again_checks_new_numbers_and_keeps_the_marks_already_won(wb):
    wb.check("one-unit-change", 0.35)
    wb.again("one-unit-change")
    [part] = draw(lessons.load("effects").exercises[0], "round 1 0").parts
    assert "own numbers, not the new ones" in wb.check("one-unit-change", 0.35).text
    assert wb.check("one-unit-change", part.key.text).status == "correct"
    wb.check("one-unit-change", 99)
    assert "**1 of 11 marks.**" in wb.progress().text
    assert "solved with new numbers: 1" in wb.progress().text
    wb.again("one-unit-change", original=True)
    assert wb.check("one-unit-change", 0.35).status == "correct"


def test_a_written_answer_sees_the_model_only_after_an_attempt(wb):
    assert "model answer" not in wb.check("explain-the-effect", "\n...\n").text
    assert "450 dollars" in wb.check("explain-the-effect", "It depends on the score.").text


def test_wrong_names_are_met_with_the_right_ones(wb):
    with pytest.raises(ValueError, match="Did you mean 'one-unit-change'"):
        wb.check("unit-change", 1)
    with pytest.raises(ValueError, match="The lessons are: features, effects"):
        pt.workbook("efects")


ANYTHING = st.recursive(
    st.none() | st.just(...) | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)


@pytest.mark.parametrize("slug", lessons.SLUGS)
def test_check_never_raises_over_an_answer(slug):
    wb = pt.workbook(slug)

    @given(st.sampled_from(lessons.load(slug).exercise_slugs), st.lists(ANYTHING, max_size=4))
    def check(exercise, answers):
        assert wb.check(exercise, *answers).score >= 0

    check()


def test_a_part_worked_from_an_answer_rounded_as_asked_earns_its_marks():
    exercise = Exercise("thirds", "Thirds", "", hints=[])

    @exercise.part(Number, decimals=2)
    def third():
        return 1 / 3

    @exercise.part(Number, decimals=1)
    def scaled(third):
        return 1000 * third

    question = exercise.pose()
    for answer, score in [(330, 2), (333.3, 2), (340, 1)]:
        assert question.mark({"third": 0.33, "scaled": answer}).score == score


def test_an_exercise_may_be_named_by_its_printed_number(wb):
    assert wb.check("2.1", 0.35).status == "correct"
    assert wb.hint(2.4).text.startswith("**Hint 1 of 2.** Differentiate")
    with pytest.raises(ValueError, match=r"It has: 2\.1 one-unit-change, 2\.2 "):
        wb.solution("3.1")


def test_text_that_gives_the_answer_away_waits_for_it(wb):
    afterword = lessons.load("effects").afterword("one-unit-change")
    assert afterword not in wb.check("2.1", 0.4).text
    assert afterword in wb.check("2.1", 0.35).text
    assert afterword in wb.solution("2.1").text
    wb.again("2.1")
    assert afterword not in wb.solution("2.1").text


def test_a_released_notebook_keeps_its_total_though_the_lesson_has_grown():
    slugs = lessons.load("glm").exercise_slugs
    released, current = pt.workbook("glm"), pt.workbook("glm", exercises=len(slugs))
    assert [row["id"] for row in released.results({})] == slugs[:7]
    assert current.results({})[-1]["id"] == "allow-for-overdispersion"
    released.check("allow-for-overdispersion", ...)
    assert released.results({}) == current.results({})


def test_an_instructors_own_lesson_can_be_worked(tmp_path, monkeypatch):
    folder = shutil.copytree(lessons.load("effects").folder, tmp_path / "lessons/braking")
    monkeypatch.chdir(tmp_path)
    sources = "\n".join(cell["source"] for cell in practice(lessons.load_folder(folder))["cells"])
    assert 'pt.workbook("lessons/braking")' in sources
    assert "Exercise 1: " in sources
    wb = pt.workbook("lessons/braking")
    assert wb.check(1, 0.35).status == "correct"
    assert "seed=" in wb.again(1).text
    assert "braking.ipynb#A-formula-for-every-step" in wb.report()


def test_outside_jupyter_everything_is_plain_text_that_a_windows_pipe_can_take(tmp_path):
    script = """import polytutor as pt
wb = pt.workbook(2)
wb.check("2.1", 0.35); wb.check("2.4", 7); wb.hint("2.4"); wb.solution("2.3"); wb.progress()
pt.home(); pt.practice("effects"); pt.case("pay", 1).mark()"""
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
    )
    assert done.stderr == b""
    printed = done.stdout.decode("cp1252")
    assert printed.startswith("+ Correct. Read as `0.35`.")
    assert [mark for mark in ("<div", "<span", "**H", "](", "\\beta") if mark in printed] == []
    assert list(tmp_path.iterdir()) == []
