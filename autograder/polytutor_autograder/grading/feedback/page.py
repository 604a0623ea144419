"""A student's page of feedback: their marks, and their work under each exercise."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, Template

from polytutor.checking.question import Question
from polytutor.editions.graded import Item
from polytutor.markup import markdown_html
from polytutor.study.feedback import FINAL_OUTCOMES
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import digest
from polytutor_autograder.course.people import Person
from polytutor_autograder.gradebook.database import Entry, Gradebook
from polytutor_autograder.gradebook.findings import Findings
from polytutor_autograder.gradebook.results import ExerciseResult, result_of
from polytutor_autograder.grading.feedback.sections import code_html

REVEALED = "solutions shown"


@dataclass(frozen=True)
class Row:
    """What the page says of one exercise, besides the work itself."""

    slug: str
    title: str
    marks: str
    comment: str
    status: str = ""
    outcome: str = ""
    solution: str = ""


@dataclass(frozen=True)
class Page:
    """All that one student's page depends on."""

    assignment: Assignment
    book: Gradebook
    student: str
    entry: Entry | None
    findings: Findings
    reveal: bool

    @property
    def who(self) -> str:
        return Person(self.student, self.book.names.get(self.student, "")).label

    @property
    def stamp(self) -> str:
        """The page's first words, which change whenever the rest would."""
        found, entry = self.findings, self.entry
        marks = entry and (sorted(entry.marks.items()), entry.comments, entry.late_penalty)
        version = digest(found.content, found.notebook, found.problem, found.notes, marks, self.who)
        return f"{version}, {REVEALED if self.reveal else 'no solutions'}"

    def html(self, work: Mapping[str, str]) -> str:
        """The page, around the HTML of the student's work."""
        assignment, found = self.assignment, self.findings
        result = result_of(assignment, self.book, self.student, self.entry, found, found.content)
        items = assignment.items if result.exercises else ()
        return _template().render(
            stamp=self.stamp,
            name=assignment.name,
            who=self.who,
            simulated=assignment.course.simulated,
            result=result,
            problem=found.problem,
            notes=found.notes,
            rows=[self._row(item, result.exercises[item.slug]) for item in items],
            extras=self._extras(),
            work=work,
        )

    def _row(self, item: Item, result: ExerciseResult) -> Row:
        awaited = result.status == "unmarked"
        question = item.question_for(self.findings.entered_id or self.student)
        return Row(
            item.slug,
            item.title,
            _marks(None if awaited else result.score, result.max_score),
            result.comment,
            status="" if result.by_hand else result.status,
            outcome=_outcome(result),
            solution=_solution_html(question) if self.reveal else "",
        )

    def _extras(self) -> list[Row]:
        """The cells that the instructor added to the source by hand."""
        if self.entry is None:
            return []
        ours = {id for item in self.assignment.items for id in (item.grade_id, item.answer_id)}
        rows = []
        for name in sorted({*self.entry.marks, *self.entry.comments} - ours):
            mark, marks = self.entry.marks.get(name), ""
            if mark:
                marks = _marks(mark.score if mark.given else None, self.book.graded[name].points)
            rows.append(Row(name, name, marks, self.entry.comments.get(name, "")))
        return rows


def _outcome(result: ExerciseResult) -> str:
    if result.by_hand:
        return "✎ Marked by your instructor"
    if result.status == "unmarked":
        return "✎ To be marked by your instructor"
    partly = result.status != "wrong-form" and 0 < result.score < result.max_score
    words = "◐ Partly right" if partly else " ".join(FINAL_OUTCOMES[result.status])
    return f"{words}: {', '.join(result.mistakes)}" if result.mistakes else words


def _solution_html(question: Question) -> str:
    if question.written:
        return markdown_html(question.parts[0].key.text)
    return "".join(
        markdown_html(part.working) + code_html(f"{part.code}\n# {' '.join(part.key.text.split())}")
        for part in question.parts
    )


def _marks(score: float | None, top: float) -> str:
    return f"{'–' if score is None else _points(score)} / {_points(top)}"


def _points(points: float) -> str:
    return f"{round(points, 2):g}"


@cache
def _template() -> Template:
    loader = PackageLoader(__package__, "")
    pages = Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
    )
    pages.filters.update(points=_points, markdown=markdown_html)
    return pages.get_template("page.html")
