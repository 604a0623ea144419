"""A mixed practice paper with new numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from random import Random
from typing import NamedTuple

from polytutor.checking.exercise import Exercise, Givens
from polytutor.checking.question import PRELUDE, Question
from polytutor.checking.templates import literal
from polytutor.checking.vetting import draw_with_givens
from polytutor.editions.cells import Cell, Notebook, code, markdown, notebook
from polytutor.editions.practice import answer_cell, needs_code, prompt_cell
from polytutor.errors import InputError
from polytutor.lessons import Lesson

USUAL_LENGTH, USUAL_WRITTEN = 12, 2
LEAD_IN = """\
# Practice paper

Work these {count} questions without the lessons open. Run each answer's cell: here `wb.check` says
only whether it can read your answer. The last cell marks the paper.

Run the next cell first, folded as it is. It holds this paper's numbers."""


class Dealt(NamedTuple):
    """A question of a paper, where it comes from, and its givens."""

    lesson: Lesson
    exercise: Exercise
    question: Question
    givens: Givens


def deal(
    lessons: Sequence[Lesson], count: int | None, seed: str, by_hand: bool = False
) -> list[Dealt]:
    """So many automatically marked questions, spread evenly over the lessons.

    With no `count` it is the usual number, and some written questions follow them.
    With `by_hand`, none needs a computer.
    """
    rng = Random(seed)
    order = rng.sample(lessons, len(lessons))
    piles = [_pile(lesson, Random(rng.random()), seed) for lesson in order]
    in_turn = filter(None, chain.from_iterable(zip_longest(*piles)))
    spread = (each for each in in_turn if not (by_hand and _needs_computer(each.question)))
    if count is None:
        written = (each for lesson in reversed(order) for each in _written(lesson, seed))
        return [*islice(spread, USUAL_LENGTH), *islice(written, USUAL_WRITTEN)]
    dealt = list(islice(spread, count if count > 0 else None))
    if len(dealt) != count:
        raise InputError(f"These lessons make a paper of 1 to {len(dealt)} questions, not {count}.")
    return dealt


def _pile(lesson: Lesson, rng: Random, seed: str) -> Iterator[Dealt]:
    """A lesson's automatically marked questions; code comes last, as the exam asks for none."""
    with_code = []
    for exercise in rng.sample(lesson.exercises, len(lesson.exercises)):
        dealt = Dealt(lesson, exercise, *draw_with_givens(exercise, seed))
        if needs_code(dealt.question):
            with_code.append(dealt)
        elif not dealt.question.written:
            yield dealt
    yield from with_code


def _needs_computer(question: Question) -> bool:
    """Whether the answer is code, or is worked from a data set or by fitting."""
    calls = re.search(r"\b(pt|pd|np\.linalg|rng)\.|\bdata\b|\bfit\w*\.", question.solution)
    return needs_code(question) or bool(calls) or "pt.datasets" in question.setup


def _written(lesson: Lesson, seed: str) -> Iterator[Dealt]:
    for exercise in reversed(lesson.exercises):
        if exercise.pose().written:
            yield Dealt(lesson, exercise, *draw_with_givens(exercise, seed))
            return


def exam(lessons: Sequence[Lesson], count: int | None, seed: str) -> Notebook:
    """The paper that `deal` gives, as a notebook."""
    dealt = deal(lessons, count, seed)
    lines = [f'    "{d.lesson.slug}/{d.exercise.slug}": {literal(dict(d.givens))},' for d in dealt]
    setup = "\n".join([PRELUDE, "", "wb = pt.exam({", *lines, "})"])
    cells = [
        markdown("exam-lead-in", LEAD_IN.format(count=len(dealt))),
        code("exam-setup", setup, jupyter={"source_hidden": True}),
    ]
    for number, question in enumerate((each.question for each in dealt), start=1):
        cells.append(prompt_cell(question, f"Exercise {number}: {question.title}", question.prompt))
        cells.append(answer_cell(question))
    return notebook(cells + marking_cells())


def marking_cells() -> list[Cell]:
    """The end of a paper, which offers to mark it; running it gives nothing away."""
    heading = "## Your marks\n\nWhen you have finished, run this cell and press its button."
    return [markdown("paper-end", heading), code("paper-marks", "wb.progress()")]
