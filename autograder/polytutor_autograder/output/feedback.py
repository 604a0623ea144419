"""The class's feedback as one zip."""

from collections.abc import Iterable
from pathlib import Path

from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.grading.feedback.update import update_feedback
from polytutor_autograder.output.files import new_zip
from polytutor_autograder.output.standings import Standing


def zip_feedback(assignment: Assignment, standings: Iterable[Standing], path: Path) -> int:
    """Zip the feedback, each page named so that the LMS finds its student; return how many."""
    name, pages = assignment.name, {}
    update_feedback(assignment.course, name)
    for standing in standings:
        student = standing.person.student
        prefix = standing.attempts[-1].feedback_prefix if standing.attempts else ""
        page = assignment.course.feedback(student, name) / f"{name}.html"
        if page.is_file():
            pages[f"{prefix or f'{student}_'}{name}-feedback.html"] = page
    if not pages:
        raise ValueError(f"{name} has no feedback yet. Run: polytutor-course grade {name}")
    with new_zip(path) as archive:
        for member, page in pages.items():
            archive.write(page, member)
    return len(pages)
