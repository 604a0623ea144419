"""What a class's results add up to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from polytutor.editions.graded import Item
from polytutor_autograder.gradebook.results import ExerciseResult, Result
from polytutor_autograder.output.standings import Standing

BANDS = 10
LOW_MARK = 0.5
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


def spread(results: Sequence[Result]) -> list[int]:
    """How many marks fall in each tenth of full marks, which themselves count in the last."""
    shares = (r.score / r.max_score for r in results if r.score is not None and r.max_score)
    bands = Counter(max(0, min(BANDS - 1, int(round(share * BANDS, 9)))) for share in shares)
    return [bands[band] for band in range(BANDS)]


def difficulties(items: Sequence[Item], results: Sequence[Result]) -> list[Difficulty]:
    """The exercises, hardest first."""
    found = []
    for number, item in enumerate(items, start=1):
        work = [result.exercises[item.slug] for result in results if result.exercises]
        shares = [one.score / one.max_score for one in work if one.max_score]
        mean = fmean(shares) if shares and all(map(_is_marked, work)) else None
        outcomes = Counter(map(_outcome, work))
        ordered = {outcome: outcomes[outcome] for outcome in OUTCOMES}
        found.append(Difficulty(number, item, mean, ordered))
    return sorted(found, key=lambda one: (one.mean is None, one.mean))


def _is_marked(work: ExerciseResult) -> bool:
    return work.by_hand or work.status != "unmarked"


def _outcome(work: ExerciseResult) -> str:
    full, part, none, blank, waiting = OUTCOMES
    if not _is_marked(work):
        return waiting
    if work.status == "correct" and not work.by_hand:
        return full
    if work.score > 0:
        return full if work.score >= work.max_score else part
    return blank if work.status == "blank" else none


def common_mistakes(items: Sequence[Item], results: Sequence[Result]) -> list[CommonMistake]:
    """The named mistakes, commonest first; a student who repeats one counts once."""
    students, places = defaultdict(set), defaultdict(list)
    for result in results:
        for slug, work in result.exercises.items():
            for name in work.mistakes:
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


def _marked_share(result: Result) -> float:
    """The share earned of the points marked so far, before any late penalty."""
    marked = [work for work in result.exercises.values() if _is_marked(work)]
    possible = sum(work.max_score for work in marked)
    return sum(work.score for work in marked) / possible if possible else 1


def needing_attention(standings: Sequence[Standing]) -> dict[str, list[tuple[Standing, str]]]:
    """Students to look at or talk to, each with a remark, the most pressing reason first."""
    noted = [(standing, " ".join(standing.result.notes)) for standing in standings]
    low = [standing for standing in standings if _marked_share(standing.result) < LOW_MARK]
    low.sort(key=lambda standing: _marked_share(standing.result))
    groups = {
        "Could not be graded": [
            (s, why) for s, why in noted if s.result.status == "could-not-grade"
        ],
        "Flagged for a look": [(s, why) for s, why in noted if s.result.flagged],
        "Under half of what has been marked": [(s, _trouble(s.result)) for s in low],
        "Handed in nothing": [(s, "") for s in standings if s.result.status == "missing"],
    }
    return {reason: group for reason, group in groups.items() if group}


def _trouble(result: Result) -> str:
    """What cost a student their marks."""
    work = result.exercises.values()
    blank = sum(one.status == "blank" for one in work)
    mistakes = Counter(name for one in work for name in one.mistakes).most_common(3)
    remarks = [f"Left {blank} of {len(work)} blank."] if blank else []
    remarks += [f"Mistakes: {', '.join(name for name, _ in mistakes)}."] if mistakes else []
    return " ".join(remarks)
