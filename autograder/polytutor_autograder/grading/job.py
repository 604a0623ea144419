"""Grading one submission, from its files to its findings, with no gradebook or course."""

import json
import logging
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from polytutor_autograder.course.files import checksum, replace_file
from polytutor_autograder.course.submission import RECEIPTS, Submission, Ungradable
from polytutor_autograder.gradebook.marker import Marker
from polytutor_autograder.gradebook.stored import Findings
from polytutor_autograder.grading.autograded import autograded_notebook, work_html
from polytutor_autograder.grading.find import find_notebook
from polytutor_autograder.grading.judge import Judge
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.grading.script import Script
from polytutor_autograder.grading.values import Values
from polytutor_autograder.sandbox import IsolationError, Runner, Step, StepResult

_MOST_NOTES = 20
_working_folder = threading.Lock()


@dataclass(frozen=True)
class Outcome:
    """What there is to store for one submission."""

    student: str
    findings: Findings
    receipts: Mapping[str, bytes]
    notebook: bytes | None = None
    """The file for autograded/, unless the submission could not be graded."""
    html: Mapping[str, str] = field(default_factory=dict)
    """That notebook as HTML, by exercise."""


class Grader(ExitStack):
    """Grades submissions one at a time, and starts a sandbox only when one of them needs it."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan = plan
        self._marker = Marker()

    def grade(self, submission: Submission) -> Outcome:
        """Grade a submission; only a fault of the machine raises, so that a batch can go on."""
        try:
            return self._graded(submission)
        except Ungradable as error:
            problem, settings = str(error), self.plan.digest
        except OSError:
            raise
        except Exception as error:
            # The details go to the instructor's log alone, since they could quote a key.
            logging.getLogger(__name__).exception("Grading %r failed.", submission.student)
            cause, settings = type(error).__name__, ""
            problem = f"The grader failed with {cause}, and will try again next time."
        version = self.plan.release_version
        findings = Findings(submission.digest, settings, problem, release_version=version)
        return Outcome(submission.student, findings, submission.receipts)

    def _graded(self, submission: Submission) -> Outcome:
        plan = self.plan
        rebuilt, notes, flags = find_notebook(plan, submission)
        script = Script(rebuilt)
        values = Values(rebuilt, script, partial(self._run, submission, rebuilt.saved.name))
        judge = Judge(rebuilt, script, values, self._marker)
        with self._beside_released_files():
            answers = judge.answers()
        notebook = autograded_notebook(rebuilt, script, values, answers)
        text = json.dumps(notebook).encode()
        findings = Findings(
            submission.digest,
            settings="" if values.not_run_because else plan.digest,
            notebook=checksum(text),
            answers=answers,
            entered_id=rebuilt.entered_id,
            notes=(*notes, *judge.notes()[:_MOST_NOTES]),
            flags=(*flags, *judge.flags(answers)),
            release_version=plan.release_version,
        )
        return Outcome(submission.student, findings, submission.receipts, text, work_html(notebook))

    def _run(
        self, submission: Submission, notebook: str, steps: Sequence[Step]
    ) -> list[StepResult]:
        beside = {n: data for n, data in submission.files.items() if n not in (notebook, *RECEIPTS)}
        return self._runner.run(steps, _merged(beside, self.plan.files))

    @cached_property
    def _runner(self) -> Runner:
        try:
            return self.enter_context(Runner(self.plan.limits, self.plan.sandbox, self.plan.root))
        except IsolationError as error:
            raise IsolationError(
                f"Code with no up-to-date saved result was not run ({error}). Ask for the notebook "
                "to be run and saved again, grade on Linux, or if you trust the code run "
                f"`polytutor-course grade {self.plan.name} --no-sandbox`"
            ) from None

    @contextmanager
    def _beside_released_files(self) -> Iterator[None]:
        """Following an error through runs an exercise's set-up, which may open a data file."""
        if not self.plan.files:
            yield
            return
        with _working_folder, chdir(self._released_files):
            yield

    @cached_property
    def _released_files(self) -> Path:
        folder = Path(self.enter_context(TemporaryDirectory(prefix="polytutor-")))
        for name, data in self.plan.files.items():
            replace_file(folder / name, data)
        return folder


def _merged(theirs: Mapping[str, bytes], released: Mapping[str, bytes]) -> dict[str, bytes]:
    """The released files, and those of the student's that are not in their way."""
    taken = {name.partition("/")[0] for name in released}
    # Names that were not valid text have been mended, and so a file may now bear a folder's name.
    folders = {str(folder) for name in theirs for folder in PurePosixPath(name).parents}
    kept = (name for name in theirs if name.partition("/")[0] not in taken and name not in folders)
    return {name: theirs[name] for name in kept} | dict(released)
