"""The practice and solution editions of the lessons."""

from collections.abc import Callable, Iterator
from functools import partial

from polytutor import lessons
from polytutor.checking.question import PRELUDE, Question
from polytutor.editions.cells import Cell, Notebook, code, markdown, notebook
from polytutor.lessons import Lesson


def workbook_files() -> dict[str, Callable[[], Notebook]]:
    """The path of each notebook in a workbook folder, and the function that makes it."""
    return {
        folder + lessons.file_name(slug): partial(practice, lessons.load(slug), solved=bool(folder))
        for folder in ("", "solutions/")
        for slug in lessons.SLUGS
    }


def practice(lesson: Lesson, solved: bool = False) -> Notebook:
    """The lesson with its answers left blank, or worked."""
    exercises = {exercise.slug: exercise for exercise in lesson.exercises}
    place = lessons.SLUGS.index(lesson.slug) + 1
    cells: list[Cell] = []
    for position, block in enumerate(lesson.blocks):
        if block.kind == "exercise":
            number = f"{place}.{lesson.exercise_slugs.index(block.text) + 1}"
            cells += exercise_cells(exercises[block.text].pose(), number, solved)
        else:
            make = code if block.kind == "code" else markdown
            cells.append(make(f"{lesson.slug}-{position}", block.text))
    opening = f'{PRELUDE}\n\nwb = pt.workbook("{lesson.slug}")  # run this cell first: Shift+Enter'
    cells.insert(1, code(f"{lesson.slug}-setup", opening))
    for slug in lessons.SLUGS[place : place + 1]:
        link = f"Next: [{lessons.load(slug).title}]({lessons.file_name(slug)})"
        cells.append(markdown(f"{lesson.slug}-next", link))
    return notebook(cells)


def exercise_cells(question: Question, number: str, solved: bool = False) -> Iterator[Cell]:
    """An exercise's prompt and the cell that answers it."""
    text = f"### Exercise {number}: {question.title}\n\n{question.prompt}"
    if solved and not question.written:
        text += "\n\n**Working.** " + "\n\n".join(part.working for part in question.parts)
    yield markdown(f"{question.slug}-prompt", text)
    yield code(f"{question.slug}-answer", answer_source(question, solved))


def answer_source(question: Question, solved: bool = False) -> str:
    """The givens, the answer and its check, together so that cells can be run in any order."""
    names = ", ".join(part.name for part in question.parts)
    answer = question.solution if solved else question.stub
    return f'{question.setup}\n\n{answer}\n\nwb.check("{question.slug}", {names})'.strip()
