"""One exercise of an open notebook: its marks, and which cell and numbers a check belongs to."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from polytutor.checking.question import Marks, Question
from polytutor.editions.practice import answer_cell_id, check_source
from polytutor.live import current_shell
from polytutor.study.feedback import OUTCOMES
from polytutor.study.posed import Posed, digest


@dataclass(frozen=True, eq=False)
class RunningCell:
    """One run of a cell. JupyterLab tells its id in the notebook; other front ends may not."""

    source: str = ""
    id: str | None = None


_running = RunningCell()


def running_cell() -> RunningCell:
    """The cell being run, which is empty outside Jupyter and until `follow_cells` is called."""
    return _running


def follow_cells() -> None:
    """From the next cell on, know which is running."""
    if shell := current_shell():
        shell.events.register("pre_run_cell", _on_start)  # IPython registers a function only once.


def _on_start(info: Any) -> None:
    global _running
    _running = RunningCell(info.raw_cell, getattr(info, "cell_id", None))


@dataclass
class Entry:
    """An exercise with the notebook's own numbers; practice on others never changes its marks."""

    number: str
    own: Posed
    captured: dict[str, Any] | None = None
    """The answer that counts, or None if nothing has been checked since the kernel started."""
    marks: Marks = field(init=False)
    error: str = ""
    """The kind of error in which the answer's cell ended, if it did."""
    again: Posed | None = None
    """The question that `wb.again` last posed."""
    rounds: int = 0
    latest: Posed = field(init=False)
    """The question last checked or posed, which a hint or a solution is for."""
    last_cell: RunningCell | None = None
    """The run of a cell that last got as far as checking it."""
    drawn: dict[str, Posed] = field(default_factory=dict)
    """The questions for practice, by seed."""
    _own_id_seen: bool = False
    _answered_in_own_cell: bool = False

    def __post_init__(self) -> None:
        self.marks, self.latest = self.question.judge({}), self.own

    @property
    def question(self) -> Question:
        """The question with the notebook's own numbers."""
        return self.own.question

    def with_seed(self, seed: str) -> Posed:
        """The exercise with the new numbers that a seed gives."""
        if seed not in self.drawn:
            self.drawn[seed] = Posed.draw(self.own.learner, self.own.place, seed)
        return self.drawn[seed]

    def is_own(self, cell: RunningCell) -> bool:
        """Whether a cell is the one that the notebook came with, by its id or else by its look."""
        if cell.id == answer_cell_id(self.question):
            self._own_id_seen = True
            return True
        landmarks = (self.question.setup, check_source(self.question))
        return not self._own_id_seen and all(text in cell.source for text in landmarks)

    def meant_by(self, cell: RunningCell) -> Posed:
        """The question that a check which names no seed is an answer to."""
        if self.is_own(cell):
            return self.own
        return self._renumbered_in(cell) or self.again or self.own

    def _renumbered_in(self, cell: RunningCell) -> Posed | None:
        """The question that a cell sets up by giving other values to the exercise's givens.

        That is how version 0.1 wrote a cell for practice.
        """
        if not cell.source or not self.question.setup or self.question.setup in cell.source:
            return None
        with suppress(Exception):  # The student's variables may be missing, or hold anything.
            exercise, variables = self.own.place.exercise, current_shell().user_ns
            givens = {name: variables[name] for name in exercise.givens if name[0] != "_"}
            question = exercise.pose(givens)
            if question.setup in cell.source:
                return Posed(self.own.learner, question, self.own.place, digest(question.setup))
        return None

    def keep(self, captured: dict[str, Any], marks: Marks, cell: RunningCell) -> None:
        """Count an answer, unless it comes from elsewhere and is worse than the own cell's."""
        own_cell = self.is_own(cell)
        if own_cell or not self._answered_in_own_cell or marks.score >= self.marks.score:
            self.captured, self.marks, self.error = captured, marks, ""
            self._answered_in_own_cell |= own_cell

    def is_checked_in(self, cell: RunningCell) -> bool:
        """Whether a cell's code calls for a check of this exercise."""
        names = re.findall(r"""\.check\(["']([^"']+)""", cell.source)
        return self.question.slug in names or self.number in names

    def fail(self, error: BaseException, cell: RunningCell) -> None:
        """Note that a cell which was to check this exercise ended in an error before it could."""
        is_first_answer = self.captured is None and "seed=" not in cell.source
        if cell is not self.last_cell and (self.is_own(cell) or is_first_answer):
            self.captured, self.marks = {}, self.question.judge({})
            self.error = type(error).__name__

    def take_unchecked(self, variables: Any) -> None:
        """Count an answer that was put in its variable but never checked."""
        if self.marks.status == "blank" and not self.drawn:
            captured = self.question.capture(variables)
            if (marks := self.question.mark(captured)).status != "blank":
                self.captured, self.marks = captured, marks

    def outcome(self) -> tuple[str, float]:
        """The outcome in words and the score; the record's, if the cell has yet to run today."""
        if self.error:
            return f"! Its cell ends in an error ({self.error})", 0
        status, score = self.marks.status, float(self.marks.score)
        if self.captured is None and (latest := self.own.history.latest):
            return " ".join(OUTCOMES.get(latest.status, OUTCOMES["blank"])), latest.score
        statuses = {verdict.status for verdict in self.marks.verdicts.values()}
        if statuses == {"correct", "blank"}:
            return "○ Right so far, with a part to go", score
        return " ".join(OUTCOMES[status]), score

    def as_data(self) -> dict[str, Any]:
        """The marks as JSON."""
        verdicts, place = self.marks.verdicts, self.own.place
        return {
            "id": self.question.slug,
            "number": self.number,
            "title": self.question.title,
            "status": self.marks.status,
            "score": float(self.marks.score),
            "max_score": self.question.points,
            "mistakes": [verdict.mistake for verdict in verdicts.values() if verdict.mistake],
            "unanswered": [name for name, v in verdicts.items() if v.status == "blank"],
            "lesson": place.lesson.slug,
            "section": place.section,
        }
