"""What a student should do next: which question to practise, and which step of the course."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from random import Random
from typing import Literal, NamedTuple

from polytutor import lessons
from polytutor.tutor.learner import Learner
from polytutor.tutor.readiness import PAPER
from polytutor.tutor.skills import SKILL_OF, SKILLS, Skill, lesson_of

# One question that can be typed for each lesson but the review, in the course's order.
PLACEMENT_TEST = (
    "fitted-mean",
    "one-unit-change",
    "predict-from-centered",
    "centered-ranges",
    "quadratic-formula",
    "move-the-vertex",
    "read-the-summary",
    "read-the-validation",
    "mean-or-man",
    "read-the-hinges",
    "read-the-poisson",
    "read-the-interaction",
    "ridge-by-hand",
)
PLACEMENT_MISSES = 3
REVIEW_LESSON = "review"

# A skill's need for practice is 1 - strength, and these are added to it.
UNTRIED_BONUS = 0.15
MISTAKE_BONUS = 0.15
JUST_ASKED_PENALTY = 0.6  # for the last skill asked; it fades with each later question
PENALTY_FADING = 0.8
JITTER = 0.05


@dataclass(frozen=True)
class Pick:
    """An exercise to practise, why it was chosen, and the mistakes that it should give room for."""

    exercise: str
    reason: str
    mistakes: Collection[str] = ()


def pick_practice(
    learner: Learner, among: Sequence[str], today: date, rng: Random, asked: Sequence[str] = ()
) -> Pick:
    """Choose by turns what is due and what is weak, and avoid the exercises just `asked`."""
    skills = list(dict.fromkeys(SKILL_OF[slug] for slug in among))
    last = SKILL_OF[asked[-1]] if asked else None
    skills = [skill for skill in skills if skill != last] or skills
    due = [skill for skill in skills if learner.skills[skill].is_due(today)]
    weak = [skill for skill in skills if learner.skills[skill].level == "weak"]
    reviewing = bool(due) and (len(asked) % 2 == 0 or not weak)
    skill = max(
        due if reviewing else skills, key=lambda s: _need(learner, s) + JITTER * rng.random()
    )

    def priority(slug: str) -> tuple[bool, bool, int, float]:
        history = learner.exercises[slug]
        return slug not in asked[-2:], bool(history.open_mistakes), -history.last_turn, rng.random()

    slug = max((slug for slug in skill.exercises if slug in among), key=priority)
    mistakes = frozenset(learner.exercises[slug].open_mistakes)
    reasons = {
        "You slipped on this before": mistakes,
        "Due for review": skill in due,
        "This needs work": skill in weak,
    }
    return Pick(slug, next((text for text, holds in reasons.items() if holds), ""), mistakes)


def _need(learner: Learner, skill: Skill) -> float:
    standing = learner.skills[skill]
    if not standing.tries:
        return 1 - standing.strength + UNTRIED_BONUS
    slipped = any(learner.exercises[slug].open_mistakes for slug in skill.exercises)
    just_asked = JUST_ASKED_PENALTY * PENALTY_FADING ** (learner.turn - standing.last_turn)
    return 1 - standing.strength + MISTAKE_BONUS * slipped - just_asked


def exercises_met(learner: Learner) -> list[str]:
    """What practice may ask: what has been tried, and the lessons begun or placed out of.

    Someone who has been to no lesson has come only to practise, and may be asked anything. One who
    has met nothing, but has missed in the placement test, is asked about the first lesson.
    """
    begun = {lesson_of(slug).slug for slug in SKILL_OF if learner.questions[slug, ""].tried}
    if not begun and not learner.placement:
        return list(SKILL_OF)
    skipped = skipped_lessons(learner)
    taught = {s for s in SKILLS if learner.skills[s].tries or s.lesson.slug in skipped}
    met = [
        slug
        for slug, skill in SKILL_OF.items()
        if learner.exercises[slug].last_turn
        or (lesson_of(slug).slug in begun | skipped and skill in taught)
    ]
    return met or [slug for slug in SKILL_OF if lesson_of(slug).slug == lessons.SLUGS[0]]


def placement_question(learner: Learner) -> str | None:
    """The next exercise of the placement test, or None once it is over."""
    if sum(not right for right in learner.placement.values()) >= PLACEMENT_MISSES:
        return None
    return next((slug for slug in PLACEMENT_TEST if slug not in learner.placement), None)


def skipped_lessons(learner: Learner) -> set[str]:
    """The lessons that the placement test lets a student skip."""
    skipped = {lesson_of(slug).slug for slug, right in learner.placement.items() if right}
    if skipped.issuperset(lessons.SLUGS[: lessons.SLUGS.index(REVIEW_LESSON)]):
        skipped.add(REVIEW_LESSON)
    return skipped


def due_skills(learner: Learner, today: date) -> list[Skill]:
    """The skills whose review has come."""
    return [skill for skill in SKILLS if learner.skills[skill].is_due(today)]


class Recurring(NamedTuple):
    """A mistake, in how many questions it was made, and an exercise where it is still open."""

    name: str
    times: int
    exercise: str


def recurring_mistakes(learner: Learner) -> list[Recurring]:
    """The open mistakes that were made in several questions, the commonest first."""
    still_open = {name: slug for slug in SKILL_OF for name in learner.exercises[slug].open_mistakes}
    found = (
        Recurring(name, len(learner.mistakes[name]), slug) for name, slug in still_open.items()
    )
    return sorted((m for m in found if m.times > 1), key=lambda m: (-m.times, m.name))


@dataclass(frozen=True)
class Step:
    """The one thing to do next."""

    action: Literal["lesson", "practice", "paper", "case"]
    words: str
    lesson: str = ""
    exercise: str = ""
    """Where to pick the lesson up, if it has been begun."""
    skill: Skill | None = None
    """What practice must begin with, if the words promise that."""


def next_step(learner: Learner, today: date) -> Step:
    """Reviews come first, then the lesson in hand, weak skills, a new lesson, and then papers."""
    if due := due_skills(learner, today):
        what = f"“{due[0].name}”, which is" if len(due) == 1 else f"the {len(due)} skills that are"
        return Step("practice", f"Review {what} due")
    lesson = _next_lesson(learner)
    if lesson and lesson.exercise:
        return lesson
    for skill in SKILLS:
        standing = learner.skills[skill]
        taught = learner.questions[skill.exercises[0], ""].tried or not lesson
        if standing.level == "weak" and taught and standing.practised_on != today:
            return Step("practice", f"Practice “{skill.name}”, which needs work", skill=skill)
    if lesson:
        return lesson
    last = next(reversed(learner.papers.values()), None)
    if last and last.time.date() == today:
        return Step("practice", "Practice with new numbers")
    if last and last.question.startswith(PAPER):
        return Step("case", "Sit a case paper, which is answered in writing")
    return Step("paper", "Sit a practice paper")


def _next_lesson(learner: Learner) -> Step | None:
    """The first unfinished lesson from the one last worked in, going round to any passed over."""
    current = lesson_of(learner.last_in_lesson).slug if learner.last_in_lesson else lessons.SLUGS[0]
    start, skipped = lessons.SLUGS.index(current), skipped_lessons(learner)
    for slug in lessons.SLUGS[start:] + lessons.SLUGS[:start]:
        lesson = lessons.load(slug)
        own = {
            each: learner.questions[each, ""] for each in lesson.exercise_slugs if each in SKILL_OF
        }
        begun = any(history.tried for history in own.values())
        left = [each for each, history in own.items() if not history.finished]
        name = f"lesson {lessons.SLUGS.index(slug) + 1}, “{lesson.title}”"
        if not begun and slug not in skipped:
            return Step("lesson", f"Start {name}", slug)
        if begun and left and (left := _in_saved_copy(learner, slug, left)):
            untried = [each for each in left if not own[each].tried]
            return Step("lesson", f"Carry on with {name}", slug, (untried or left)[0])
    return None


def _in_saved_copy(learner: Learner, lesson: str, slugs: list[str]) -> list[str]:
    """Those of the exercises that the student's copy has, since it may be from an older release."""
    if learner.folder:
        with suppress(OSError):
            saved = (learner.folder / lessons.file_name(lesson)).read_bytes()
            return [slug for slug in slugs if slug.encode() in saved]
    return slugs
