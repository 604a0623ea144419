"""What a case paper is made of: written tasks, and one of marking other people's answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import cleandoc
from random import Random
from string import ascii_uppercase as LETTERS
from typing import TYPE_CHECKING, Any, NamedTuple

from polytutor.checking import Choice, Key, Mistake, Written
from polytutor.checking.question import Part, Question
from polytutor.checking.quoted import Expected, figures_in

if TYPE_CHECKING:
    import pandas as pd

MINUTES_A_MARK = 3


class Inconclusive(Exception):
    """The sample does not show clearly what a task's model answer says; another is drawn."""


def require(*conditions: Any) -> None:
    """Give up on this sample unless all that the model answer takes for granted holds in it."""
    if not all(conditions):
        raise Inconclusive


class Point(NamedTuple):
    """One mark of a checklist, and a sentence that earns it."""

    criterion: str
    earned_by: str


class NearMiss(NamedTuple):
    """A sentence that addresses a point without earning it."""

    sentence: str
    mistake: str
    why: str


@dataclass(frozen=True)
class Exhibit:
    """What a task shows before it asks: some prose, an R session, and perhaps a plot."""

    lead_in: str
    session: str
    plot: Callable[[], Any] | None = None  # returns Axes that have their alt text

    @property
    def text(self) -> str:
        return f"{prose(self.lead_in)}\n\n```text\n{self.session}\n```"


@dataclass(frozen=True)
class Task:
    """A question on an exhibit; `taught_by` is the `lesson/exercise` that practises its idea."""

    question: Question
    exhibit: Exhibit
    taught_by: str

    @property
    def minutes(self) -> int:
        return MINUTES_A_MARK * self.question.points


@dataclass(frozen=True)
class Case:
    """One draw of a case paper; `tables` are the data frames that its R sessions name."""

    brief: str
    tables: Mapping[str, "pd.DataFrame"]
    tasks: Sequence[Task]

    @property
    def points(self) -> int:
        return sum(task.question.points for task in self.tasks)

    @property
    def minutes(self) -> int:
        return sum(task.minutes for task in self.tasks)


def written_task(
    slug: str,
    title: str,
    exhibit: Exhibit,
    ask: str,
    points: Sequence[Point],
    figures: Sequence[Expected],
    taught_by: str,
) -> Task:
    """A task answered in prose, worth a mark for each point."""
    require(_can_be_told_apart(figures))
    name, ask = slug.replace("-", "_"), prose(ask)
    key = Written(
        prose(" ".join(point.earned_by for point in points)),
        [point.criterion for point in points],
        figures,
        [figure.value for figure in figures_in(f"{exhibit.text} {ask}")],
    )
    stub, code = (f'{name} = """\n{words}\n"""' for words in ("...", key.text))
    part = replace(_part(name, key, stub, code), points=len(points))
    return Task(Question(slug, title, ask, "", (), (part,)), exhibit, taught_by)


def _can_be_told_apart(figures: Sequence[Expected]) -> bool:
    """Whether no misreading, quoted to four digits, would pass for a right figure."""
    wrong = " ".join(f"{each.value:.4g}" for figure in figures for each in figure.misreadings)
    right = [(value, figure.scale) for figure in figures for value in figure.values]
    return not any(quoted.means(*each) for quoted in figures_in(wrong) for each in right)


def marking_task(
    slug: str,
    exhibit: Exhibit,
    ask: str,
    points: Mapping[Point, NearMiss],
    taught_by: str,
    rng: Random,
) -> Task:
    """A task of marking a weak and a strong answer against a checklist, which a key marks."""
    checklist = "\n".join(f"- **{LETTERS[i]}.** {p.criterion}" for i, p in enumerate(points))
    count = len(points)
    totals = rng.sample([rng.randint(1, count // 2), rng.randint(count - 1, count)], 2)
    parts, answers = [], []
    for number, total in enumerate(totals, start=1):
        earned = rng.sample(list(points), total)
        sentences = [p.earned_by if p in earned else miss.sentence for p, miss in points.items()]
        answers.append(f"**Answer {number}.** {prose(' '.join(sentences))}")
        parts.append(_marks_for(f"points_in_answer_{number}", points, earned))
    prompt = [
        f"Here you are the marker. The task was: *{prose(ask)}*",
        f"Give a point only for what is true and specific. A full answer:\n\n{checklist}",
        *answers,
        "For each answer, list the letters of the points that it earns. Each list that is"
        " wholly right is worth a mark.",
    ]
    question = Question(slug, "Mark two answers", "\n\n".join(prompt), "", (), tuple(parts))
    return Task(question, exhibit, taught_by)


def _marks_for(name: str, points: Mapping[Point, NearMiss], earned: Sequence[Point]) -> Part:
    """The part that asks which points one sample answer earns."""
    options = [point.criterion for point in points]
    right, mistakes, reasons = [], [], []
    for letter, (point, miss) in zip(LETTERS, points.items(), strict=False):
        if point in earned:
            right.append(letter)
            mistake, reason = "earned-point-withheld", f'is earned by "{prose(point.earned_by)}"'
        else:
            mistake, reason = miss.mistake, f"is not earned. {prose(miss.why)}"
        reasons.append(f"Point {letter} {reason}")
        mistakes.append(Mistake(mistake, reasons[-1], Choice(letter, options)))
    stub = f'{name} = ...  # in quotes, such as ["A", "B"]'
    part = _part(name, Choice(right, options), stub, f"{name} = {right!r}".replace("'", '"'))
    working = "\n".join(f"- {reason}" for reason in reasons)
    return replace(part, mistakes=tuple(mistakes), working=f"For `{name}`:\n\n{working}")


def _part(name: str, key: Key, stub: str, code: str) -> Part:
    return Part(name, key, (), 1, stub, code, "", ())


def prose(text: str) -> str:
    """Text that was wrapped and indented to fit the source, with a line to each paragraph."""
    return "\n\n".join(" ".join(lines.split()) for lines in cleandoc(text).split("\n\n"))


def about(value: float, digits: int = 3) -> str:
    """The size of a number, as one would quote it to a client.

    >>> about(-2345.6), about(0.04271), about(12.04, 2)
    ('2,350', '0.0427', '12')
    """
    return f"{float(f'{abs(value):.{digits}g}'):,.12g}"
