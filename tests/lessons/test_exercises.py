"""Every exercise is fair on its own numbers and on drawn ones."""

import os
from collections import Counter
from dataclasses import replace

import pytest

from polytutor import lessons
from polytutor.checking import vetting

# POLYTUTOR_DRAWS=200 makes this the full check.
DRAWS = int(os.environ.get("POLYTUTOR_DRAWS", "5"))
EXERCISES = {
    f"{slug}/{exercise.slug}": exercise
    for slug in lessons.SLUGS
    for exercise in lessons.load(slug).exercises
}


@pytest.mark.parametrize("name", EXERCISES)
def test_solution_passes_and_each_misconception_is_named(name):
    assert vetting.faults(replace(EXERCISES[name], variants={}), DRAWS) == []


@pytest.mark.parametrize("name", EXERCISES)
def test_prompt_names_what_to_fill_in_and_draws_change_it(name):
    exercise = EXERCISES[name]
    own = exercise.pose()
    if own.written:
        return
    if len(own.parts) > 1 or own.parts[0].key.kind != "choice":
        assert all(f"`{part.name}" in own.prompt for part in own.parts)
    drawn = [vetting.draw(exercise, seed) for seed in "abc"]
    assert any((q.prompt, q.setup) != (own.prompt, own.setup) for q in drawn)


def test_any_exercises_can_share_a_notebook():
    questions = [exercise.pose() for exercise in EXERCISES.values()]
    answers = [part.name for question in questions for part in question.parts]
    names = Counter(answers + [question.slug for question in questions])
    assert [name for name, count in names.items() if count > 1] == []
    givens = {name for exercise in EXERCISES.values() for name in exercise.givens}
    assert givens.isdisjoint(answers)


@pytest.mark.parametrize("slug", lessons.SLUGS)
def test_lesson_keeps_to_the_house_style(slug):
    lesson = lessons.load(slug)
    assert 6 <= len(lesson.exercises) <= 10
    assert "Recap" in {block.section for block in lesson.blocks}
    prose = [block.text for block in lesson.blocks if block.kind == "prose"]
    prose += [exercise.pose().prompt for exercise in lesson.exercises]
    assert [text for text in prose if "\\$" in text] == []  # JupyterLab ignores this escape
    cells = [block.text for block in lesson.blocks if block.kind == "code"]
    assert [cell for cell in cells if len(cell.splitlines()) > 5] == []
