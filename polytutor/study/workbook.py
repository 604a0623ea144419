"""The `wb` of a lesson: check, hint, solution, again and progress."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

from polytutor import lessons
from polytutor.checking import Verdict
from polytutor.checking.diagnosis import rules
from polytutor.checking.question import Marks, Question
from polytutor.editions.practice import (
    FIRST_EDITION_LENGTHS,
    answer_source,
    printed_number,
    workbook_name,
)
from polytutor.errors import InputError
from polytutor.live import current_shell, in_notebook
from polytutor.notation.parser import parse
from polytutor.study import reports
from polytutor.study.entry import Entry, follow_cells, running_cell
from polytutor.study.errors import explain_errors
from polytutor.study.feedback import Note, card, show, show_picture
from polytutor.study.overview import standing_note, unsaved_note
from polytutor.study.places import Place, home_link
from polytutor.study.posed import Posed, checklist_text, model_answer, verdicts_text
from polytutor.tutor.learner import Learner, learner_here

_GAVE_NONE = (
    "Your answer is `None`, which is all that `print(...)` and `plt.show()` give back. "
    "Assign the value itself, or the axes."
)
_MOST_REDRAWS = 20  # for a round that differs from the one before


@dataclass(frozen=True, repr=False)
class Feedback(Note):
    """What a check said, with the status, score and verdicts behind it."""

    status: str
    score: Fraction
    verdicts: Mapping[str, Verdict]


class _NoSuchExercise(InputError):
    """A mistyped name, which Jupyter reports in one line."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Workbook:
    """Checks the answers in one notebook. An exercise is named by its slug or printed number.

    The notebook holds the first `length` of the entries, and any other that it checks.
    """

    def __init__(
        self, learner: Learner, entries: Sequence[Entry], length: int | None = None
    ) -> None:
        self._learner = learner
        self._entries = {entry.question.slug: entry for entry in entries}
        self._length = len(entries) if length is None else length
        explain_errors()
        follow_cells()
        if shell := current_shell():
            shell.events.register("post_run_cell", _after_cell)
        # The grammar and the rules of diagnosis are read now, so that no check waits for them.
        parse("1", "maths")
        rules.listed()

    def __repr__(self) -> str:
        return f"<Workbook: {', '.join(entry.question.slug for entry in self.entries)}>"

    @property
    def entries(self) -> list[Entry]:
        """The exercises that this notebook holds."""
        placed = enumerate(self._entries.values())
        return [e for place, e in placed if place < self._length or e.captured is not None]

    def check(self, name: str, /, *answers: Any, seed: str = "", **named: Any) -> Feedback:
        """Judge an answer, or one for each part in order or by name, and say what to make of it.

        `seed` names new numbers, in a cell made for practice.
        """
        entry, cell = self._entry(name), running_cell()
        entry.last_cell = cell
        entry.latest = posed = entry.with_seed(str(seed)) if seed else self._meant(entry)
        captured, marks = _mark(posed.question, answers, named)
        if posed is entry.own:
            entry.keep(captured, marks, cell)
            feedback = self._respond_to_own(entry, captured, marks)
        elif posed is entry.again and not seed and marks.status != "correct":
            feedback = self._respond_after_again(entry, posed, answers, named)
        else:
            feedback = self._respond(posed, captured, marks)
        if any(answer is None for answer in answers):
            show(_GAVE_NONE)
        return feedback

    def hint(self, name: str) -> Note:
        """Show one more hint than last time."""
        posed = self._entry(name).latest
        hints = posed.hint()
        if posed.hints_seen < len(posed.question.hints):
            return show(f"{hints}\n\nRun this again for the next hint.")
        return show(f'{hints}\n\nFor the whole working: `wb.solution("{posed.question.slug}")`')

    def solution(self, name: str) -> Note:
        """Show the working, in words and in code."""
        entry = self._entry(name)
        return show(entry.latest.solution() + self._after_solution(entry))

    def again(self, name: str, *, original: bool = False) -> Note:
        """Pose the exercise with new numbers, or go back to the notebook's own.

        The rounds come in a fixed order, so a saved notebook still checks when it is run afresh.
        """
        entry = self._entry(name)
        entry.again = None if original else _next_round(entry)
        entry.latest = posed = entry.again or entry.own
        # A case paper's task is practised with a lesson's exercise, which this `wb` lacks.
        workbook = "wb" if posed.question.slug in self._entries else ""
        source = answer_source(posed.question) if original else posed.cell(workbook)
        text = (
            f"**{posed.question.title}**\n\n{posed.question.prompt}\n\n"
            f"Copy this into a new cell:\n\n```python\n{source}\n```"
        )
        if original or not in_notebook():
            return show(text)
        from polytutor.study.controls import Drill, Turn, more_like
        from polytutor.study.widgets import show_widget

        show_widget(Drill(chain([Turn(posed, "New numbers")], more_like(posed))), card(text))
        return Note(text)

    def progress(self) -> Note:
        """Show every exercise's outcome, and the marks so far."""
        self._learner.catch_up()
        table = reports.progress_table(self.entries)
        return show(f"{table}\n\n{home_link(self._learner)}".strip())

    def results(self, variables: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The marks as plain data; an answer that was never checked is taken from `variables`."""
        for entry in self.entries:
            entry.take_unchecked(variables)
        return [entry.as_data() for entry in self.entries if not entry.question.written]

    def report(self) -> str:
        """What `polytutor check` says of each exercise, as Markdown."""
        return reports.lesson_report(self.entries)

    def after_cell(self) -> None:
        """Do what is needed once any cell of the notebook has run."""

    def _meant(self, entry: Entry) -> Posed:
        return entry.meant_by(running_cell())

    def _after_solution(self, entry: Entry) -> str:
        invitation = f'\n\nNow try it with new numbers: `wb.again("{entry.question.slug}")`'
        return "" if entry.question.written else invitation

    def _respond_to_own(self, entry: Entry, captured: dict[str, Any], marks: Marks) -> Feedback:
        return self._respond(entry.own, captured, marks)

    def _respond_after_again(
        self, entry: Entry, posed: Posed, answers: Sequence[Any], named: Mapping[str, Any]
    ) -> Feedback:
        """Respond to a check typed after `again` that misses, and may be meant for the lesson."""
        captured, marks = _mark(entry.question, answers, named)
        if marks.status == "correct" and entry.marks.status != "correct":
            entry.keep(captured, marks, running_cell())
            return self._respond(
                entry.own, captured, marks, "That is for the notebook's own numbers."
            )
        if marks.status == "correct":
            text = "✗ **Not yet.** That answers the notebook's own numbers, not the new ones."
            verdicts = dict.fromkeys(marks.verdicts, Verdict("wrong"))
            return Feedback(show(text, "wrong").text, "wrong", Fraction(0), verdicts)
        reminder = (
            "This was checked against the new numbers. For the notebook's own: "
            f'`wb.again("{posed.question.slug}", original=True)`'
        )
        return self._respond(posed, *_mark(posed.question, answers, named), reminder)

    def _respond(
        self, posed: Posed, captured: Mapping[str, Any], marks: Marks, reminder: str = ""
    ) -> Feedback:
        posed.remember(captured, marks)
        question, lines = posed.question, [verdicts_text(marks.verdicts)]
        if marks.status == "unmarked":
            lines = ["✎ **Now mark it yourself.**", model_answer(question, marks)]
        if marks.status in ("correct", "unmarked"):
            lines.append(posed.afterword)
        if marks.status == "correct" and posed.numbers:
            lines.append(standing_note(self._learner, question.slug))
        text = "\n\n".join(filter(None, [*lines, reminder, unsaved_note(self._learner)]))
        whole = f"{text}\n\n{_without_buttons(posed, marks)}".strip()
        show(text if in_notebook() else whole, marks.status)
        for verdict in marks.verdicts.values():
            show_picture(verdict)
        if in_notebook():
            from polytutor.study.controls import show_checklist, show_help

            (show_checklist if marks.status == "unmarked" else show_help)(posed)
        return Feedback(whole, marks.status, marks.score, marks.verdicts)

    def _entry(self, name: object) -> Entry:
        spelled = str(name).strip().lower().replace("_", "-").replace(" ", "-")
        numbered = {entry.number: entry for entry in self._entries.values()}
        if entry := self._entries.get(spelled) or numbered.get(spelled):
            return entry
        near = get_close_matches(spelled, self._entries, n=1)
        listed = ", ".join(f"{entry.number} {entry.question.slug}" for entry in self.entries)
        advice = f"Did you mean {near[0]!r}?" if near else f"It has: {listed}."
        raise _NoSuchExercise(f"This notebook has no exercise {name!r}. {advice}")


def workbook(lesson: str | int, *, exercises: int | None = None, remember: bool = True) -> Workbook:
    """The workbook that checks a lesson's exercises; a name with a `/` is an instructor's folder.

    `exercises` is how many the notebook holds, if the lesson has grown since its first edition.
    `remember=False` is for worked solutions, and adds nothing to the student's record.
    """
    private = "/" in str(lesson)
    found = lessons.load_folder(Path(str(lesson)).resolve()) if private else lessons.load(lesson)
    learner = learner_here() if remember and not private else Learner(None)
    entries = []
    for exercise in found.exercises:
        afterword = found.afterword(exercise.slug) if remember else ""  # solutions print theirs
        own = Posed(learner, exercise.pose(), Place(found, exercise.slug), afterword=afterword)
        entries.append(Entry(printed_number(found, exercise.slug), own))
    return Workbook(learner, entries, exercises or FIRST_EDITION_LENGTHS.get(workbook_name(found)))


def open_workbooks(variables: Mapping[str, Any]) -> list[Workbook]:
    """The workbooks among a notebook's variables, each once."""
    return list(dict.fromkeys(v for v in variables.values() if issubclass(type(v), Workbook)))


def _after_cell(result: Any) -> None:
    """Note an error in an answer's cell, and keep it from stopping Run All at that cell."""
    error = result and (result.error_before_exec or result.error_in_exec)
    cell = running_cell()
    for book in open_workbooks(current_shell().user_ns):
        for entry in book.entries:
            if isinstance(error, Exception) and entry.is_checked_in(cell):
                entry.fail(error, cell)
                # The traceback has been shown. The kernel drops its queue only if these are set.
                result.error_before_exec = result.error_in_exec = None
        book.after_cell()


def _without_buttons(posed: Posed, marks: Marks) -> str:
    """What stands under a verdict in place of the buttons or the checklist, outside Jupyter."""
    if marks.status == "unmarked":
        return checklist_text(posed.question, posed.ticked)
    stuck = marks.status in ("wrong", "blank")
    return f'Stuck? `wb.hint("{posed.question.slug}")`' if stuck else ""


def _next_round(entry: Entry) -> Posed:
    """A draw for the entry's next round that differs from the one before, if any does."""
    entry.rounds += 1
    before = (entry.again or entry.own).question
    for attempt in range(_MOST_REDRAWS):
        posed = entry.with_seed(f"round {entry.rounds} {attempt}")
        if (posed.question.prompt, posed.question.setup) != (before.prompt, before.setup):
            break
    return posed


def _mark(
    question: Question, answers: Sequence[Any], named: Mapping[str, Any]
) -> tuple[dict[str, Any], Marks]:
    captured = question.capture({**_by_name(question, answers), **named})
    return captured, question.mark(captured, running_cell().source)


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
