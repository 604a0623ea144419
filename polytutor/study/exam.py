"""The `wb` of a practice paper or a case paper, which keeps its verdicts until it is marked."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from polytutor import cases, lessons
from polytutor.checking.exercise import Givens
from polytutor.checking.question import Marks, Question
from polytutor.errors import InputError
from polytutor.live import in_notebook
from polytutor.study import reports
from polytutor.study.entry import Entry
from polytutor.study.feedback import Note, show
from polytutor.study.places import Place
from polytutor.study.posed import Posed, digest, verdicts_text
from polytutor.study.workbook import Feedback, Workbook
from polytutor.tutor.learner import learner_here
from polytutor.tutor.readiness import CASE, PAPER
from polytutor.tutor.record import Event

if TYPE_CHECKING:
    from polytutor.study.marked_paper import MarkedPaper


class Exam(Workbook):
    """A paper of questions, each with the place where its idea is taught."""

    def __init__(self, name: str, questions: Sequence[tuple[Question, Place]]) -> None:
        self._name, learner = name, learner_here()
        self._foot: MarkedPaper | None = None
        entries = [
            Entry(str(number), Posed(learner, question, place, name))
            for number, (question, place) in enumerate(questions, start=1)
        ]
        super().__init__(learner, entries)

    def progress(self) -> Note:
        """Show which questions are still to be answered, and the button that marks the paper."""
        text = reports.unfinished(self.entries)
        if not in_notebook():
            return show(f"{text} For your marks: `wb.mark()`")
        from polytutor.study.marked_paper import MarkedPaper

        self._foot = MarkedPaper(self.entries, self._hand_in)
        return Note(text)

    def after_cell(self) -> None:
        """Keep the list of what is still to be answered up to date."""
        if self._foot:
            self._foot.refresh()

    def mark(self) -> Note:
        """Show the marks, with the explanation and the working of each question."""
        if in_notebook():
            from polytutor.study.marked_paper import MarkedPaper

            return Note(MarkedPaper(self.entries, self._hand_in).mark())
        self._hand_in()
        return show(f"{reports.paper_total(self.entries)}\n\n{self.report()}")

    def report(self) -> str:
        """What `polytutor check` says of each question, as Markdown."""
        return reports.paper_report(self.entries)

    def _hand_in(self) -> None:
        """Record the answers, which are attempts only now that they are to be marked."""
        for entry in self.entries:
            entry.own.remember(entry.captured or {}, entry.marks)
            if entry.own.history.tried and entry.marks.status != "correct":
                entry.own.solution()  # Its working is about to be shown.
            elif not entry.own.history.tried and not entry.own.history.hinted:
                # So is a blank's. That counts as a hint, since the cell may just not have run.
                entry.own.record("hint")
        score, out_of = reports.automatic_marks(self.entries)
        # A case paper may have been answered wholly by hand.
        begun = self._name.startswith(CASE) or any(e.own.history.tried for e in self.entries)
        if begun and self._name not in self._learner.papers:
            written = reports.written_points(self.entries)
            paper = Event("paper", "", self._name, score=score, out_of=out_of, written=written)
            self._learner.add(paper)

    def _meant(self, entry: Entry) -> Posed:
        return entry.own

    def _after_solution(self, entry: Entry) -> str:
        return ""

    def _respond_to_own(self, entry: Entry, captured: dict[str, Any], marks: Marks) -> Feedback:
        readings = {p.name: p.key.form.read(captured[p.name]) for p in entry.question.parts}
        status = Marks(readings, Fraction(0)).status
        text = show(verdicts_text(readings), "note" if status == "wrong" else status).text
        return Feedback(text, status, Fraction(0), readings)


def exam(paper: Mapping[str, Givens]) -> Exam:
    """The workbook of a practice paper, from the givens of each `lesson/exercise` in it."""
    questions = []
    for name, givens in paper.items():
        lesson, _, slug = name.partition("/")
        if slug not in lessons.load(lesson).exercise_slugs:
            raise InputError(f"This version of polytutor has no exercise {name!r}. Upgrade it.")
        place = Place.of(slug)
        questions.append((place.exercise.pose(givens), place))
    posed = digest([(question.prompt, question.setup) for question, _ in questions])
    return Exam(f"{PAPER} {posed}", questions)


def case(name: str, number: int) -> Exam:
    """The workbook of draw number `number` of a case paper."""
    tasks = cases.load(name, number).tasks
    questions = [(task.question, Place.of(task.taught_by.partition("/")[2])) for task in tasks]
    return Exam(f"{CASE} {name} {number}", questions)
