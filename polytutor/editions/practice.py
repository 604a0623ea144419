"""The notebooks of a workbook folder: home, the lessons, their solutions and the summary."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from polytutor import lessons
from polytutor.checking import Function, Plot
from polytutor.checking.question import PRELUDE, Question
from polytutor.editions.cells import Cell, Notebook, code, markdown, notebook
from polytutor.editions.files import HOME, SOLUTIONS, SUMMARY, is_built_in
from polytutor.lessons import Lesson

# How many exercises these lessons had in version 0.1, whose notebooks do not say.
FIRST_EDITION_LENGTHS = {"glm": 8, "capstone": 7}

_WELCOME = """\
# Polynomial regression: your home page

Click the cell below and press **Shift+Enter** to see what to do next. Your progress is kept in this
folder, and never leaves your computer."""


def workbook_files() -> dict[str, Callable[[], Notebook]]:
    """The path of each notebook in a workbook folder, and the function that makes it."""
    editions = {
        folder + lessons.file_name(slug): partial(practice, lessons.load(slug), solved=bool(folder))
        for folder in ("", f"{SOLUTIONS}/")
        for slug in lessons.SLUGS
    }
    return {HOME: home, SUMMARY: summary, **editions}


def home() -> Notebook:
    """The home page."""
    source = "import polytutor as pt\n\npt.home()"
    return notebook([markdown("home-welcome", _WELCOME), code("home", source)])


def summary() -> Notebook:
    """The course on one page."""
    text = Path(lessons.__file__).with_name("summary.md").read_text(encoding="utf-8")
    return notebook([markdown("summary", f"{text.strip()}\n\n[Home]({HOME})")])


def practice(lesson: Lesson, solved: bool = False) -> Notebook:
    """The lesson with its answers left blank, or worked."""
    exercises = {exercise.slug: exercise for exercise in lesson.exercises}
    cells: list[Cell] = []
    for position, block in enumerate(lesson.blocks):
        if block.kind == "exercise":
            cells += _lesson_exercise(lesson, exercises[block.text].pose(), solved)
        else:
            make = code if block.kind == "code" else markdown
            cells.append(make(f"{lesson.slug}-{position}", block.text))
    cells.insert(1, code(f"{lesson.slug}-setup", _setup_source(lesson, solved)))
    if not is_built_in(lesson):
        return notebook(cells)
    links = [f"[Home]({'../' if solved else ''}{HOME})"]
    place = lessons.SLUGS.index(lesson.slug) + 1
    for slug in lessons.SLUGS[place : place + 1]:
        links.append(f"Next: [{lessons.load(slug).title}]({lessons.file_name(slug)})")
    return notebook([*cells, markdown(f"{lesson.slug}-next", " · ".join(links))])


def workbook_name(lesson: Lesson) -> str:
    """What `pt.workbook` calls a lesson; an instructor's own is a folder beside its notebook."""
    return lesson.slug if is_built_in(lesson) else f"lessons/{lesson.slug}"


def _setup_source(lesson: Lesson, solved: bool) -> str:
    arguments = [f'"{workbook_name(lesson)}"']
    if workbook_name(lesson) in FIRST_EDITION_LENGTHS:
        arguments.append(f"exercises={len(lesson.exercise_slugs)}")
    if solved:
        arguments.append("remember=False")
    opening = f"wb = pt.workbook({', '.join(arguments)})"
    return f"{PRELUDE}\n\n{opening}  # run this cell first: Shift+Enter"


def _lesson_exercise(lesson: Lesson, question: Question, solved: bool) -> Iterator[Cell]:
    number, earlier = printed_number(lesson, question.slug), lesson.spoils(question.slug)
    text, metadata = question.prompt, {}
    if solved and not question.written:
        text += "\n\n**Working.** " + "\n\n".join(part.working for part in question.parts)
    if earlier and not solved:
        text = (
            f"<details><summary>Try exercise {printed_number(lesson, earlier)} first, since this "
            "one shows its answer. Then click here, and on the folded cell below.</summary>"
            f"\n\n{text}\n\n</details>"
        )
        metadata = {"jupyter": {"source_hidden": True}}
    yield prompt_cell(question, f"Exercise {number}: {question.title}", text)
    yield answer_cell(question, solved) | {"metadata": metadata}
    if solved and (afterword := lesson.afterword(question.slug)):
        yield markdown(f"{question.slug}-afterword", afterword)


def printed_number(lesson: Lesson, slug: str) -> str:
    """The number that a lesson prints for an exercise.

    >>> printed_number(lessons.load("effects"), "one-unit-change")
    '2.1'
    """
    chapter = f"{lessons.SLUGS.index(lesson.slug) + 1}." if is_built_in(lesson) else ""
    return f"{chapter}{lesson.exercise_slugs.index(slug) + 1}"


def needs_code(question: Question) -> bool:
    """Whether an answer is a function or a plot, which cannot be typed into a box."""
    return any(isinstance(part.key, Function | Plot) for part in question.parts)


def prompt_cell(question: Question, heading: str, text: str) -> Cell:
    """The cell that asks a question."""
    return markdown(f"{question.slug}-prompt", f"### {heading}\n\n{text}")


def answer_cell(question: Question, solved: bool = False) -> Cell:
    """The cell that answers a question."""
    return code(answer_cell_id(question), answer_source(question, solved))


def answer_cell_id(question: Question) -> str:
    """The id of the cell that answers a question, by which a check knows that it is there."""
    return f"{question.slug}-answer"


def answer_source(
    question: Question, solved: bool = False, workbook: str = "wb", seed: str = ""
) -> str:
    """The givens, the answer and its check, together so that cells can be run in any order."""
    answer = question.solution if solved else question.stub
    return f"{question.setup}\n\n{answer}\n\n{check_source(question, workbook, seed)}".strip()


def check_source(question: Question, workbook: str = "wb", seed: str = "") -> str:
    """The call that checks an answer; a `seed` ties it to new numbers."""
    arguments = [f'"{question.slug}"', *(part.name for part in question.parts)]
    if seed:
        arguments.append(f'seed="{seed}"')
    return f"{workbook}.check({', '.join(arguments)})"
