"""Late penalties, worked out by the plug-in that the course has configured for nbgrader."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from polytutor_autograder.course import Course
from polytutor_autograder.engine.gradebook import Entry, Gradebook


class LatePenalties:
    """Keeps the gradebook's penalties in step with marks, due date and extensions."""

    def __init__(self, course: Course, book: Gradebook) -> None:
        self._course, self._book = course, book

    def settle(self, entries: Mapping[str, Entry]) -> dict[str, Entry]:
        """Store each penalty that is out of date, and return the entries as they now stand."""
        settled = dict(entries)
        for student, entry in entries.items():
            penalty = self._penalty(student, entry)
            if penalty != entry.late_penalty:
                self._book.db.execute(
                    "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
                    [penalty, entry.id],
                )
                settled[student] = replace(entry, late_penalty=penalty)
        return settled

    def _penalty(self, student: str, entry: Entry) -> float | None:
        if not entry.seconds_late:
            return None
        penalty = self._plugin.late_submission_penalty(student, entry.earned, entry.seconds_late)
        return None if penalty is None else max(0.0, min(float(penalty), entry.earned))

    @cached_property
    def _plugin(self) -> Any:
        from nbgrader.preprocessors import AssignLatePenalties

        owner = AssignLatePenalties(config=self._course.config)
        owner.init_plugin()
        return owner.plugin_inst
