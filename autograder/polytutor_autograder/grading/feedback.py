"""Each student's page in feedback/, kept in step with the gradebook without running any code."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, Template

from polytutor import __version__
from polytutor.checking import Verdict
from polytutor.checking.mistake_names import in_words
from polytutor.checking.question import Question
from polytutor.markup import markdown_html
from polytutor.study.feedback import FINAL_OUTCOMES
from polytutor_autograder.course import Course
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import checksum, digest, printable, replace_file
from polytutor_autograder.course.submission import read_submission
from polytutor_autograder.gradebook.book import open_gradebook
from polytutor_autograder.gradebook.result import ExerciseResult, Result
from polytutor_autograder.grading.autograded import code_html, verdict_html, work_html

_REVEALED = "solutions shown"
# Where these decide the marks, the key's verdict may say otherwise, and is left unsaid.
_OVERRULED = {
    "marked": "✎ Marked by your instructor",
    "full-marks": "Full marks for everyone",
    "dropped": "Dropped",
}


@dataclass(frozen=True)
class _Row:
    """What the page says of one exercise, besides the work itself."""

    slug: str
    title: str
    exercise: ExerciseResult
    reveal: bool = False

    @property
    def marks(self) -> str:
        score = _points(self.exercise.score) if self.exercise.has_score else "–"
        return f"{score} / {_points(self.exercise.max_score)}" if self.exercise.max_score else ""

    @property
    def outcome(self) -> str:
        exercise, status = self.exercise, self.exercise.status
        if status in _OVERRULED:
            return _OVERRULED[status]
        if status == "unmarked":
            return "✎ To be marked by your instructor"
        partly = status != "wrong-form" and 0 < exercise.score < exercise.max_score
        words = "◐ Partly right" if partly else " ".join(FINAL_OUTCOMES[status])
        mistakes = "; ".join(map(in_words, exercise.mistakes))
        return f"{words}: {mistakes}" if mistakes else words

    @property
    def verdicts(self) -> str:
        verdicts = self.exercise.verdicts
        if self.exercise.status in _OVERRULED:
            read = {name: each.read_as for name, each in verdicts.items() if each.read_as}
            verdicts = {name: Verdict("unmarked", read_as=text) for name, text in read.items()}
        return "".join(verdict_html(*each) for each in verdicts.items())

    @property
    def solution(self) -> str:
        question = self.exercise.question if self.reveal else None
        return _solution_html(question) if question else ""


def update_feedback(course: Course, name: str, students: Iterable[str]) -> int:
    """Rewrite those of these students' pages that are out of date; return how many have one."""
    with course.lock(name), open_gradebook(course.assignment(name)) as book:
        return sum(update_page(result) is not None for result in book.filed(students))


def update_page(result: Result, reveal: bool | None = None) -> Path | None:
    """Rewrite a page if it is out of date, and return it. The caller holds `Course.lock`.

    With `reveal=None`, a page goes on showing solutions if it did so before.
    """
    if result.findings is None:
        return None
    result, path = result.shared, _page_path(result)
    opening = _first_line(path)
    shown = _REVEALED in opening if reveal is None else reveal
    if _stamp(result, shown) not in opening:
        saved = saved_notebook(result)
        receipts = read_submission(result.student, result.folder).receipts if result.folder else {}
        write_page(result, work_html(json.loads(saved)) if saved else {}, receipts, shown)
    return path


def write_page(
    result: Result, work: Mapping[str, str], receipts: Mapping[str, bytes], reveal: bool
) -> None:
    """Write a page around the HTML of the work, with the files that nbgrader needs to return it."""
    result, assignment, path = result.shared, result.assignment, _page_path(result)
    titles = {item.slug: item.title for item in assignment.items}
    html = _template().render(
        stamp=_stamp(result, reveal),
        name=assignment.name,
        simulated=assignment.course.simulated,
        result=result,
        rows=[_Row(slug, titles[slug], each, reveal) for slug, each in result.exercises.items()],
        extras=[_Row(cell, cell, each) for cell, each in result.extras.items()],
        work=work,
    )
    for name, data in receipts.items():
        replace_file(path.with_name(name), data)
    replace_file(path, printable(html).encode())


def notebook_path(assignment: Assignment, student: str) -> Path:
    """Where a student's autograded notebook is kept."""
    return assignment.course.autograded(student, assignment.name) / f"{assignment.name}.ipynb"


def saved_notebook(result: Result) -> bytes | None:
    """The file in autograded/, if it is still the one that this result was made with."""
    path = notebook_path(result.assignment, result.student)
    data = path.read_bytes() if path.is_file() else b""
    return data if result.findings and checksum(data) == result.findings.notebook else None


def _page_path(result: Result) -> Path:
    name = result.assignment.name
    return result.assignment.course.feedback(result.filed_under, name) / f"{name}.html"


def _stamp(result: Result, reveal: bool) -> str:
    """A page's first words: a digest of all that it is made from, which shows if it is current."""
    entry, found, assignment = result.entry, result.findings, result.assignment
    # The digests of the files and of the graded notebook stand for the answers.
    work = found and (found.content, found.notebook, found.problem, found.notes)
    marks = sorted(entry.grades.items()), sorted(entry.comments.items()), entry.total
    terms = sorted(result.terms.points.items()), assignment.key_versions, assignment.amended
    penalty, label = float(result.late_penalty), result.person.label
    made_from = digest(work, marks, terms, penalty, label, __version__)
    return f"{made_from}, {_REVEALED if reveal else 'no solutions'}"


def _first_line(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.readline()


def _solution_html(question: Question) -> str:
    if question.written:
        return markdown_html(question.parts[0].key.text)
    stated = code_html(question.stated) if question.stated else ""
    return stated + "".join(
        markdown_html(part.working) + code_html(f"{part.code}\n# {' '.join(part.key.text.split())}")
        for part in question.parts
    )


def _points(points: float) -> str:
    return f"{round(points, 2):g}"


@cache
def _template() -> Template:
    loader = PackageLoader(__package__, "")
    pages = Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
    )
    pages.filters.update(points=_points, markdown=markdown_html)
    return pages.get_template("feedback.html")
