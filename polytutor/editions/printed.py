"""Papers to print: each version, and its marking key, as a page that needs no network."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from random import Random
from string import ascii_uppercase as LETTERS

from polytutor import cases
from polytutor.checking import Choice, Function, Plot, Written
from polytutor.checking.question import Part, Question, run_source
from polytutor.checking.vetting import draw
from polytutor.editions import case as case_edition
from polytutor.editions.exam import Dealt
from polytutor.errors import InputError
from polytutor.markup import markdown_html

_STYLE = Path(__file__).with_name("printed.css")
_PNG = re.compile(r"data:image/png;base64,([\w+/=]+)")
_MISTAKES_LISTED = 4


@dataclass(frozen=True)
class PrintedQuestion:
    """A question under its heading, with the Markdown that poses it and its share of the marks."""

    heading: str
    text: str
    question: Question
    points: float


@dataclass(frozen=True)
class PrintedPaper:
    """One version of a paper; `opening` is Markdown that starts with its title."""

    opening: str
    questions: Sequence[PrintedQuestion]


def question_paper(title: str, questions: Sequence[tuple[Question, float]]) -> PrintedPaper:
    """A paper of exercises, each with its points."""
    printed = [
        PrintedQuestion(
            f"{number}. {question.title} ({_marks(points)})",
            "\n\n".join([question.prompt, _code(question.setup), *_plots(question.setup)]),
            question,
            points,
        )
        for number, (question, points) in enumerate(questions, start=1)
    ]
    total = _marks(sum(points for _, points in questions))
    return PrintedPaper(f"# {title}\n\n**{total}.** Show your working.", printed)


def practice_paper(dealt: Sequence[Dealt], seed: str, version: int) -> PrintedPaper:
    """One version of a practice paper: the questions that were dealt, with its own numbers."""
    drawn = [draw(each.exercise, f"{seed} {version}", like=each.question) for each in dealt]
    return question_paper("Practice paper", [(question, question.points) for question in drawn])


def case_version(name: str, seed: str, version: int) -> PrintedPaper:
    """One version of a case paper, on a sample of its own."""
    return case_paper(name, Random(seed).randrange(10**6) + version)


def case_paper(name: str, number: int) -> PrintedPaper:
    """One draw of a case paper."""
    case = cases.load(name, number)
    tasks = [
        PrintedQuestion(
            case_edition.task_heading(task, place),
            case_edition.task_text(task),
            task.question,
            task.question.points,
        )
        for place, task in enumerate(case.tasks, start=1)
    ]
    return PrintedPaper(case_edition.opening(name, case), tasks)


def write_versions(folder: Path, versions: int, make: Callable[[int], PrintedPaper]) -> str:
    """Write so many versions and their keys into a new folder, and say how to print them."""
    if not 1 <= versions <= len(LETTERS):
        raise InputError(f"A paper can have 1 to {len(LETTERS)} versions, not {versions}.")
    if folder.exists() and any(folder.iterdir()):
        # Papers that are already handed out would lose their keys.
        raise InputError(f"{folder} is in use. Choose another folder with -o, or delete it.")
    pages = {}
    for number, letter in enumerate(LETTERS[:versions]):
        paper = make(number)
        pages[f"paper-{letter}.html"] = paper_html(paper, letter)
        pages[f"key-{letter}.html"] = key_html(paper, letter)
    folder.mkdir(parents=True, exist_ok=True)
    for name, page in pages.items():
        (folder / name).write_text(page, encoding="utf-8")
    return (
        f"Wrote {', '.join(pages)} to {folder}.\n"
        "Open each in a browser and print it. The keys hold the answers."
    )


def paper_html(paper: PrintedPaper, version: str) -> str:
    """The questions, with room for each answer."""
    sections = [
        _section(each.heading, each.text, "".join(map(_answer_space, each.question.parts)))
        for each in paper.questions
    ]
    name = '<p class="blank">Name and id</p>'
    return _page(f"Version {version}", name + markdown_html(paper.opening), sections)


def key_html(paper: PrintedPaper, version: str) -> str:
    """Each answer, its working or checklist, and the wrong answers to look out for."""
    sections = [_section(each.heading, "\n\n".join(_key(each))) for each in paper.questions]
    title = markdown_html(paper.opening.partition("\n")[0])
    return _page(f"Marking key for version {version}", title, sections)


def _key(printed: PrintedQuestion) -> Iterator[str]:
    question = printed.question
    for part in question.parts:
        points = printed.points * part.points / question.points
        if isinstance(part.key, Written):
            yield f"**A model answer.** {part.key.text}"
            if checklist := part.key.checklist:
                yield f"Give {_marks(points / len(checklist))} if the answer:"
                yield "  \n".join(f"☐ {point}" for point in checklist)
            continue
        in_code = isinstance(part.key, Function | Plot)
        yield f"`{part.name}` ({_marks(points)}): " + ("" if in_code else f"**`{part.key.text}`**")
        yield part.working
        if in_code:
            yield _code(f"{question.stated}\n{part.code}".strip())
        elif part.mistakes and not isinstance(part.key, Choice):
            yield "Likely wrong answers:"
            wrong = part.mistakes[:_MISTAKES_LISTED]
            yield "\n".join(f"- `{m.key.text}`: {' '.join(m.explanation.split())}" for m in wrong)
    if any(isinstance(part.key, Plot) for part in question.parts):
        yield from _plots(f"{question.setup}\n{question.solution}")


def _answer_space(part: Part) -> str:
    if isinstance(part.key, Written):
        return '<div class="line"></div>' * (2 * max(part.points, len(part.key.checklist)))
    if isinstance(part.key, Function | Plot):
        return f'<pre class="room">{escape(part.stub)}</pre>'
    working = "" if isinstance(part.key, Choice) else '<div class="room"></div>'
    return f'{working}<p class="blank"><code>{escape(part.name)}</code></p>'


def _plots(source: str) -> list[str]:
    """The figures that an exercise's own code draws, as Markdown images."""
    if "plt." not in source and "plot" not in source:
        return []
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    plt.close("all")  # Figures that other code left open are no part of this exercise.
    run_source(source)
    images = [case_edition.embedded(plt.figure(number)) for number in plt.get_fignums()]
    plt.close("all")
    return images


def _code(source: str) -> str:
    return f"```python\n{source}\n```" if source else ""


def _marks(points: float) -> str:
    return f"{points:.3g} mark{'' if points == 1 else 's'}"


def _section(heading: str, markdown: str, space: str = "") -> str:
    # Pictures go in as attachments, since the renderer limits the length of its text.
    pictures = {str(n): {"image/png": png} for n, png in enumerate(_PNG.findall(markdown))}
    names = iter(pictures)
    body = markdown_html(_PNG.sub(lambda _: f"attachment:{next(names)}", markdown), pictures)
    return f"<section><h2>{escape(heading)}</h2>{body}{space}</section>"


def _page(label: str, opening: str, sections: Sequence[str]) -> str:
    style = _STYLE.read_text(encoding="utf-8").replace("LABEL", label)
    head = f'<meta charset="utf-8"><title>{label}</title><style>{style}</style>'
    body = f'<p class="version">{label}</p>{opening}{"".join(sections)}'
    return f'<!doctype html>\n<html lang="en"><head>{head}</head><body>{body}</body></html>\n'
