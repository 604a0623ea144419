"""What a graded notebook calls: it shows a student's numbers and says how their answers read."""

import io
import json
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from polytutor.checking import Form
from polytutor.checking.question import Question, run_source
from polytutor.editions.graded import earned
from polytutor.editions.personal import ID_METADATA, ID_VARIABLE, normal_id, pick, unpack
from polytutor.study import feedback
from polytutor.study.errors import explain_errors

NO_ID = (
    f"⚠ **Enter your id first.** Type it between the quotes in the `{ID_VARIABLE}` cell at the "
    "top, then choose **Run > Run All Cells** to get your numbers."
)


@dataclass(frozen=True)
class Paper:
    """A graded notebook's variables, and the public side of each exercise's draws."""

    namespace: dict[str, Any] = field(repr=False)
    banks: dict[str, list[dict[str, Any]]] = field(repr=False)

    @property
    def student_id(self) -> str:
        """The id that the student entered, or else the one that JupyterHub knows them by."""
        if entered := normal_id(self.namespace.get(ID_VARIABLE)):
            return entered
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            # JUPYTERHUB_USER is the instructor now, and the work is in autograded/STUDENT/NAME.
            return normal_id(Path.cwd().parent.name)
        return normal_id(os.environ.get("JUPYTERHUB_USER"))

    def show(self, slug: str) -> None:
        """Pose an exercise with this student's numbers, and bind its givens."""
        from IPython.display import Markdown, display

        if not self.student_id:
            # Stand-in numbers could get worked by mistake, and would earn nothing.
            feedback.show(NO_ID)
            return
        draw = pick(self.banks[slug], self.student_id, slug)
        self.namespace.update(run_source(draw["setup"]))
        givens = f"```python\n{draw['setup']}\n```" if draw["setup"] else ""
        owner = f"*Numbers for* {feedback.code_span(self.student_id)}"
        text = "\n\n".join(filter(None, [draw["prompt"], givens, owner]))
        display(Markdown(text), metadata={ID_METADATA: self.student_id})

    def check(self, slug: str) -> None:
        """Say how each answer to an exercise reads, but not whether it is right."""
        if len(self.banks[slug]) > 1 and not self.student_id:
            feedback.show(NO_ID)
            return
        lines = []
        for name, data in pick(self.banks[slug], self.student_id, slug)["forms"].items():
            form = Form.from_data(data)
            with _quiet():
                reading = form.read(form.capture(self.namespace.get(name)))
            lines.append(feedback.verdict_text(reading, name))
        feedback.show("\n\n".join(lines))

    def score(self, grade_id: str, points: float, keys: str) -> float:
        """Return the marks for an exercise, as the builtin float that nbgrader takes for them."""
        bank = unpack(keys)
        question = Question.from_data(pick(bank, self.student_id, bank[0]["slug"]))
        with _quiet():
            marks = question.mark(question.capture(self.namespace))
        return earned(question, marks, _points_of(grade_id, points))


def paper(namespace: dict[str, Any], exercises: str) -> Paper:
    """Start a graded notebook; its set-up cell calls this, with its `globals()`."""
    explain_errors()
    return Paper(namespace, unpack(exercises))


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep a student's function off stderr, where nbgrader takes any word for a failed test."""
    with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
        yield


def _points_of(grade_id: str, assigned: float) -> float:
    """Return what a cell is worth now, since its points can be changed after it is assigned.

    nbgrader runs a notebook beside a saved copy, into which it has put the gradebook's points.
    """
    for path in sorted(Path.cwd().glob("*.ipynb")):
        with suppress(OSError, ValueError, LookupError, TypeError):
            for cell in json.loads(path.read_bytes())["cells"]:
                grading = cell["metadata"].get("nbgrader", {})
                if grading.get("grade_id") == grade_id:
                    return float(grading["points"])
    return assigned
