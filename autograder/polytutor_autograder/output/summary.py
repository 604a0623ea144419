"""What a class's results add up to."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from polytutor.checking import Function, Number, Plot
from polytutor.checking.mistake_names import in_words
from polytutor.editions.graded import Item
from polytutor_autograder.gradebook import ExerciseResult, Result

BANDS = 10
LOW_MARK = 0.5
FEWEST_TO_DOUBT_A_KEY = 3
OUTCOMES = ("Full marks", "Part marks", "No marks", "Left blank", "Awaiting a mark")


@dataclass(frozen=True)
class Difficulty:
    """How the class did on one exercise."""

    number: int
    item: Item
    mean: float | None  # share of its points; None until all are marked, as blanks come first
    outcomes: Mapping[str, int]


@dataclass(frozen=True)
class CommonMistake:
    """One named mistake, the students who made it, and how many did on each exercise."""

    name: str
    students: int
    exercises: Sequence[tuple[Item, int]]

    @property
    def sections(self) -> dict[tuple[str, str], list[tuple[Item, int]]]:
        """The exercises by lesson and section, starting where the mistake was made most."""
        sections = defaultdict(list)
        for item, students in self.exercises:
            sections[item.lesson, item.section].append((item, students))
        return dict(sorted(sections.items(), key=lambda pair: -sum(n for _, n in pair[1])))


@dataclass(frozen=True)
class WrongAnswer:
    """A wrong answer that students have in common."""

    item: Item
    part: str
    text: str  # "" for the answers to personal numbers that cannot be compared
    mistake: str | None
    students: int
    answered: int

    @property
    def doubts_the_key(self) -> bool:
        """Whether most of those who answered gave it, so that the key may be what is wrong."""
        return self.students >= FEWEST_TO_DOUBT_A_KEY and 2 * self.students > self.answered


def spread(shares: Sequence[float]) -> list[int]:
    """How many marks fall in each tenth of full marks, which themselves count in the last.

    >>> spread([0, 0.3 / 3, 2.1 / 3, 2.7 / 3, 1, 1.2])
    [1, 1, 0, 0, 0, 0, 0, 1, 0, 3]
    """
    bands = Counter(max(0, min(BANDS - 1, int(round(share * BANDS, 9)))) for share in shares)
    return [bands[band] for band in range(BANDS)]


def difficulties(items: Sequence[Item], results: Sequence[Result]) -> list[Difficulty]:
    """The exercises that count, hardest first."""
    found = []
    for number, item in enumerate(items, start=1):
        work = [one for one in _work_on(item, results) if one.max_score]
        marked = all(one.has_score for one in work)
        outcomes = Counter(map(_outcome, work))
        if work:
            mean = fmean(one.score / one.max_score for one in work) if marked else None
            found.append(
                Difficulty(number, item, mean, {name: outcomes[name] for name in OUTCOMES})
            )
    return sorted(found, key=lambda one: (one.mean is None, one.mean))


def _work_on(item: Item, results: Sequence[Result]) -> list[ExerciseResult]:
    return [result.exercises[item.slug] for result in results if result.exercises]


def _outcome(work: ExerciseResult) -> str:
    full, part, none, blank, waiting = OUTCOMES
    if not work.has_score:
        return waiting
    if work.score > 0:
        return full if work.score >= work.max_score - 1e-9 else part
    return blank if work.status == "blank" else none


def common_mistakes(items: Sequence[Item], results: Sequence[Result]) -> list[CommonMistake]:
    """The named mistakes, commonest first; a student who repeats one counts once."""
    students, places = defaultdict(set), defaultdict(list)
    for result in results:
        for slug, work in result.exercises.items():
            for name in () if work.waived else work.mistakes:
                students[name].add(result.student)
                places[name].append(slug)
    by_slug = {item.slug: item for item in items}
    mistakes = [
        CommonMistake(
            name, len(who), [(by_slug[slug], n) for slug, n in Counter(places[name]).most_common()]
        )
        for name, who in students.items()
    ]
    return sorted(mistakes, key=lambda mistake: (-mistake.students, mistake.name))


def wrong_answers(items: Sequence[Item], results: Sequence[Result]) -> list[WrongAnswer]:
    """The wrong answers that two or more students gave, commonest first."""
    found = (wrong for item in items for wrong in _wrong_answers(item, _work_on(item, results)))
    return sorted((wrong for wrong in found if wrong.students > 1), key=lambda one: -one.students)


def _wrong_answers(item: Item, work: Sequence[ExerciseResult]) -> Iterator[WrongAnswer]:
    for part in item.names:
        judged = [(one, one.verdicts[part]) for one in work if part in one.verdicts]
        answered = [(one, verdict) for one, verdict in judged if verdict.status != "blank"]
        alike = defaultdict(list)
        for one, verdict in answered:
            if verdict.status == "wrong" and not one.waived:
                sameness, text = _likeness(one, part)
                named = verdict.mistake and item.varies
                alike[verdict.mistake, "" if named else sameness].append("" if named else text)
        for (mistake, _), texts in alike.items():
            text = Counter(texts).most_common(1)[0][0]
            yield WrongAnswer(item, part, text, mistake, len(texts), len(answered))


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


def needing_attention(results: Sequence[Result]) -> dict[str, list[tuple[Result, str]]]:
    """Students to look at or talk to, each with a remark, the most pressing reason first."""
    noted = [(result, " ".join(result.notes)) for result in results]
    low = sorted((r for r in results if _marked_share(r) < LOW_MARK), key=_marked_share)
    groups = {
        "Could not be graded": [(r, why) for r, why in noted if r.status == "could-not-grade"],
        "Flagged for a look": [(r, why) for r, why in noted if r.flagged],
        "Under half of what has been marked": [(r, _trouble(r)) for r in low],
        "Handed in nothing": [(r, "") for r in results if r.status == "missing"],
    }
    return {reason: group for reason, group in groups.items() if group}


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
