"""A mixed practice paper with new numbers."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from random import Random

from polytutor.checking.question import PRELUDE
from polytutor.checking.templates import literal
from polytutor.checking.vetting import draw_with_givens
from polytutor.editions.cells import Cell, Notebook, code, markdown, notebook
from polytutor.editions.practice import exercise_cells
from polytutor.lessons import Lesson

USUAL_LENGTH = 12
LEAD_IN = """\
# Practice paper

Work these {count} questions without the lessons open. Here `wb.check` says only whether it can read
your answer. When you have finished, save the notebook, open a terminal in its folder (in
JupyterLab: *File > New > Terminal*) and run `polytutor check` with the notebook's name, to get
your marks and the topics to revisit.

Run the next cell first. It holds this paper's numbers."""


def exam(lessons: Sequence[Lesson], count: int | None, seed: str) -> Notebook:
    """A paper of so many automatically marked questions, spread evenly over the lessons."""
    rng = Random(seed)
    piles = [
        [(lesson, exercise) for exercise in lesson.exercises if not exercise.pose().written]
        for lesson in lessons
    ]
    for pile in piles:
        rng.shuffle(pile)
    rng.shuffle(piles)
    dealt = [pair for pair in chain.from_iterable(zip_longest(*piles)) if pair]
    if count is None:
        count = min(USUAL_LENGTH, len(dealt))
    if not 1 <= count <= len(dealt):
        raise ValueError(f"These lessons make a paper of 1 to {len(dealt)} questions, not {count}.")

    lines = []
    cells: list[Cell] = []
    for number, (lesson, exercise) in enumerate(dealt[:count], start=1):
        question, givens = draw_with_givens(exercise, seed)
        lines.append(f'    "{lesson.slug}/{exercise.slug}": {literal(dict(givens))},')
        cells += exercise_cells(question, str(number))
    setup = "\n".join([PRELUDE, "", "wb = pt.exam({", *lines, "})"])
    opening = [
        markdown("exam-lead-in", LEAD_IN.format(count=count)),
        code("exam-setup", setup, jupyter={"source_hidden": True}),
    ]
    return notebook(opening + cells)
