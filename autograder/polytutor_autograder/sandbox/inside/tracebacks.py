"""A short, plain account of an error, showing the student's own lines."""

import linecache
import traceback

CELL_PREFIX = "<cell "
_MAX_FRAMES = 6
_MAX_LINE = 200
_MAX_MESSAGE = 1000


def describe(error: BaseException) -> tuple[str, str, str]:
    """The error's name, its message and a traceback, each of bounded length."""
    name = type(error).__name__[:100]
    places = [
        (frame.f_code.co_filename, number, linecache.getline(frame.f_code.co_filename, number or 0))
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(CELL_PREFIX)
    ]
    try:
        message = str(error)[:_MAX_MESSAGE]
    except Exception:
        message = ""
    if isinstance(error, SyntaxError) and str(error.filename).startswith(CELL_PREFIX):
        message = str(error.msg)[:_MAX_MESSAGE]
        cell, number = str(error.filename), error.lineno or 0
        places.append((cell, number, str(error.text or linecache.getline(cell, number))))
    if len(places) > _MAX_FRAMES:
        places = [places[0], *places[1 - _MAX_FRAMES :]]
    lines = [
        f"{cell.strip('<>').capitalize()}, line {number}: {text.strip()}"[:_MAX_LINE]
        for cell, number, text in places
    ]
    return name, message, "\n".join([*lines, f"{name}: {message}"])
