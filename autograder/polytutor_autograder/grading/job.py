"""Grading one submission, from its files to its findings, with no gradebook and no disk."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from polytutor_autograder.course.files import checksum
from polytutor_autograder.course.submission import RECEIPTS, Submission, Ungradable
from polytutor_autograder.gradebook.findings import Findings
from polytutor_autograder.grading.feedback.notebook import autograded_notebook
from polytutor_autograder.grading.feedback.sections import work_html
from polytutor_autograder.grading.find import find_work
from polytutor_autograder.grading.judge import Run, steps_of
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.grading.script import write_script
from polytutor_autograder.grading.statements import persevering
from polytutor_autograder.sandbox import IsolationError, Runner

_MOST_NOTES = 20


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


def grade_submission(plan: Plan, runner: Runner, submission: Submission) -> Outcome:
    """Grade a submission; only a fault of the machine raises, so that a batch can go on."""
    try:
        return _graded(plan, runner, submission)
    except Ungradable as error:
        findings = Findings(submission.digest, plan.digest, problem=str(error))
    except (OSError, IsolationError):
        raise
    except Exception as error:
        # The details go to the instructor's log alone, since they could quote a key.
        logging.getLogger(__name__).exception("Grading %r failed.", submission.student)
        problem = f"The grader failed with {type(error).__name__}, and will try again next time."
        findings = Findings(submission.digest, settings="", problem=problem)
    return Outcome(submission.student, findings, submission.receipts)


def _graded(plan: Plan, runner: Runner, submission: Submission) -> Outcome:
    found = find_work(plan, submission)
    work, script = found.work, write_script(plan, found.work)
    beside = {n: data for n, data in submission.files.items() if n not in (work.name, *RECEIPTS)}
    files = _merged(beside, plan.files)
    run = Run(work, script, runner.run(steps_of(work, script), files))
    if hindered := run.failed_imports():
        # A line such as `import seaborn` ran on the student's computer, and so did those below it.
        for step in hindered:
            script.sources[step] = persevering(script.sources[step])
        run = Run(work, script, runner.run(steps_of(work, script), files), hindered)
    exercises = run.judge()
    notebook = autograded_notebook(plan, run, exercises)
    text = json.dumps(notebook).encode()
    findings = Findings(
        submission.digest,
        plan.digest,
        notebook=checksum(text),
        exercises=exercises,
        notes=(*found.notes, *run.notes()[:_MOST_NOTES]),
        flags=(*found.flags, *run.flags(exercises)),
        entered_id=work.entered_id,
        # Only personal numbers make it worth comparing answers across the class.
        answers=run.answers if plan.personal else {},
    )
    return Outcome(submission.student, findings, submission.receipts, text, work_html(notebook))


def _merged(theirs: Mapping[str, bytes], released: Mapping[str, bytes]) -> dict[str, bytes]:
    """The released files, and those of the student's that are not in their way."""
    taken = {name.partition("/")[0] for name in released}
    # Names that were not valid text have been mended, and so a file may now bear a folder's name.
    folders = {str(folder) for name in theirs for folder in PurePosixPath(name).parents}
    kept = (name for name in theirs if name.partition("/")[0] not in taken and name not in folders)
    return {name: theirs[name] for name in kept} | dict(released)
