"""Every draw of a case paper shows what R prints, and agrees with its own model answers."""

import json
import os
import re

import pytest

from polytutor import cases, lessons
from polytutor.checking.question import run_source
from polytutor.errors import InputError
from tests.cases.r_sessions import STORED, lines_not_from

DRAWS = int(os.environ.get("POLYTUTOR_DRAWS", 10))
FROM_R = json.loads(STORED.read_text(encoding="utf-8"))
each_case = pytest.mark.parametrize("name", cases.TITLES)


def marked(task, source):
    return task.question.mark(task.question.capture(run_source(source)))


def remarks_on(task, answer):
    (part,) = task.question.parts
    return part.key.judge(answer).message


def printed(draw, row):
    """The first number on a row of R's own output."""
    line = next(line for line in FROM_R[draw] if line.startswith(f"{row} "))
    return float(line.split()[1])


@pytest.mark.parametrize("draw", FROM_R)
def test_the_output_shown_is_what_r_prints(draw):
    name, number = draw.split()
    assert lines_not_from(FROM_R[draw], cases.load(name, int(number))) == []


@each_case
def test_model_answers_pass_their_own_checks_on_every_draw(name):
    papers = [cases.load(name, number) for number in range(DRAWS)]
    for task in (task for paper in papers for task in paper.tasks):
        marks = marked(task, task.question.solution)
        if task.question.written:
            (verdict,) = marks.verdicts.values()
            assert set(re.findall("[✓✗?○]", verdict.message)) == {"✓"}, verdict.message
        else:
            assert marks.score == task.question.points
    assert len({paper.tasks[0].exhibit.text for paper in papers}) > min(DRAWS, 30) / 2


@each_case
def test_each_misreading_is_named_and_never_confirmed(name):
    for number in range(DRAWS):
        for task in cases.load(name, number).tasks[:-1]:
            for expected in task.question.parts[0].key.figures:
                for wrong in expected.misreadings:
                    message = remarks_on(task, f"It is {abs(wrong.value):.4g}.")
                    assert f"is {wrong.meaning}." in message


@each_case
def test_each_task_names_an_exercise_that_teaches_it(name):
    for task in cases.load(name, 0).tasks:
        lesson, exercise = task.taught_by.split("/")
        assert exercise in lessons.load(lesson).exercise_slugs


@pytest.mark.parametrize("number", range(3))
def test_figures_worked_from_rs_printed_coefficients_are_confirmed(number):
    task = cases.load("pay", number).tasks[0]
    b1, b2 = (printed(f"pay {number}", row) for row in ("age", "I(age^2)"))
    ages = [int(age) for age in re.findall(r"from age (\d+)", task.question.prompt)]
    changes = [1000 * (b1 + b2 * ((age + 1) ** 2 - age**2)) for age in ages]
    assert remarks_on(task, f"${changes[0]:.0f}, then ${changes[1]:.0f}").count("✓") == 2
    assert "is the coefficient, not the change" in remarks_on(task, f"${1000 * b1:,.0f}")


@each_case
def test_a_marker_who_awards_everything_is_told_what_the_weak_answer_lacks(name):
    task = cases.load(name, 1).tasks[-1]
    generous = "\n".join(f'{part.name} = "A, B, C, D"' for part in task.question.parts)
    marks = marked(task, generous)
    assert marks.score < task.question.points
    assert any("is not earned" in verdict.message for verdict in marks.verdicts.values())


def test_an_unknown_case_lists_the_known_ones():
    with pytest.raises(InputError, match="pay, fleet"):
        cases.load("claims", 1)
