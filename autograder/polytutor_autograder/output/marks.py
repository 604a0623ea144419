"""The marks as a CSV file of our own, and the spelling of points in any sheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from polytutor_autograder.course.files import replacing
from polytutor_autograder.gradebook.result import Result

COLUMNS = ("student", "status", "score", "max_score", "notes")


def write_marks(results: Iterable[Result], path: Path) -> tuple[Counter[str], list[str]]:
    """Write a row for each student; return how many have each status, and who is out of date."""
    statuses, out_of_date = Counter[str](), []
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for result in results:
            score = "" if result.score is None else points_text(result.score)
            full, notes = points_text(result.max_score), as_text(" ".join(result.notes))
            writer.writerow([as_text(result.student), result.status, score, full, notes])
            statuses[result.status] += 1
            if result.out_of_date:
                out_of_date.append(result.in_brief)
    return statuses, out_of_date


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
