"""Due dates, extensions and late penalties, all kept in nbgrader's own fields."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.gradebook.database import Entry, Gradebook, open_gradebook

MINUTES_A_DAY = 24 * 60


def percent_penalty(percent: float, max_score: float, seconds_late: float) -> float:
    """Take `percent` of full marks for each day or part of one; 23:59 lasts until 23:59:59.

    >>> [percent_penalty(10, 20, seconds) for seconds in (59, 60, 86_459, 86_460)]
    [0.0, 2.0, 2.0, 4.0]
    """
    return max_score * percent * math.ceil(seconds_late // 60 / MINUTES_A_DAY) / 100


def penalty(
    assignment: Assignment, student: str, score: float, max_score: float, seconds_late: float
) -> float | None:
    """Return what lateness takes off this score, by `assign --late` or else nbgrader's plug-in."""
    config = assignment.course.config
    if seconds_late <= 0:
        return None
    if assignment.late_percent:
        return min(percent_penalty(assignment.late_percent, max_score, seconds_late), score)
    if not (config.AssignLatePenalties or config.LateSubmissionPlugin):
        return None  # nbgrader's default, without the second that it takes to import.

    from nbgrader.preprocessors import AssignLatePenalties

    step = AssignLatePenalties(config=config)
    step.assignment_id = assignment.name
    step.init_plugin()
    taken = step.plugin_inst.late_submission_penalty(student, score, seconds_late)
    return None if taken is None else min(max(taken, 0), score)


def set_terms(assignment: Assignment, due: datetime | None) -> None:
    """Move the deadline, if one is given, and bring the penalties on graded work up to date.

    Whoever has an extension keeps the date that they were given.
    """
    with assignment.course.gradebook() as gradebook:
        record = gradebook.find_assignment(assignment.name)
        new = due.astimezone(UTC).replace(tzinfo=None) if due else record.duedate
        for submission in record.submissions:
            if submission.extension and record.duedate:
                submission.extension = max(submission.duedate - new, timedelta()) or None
        record.duedate = new
        gradebook.db.commit()
    _update_penalties(assignment)


def extend(assignment: Assignment, student: str, extension: timedelta) -> None:
    """Give a student this much longer than the deadline, in place of any earlier extension."""
    with assignment.course.gradebook() as gradebook:
        gradebook.update_or_create_student(student)
        # nbgrader keeps an extension on the submission, so one is made if there is none yet.
        with gradebook.db.no_autoflush:  # Or SQLAlchemy warns of nbgrader's half-built rows.
            submission = gradebook.update_or_create_submission(assignment.name, student)
        submission.extension = extension or None
        gradebook.db.commit()
    _update_penalties(assignment)


def with_late_penalties(
    assignment: Assignment, book: Gradebook, entries: Mapping[str, Entry]
) -> dict[str, Entry]:
    """Store each penalty that is out of date, and return the entries as they now stand."""
    settled = dict(entries)
    for student, entry in entries.items():
        taken = penalty(assignment, student, entry.earned, book.max_score, entry.seconds_late)
        if taken != entry.late_penalty:
            book.db.execute(
                "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
                [taken, entry.id],
            )
            settled[student] = replace(entry, late_penalty=taken)
    return settled


def _update_penalties(assignment: Assignment) -> None:
    with open_gradebook(assignment.course, assignment.name) as book, book.transaction():
        with_late_penalties(assignment, book, book.entries())
