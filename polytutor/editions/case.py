"""A case paper's text, as its notebook and its printed form both show it."""

import base64
from typing import Any

from polytutor import cases
from polytutor.cases.case import Case, Task, prose
from polytutor.editions.cells import Notebook, code, markdown, notebook
from polytutor.editions.exam import marking_cells
from polytutor.editions.practice import answer_cell, prompt_cell

OUR_OWN = (
    "These are polytutor's own questions, written in the manner of Exam PA. "
    "They are not past exam questions."
)
_HOW_TO_ANSWER = (
    "Run the next cell first. Type each answer between its quotes and run its cell, or write it on "
    "paper. The last cell shows a model answer and a checklist, with which you mark your own."
)


def case_notebook(name: str, number: int) -> Notebook:
    """Draw number `number` of a case paper, as a notebook."""
    case = cases.load(name, number)
    cells = [
        markdown("case-lead-in", f"{opening(name, case)}\n\n{_HOW_TO_ANSWER}"),
        code("case-setup", f'import polytutor as pt\n\nwb = pt.case("{name}", {number})'),
    ]
    for place, task in enumerate(case.tasks, start=1):
        cells.append(prompt_cell(task.question, task_heading(task, place), task_text(task)))
        cells.append(answer_cell(task.question))
    return notebook(cells + marking_cells())


def opening(name: str, case: Case) -> str:
    """The title, the marks and time, and the business problem."""
    size = f"**{len(case.tasks)} tasks, {case.points} marks, {case.minutes} minutes.**"
    return "\n\n".join([f"# {cases.TITLES[name]}", f"{size} {OUR_OWN}", prose(case.brief)])


def task_heading(task: Task, number: int) -> str:
    """A task's number, title, marks and time."""
    question = task.question
    return f"Task {number}: {question.title} ({question.points} marks, {task.minutes} minutes)"


def task_text(task: Task) -> str:
    """A task's exhibit and question, with its plot embedded so that no code need run."""
    plot = task.exhibit.plot
    pictures = [embedded(plot().figure)] if plot else []
    return "\n\n".join([task.exhibit.text, *pictures, task.question.prompt])


def embedded(figure: Any) -> str:
    """A matplotlib figure as a Markdown image, with its alt text."""
    from polytutor.plots.style import alt_text, png_of

    alt = alt_text(figure).replace("[", "(").replace("]", ")") or "A plot"
    return f"![{alt}](data:image/png;base64,{base64.b64encode(png_of(figure)).decode()})"
