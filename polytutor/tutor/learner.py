"""What the record says of a student: how each question went, and how well each skill is known."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from functools import cache
from pathlib import Path
from typing import Literal

from fsrs import Card, Rating, Scheduler

from polytutor.editions.files import is_workbook
from polytutor.live import current_shell
from polytutor.tutor.record import Event, Record, workbook_folder
from polytutor.tutor.skills import SKILL_OF, Skill

Level = Literal["new", "weak", "learning", "mastered"]

# Mastery is Page's CUSUM test between a guesser and a student who is right nine times in ten.
# Its evidence is their log likelihood ratio: three typed answers reach the threshold, or nine
# choices of one in four, and a guesser gets there about once in e^11 = 60,000 questions.
RIGHT_IF_MASTERED = 0.9
EVIDENCE_NEEDED = 11
MOST_EVIDENCE = 12  # so that one miss takes mastery away, and one right answer restores it
DAYS_NEEDED = 2

# Strength is the share of first tries that were right, with each counting less than the next.
FADING = 0.85
PRIOR_RIGHT, PRIOR_TRIES = 1, 1.5
WEAK_BELOW = 0.58

PLACEMENT = "placement"  # begins the seed of each question in the placement test

_SCHEDULER = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)


@dataclass(slots=True)
class QuestionHistory:
    """What has happened to an exercise with one set of numbers."""

    answers: set[str] = field(default_factory=set)
    latest: Event | None = None
    solved: bool = False
    hinted: bool = False
    solution_seen: bool = False

    @property
    def tried(self) -> bool:
        """Whether the first try is over, by an answer or by a look at the solution."""
        return bool(self.answers) or self.solution_seen

    @property
    def finished(self) -> bool:
        """Whether the question has been solved or given up."""
        return self.solved or self.solution_seen


@dataclass
class ExerciseHistory:
    """What has happened to an exercise, whatever its numbers."""

    attempts: int = 0
    unaided: bool = False
    """Whether the first attempt was right, with no hint or solution before it."""
    helped: bool = False
    """Whether a hint or a solution has ever been shown."""
    solution_seen_on: date | None = None
    last_turn: int = 0
    open_mistakes: set[str] = field(default_factory=set)
    """Made here since a fresh question was last right at the first try, with no hint."""


@dataclass
class Standing:
    """How well one skill is known."""

    right: float = 0
    tries: float = 0
    evidence: float = 0
    days_right: set[date] = field(default_factory=set)
    last_turn: int = 0
    card: Card | None = None
    last_rating: Rating | None = None
    practised_on: date | None = None
    """The last day on which a fresh question was tried."""

    @property
    def strength(self) -> float:
        """An estimate of the chance that the next first try is right."""
        return (self.right + PRIOR_RIGHT) / (self.tries + PRIOR_TRIES)

    @property
    def level(self) -> Level:
        """The standing in one word."""
        if self.evidence >= EVIDENCE_NEEDED and len(self.days_right) >= DAYS_NEEDED:
            return "mastered"
        if not self.tries:
            return "new"
        return "weak" if self.strength < WEAK_BELOW else "learning"

    @property
    def review_on(self) -> date | None:
        """The day of the next review, once the skill has been tried."""
        return self.card.due.date() if self.card else None

    @property
    def reviewed_on(self) -> date | None:
        """The last day on which the skill was tried."""
        return self.card.last_review.date() if self.card and self.card.last_review else None

    def is_due(self, today: date) -> bool:
        """Whether the day of the next review has come."""
        return self.review_on is not None and self.review_on <= today

    def add_first_try(self, credit: float) -> None:
        """Update the strength with a try that was right (1), half right, or wrong (0)."""
        self.right = FADING * self.right + credit
        self.tries = FADING * self.tries + 1

    def review(self, rating: Rating, day: date) -> None:
        """Set the next review, at the day's first try and again at any new lapse."""
        is_new_lapse = rating == Rating.Again and self.last_rating != Rating.Again
        if day != self.reviewed_on or is_new_lapse:
            # Reviews go by the student's calendar, so each is put at the start of its day.
            moment = datetime.combine(day, time(), UTC)
            self.card, _ = _SCHEDULER.review_card(self.card or Card(card_id=0), rating, moment)
            self.last_rating = rating

    def add_evidence(self, right: bool, chance: float, day: date) -> None:
        """Weigh a first try at a fresh question, which a guess gets right with this chance."""
        if right:
            self.evidence += math.log(RIGHT_IF_MASTERED / chance)
            self.days_right.add(day)
        else:
            self.evidence += math.log(1 - RIGHT_IF_MASTERED)
        self.evidence = min(max(self.evidence, 0), MOST_EVIDENCE)
        if not self.evidence:
            self.days_right.clear()


class Learner:
    """A student, as far as their record goes."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.record = Record(folder)
        self.questions = defaultdict[tuple[str, str], QuestionHistory](QuestionHistory)
        """By exercise and numbers, as an event names them."""
        self.exercises = defaultdict[str, ExerciseHistory](ExerciseHistory)
        self.skills = defaultdict[Skill, Standing](Standing)
        self.mistakes = defaultdict[str, set[tuple[str, str]]](set)
        """The questions in which each mistake was made."""
        self.papers: dict[str, Event] = {}
        """Each paper's first marking, oldest first."""
        self.checklists: dict[tuple[str, str], Event] = {}
        """The latest ticks of each written question."""
        self.placement: dict[str, bool] = {}
        """Whether each exercise of the placement test was right."""
        self.last_in_lesson = ""
        """The exercise last tried with its lesson's own numbers."""
        self.turn = 0
        """How many first tries there have been; a `last_turn` is a value of this."""
        self.events_taken = 0
        self.catch_up()

    def add(self, event: Event) -> None:
        """Record an event, and take it into account."""
        self.record.add(event)
        self.catch_up()

    def catch_up(self) -> None:
        """Take in what has been recorded since last time, by this kernel or another."""
        for event in self.record.new_events():
            self.events_taken += 1
            if event.kind == "paper":
                self.papers.setdefault(event.question, event)
            elif event.kind == "pass":
                self.placement.setdefault(event.exercise, False)
            elif event.kind == "checklist":
                self.checklists[event.exercise, event.question] = event
            else:
                self._take_work(event)

    def _take_work(self, event: Event) -> None:
        """Take in an answer, a hint or a look at the solution."""
        question = self.questions[event.exercise, event.question]
        exercise = self.exercises[event.exercise]
        if event.kind != "hint" and not question.tried and event.exercise in SKILL_OF:
            self._take_first_try(event, question, exercise)
        if event.kind == "hint":
            question.hinted = exercise.helped = True
        elif event.kind == "solution":
            question.solution_seen = exercise.helped = True
            exercise.solution_seen_on = event.time.date()
        elif event.kind == "answer":
            question.latest = event
            question.solved |= event.status == "correct"
            if event.answer not in question.answers:
                question.answers.add(event.answer)
                self._take_attempt(event, exercise)

    def _take_attempt(self, event: Event, exercise: ExerciseHistory) -> None:
        if not exercise.attempts:
            exercise.unaided = event.status == "correct" and not exercise.helped
        exercise.attempts += 1
        exercise.open_mistakes.update(event.mistakes)
        for name in event.mistakes:
            self.mistakes[name].add((event.exercise, event.question))

    def _take_first_try(
        self, event: Event, question: QuestionHistory, exercise: ExerciseHistory
    ) -> None:
        standing, day = self.skills[SKILL_OF[event.exercise]], event.time.date()
        credit = {"correct": 0.5 if question.hinted else 1, "wrong-form": 0.5}.get(event.status, 0)
        # An answer may be copied from a solution read today: it is right, but shows no memory.
        unaided = credit == 1 and exercise.solution_seen_on != day
        rating = Rating.Good if unaided else Rating.Hard if credit else Rating.Again
        if event.question.startswith(PLACEMENT):
            self.placement.setdefault(event.exercise, unaided)
            if not unaided:
                return  # what has not been taught yet is not a weakness
        self.turn += 1
        standing.last_turn = exercise.last_turn = self.turn
        standing.add_first_try(credit)
        standing.review(rating, day)
        if not event.question:
            self.last_in_lesson = event.exercise
            return
        standing.practised_on = day
        if unaided or not credit:
            standing.add_evidence(unaided, event.chance, day)
        if credit == 1:
            exercise.open_mistakes.clear()


def learner_here() -> Learner:
    """The student whose workbook this kernel runs in, up to date.

    A script that is run outside any workbook has a new one, and leaves no file behind.
    """
    folder = workbook_folder(Path.cwd())
    if folder is None or not (current_shell() or is_workbook(folder)):
        return Learner(None)
    learner = _learner_of(folder)
    learner.catch_up()
    return learner


@cache
def _learner_of(folder: Path) -> Learner:
    return Learner(folder)
