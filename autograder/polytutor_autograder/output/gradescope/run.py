"""Grades the one submission in Gradescope's folder layout, and writes its results.json."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from polytutor.editions.graded import Item
from polytutor_autograder.course import Course
from polytutor_autograder.course.files import replace_file
from polytutor_autograder.course.submission import read_submission
from polytutor_autograder.gradebook.findings import ExerciseFinding, Findings
from polytutor_autograder.grading.job import grade_submission
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.sandbox import IsolationError, isolation_problem

NOBODY = 65534


def main(root: Path) -> None:
    """Grade `root`/submission into `root`/results."""
    course = Course(root / "source" / "course")
    (name,) = course.assigned
    plan = Plan.of(course.assignment(name), sandbox=not isolation_problem())
    submission = read_submission("student", root / "submission")
    # The metadata holds the marks of earlier attempts, which students may not see yet.
    secrets = [course.root, *root.glob("submission_metadata.json")]
    with nullcontext() if plan.sandbox else as_nobody(secrets), plan.runner() as runner:
        findings = grade_submission(plan, runner, submission).findings
    text = json.dumps(gradescope_results(plan, findings), indent=1)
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


def gradescope_results(plan: Plan, findings: Findings) -> dict[str, Any]:
    """Marks stay hidden until they are published, or handing in again would test guesses."""
    if findings.problem:
        # Gradescope shows a message only with a score, and the student must learn to try again.
        output = f"NOT GRADED. {findings.problem} Hand in your {plan.name}.ipynb again."
        return {"score": 0, "output": output, "extra_data": {"status": "could-not-grade"}}
    points = {slot.cell.grade_id: slot.nbgrader.get("points") for slot in plan.slots}
    automatic = [(item, findings.exercises[item.slug]) for item in plan.items if not item.written]
    tests = [_test(item, found, points[item.grade_id] or 0) for item, found in automatic]
    unread = [
        f"{item.title}: {part.name} is {part.status}."
        for item, found in automatic
        for part in found.parts
        if part.status in ("blank", "unreadable")
    ]
    written = [f"{item.title}: to be marked by hand." for item in plan.items if item.written]
    flags = [{"name": "Needs a look", "output": f, "visibility": "hidden"} for f in findings.flags]
    received = "Received. Your marks will show when they are published."
    return {
        "score": round(sum(test["score"] for test in tests), 9),
        "output": "\n".join([received, *unread, *findings.notes, *written]),
        "tests": tests + flags,
    }


def _test(item: Item, found: ExerciseFinding, points: float) -> dict[str, Any]:
    return {
        "name": item.title,
        "score": round(points * (found.credit or 0), 9),
        "max_score": points,
        "output": "\n\n".join(f"`{p.name}`: {p.status}. {p.message}" for p in found.parts),
        "output_format": "md",
        "visibility": "after_published",
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]))
