"""Grades the one submission in Gradescope's folder layout, and writes its results.json."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from polytutor.study.feedback import FINAL_OUTCOMES, verdict_text
from polytutor_autograder.course import Course
from polytutor_autograder.course.files import replace_file
from polytutor_autograder.course.submission import read_submission
from polytutor_autograder.gradebook.book import result_alone
from polytutor_autograder.gradebook.result import ExerciseResult, Result
from polytutor_autograder.grading.job import Grader
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.output.gradescope import memory_limit
from polytutor_autograder.sandbox import IsolationError, isolation_problem

NOBODY = 65534


def main(root: Path) -> None:
    """Grade `root`/submission into `root`/results."""
    course = Course(root / "source" / "course")
    (name,) = course.assigned
    assignment = course.assignment(name)
    plan = Plan.of(assignment, sandbox=not isolation_problem())
    plan = replace(plan, limits=replace(plan.limits, memory_mb=memory_limit(course)))
    submission = read_submission("student", root / "submission")
    # The metadata holds the marks of earlier attempts, which students may not see yet.
    secrets = [course.root, *root.glob("submission_metadata.json")]
    with nullcontext() if plan.sandbox else as_nobody(secrets), Grader(plan) as grader:
        findings = grader.grade(submission).findings
    result = result_alone(assignment, submission.student, findings)
    for flag in result.flags:
        print(f"Needs a look: {flag}")
    text = json.dumps(gradescope_results(result), indent=1)
    replace_file(root / "results" / "results.json", text.encode())


@contextmanager
def as_nobody(secrets: list[Path]) -> Iterator[None]:
    """Stand in for the sandbox on a kernel without it: run as a user who cannot read `secrets`.

    This process can become root again. The programs that it starts cannot, nor read its memory.
    """
    if os.geteuid() != 0:
        raise IsolationError(
            f"Nothing was run, as the keys cannot be hidden: {isolation_problem()}."
        )
    for path in secrets:
        path.chmod(0o700)
    os.setgroups([])
    os.setresgid(NOBODY, NOBODY, 0)
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)
        os.setresgid(0, 0, 0)


def gradescope_results(result: Result) -> dict[str, Any]:
    """Marks stay hidden until they are published, or handing in again would test guesses."""
    assert result.findings
    if problem := result.findings.problem:
        # Gradescope shows a message only with a score, and the student must learn to try again.
        output = f"NOT GRADED. {problem} Hand in your {result.assignment.name}.ipynb again."
        return {"score": 0, "output": output, "extra_data": {"status": "could-not-grade"}}
    lines, tests = ["Received. Your marks will show when they are published."], []
    for item in result.assignment.items:
        work = result.exercises[item.slug]
        if item.written:
            lines.append(f"{item.title}: to be marked by hand.")
            continue
        tests.append(_test(item.title, work))
        lines += [
            f"{item.title}, {name}: {FINAL_OUTCOMES[verdict.status][1]}."
            for name, verdict in work.verdicts.items()
            if verdict.status in ("blank", "unreadable")
        ]
    return {
        "score": round(sum(test["score"] for test in tests), 9),
        "output": "\n".join([*lines, *result.findings.notes]),
        "tests": tests,
        # Flags are for the instructor. A hidden test would hide the student's total too.
        "extra_data": {"flags": result.flags},
        "stdout_visibility": "hidden",
    }


def _test(title: str, work: ExerciseResult) -> dict[str, Any]:
    verdicts = {} if work.waived else work.verdicts
    texts = [verdict_text(verdict, name, final=True) for name, verdict in verdicts.items()]
    not_run = work.answer.not_run_because if work.answer else ""
    return {
        "name": title,
        "score": round(work.score, 9),
        "max_score": work.max_score,
        "output": "\n\n".join(filter(None, [work.amendment, *texts, not_run])),
        "output_format": "md",
        "visibility": "after_published",
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]))
