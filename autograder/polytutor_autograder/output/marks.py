"""The marks as a CSV file of our own, and the spelling of points in any sheet."""

import csv
import io
import re
from collections.abc import Iterable

from polytutor_autograder.gradebook import Result

COLUMNS = ("student", "status", "score", "max_score", "notes")


def marks_csv(results: Iterable[Result]) -> bytes:
    """One row a student; the score of work that is missing or could not be graded is empty."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for result in results:
        score = "" if result.score is None else points_text(result.score)
        notes = as_text(" ".join(result.notes))
        writer.writerow(
            [as_text(result.student), result.status, score, points_text(result.max_score), notes]
        )
    return text.getvalue().encode(errors="replace")


def as_text(cell: str) -> str:
    """The cell marked as text if a spreadsheet would otherwise run it as a formula.

    >>> as_text("=1+1"), as_text("Ana")
    ("'=1+1", 'Ana')
    """
    return f"'{cell}" if re.match(r"\s*[-=+@]|[\t\r]", cell) else cell


def points_text(points: float) -> str:
    """Points to at most four decimals.

    >>> points_text(10.0), points_text(2 / 3), points_text(0)
    ('10', '0.6667', '0')
    """
    return f"{points:z.4f}".rstrip("0").removesuffix(".")
