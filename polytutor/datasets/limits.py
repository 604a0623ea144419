"""How large a table may be, and how much of it is looked at to judge its layout."""

from pathlib import Path

from polytutor.errors import InputError

MAX_BYTES = 300_000_000  # of a text file, or of a workbook once unpacked
MAX_CELLS = 10_000_000
SAMPLE_ROWS = 200

_ADVICE = "Save only the rows and columns that you need."


def check_bytes(file: Path, size: int) -> None:
    """Refuse a file past the size limit."""
    if size > MAX_BYTES:
        raise InputError(
            f"{file.name} holds {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:.0f} MB. "
            + _ADVICE
        )


def check_cells(file: Path, cells: int) -> None:
    """Refuse a table past the size limit."""
    if cells > MAX_CELLS:
        raise InputError(f"{file.name} has more than {MAX_CELLS:,} cells. {_ADVICE}")
