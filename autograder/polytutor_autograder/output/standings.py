"""Each student's result together with their name and what `import` knows of their hand-in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.ledger import Attempt, lateness, read_ledger
from polytutor_autograder.course.people import Person
from polytutor_autograder.course.submission import TIMESTAMP
from polytutor_autograder.gradebook.results import Result, results
from polytutor_autograder.gradebook.roster import enrolled


@dataclass(frozen=True)
class Standing:
    """A student, their result, and their imported attempts, the latest last."""

    person: Person
    result: Result
    attempts: Sequence[Attempt] = ()


def class_standings(assignment: Assignment) -> list[Standing]:
    """The standing of everyone on the roster or in submitted/, sorted by student."""
    course, name, due = assignment.course, assignment.name, assignment.due
    people, ledger = enrolled(course), read_ledger(course, name)
    standings = []
    for result in results(course, name):
        attempts = ledger.get(result.student, []) if result.status != "missing" else []
        if attempts:
            result = _with_lateness(result, attempts[-1], assignment, due)
        if len(attempts) > 1:
            note = f"The latest of {len(attempts)} attempts."
            result = _with_blank_flagged(replace(result, notes=(*result.notes, note)), name)
        person = people.get(result.student) or Person(result.student)
        standings.append(Standing(person, result, attempts))
    return standings


def _with_blank_flagged(result: Result, name: str) -> Result:
    """A resubmission's result, to be reviewed if it is likelier the wrong file than a true 0."""
    work = result.exercises.values()
    if not work or any(one.status != "blank" or one.by_hand for one in work):
        return result
    note = f"The latest attempt has no answers: see attempts/{result.student}/{name} for others."
    return replace(result, status="needs-review", flagged=True, notes=(note, *result.notes))


def _with_lateness(
    result: Result, attempt: Attempt, assignment: Assignment, due: datetime | None
) -> Result:
    """The result with a note on lateness, to be reviewed if a penalty may have been missed."""
    if attempt.utc and due and datetime.fromisoformat(f"{attempt.utc}Z") > due:
        when = f"Late by the class's deadline: handed in {attempt.utc} UTC."
        return replace(result, notes=(*result.notes, when))
    note = lateness(attempt, due)
    if (
        not note
        or (assignment.course.submitted(result.student, assignment.name) / TIMESTAMP).exists()
    ):
        return result
    if not assignment.late_percent or result.score is None:
        return replace(result, notes=(*result.notes, note))
    notes = (f"{note} No late penalty was applied.", *result.notes)
    return replace(result, status="needs-review", flagged=True, notes=notes)
