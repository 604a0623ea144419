"""A simulated class, for `demo`, tests and benchmarks, with a record of what was planted in it."""

import copy
import itertools
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from polytutor.editions import cells
from polytutor.editions.cells import Notebook
from polytutor.editions.graded import ID_CELL
from polytutor.editions.personal import ID_VARIABLE
from polytutor.errors import InputError
from polytutor_autograder.assigning.assign import assign
from polytutor_autograder.assigning.new_course import init_course
from polytutor_autograder.commands.simulation.accidents import ACCIDENTS, HARMLESS, saved
from polytutor_autograder.commands.simulation.answers import Response, copied, respond
from polytutor_autograder.commands.simulation.kernel import running_kernel
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import replace_file
from polytutor_autograder.course.people import Person
from polytutor_autograder.gradebook.students import enrol

ACCIDENT_EVERY = 4


@dataclass(frozen=True)
class Planted:
    """What one simulated student did. Work that cannot be graded has no marks or mistakes."""

    student: str
    # By exercise slug; written exercises are left out.
    marks: Mapping[str, float] = field(default_factory=dict)
    mistakes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    accident: str | None = None
    copied_from: str | None = None

    @property
    def score(self) -> float | None:
        """The automatic marks that the work deserves, or None if it cannot be graded."""
        return sum(self.marks.values()) if self.accident in (None, *HARMLESS) else None


def simulated_course(
    root: Path, lessons: Sequence[str], name: str = "hw1", personal: bool = False
) -> Assignment:
    """Make a new course, labelled simulated, with one assignment and as yet no students."""
    if root.exists() and (root.is_file() or any(root.iterdir())):
        raise InputError(f"{root} is in use. Give a new folder, so that no real work is mixed in.")
    return assign(init_course(root, simulated=True), name, lessons, personal=personal)[0]


def simulate(
    assignment: Assignment,
    students: int,
    *,
    accidents: bool = True,
    figures: int = 0,
    copiers: int = 0,
    run: bool = False,
    seed: str = "simulated",
) -> list[Planted]:
    """Enrol so many students and hand in their work, the same for the same seed.

    Each draws `figures` figures in their working. The last `copiers` copy from the first ones:
    by turns the answers alone, and the answers along with the id. With `run`, each notebook is run
    before it is saved, which is slow, and spares the grader running it.
    """
    rng = Random(seed)
    ids = [f"sim{number:0{max(3, len(str(students)))}}" for number in range(1, students + 1)]
    people = [Person(id_, "Simulated", f"Student {id_[3:]}", {"login": id_}) for id_ in ids]
    enrol(assignment.course, people)
    sources = dict(zip(ids[students - copiers :], ids, strict=False))
    mishaps = itertools.cycle(rng.sample(sorted(ACCIDENTS), len(ACCIDENTS)))
    planted = []
    course, name = assignment.course, assignment.name
    points = {item.slug: item.points for item in assignment.items}
    with running_kernel(cwd=course.release(name)) if run else nullcontext() as kernel:
        for number, student in enumerate(ids, start=1):
            source = sources.get(student)
            entered = source if source and (students - number) % 2 else student
            involved = source or number <= copiers
            unlucky = accidents and number % ACCIDENT_EVERY == 0 and not involved
            accident = next(mishaps) if unlucky else None
            responses = _responses(assignment, entered, source, rng)
            notebook = _notebook(assignment, student, entered, responses, figures, rng)
            if kernel:
                kernel.run_all(notebook)
            for file, data in ACCIDENTS.get(accident or "", saved)(notebook, name).items():
                replace_file(course.submitted(student, name) / file, data)
            if accident and accident not in HARMLESS:
                responses = {}
            marks = {slug: float(each.share) * points[slug] for slug, each in responses.items()}
            mistakes = {slug: each.mistakes for slug, each in responses.items() if each.mistakes}
            planted.append(Planted(student, marks, mistakes, accident, source))
    return planted


def _responses(
    assignment: Assignment, entered: str, source: str | None, rng: Random
) -> dict[str, Response]:
    skill = rng.betavariate(5, 1.5)
    responses = {}
    for item in assignment.items:
        if item.written:
            continue
        question = item.question_for(entered)
        if source:
            responses[item.slug] = copied(item.question_for(source), question)
        else:
            # Some exercises are harder than others, and for everyone.
            difficulty = Random(item.slug).uniform(0.3, 2)
            responses[item.slug] = respond(question, skill**difficulty, rng)
    return responses


def _notebook(
    assignment: Assignment,
    student: str,
    entered: str,
    responses: Mapping[str, Response],
    figures: int,
    rng: Random,
) -> Notebook:
    notebook = copy.deepcopy(assignment.master)
    spelling = rng.choice([entered, entered.upper(), f" {entered} "])
    answers = {ID_CELL: f'{ID_VARIABLE} = "{spelling}"'}
    for item in assignment.items:
        if not item.written:
            answers[item.answer_id] = responses[item.slug].source
        elif rng.random() < 0.9:
            answers[item.answer_id] = f"A simulated written answer on {item.title}, by {student}."
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cell["id"], cell["source"])
    working = f"# Simulated working, by {student}.\n{rng.randint(2, 99)} * {rng.random():.4f} ** 2"
    notebook["cells"].append(cells.code("working", working))
    for number in range(figures):
        figure = (
            "grid = np.linspace(0, 5)\n"
            f"plt.plot(grid, grid - {rng.random():.4f} * grid**2)\n"
            'plt.xlabel("x")\nplt.show()'
        )
        notebook["cells"].append(cells.code(f"figure-{number}", figure))
    return notebook
