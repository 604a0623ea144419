"""Keeping the gradebook's late penalties in step with marks, due date and extensions."""

from collections.abc import Mapping
from dataclasses import replace

from polytutor_autograder.assignment import Assignment
from polytutor_autograder.engine.gradebook import Entry, Gradebook


def with_late_penalties(
    assignment: Assignment, book: Gradebook, entries: Mapping[str, Entry]
) -> dict[str, Entry]:
    """Store each penalty that is out of date, and return the entries as they now stand."""
    settled = dict(entries)
    for student, entry in entries.items():
        taken = None
        if entry.seconds_late:
            # This may import nbgrader, which takes as long as grading a small class.
            from polytutor_autograder.lateness import penalty

            taken = penalty(assignment, student, entry.earned, book.max_score, entry.seconds_late)
        if taken != entry.late_penalty:
            book.db.execute(
                "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
                [taken, entry.id],
            )
            settled[student] = replace(entry, late_penalty=taken)
    return settled
