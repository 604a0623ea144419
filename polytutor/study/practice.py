"""Practice in place: the questions that the tutor chooses, and those of the placement test."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain, count
from random import Random

from polytutor.checking.question import Question
from polytutor.editions.practice import needs_code
from polytutor.live import in_notebook
from polytutor.study.controls import Drill, Turn
from polytutor.study.errors import explain_errors
from polytutor.study.feedback import Note, card, show
from polytutor.study.places import Place
from polytutor.study.posed import Posed
from polytutor.study.warming import warm_up
from polytutor.study.widgets import show_widget
from polytutor.tutor import planning, record
from polytutor.tutor.learner import PLACEMENT, Learner, learner_here
from polytutor.tutor.skills import SKILL_OF, Skill, exercises_named

_STILL = "**Practice.** Run this cell to be asked a question with new numbers."


def practice(topic: str | int | None = None) -> Note:
    """Ask fresh questions one at a time, on what is due or weak, or else on a lesson or skill.

    Outside Jupyter it prints one question, and the code that checks its answer.
    """
    turns = practice_turns(learner_here(), [] if topic is None else exercises_named(topic))
    first = next(turns)
    if not in_notebook():
        question = first.posed.question
        return show(
            f"{first.heading}\n\n**{question.title}**\n\n{question.prompt}\n\n"
            f"```python\n{first.posed.cell()}\n```"
        )
    explain_errors()
    show_widget(Drill(chain([first], turns)), card(_STILL))
    warm_up()
    return Note(_STILL)


def practice_turns(
    learner: Learner, among: Sequence[str] = (), first: Skill | None = None
) -> Iterator[Turn]:
    """Questions without end on these exercises or, with none, on all that the student has met.

    `first` is a skill to begin with, which must have an exercise among those.
    """
    rng, asked, reviews_note = Random(), list[str](), ""
    for number in count(1):
        learner.catch_up()
        today = record.now().date()
        pool = among or planning.exercises_met(learner)
        choices = (
            [slug for slug in pool if SKILL_OF[slug] == first] if first and not asked else pool
        )
        pick = planning.pick_practice(learner, choices, today, rng, asked)
        asked.append(pick.exercise)
        posed = Posed.fresh(
            learner, Place.of(pick.exercise), partial(_gives_room_for, pick.mistakes)
        )
        due = [s for s in planning.due_skills(learner, today) if set(s.exercises) & set(pool)]
        if due or reviews_note:
            reviews_note = f"{len(due)} left to review" if due else "**Today's reviews are done**"
        labels = [f"Question {number}", SKILL_OF[pick.exercise].name, pick.reason, reviews_note]
        yield Turn(posed, " · ".join(filter(None, labels)))


def _gives_room_for(mistakes: Collection[str], question: Question) -> bool:
    """Whether one of the mistakes, if there are any, is known to give a wrong answer here.

    A slip such as a lost sign is never listed, and shows in whichever question the search ends on.
    """
    possible = {mistake.name for part in question.parts for mistake in part.mistakes}
    return not mistakes or not possible.isdisjoint(mistakes)


def placement_turns(learner: Learner) -> Iterator[Turn]:
    """What is left of the placement test."""
    while slug := planning.placement_question(learner):
        posed = Posed.fresh(
            learner, Place.of(slug), lambda q: not needs_code(q), prefix=f"{PLACEMENT} "
        )
        heading = (
            f"Placement test · Question {len(learner.placement) + 1} of at most "
            f"{len(planning.PLACEMENT_TEST)} · Your first answer counts"
        )
        yield Turn(posed, heading, on_pass=partial(posed.record, "pass"))
