"""From what an instructor names on the command line to exercises, their points and their draws."""

import difflib
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass, replace
from fractions import Fraction

from polytutor import lessons
from polytutor.checking import vetting
from polytutor.checking.exercise import Exercise, Givens
from polytutor.checking.question import Question
from polytutor.checking.templates import literal
from polytutor.editions.graded import RESERVED_NAMES, Item
from polytutor.errors import InputError
from polytutor.lessons import Lesson
from polytutor_autograder.assigning.own_lessons import (
    exercises_of,
    faults,
    find_lesson,
    is_own,
    own_slugs,
    plain_name,
)
from polytutor_autograder.course import Course

MOST_POINTS = 10_000
# A cell's id may have 64 characters, and ours add up to 7 to the slug.
_SLUG = re.compile(r"[A-Za-z0-9_-]{1,57}")

# A short paper gets large banks, since it has few exercises with which to tell students apart.
DRAWS_A_PAPER = 250
FEWEST_DRAWS = 12
REPEATS_TO_STOP = 10


@dataclass(frozen=True)
class Chosen:
    """An exercise picked for an assignment, and its points."""

    lesson: Lesson
    exercise: Exercise
    points: float


def choose(course: Course, names: Sequence[str], total: float | None = None) -> list[Chosen]:
    """Find what each `lesson`, `lesson/exercise` or `exercise` means; `=N` sets its points.

    An exercise named twice is set once, in its first place and with the last points given.
    """
    chosen: dict[tuple[str, str], Chosen] = {}
    for name in (word for text in names for word in re.findall(r"(?:=\d+,\d|[^\s,])+", text)):
        name, has_points, number = name.partition("=")
        lesson, exercises = _find(course, name)
        for exercise in exercises:
            place = (lesson.slug, exercise.slug)
            if place not in chosen:
                chosen[place] = Chosen(lesson, exercise, _own_points(course, lesson, exercise))
            if has_points:
                chosen[place] = replace(chosen[place], points=_points(number))
    picked = list(chosen.values())
    if not picked:
        raise InputError("There is no exercise in that. `polytutor list` shows the lessons.")
    if total is None:
        return picked
    shares = share_out(_points(total), [choice.points for choice in picked])
    return [replace(choice, points=share) for choice, share in zip(picked, shares, strict=True)]


def clashes(questions: Sequence[Question]) -> Iterator[str]:
    """Say why these questions could not share a notebook."""
    slugs: set[str] = set()
    owners = dict.fromkeys(RESERVED_NAMES, "the notebook itself")
    for question in questions:
        if not _SLUG.fullmatch(question.slug):
            yield f"the slug {question.slug!r} must be up to 57 plain letters, digits and hyphens"
        if question.slug in slugs:
            yield f"two exercises are called {question.slug}"
        slugs.add(question.slug)
        for name in (part.name for part in question.parts):
            if name in owners:
                yield f"{owners[name]} and {question.slug} both use the name `{name}`"
            owners[name] = question.slug


def share_out(total: float, weights: Sequence[float]) -> list[float]:
    """Split a total in proportion, into quarter points where it can, so that the sum is exact.

    >>> share_out(10, [1, 1, 1]), share_out(100, [2, 1, 1])
    ([3.5, 3.25, 3.25], [50.0, 25.0, 25.0])
    """
    whole = Fraction(str(total))
    shares = [whole * Fraction(weight) / sum(map(Fraction, weights)) for weight in weights]
    if all((share * 100).denominator == 1 for share in shares) and sum(map(float, shares)) == total:
        return [float(share) for share in shares]
    unit = Fraction(1, 4)
    while unit > min(shares):
        unit /= 2
    rounded = [share // unit * unit for share in shares]
    for place in sorted(range(len(shares)), key=lambda place: rounded[place] - shares[place]):
        rounded[place] += min(unit, whole - sum(rounded))
    return [float(share) for share in rounded]


def draw_items(
    chosen: Sequence[Chosen], seed: str, personal: bool
) -> tuple[tuple[Item, ...], dict[str, list[str]]]:
    """Draw one set of numbers for the class, or a bank for each exercise, with their givens."""
    size = max(DRAWS_A_PAPER // len(chosen), FEWEST_DRAWS) if personal else 1
    items, givens = [], {}
    for choice in chosen:
        lesson, slug = choice.lesson, choice.exercise.slug
        with chdir(lesson.folder):
            bank, drawn = zip(*_draws(choice.exercise, seed, size), strict=True)
        items.append(Item(bank, choice.points, lesson.slug, lesson.section_of(slug)))
        givens[slug] = [*map(_as_source, drawn)]
    if clash := next(clashes([item.bank[0] for item in items]), None):
        raise InputError(f"These cannot be assigned together: {clash}. Rename one or leave it out.")
    return tuple(items), givens


def _draws(exercise: Exercise, seed: str, size: int) -> list[tuple[Question, Givens]]:
    """So many different draws, or as many as the exercise has, which all fit one answer cell."""
    draws: dict[tuple[str, str], tuple[Question, Givens]] = {}
    first, repeats = None, 0
    for number in itertools.count():
        question, givens = vetting.draw_with_givens(exercise, f"{seed} {number}", like=first)
        first, asked = first or question, (question.prompt, question.setup)
        repeats = repeats + 1 if asked in draws else 0
        draws.setdefault(asked, (question, givens))
        if len(draws) == size or repeats == REPEATS_TO_STOP:
            break
    return [*draws.values()]


def _as_source(givens: Givens) -> str:
    try:
        return literal(dict(givens))
    except ValueError:  # A hidden given may be any object. `amend` then goes by the set-up.
        return ""


def _own_points(course: Course, lesson: Lesson, exercise: Exercise) -> float:
    """What the author made an exercise worth; one of the course's own is vetted first."""
    if is_own(course, lesson) and (found := faults(lesson, exercise, draws=3)):
        raise InputError(
            f"{lesson.slug}/{exercise.slug} is not ready to assign: {found[0]}. "
            f"For all of its faults, run: polytutor-course vet {lesson.slug}"
        )
    return float(exercise.points)


def _find(course: Course, name: str) -> tuple[Lesson, Sequence[Exercise]]:
    name = plain_name(name)
    lesson_name, _, slug = name.lower().partition("/")
    known = [*own_slugs(course), *lessons.SLUGS]
    if slug or lesson_name.isdecimal() or lesson_name in map(str.lower, known):
        searched = [find_lesson(course, lesson_name)]
        if not slug:
            return searched[0], exercises_of(searched[0])
    else:
        slug, searched = lesson_name, [find_lesson(course, each) for each in dict.fromkeys(known)]
    holders = [lesson for lesson in searched if slug in map(str.lower, lesson.exercise_slugs)]
    if len(holders) > 1:
        raise InputError(f"Say which: {' or '.join(f'{each.slug}/{slug}' for each in holders)}.")
    if not holders:
        slugs = [each for lesson in searched for each in lesson.exercise_slugs]
        close = difflib.get_close_matches(slug, [*known, *slugs], n=1)
        listed = slugs if "/" in name else known
        advice = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(listed)}."
        raise InputError(f"There is no lesson or exercise {name!r}. {advice}")
    return holders[0], [each for each in exercises_of(holders[0]) if each.slug.lower() == slug]


def _points(number: str | float) -> float:
    try:
        points = float(number)
    except ValueError:
        points = math.nan
    if not 0.01 <= points <= MOST_POINTS:
        raise InputError(f"Points must be a number from 0.01 to {MOST_POINTS}, not {number!r}.")
    return points
