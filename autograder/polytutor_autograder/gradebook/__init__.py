"""The one stored result of each submission, what follows from it, and all database access."""

from polytutor_autograder.gradebook.book import (
    Gradebook,
    class_results,
    due_date,
    marks_lock,
    open_gradebook,
)
from polytutor_autograder.gradebook.exercise_result import ExerciseResult
from polytutor_autograder.gradebook.result import Result
from polytutor_autograder.gradebook.stored import Answer, Findings
from polytutor_autograder.gradebook.tables import HandMark

__all__ = [
    "Answer",
    "ExerciseResult",
    "Findings",
    "Gradebook",
    "HandMark",
    "Result",
    "class_results",
    "due_date",
    "marks_lock",
    "open_gradebook",
]
