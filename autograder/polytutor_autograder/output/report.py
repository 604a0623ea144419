"""The class report: what the results add up to, as one HTML file with no network and no script."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from polytutor.checking import Function, Number, Plot
from polytutor.checking.mistake_names import in_words
from polytutor.checking.slips import EXPLANATIONS
from polytutor.editions.graded import Item
from polytutor.markup import markdown_html
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.gradebook.book import class_results
from polytutor_autograder.gradebook.result import ExerciseResult, Result

BANDS = 10
LOW_MARK = 0.5
FEWEST_TO_DOUBT_A_KEY = 3
OUTCOMES = ("Full marks", "Part marks", "No marks", "Left blank", "Awaiting a mark")


@dataclass
class Difficulty:
    """How the class did on one exercise."""

    number: int
    item: Item
    outcomes: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(OUTCOMES, 0)))
    shares_earned: float = 0

    @property
    def mean(self) -> float | None:
        """As a share of its points; None until all are marked, since blanks are marked first."""
        waiting, students = self.outcomes[OUTCOMES[-1]], self.outcomes.total()
        return None if waiting else round(self.shares_earned / students, 9)


@dataclass
class CommonMistake:
    """One named mistake, how many students made it, and how many did on each exercise."""

    name: str
    students: int = 0
    slugs: Counter[str] = field(default_factory=Counter)


@dataclass
class WrongAnswer:
    """A wrong answer that students may have in common."""

    item: Item
    part: str
    mistake: str | None
    spellings: Counter[str] = field(default_factory=Counter)

    @property
    def text(self) -> str:
        """Its commonest spelling; "" for answers to personal numbers that cannot be compared."""
        return self.spellings.most_common(1)[0][0]

    @property
    def students(self) -> int:
        return self.spellings.total()


class Listed(NamedTuple):
    """A row in a list of students; the lowest `share` of the marks comes first."""

    label: str
    score: float | None
    text: str
    share: float = 0


class Tally:
    """What a class's results add up to. It keeps none of them."""

    def __init__(self, items: Sequence[Item], results: Iterable[Result]) -> None:
        self.items = {item.slug: item for item in items}
        self.students = self.waiting = 0
        self.max_score, self.scores = 0.0, list[float]()
        self.answered = Counter[str]()
        """How many students answered, by variable."""
        self.ungraded, self.flagged, self.low, self.missing = (list[Listed]() for _ in range(4))
        self._exercises = {item.slug: Difficulty(n, item) for n, item in enumerate(items, start=1)}
        self._mistakes: dict[str, CommonMistake] = {}
        self._wrong: dict[tuple[str, str | None, str], WrongAnswer] = {}
        for result in results:
            self._add_student(result)
            self._add_mistakes(result)
            for slug, work in result.exercises.items():
                self._add_exercise(self._exercises[slug], work)

    def _add_student(self, result: Result) -> None:
        self.students += 1
        self.waiting += result.awaiting_marks
        self.max_score, label, score = result.max_score, result.person.label, result.score
        if score is not None:
            self.scores.append(score)
        if result.status == "missing":
            self.missing.append(Listed(label, score, ""))
        if result.status == "could-not-grade":
            self.ungraded.append(Listed(label, score, " ".join(result.notes)))
        if result.flagged:
            self.flagged.append(Listed(label, score, " ".join(result.notes)))
        if (share := _marked_share(result)) < LOW_MARK:
            self.low.append(Listed(label, score, _trouble(result), share))

    def _add_mistakes(self, result: Result) -> None:
        places = defaultdict(list)
        for slug, work in result.exercises.items():
            for name in () if work.waived else work.mistakes:
                places[name].append(slug)
        for name, slugs in places.items():
            mistake = self._mistakes.setdefault(name, CommonMistake(name))
            mistake.students += 1
            mistake.slugs.update(slugs)

    def _add_exercise(self, exercise: Difficulty, work: ExerciseResult) -> None:
        if work.max_score:
            exercise.outcomes[_outcome(work)] += 1
            exercise.shares_earned += work.score / work.max_score
        for part, verdict in work.verdicts.items():
            self.answered[part] += verdict.status != "blank"
            if verdict.status == "wrong" and not work.waived:
                item, mistake = exercise.item, verdict.mistake
                sameness, text = ("", "") if mistake and item.varies else _likeness(work, part)
                new = WrongAnswer(item, part, mistake)
                self._wrong.setdefault((part, mistake, sameness), new).spellings[text] += 1

    @property
    def difficulties(self) -> list[Difficulty]:
        """The exercises that count, hardest first."""
        counted = (each for each in self._exercises.values() if each.outcomes.total())
        return sorted(counted, key=lambda each: (each.mean is None, each.mean))

    @property
    def mistakes(self) -> list[CommonMistake]:
        """The named mistakes, commonest first; a student who repeats one counts once."""
        return sorted(self._mistakes.values(), key=lambda each: (-each.students, each.name))

    def sections(self, mistake: CommonMistake) -> dict[tuple[str, str], list[tuple[Item, int]]]:
        """A mistake's exercises by lesson and section, starting where it was made most."""
        sections = defaultdict(list)
        for slug, students in mistake.slugs.most_common():
            item = self.items[slug]
            sections[item.lesson, item.section].append((item, students))
        return dict(sorted(sections.items(), key=lambda pair: -sum(n for _, n in pair[1])))

    @property
    def wrong_answers(self) -> list[WrongAnswer]:
        """Those that two or more students gave, commonest first."""
        shared = (each for each in self._wrong.values() if each.students > 1)
        variables = [*self.answered]
        return sorted(shared, key=lambda each: (-each.students, variables.index(each.part)))

    @property
    def doubts(self) -> list[WrongAnswer]:
        """The wrong answers of most who answered, so that the key may be what is wrong."""
        common = (each for each in self.wrong_answers if each.students >= FEWEST_TO_DOUBT_A_KEY)
        return [each for each in common if 2 * each.students > self.answered[each.part]]

    @property
    def attention(self) -> dict[str, list[Listed]]:
        """Students to look at or talk to, the most pressing reason first."""
        groups = {
            "Could not be graded": self.ungraded,
            "Flagged for a look": self.flagged,
            "Under half of what has been marked": sorted(self.low, key=lambda each: each.share),
            "Handed in nothing": self.missing,
        }
        return {reason: group for reason, group in groups.items() if group}


def class_report(assignment: Assignment, reveal: bool = False) -> tuple[str, list[str]]:
    """The page, and the slugs of the exercises whose key the class disagrees with.

    Only with `reveal` has it keys, or explanations, whose numbers are hints.
    """
    tally = Tally(assignment.items, class_results(assignment))
    environment = Environment(
        loader=PackageLoader("polytutor_autograder", "output"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "count": "{:,}".format,
        "percent": "{:.0%}".format,
        "points": lambda points: f"{round(points, 2):g}",
        "explanation": _explanation,
        "in_words": in_words,
        "prose": inline_html,
        "mean": fmean,
        "median": median,
    }
    page = environment.get_template("report.html").render(
        assignment=assignment,
        reveal=reveal,
        tally=tally,
        spread=spread([score / (tally.max_score or 1) for score in tally.scores]),
        outcomes=OUTCOMES,
    )
    return page, [*dict.fromkeys(each.item.slug for each in tally.doubts)]


def spread(shares: Sequence[float]) -> list[int]:
    """How many marks fall in each tenth of full marks, which themselves count in the last.

    >>> spread([0, 0.3 / 3, 2.1 / 3, 2.7 / 3, 1, 1.2])
    [1, 1, 0, 0, 0, 0, 0, 1, 0, 3]
    """
    bands = Counter(max(0, min(BANDS - 1, int(round(share * BANDS, 9)))) for share in shares)
    return [bands[band] for band in range(BANDS)]


def _outcome(work: ExerciseResult) -> str:
    full, part, none, blank, waiting = OUTCOMES
    if not work.has_score:
        return waiting
    if work.score > 0:
        return full if work.score >= work.max_score - 1e-9 else part
    return blank if work.status == "blank" else none


def _likeness(work: ExerciseResult, part: str) -> tuple[str, str]:
    """What answers that are in effect the same have in common, and how to show this one."""
    assert work.item and work.question and work.answer
    key = next(one.key for one in work.question.parts if one.name == part)
    text = work.verdicts[part].read_as
    if work.item.varies:
        value = key.value_of(work.answer.captured.get(part)) if isinstance(key, Number) else None
        if not (isinstance(key, Number) and isinstance(value, float | int) and key.right.any()):
            return "", ""
        return (text := f"{value / key.right.item():.3g} times the key"), text
    # A function or a plot is only described, so its numbers have to be compared.
    whole = json.dumps(work.answer.captured.get(part)) if isinstance(key, Function | Plot) else ""
    rounded = re.sub(r"\d+\.\d+", lambda number: f"{float(number[0]):.3g}", text + whole)
    return rounded.replace(" ", ""), text


def _marked_share(result: Result) -> float:
    """The share earned of the points marked so far, before any late penalty."""
    if result.entered_total:
        return result.entered_total.share
    marked = [work for work in result.exercises.values() if work.has_score]
    possible = sum(work.max_score for work in marked)
    return sum(work.score for work in marked) / possible if possible else 1


def _trouble(result: Result) -> str:
    """What cost a student their marks."""
    work = result.exercises.values()
    blank = sum(one.status == "blank" for one in work)
    mistakes = Counter(name for one in work for name in one.mistakes).most_common(3)
    remarks = [f"Left {blank} of {len(work)} blank."] if blank else []
    return " ".join([*remarks, *(f"{in_words(name)}." for name, _ in mistakes)])


def _explanation(item: Item, name: str) -> str:
    """What a student is told of this mistake, or of this general slip."""
    mistakes = (mistake for draw in item.bank for part in draw.parts for mistake in part.mistakes)
    return next(
        (mistake.explanation for mistake in mistakes if mistake.name == name),
        EXPLANATIONS.get(name, ""),
    )


def inline_html(markdown: str) -> Markup:
    """A line of Markdown as clean HTML, with no paragraph around it."""
    return Markup(markdown_html(markdown).strip().removeprefix("<p>").removesuffix("</p>"))
