"""A question put to the student: what is said about it, and what the tutor remembers of it."""

import hashlib
import json
import math
import secrets
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from polytutor.checking import Choice, Number, Verdict, Written, vetting
from polytutor.checking.mistake_names import TOGETHER
from polytutor.checking.question import PRELUDE, Marks, Part, Question
from polytutor.editions.practice import answer_source, workbook_name
from polytutor.study.feedback import verdict_text
from polytutor.study.places import Place
from polytutor.tutor.learner import Learner, QuestionHistory
from polytutor.tutor.record import Event, Kind, now

MOST_DRAWS, SEARCH_SECONDS = 30, 0.03  # for a question that suits, while a click waits
# How often a guess is taken to be right: at a small whole number, and at anything else typed.
SMALL_NUMBER_CHANCE, TYPED_CHANCE = 0.1, 0.02


@dataclass
class Posed:
    """A question with one set of numbers, and the student who is to answer it."""

    learner: Learner
    question: Question
    place: Place
    """The lesson's exercise that this is a form of or, in a case paper, that teaches its idea."""
    numbers: str = ""
    """What the record calls these numbers: "" for the lesson's own, a seed, or a paper's name."""
    afterword: str = ""
    """What the lesson keeps back until the question has been solved or given up."""
    hints_seen: int = field(default=0, init=False)

    @classmethod
    def draw(cls, learner: Learner, place: Place, seed: str) -> Self:
        """The fresh question on an exercise that a seed always gives."""
        return cls(learner, vetting.draw(place.exercise, seed), place, seed)

    @classmethod
    def fresh(
        cls,
        learner: Learner,
        place: Place,
        suits: Callable[[Question], bool] = lambda question: True,
        prefix: str = "",
    ) -> Self:
        """A question that has not been asked before: one that `suits`, if a few draws find one."""
        deadline = time.thread_time() + SEARCH_SECONDS
        for _ in range(MOST_DRAWS):
            posed = cls.draw(learner, place, prefix + secrets.token_hex(4))
            if suits(posed.question) or time.thread_time() > deadline:
                break
        return posed

    @property
    def history(self) -> QuestionHistory:
        """What the record holds of this question."""
        return self.learner.questions[self.question.slug, self.numbers]

    def cell(self, workbook: str = "") -> str:
        """The cell in which to answer a drawn question; with no `workbook` named, it needs none."""
        if workbook:
            return answer_source(self.question, workbook=workbook, seed=self.numbers)
        workbook = f'pt.workbook("{workbook_name(self.place.lesson)}")'
        return f"{PRELUDE}\n\n{self.cell(workbook)}"

    def remember(self, captured: Mapping[str, Any], marks: Marks) -> None:
        """Record an answer, unless it is no attempt or is the last one run again."""
        statuses = {verdict.status for verdict in marks.verdicts.values()}
        unfinished = statuses & {"blank", "unreadable"} and not statuses & {"wrong", "wrong-form"}
        answer = digest(captured)
        self.learner.catch_up()
        if unfinished or (self.history.latest and self.history.latest.answer == answer):
            return
        names = [verdict.mistake for verdict in marks.verdicts.values() if verdict.mistake]
        self.record(
            "answer",
            answer=answer,
            status=marks.status,
            score=float(marks.score),
            chance=max(math.prod(map(_chance_of_guess, self.question.parts)), TYPED_CHANCE),
            mistakes=tuple(each for name in names for each in name.split(TOGETHER)),
        )

    def record(self, kind: Kind, **details: Any) -> None:
        """Add an event about this question to the record."""
        self.learner.add(Event(kind, self.question.slug, self.numbers, **details))

    def hint(self) -> str:
        """The hints seen so far, and one more."""
        hints = self.question.hints
        if not hints:
            return "This question has no hint."
        if not self.history.hinted:
            self.record("hint")
        self.hints_seen = min(self.hints_seen + 1, len(hints))
        return "\n\n".join(
            f"**Hint {number} of {len(hints)}.** {hint}"
            for number, hint in enumerate(hints[: self.hints_seen], start=1)
        )

    def solution(self) -> str:
        """The working, which from now on counts as seen."""
        seen_on = self.learner.exercises[self.question.slug].solution_seen_on
        if not self.history.solution_seen or seen_on != now().date():
            self.record("solution")
        return "\n\n".join(filter(None, [working(self.question), self.afterword]))

    @property
    def ticked(self) -> list[str]:
        """The points of a written question's checklist that the student has ticked."""
        event = self.learner.checklists.get((self.question.slug, self.numbers))
        return [point for point in checklist(self.question) if event and point in event.ticked]

    def tick(self, points: list[str]) -> None:
        """Remember which points of the checklist the student's answer makes."""
        out_of = len(checklist(self.question))
        self.record("checklist", ticked=tuple(points), score=len(points), out_of=out_of)


def digest(data: Any) -> str:
    """A short name for some JSON, by which the same is known again."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:12]


def verdicts_text(verdicts: Mapping[str, Verdict], final: bool = False) -> str:
    """The verdict on each part, under the part's name if there are several."""
    several = len(verdicts) > 1
    return "\n\n".join(
        verdict_text(verdict, name if several else "", final) for name, verdict in verdicts.items()
    )


def working(question: Question) -> str:
    """The working in words and in code, or for a written question the model and its checklist."""
    if question.written:
        return f"{model_answer(question)}\n\n{checklist_text(question)}"
    code = [part.code for part in question.parts]
    code[0] = f"{question.stated}\n{code[0]}".lstrip()
    return "**Working.** " + "\n\n".join(
        f"{part.working}\n\n```python\n{source}\n```"
        for part, source in zip(question.parts, code, strict=True)
    )


def model_answer(question: Question, marks: Marks | None = None) -> str:
    """A written question's model answer, after any remarks on the figures that were quoted."""
    [part] = question.parts
    # The verdict's first line says only that words are not marked automatically.
    remarks = marks.verdicts[part.name].message.partition("\n")[2] if marks else ""
    return f"{remarks}\n\n**A model answer.** {part.key.text}".lstrip()


def checklist(question: Question) -> list[str]:
    """The points that a full written answer makes, each on one line."""
    key = question.parts[0].key
    return [" ".join(point.split()) for point in key.checklist] if isinstance(key, Written) else []


def checklist_text(question: Question, ticked: Collection[str] = ()) -> str:
    """A written question's checklist with the student's ticks, or "" for another question."""
    points = [f"- {'✓ ' if point in ticked else ''}{point}" for point in checklist(question)]
    return "\n".join(["A full answer:", "", *points]) if points else ""


def _chance_of_guess(part: Part) -> float:
    form = part.key.form
    if isinstance(part.key, Choice):
        return 1 / (2 ** len(form.options) - 1 if form.several else len(form.options))
    if isinstance(part.key, Number) and float(part.key.right.item()) in range(-10, 11):
        return SMALL_NUMBER_CHANCE
    return TYPED_CHANCE
