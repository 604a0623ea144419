"""The `wb` of a notebook: check, hint, solution, again and progress."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from fractions import Fraction
from typing import Any

from polytutor import lessons
from polytutor.checking import Verdict, Written, vetting
from polytutor.checking.exercise import Exercise, Givens
from polytutor.checking.question import Marks, Question
from polytutor.editions.practice import answer_source
from polytutor.notation.parser import parse
from polytutor.study.errors import explain_errors
from polytutor.study.feedback import (
    OUTCOMES,
    Note,
    show,
    show_picture,
    verdict_text,
)

_GAVE_NONE = (
    "Your answer is `None`, which is all that `print(...)` and `plt.show()` give back. "
    "Assign the value itself, or the axes."
)


@dataclass(frozen=True, repr=False)
class Feedback(Note):
    """What a check said, with the status, score and verdicts behind it."""

    status: str
    score: Fraction
    verdicts: Mapping[str, Verdict]


class _NoSuchExercise(ValueError):
    """A mistyped name, which Jupyter reports in one line."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@dataclass
class _Entry:
    """Where a student stands on one exercise."""

    lesson: lessons.Lesson
    exercise: Exercise
    own: Question
    current: Question
    marks: Marks
    """For the notebook's own numbers; practice on new ones never changes them."""
    hints_seen: int = 0
    round: int = 0
    rounds_solved: set[int] = field(default_factory=set)


class Workbook:
    """Checks the answers in one notebook, and remembers how far the student has got."""

    def __init__(self, items: Sequence[tuple[lessons.Lesson, Exercise, Givens]]) -> None:
        self._entries = {}
        for lesson, exercise, givens in items:
            own = exercise.pose(givens)
            self._entries[exercise.slug] = _Entry(lesson, exercise, own, own, own.mark({}))
        explain_errors()
        parse("1", "maths")  # builds the grammar now, so that no check waits for it

    def __repr__(self) -> str:
        return f"<Workbook: {', '.join(self._entries)}>"

    def check(self, slug: str, /, *answers: Any, **named: Any) -> Feedback:
        """Judge an answer, or one for each part in order or by name, and say what to make of it."""
        entry = self._entry(slug)
        question = entry.current
        captured = question.capture(_by_name(question, answers) | named)
        marks = question.mark(captured)
        if question is entry.own:
            entry.marks = marks
        elif marks.status == "correct":
            entry.rounds_solved.add(entry.round)
        feedback = self._respond(entry, captured, marks)
        if any(answer is None for answer in answers):
            show(_GAVE_NONE)
        return feedback

    def hint(self, slug: str) -> Note:
        """Show one more hint than last time."""
        entry = self._entry(slug)
        hints = entry.current.hints
        entry.hints_seen = min(entry.hints_seen + 1, len(hints))
        lines = [
            f"**Hint {number} of {len(hints)}.** {hint}"
            for number, hint in enumerate(hints[: entry.hints_seen], start=1)
        ]
        if entry.hints_seen < len(hints):
            return show("\n\n".join([*lines, "Run this again for the next hint."]))
        return show("\n\n".join([*lines, f'For the whole working: `wb.solution("{slug}")`']))

    def solution(self, slug: str) -> Note:
        """Show the working, in words and in code."""
        question = self._entry(slug).current
        if question.written:
            return show(_model_answer(question))
        steps = [f"{part.working}\n\n```python\n{part.code}\n```" for part in question.parts]
        closing = f'Now try it with new numbers: `wb.again("{slug}")`'
        return show("**Working.** " + "\n\n".join([*steps, closing]))

    def again(self, slug: str, *, original: bool = False) -> Note:
        """Pose the exercise with new numbers, or go back to the notebook's own.

        The rounds come in a fixed order, so a saved notebook still checks when it is run afresh.
        """
        entry = self._entry(slug)
        entry.round += not original
        entry.hints_seen = 0
        entry.current = entry.own if original else _next_round(entry)
        return show(
            f"**{entry.current.title}**\n\n{entry.current.prompt}\n\n"
            f"Copy this into a new cell:\n\n```python\n{answer_source(entry.current)}\n```"
        )

    def progress(self) -> Note:
        """Show every exercise's outcome, and the marks so far."""
        rows = ["| Exercise | Name | Outcome | Marks |", "|:--|:--|:--|--:|"]
        for slug, entry in self._entries.items():
            outcome = " ".join(OUTCOMES[entry.marks.status])
            if entry.rounds_solved:
                outcome += f"; solved with new numbers: {len(entry.rounds_solved)}"
            marks = f"{float(entry.marks.score):g} / {entry.own.points}"
            marks = "self-marked" if entry.own.written else marks
            rows.append(f"| {entry.own.title} | `{slug}` | {outcome} | {marks} |")
        marked = [entry for entry in self._entries.values() if not entry.own.written]
        score = sum(entry.marks.score for entry in marked)
        total = f"**{float(score):g} of {sum(entry.own.points for entry in marked)} marks.**"
        return show("\n".join([total, "", *rows]))

    def results(self, variables: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The marks as plain data; an answer that was never checked is taken from `variables`."""
        rows = []
        for slug, entry in self._entries.items():
            marks = entry.marks
            if marks.status == "blank":
                marks = entry.own.mark(entry.own.capture(variables))
            if not entry.own.written:
                rows.append(
                    {
                        "id": slug,
                        "status": marks.status,
                        "score": float(marks.score),
                        "max_score": entry.own.points,
                        "mistakes": [v.mistake for v in marks.verdicts.values() if v.mistake],
                        "unanswered": [n for n, v in marks.verdicts.items() if v.status == "blank"],
                        "lesson": entry.lesson.slug,
                        "section": entry.lesson.section_of(slug),
                    }
                )
        return rows

    def _respond(self, entry: _Entry, captured: Mapping[str, Any], marks: Marks) -> Feedback:
        question, slug = entry.current, entry.own.slug
        text = _verdicts_text(marks.verdicts)
        if question.written and marks.status == "unmarked":
            text = f"✎ **Now mark it yourself.**\n\n{_model_answer(question)}"
        elif marks.status != "correct" and question is not entry.own:
            if entry.own.mark(captured).status == "correct":
                text = "✗ **Not yet.** That answers the notebook's own numbers, not the new ones."
            text += (
                "\n\nThis was checked against the new numbers. For the notebook's own: "
                f'`wb.again("{slug}", original=True)`'
            )
        elif marks.status in ("wrong", "blank"):
            text += ("\n\n" if len(marks.verdicts) > 1 else " ") + f'Stuck? `wb.hint("{slug}")`'
        show(text)
        for verdict in marks.verdicts.values():
            show_picture(verdict)
        return Feedback(text, marks.status, marks.score, marks.verdicts)

    def _entry(self, slug: str) -> _Entry:
        spelled = str(slug).strip().lower().replace("_", "-").replace(" ", "-")
        if spelled not in self._entries:
            near = get_close_matches(spelled, self._entries, n=1)
            advice = (
                f"Did you mean {near[0]!r}?" if near else f"It has: {', '.join(self._entries)}."
            )
            raise _NoSuchExercise(f"This notebook has no exercise {slug!r}. {advice}")
        return self._entries[spelled]


class Exam(Workbook):
    """A workbook that keeps its verdicts until `polytutor check` asks for them."""

    def _respond(self, entry: _Entry, captured: Mapping[str, Any], marks: Marks) -> Feedback:
        readings = {p.name: p.key.form.read(captured[p.name]) for p in entry.current.parts}
        text = show(_verdicts_text(readings)).text
        return Feedback(text, Marks(readings, Fraction(0)).status, Fraction(0), readings)

    def progress(self) -> Note:
        """Show which questions are still to be answered."""
        left = [f"`{slug}`" for slug, e in self._entries.items() if e.marks.status == "blank"]
        return show(f"Still to answer: {', '.join(left) or 'none'}.")


def workbook(lesson: str | int) -> Workbook:
    """The workbook that checks a lesson's exercises."""
    found = lessons.load(lesson)
    return Workbook([(found, exercise, {}) for exercise in found.exercises])


def exam(paper: Mapping[str, Givens]) -> Exam:
    """The workbook of a practice paper, from the givens of each `lesson/exercise` in it."""
    items = []
    for name, givens in paper.items():
        lesson = lessons.load(name.partition("/")[0])
        exercises = {f"{lesson.slug}/{exercise.slug}": exercise for exercise in lesson.exercises}
        items.append((lesson, exercises[name], givens))
    return Exam(items)


def _next_round(entry: _Entry) -> Question:
    """A draw for the entry's round that differs from the one before, if the exercise has any."""
    for attempt in range(20):
        question = vetting.draw(entry.exercise, f"round {entry.round} {attempt}")
        if (question.prompt, question.setup) != (entry.current.prompt, entry.current.setup):
            break
    return question


def _by_name(question: Question, answers: Sequence[Any]) -> dict[str, Any]:
    """Answers under their parts' names, whether they came one by one or gathered together."""
    names = [part.name for part in question.parts]
    if len(names) == 1:
        return {names[0]: answers[0] if len(answers) == 1 else answers or None}
    # An exact type, since a subclass or a lookalike could run code of its own here.
    if len(answers) == 1 and type(answers[0]) is dict:
        return answers[0]
    if len(answers) == 1 and type(answers[0]) in (list, tuple) and len(answers[0]) == len(names):
        answers = answers[0]
    return dict(zip(names, answers, strict=False))


def _verdicts_text(verdicts: Mapping[str, Verdict]) -> str:
    several = len(verdicts) > 1
    return "\n\n".join(verdict_text(v, name if several else "") for name, v in verdicts.items())


def _model_answer(question: Question) -> str:
    key = question.parts[0].key
    assert isinstance(key, Written)
    checklist = "\n".join(f"- {item}" for item in key.checklist)
    return f"**A model answer.** {key.text}\n\nA full answer:\n\n{checklist}"
