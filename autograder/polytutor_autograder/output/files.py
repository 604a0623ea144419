"""Writing marks as CSV that a spreadsheet cannot misread, and zips that are never half there."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from polytutor_autograder.course.files import replacing
from polytutor_autograder.output.standings import Standing

COLUMNS = ("student", "status", "score", "max_score", "notes")


def points_text(points: float) -> str:
    """Points to at most four decimals.

    >>> points_text(10.0), points_text(2 / 3), points_text(0)
    ('10', '0.6667', '0')
    """
    return f"{points:z.4f}".rstrip("0").removesuffix(".")


def as_text(cell: str) -> str:
    """The cell marked as text if a spreadsheet would otherwise run it as a formula.

    >>> as_text("=1+1"), as_text("Ana")
    ("'=1+1", 'Ana')
    """
    return f"'{cell}" if re.match(r"\s*[-=+@]|[\t\r]", cell) else cell


def marks_csv(standings: Iterable[Standing]) -> bytes:
    """One row a student; the score of work that is missing or could not be graded is empty."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for result in (standing.result for standing in standings):
        score = "" if result.score is None else points_text(result.score)
        notes = as_text(" ".join(result.notes))
        writer.writerow(
            [as_text(result.student), result.status, score, points_text(result.max_score), notes]
        )
    return text.getvalue().encode(errors="replace")


@contextmanager
def new_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """A zip that takes the place of `path` only once it is complete."""
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        yield archive
