"""What a marker needs on Formgrader's page, and Release Feedback for a class that was imported."""

import os
import re
from html import escape
from itertools import zip_longest
from pathlib import Path
from typing import Any

from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.utils import temp_attrs

from polytutor.errors import InputError
from polytutor.markup import markdown_html, preformatted
from polytutor_autograder.course import Course
from polytutor_autograder.course.submission import RECEIPTS
from polytutor_autograder.gradebook.book import open_gradebook
from polytutor_autograder.gradebook.result import ExerciseResult, Result
from polytutor_autograder.grading.autograded import inert_html, verdict_html
from polytutor_autograder.output.report import inline_html
from polytutor_autograder.output.workbook import own_question, written_key


class MarkersNotes(Preprocessor):
    """Adds keys and flags as the page is served, so that they are current and in no file."""

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> tuple[NotebookNode, Any]:
        if "submission_id" not in resources:  # any page but Formgrader's, such as feedback
            return nb, resources
        try:
            course = Course.find(Path(resources["metadata"]["path"]))
            assignment = course.assignment(resources["assignment_id"])
        except InputError:  # one of the course's other assignments
            return nb, resources
        with open_gradebook(assignment) as book:
            result = book.result(resources["student"])
        by_cell = {work.item.grade_id: work for work in result.exercises.values() if work.item}
        cells = _panel(_about(result), "warning" if result.flags else "info")
        for cell in nb.cells:
            cells.append(cell)
            if work := by_cell.get(cell.metadata.get("nbgrader", {}).get("grade_id")):
                if work.amended and work.verdicts:  # the notebook has the verdicts of the old key
                    html = "".join(verdict_html(*each) for each in work.verdicts.items())
                    cell.outputs = [new_output("display_data", {"text/html": inert_html(html)})]
                cells += _panel(_key_html(work), "info")
        nb.cells = cells
        return nb, resources


def _panel(html: str, kind: str) -> list[NotebookNode]:
    panel = inert_html(f'<div class="alert alert-{kind} markers-note">{html}</div>')
    return [new_markdown_cell(panel)] if html else []


def _about(result: Result) -> str:
    lines = [f"<b>Flagged:</b> {escape(flag)}" for flag in result.flags]
    lines += [escape(note) for note in result.notes if note not in result.flags]
    if result.entry.flagged:
        lines.append("Once you have had a look, lower the flag with Ctrl+Shift+F.")
    return "".join(f"<p>{line}</p>" for line in lines)


def _key_html(work: ExerciseResult) -> str:
    """The key with the student's own numbers: a model answer and checklist, or right values."""
    question = own_question(work)
    parts = [f"<p><b>{work.amendment}</b></p>"] if work.amendment else []
    if question.written:
        key = written_key(work)
        parts += ["<b>Model answer</b>", markdown_html(key.model_answer)]
        if key.checklist:
            ticks = [f" <b>(earned {share:.0%})</b>" for _, share in work.checklist]
            points = zip_longest(map(inline_html, key.checklist), ticks, fillvalue="")
            items = "".join(f"<li>{point}{tick}</li>" for point, tick in points)
            each = f"{work.max_score / len(key.checklist):.2g}"
            parts.append(f"<b>Checklist, worth {each} each</b><ol>{items}</ol>")
    elif work.score < work.max_score or work.amended:
        keys = "\n".join(f"{part.name}: {part.key.text}" for part in question.parts)
        parts += ["<b>Key</b>", preformatted(keys)]
    if parts and work.item and work.item.varies:
        theirs = markdown_html(question.prompt) + (question.setup and preformatted(question.setup))
        parts.append(f"<details><summary>▸ This student's own numbers</summary>{theirs}</details>")
    return "".join(parts)


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Passes over work that did not come through the exchange, which has no way to return it."""

    def copy_files(self) -> None:
        root, name = Path(self.coursedir.root), self.coursedir.assignment_id
        asked = list(root.glob(os.path.relpath(self.src_path, root)))
        step = self.coursedir.feedback_directory
        layout = self.coursedir.format_path(step, "(.*)", name, escape=True)
        imported = [
            found[1]
            for folder in sorted(asked)
            if not all((folder / receipt).is_file() for receipt in RECEIPTS)
            and (found := re.fullmatch(layout, os.path.normpath(folder)))
        ]
        excluded = ",".join(filter(None, [self.coursedir.student_id_exclude, *imported]))
        with temp_attrs(self.coursedir, student_id_exclude=excluded):
            super().copy_files()
        if imported:
            report = self.log.warning if len(imported) < len(asked) else self.fail
            report(
                f"No feedback was released to {', '.join(imported)}, whose work did not come "
                f"through the exchange. Run: polytutor-course export {name} -o feedback.zip"
            )
