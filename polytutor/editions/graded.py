"""The graded edition: a source notebook for nbgrader, which stands alone once it is released."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from polytutor.checking.question import PRELUDE, Marks, Question
from polytutor.editions import cells
from polytutor.editions.cells import NEEDS_SETUP, Cell, Notebook
from polytutor.editions.personal import ID_VARIABLE, pack, pick

LEAD_IN_CELL = "lead-in"
ID_CELL = "student-id"
SETUP_CELL = "set-up"
SUMMARY_CELL = "summary"
EXAMPLE_ID = "instructor"
RESERVED_NAMES = ("paper", ID_VARIABLE, *(line.split()[-1] for line in PRELUDE.splitlines()))
_OURS = re.compile(rf"\b({'|'.join(RESERVED_NAMES)})\.")

LEAD_IN = """\
Run the cells in order, from the top. Put each answer in place of its `...`, and keep the \
variable's name. You may add cells for your working.

The check under an answer tells you how it was read. It does not tell you whether it is right. \
Before you hand in, choose **Run > Restart Kernel and Run All Cells**, read the list in the last \
cell, and save. Leave the outputs in: they hold your answers as you saw them."""

WRITTEN_LEAD_IN = """\
In a written answer, Jupyter may show the text between two dollar signs as maths. Your marker \
sees amounts of money as you typed them."""

PERSONAL_LEAD_IN = """\
**Your numbers are your own.** Type your login name or student number between the quotes in the \
next cell, and do not change it afterwards. On JupyterHub you may leave it empty."""


@dataclass(frozen=True)
class Item:
    """One exercise on a graded paper, with a bank of draws that holds several only if personal."""

    bank: tuple[Question, ...]
    points: float
    lesson: str
    section: str

    @property
    def slug(self) -> str:
        return self.bank[0].slug

    @property
    def title(self) -> str:
        return self.bank[0].title

    @property
    def written(self) -> bool:
        return self.bank[0].written

    @property
    def names(self) -> tuple[str, ...]:
        """The variables that the student fills in."""
        return tuple(part.name for part in self.bank[0].parts)

    @property
    def varies(self) -> bool:
        """Whether the numbers depend on the student."""
        return len(self.bank) > 1

    # A cell's id is also its grade id.

    @property
    def prompt_id(self) -> str:
        return f"{self.slug}-prompt"

    @property
    def givens_id(self) -> str:
        """The cell that binds the givens; an exercise with none has no such cell."""
        return f"{self.slug}-givens"

    @property
    def answer_id(self) -> str:
        return f"{self.slug}-answer"

    @property
    def test_id(self) -> str:
        """The cell that checks the answer; a written exercise has no such cell."""
        return f"{self.slug}-test"

    @property
    def grade_id(self) -> str:
        """The cell that carries the points in nbgrader's gradebook."""
        return self.answer_id if self.written else self.test_id

    def question_for(self, student_id: str) -> Question:
        """Return the draw that belongs to this id."""
        return pick(self.bank, student_id, self.slug)


def earned(question: Question, marks: Marks, points: float) -> float:
    """Scale marks to a cell worth `points`, exactly, so that full marks are `points` itself."""
    return float(Fraction(str(points)) * marks.score / question.points)


def graded_notebook(name: str, items: Sequence[Item]) -> Notebook:
    """Return the source notebook, from which nbgrader removes the solutions and hidden tests."""
    personal = any(item.varies for item in items)
    lead_in = [f"# {name}", LEAD_IN, *([PERSONAL_LEAD_IN] if personal else [])]
    if any(item.written for item in items):
        lead_in.append(WRITTEN_LEAD_IN)
    body = [_locked(cells.markdown(LEAD_IN_CELL, "\n\n".join(lead_in)))]
    if personal:
        source = _with_solution(f'{ID_VARIABLE} = ""', f'{ID_VARIABLE} = "{EXAMPLE_ID}"')
        body.append(_for_nbgrader(cells.code(ID_CELL, source), solution=True))
    setup = setup_source([item.bank for item in items], personal)
    body.append(_locked(cells.code(SETUP_CELL, setup, jupyter={"source_hidden": True})))
    for number, item in enumerate(items, start=1):
        body += _exercise_cells(number, item)
    body.append(_locked(cells.code(SUMMARY_CELL, f"{NEEDS_SETUP}paper.summary()")))
    return cells.notebook(body, polytutor={"assignment": name})


def setup_source(banks: Sequence[Sequence[Question]], personal: bool) -> str:
    """Return the set-up cell, which holds the public side of each draw and nothing of its key."""
    public = {bank[0].slug: [_public(draw, personal) for draw in bank] for bank in banks}
    return f'# Set-up: run this cell.\n{PRELUDE}\n\npaper = pt.paper(globals(), "{pack(public)}")'


def _public(question: Question, with_prompt: bool) -> dict[str, Any]:
    forms = {part.name: part.key.form.to_data() for part in question.parts if not question.written}
    prompt = {"prompt": question.prompt} if with_prompt else {}
    return {"title": question.title, "setup": question.setup, "forms": forms, **prompt}


def _exercise_cells(number: int, item: Item) -> list[Cell]:
    question = item.question_for(EXAMPLE_ID)
    unit = "point" if item.points == 1 else "points"
    heading = f"## {number}. {item.title} ({item.points:g} {unit})"
    prompt = heading if item.varies else f"{heading}\n\n{question.prompt}"
    givens = f'paper.show("{item.slug}")' if item.varies else question.setup
    posed = [_locked(cells.markdown(item.prompt_id, prompt))]
    if givens:
        guard = NEEDS_SETUP if _OURS.search(givens) else ""
        posed.append(_locked(cells.code(item.givens_id, guard + givens)))
    if item.written:
        model = cells.markdown(item.answer_id, question.parts[0].key.text)
        return [*posed, _for_nbgrader(model, solution=True, points=item.points)]
    answer = cells.code(item.answer_id, _with_solution(question.stub, question.solution))
    test = cells.code(item.test_id, _test_source(item))
    return [*posed, _for_nbgrader(answer, solution=True), _locked(test, points=item.points)]


def _with_solution(stub: str, solution: str) -> str:
    # The blank stays outside the region, so it survives whatever stub the course has configured.
    return f"{stub}\n### BEGIN SOLUTION\n{solution}\n### END SOLUTION"


def _test_source(item: Item) -> str:
    keys = pack([question.to_data() for question in item.bank])
    return (
        f'{NEEDS_SETUP}paper.check("{item.slug}")\n'
        "### BEGIN HIDDEN TESTS\n"
        f'paper.score("{item.test_id}", {item.points!r}, "{keys}")\n'
        "### END HIDDEN TESTS"
    )


def _locked(cell: Cell, points: float | None = None) -> Cell:
    return _for_nbgrader(cell, solution=False, points=points)


def _for_nbgrader(cell: Cell, solution: bool, points: float | None = None) -> Cell:
    cell["metadata"]["nbgrader"] = {
        "schema_version": 3,
        "grade_id": cell["id"],
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
        **({} if points is None else {"points": points}),
    }
    return cell
