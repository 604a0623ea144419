"""What follows from when and how work was handed in: late penalties, and reasons for a look."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

from polytutor_autograder.course.assignment import Assignment, Terms
from polytutor_autograder.course.dates import read_utc
from polytutor_autograder.course.ledger import Attempt, lateness_note
from polytutor_autograder.gradebook.stored import Entry

MINUTES_A_DAY = 24 * 60


def days_late(seconds_late: float) -> int:
    """Days or parts of one, from a minute after the deadline: 23:59:40 is in time for 23:59.

    >>> [days_late(seconds) for seconds in (-90_000, 59, 60, 86_459, 86_460)]
    [0, 0, 1, 1, 2]
    """
    return max(0, math.ceil(seconds_late // 60 / MINUTES_A_DAY))


def penalty(terms: Terms, entry: Entry, due: datetime | None, score: float) -> float | None:
    """Return what lateness takes off this score, by `assign --late` or else nbgrader's plug-in."""
    if not (entry.timestamp and due and entry.timestamp > due):
        return None
    assignment, config = terms.assignment, terms.assignment.course.config
    seconds_late = (entry.timestamp - due).total_seconds()
    if assignment.late_percent:
        return min(terms.max_score * assignment.late_percent * days_late(seconds_late) / 100, score)
    if not (config.AssignLatePenalties or config.LateSubmissionPlugin):
        return None  # nbgrader's default, without the second that it takes to import.

    from nbgrader.preprocessors import AssignLatePenalties

    step = AssignLatePenalties(config=config)
    step.assignment_id = assignment.name
    step.init_plugin()
    taken = step.plugin_inst.late_submission_penalty(entry.student, score, seconds_late)
    return None if taken is None else min(max(taken, 0), score)


def own_deadline(
    due: datetime | None, extension: timedelta, attempts: Sequence[Attempt]
) -> datetime | None:
    """The later of the class's deadline with any extension, and the student's own in the LMS."""
    if due is None:
        return None
    in_lms = attempts[-1].due if attempts else None
    return max(due + extension, read_utc(in_lms) if in_lms else due)


def import_remarks(
    assignment: Assignment, entry: Entry, attempts: Sequence[Attempt], due: datetime | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What `import` knows of a student's attempts, as flags and as mere notes."""
    if not attempts:
        return (), ()
    latest, answers = attempts[-1], entry.answers.values()
    flags, notes = [*latest.doubts], []
    if latest.utc:
        if _is_late(latest, due):
            notes.append(f"Late: handed in {latest.utc} UTC.")
    elif not entry.timestamp and (late := _doubt_about_time(attempts, due)):
        if assignment.late_percent and answers:
            flags.append(f"{late} No late penalty was applied.")
        else:
            notes.append(late)
    if len(attempts) > 1:
        notes.append(f"The latest of {len(attempts)} attempts.")
        # This is likelier the wrong file than a true 0.
        if answers and all(answer.status == "blank" for answer in answers):
            others = f"attempts/{entry.student}/{assignment.name}"
            flags.append(f"The latest attempt has no answers: see {others} for others.")
    if latest.members:
        notes.append(f"Group work of {latest.label or entry.student}.")
    return tuple(flags), tuple(notes)


def _is_late(attempt: Attempt, due: datetime | None) -> bool:
    if not (attempt.utc and due):
        return attempt.late
    return days_late((read_utc(attempt.utc) - due).total_seconds()) > 0


def _doubt_about_time(attempts: Sequence[Attempt], due: datetime | None) -> str | None:
    """Why the latest attempt may be late, though it has no certain time."""
    *earlier, latest = attempts
    if not (latest.clock or latest.late) and any(_is_late(one, due) for one in earlier):
        return "An earlier attempt was late, and this one has no time."
    return lateness_note(latest, due)
