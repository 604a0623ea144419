"""Simulated learners: made-up students whose chance of a right answer is set for each skill."""

from datetime import UTC, datetime, timedelta
from itertools import count

from polytutor.tutor import planning
from polytutor.tutor.record import Event
from polytutor.tutor.skills import SKILL_OF

START = datetime(2027, 3, 1, 12, tzinfo=UTC)
_serial = count()


def day(number):
    return START + timedelta(days=number)


def answer(slug, right, when=START, question=None, chance=0.02, mistakes=()):
    """An answer to a question that has not been asked before, unless one is named."""
    serial = str(next(_serial))
    return Event(
        "answer",
        slug,
        serial if question is None else question,
        when,
        answer=serial,
        status="correct" if right else "wrong",
        score=int(right),
        chance=chance,
        mistakes=mistakes,
    )


def work_lessons(learner, knows, rng, when=START, slugs=SKILL_OF):
    """Each exercise with its lesson's own numbers, until it is right."""
    for slug in slugs:
        if rng.random() >= knows(SKILL_OF[slug]):
            learner.add(answer(slug, False, when, question=""))
        learner.add(answer(slug, True, when, question=""))


def practise(learner, knows, rng, questions, when=START):
    """The picks of one sitting, each answered once."""
    picks = []
    for _ in range(questions):
        asked = [pick.exercise for pick in picks]
        among = planning.exercises_met(learner)
        picks.append(pick := planning.pick_practice(learner, among, when.date(), rng, asked))
        learner.add(answer(pick.exercise, rng.random() < knows(SKILL_OF[pick.exercise]), when))
    return picks
