"""What a cell prints, displays, draws and raises, cut to size as it is produced.

This is also matplotlib's backend, which shows figures as a notebook does.
"""

import base64
import io
import linecache
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from typing import Any

from IPython.core.getipython import get_ipython
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..journal import IMAGE_TYPES, MAX_EVENT_BYTES, NOTES, TEXT_TYPES, encode

MAX_FIGURES = 30
_DPI = 80
_MAX_PIXELS_A_SIDE = 1200
_MAX_CELL_TEXT = 100_000
CELL_PREFIX = "<cell "
_MAX_FRAMES = 6
_MAX_LINE = 200
_MAX_MESSAGE = 1000


class Outputs:
    """Sends outputs to the grader while the cell, and the submission, have room for them."""

    def __init__(self, write: Callable[[bytes], object], room: int) -> None:
        self._write, self._room = write, room
        # One noisy cell must leave room for the others.
        self._cell_share = min(_MAX_CELL_TEXT, room // 8)
        self._cell_room = 0
        self._figures = 0
        self._notes: set[str] = set()
        self._lock = threading.RLock()
        self.shown = False
        sys.stdout, sys.stderr = _Stream(self, "stdout"), _Stream(self, "stderr")

    def begin(self, shown: bool) -> None:
        self.shown, self._cell_room, self._notes = shown, self._cell_share, set()

    def end(self, last_word: bytes) -> None:
        # The lock keeps a thread that is still printing from writing after the last word.
        with self._lock:
            self.shown = False
            self._write(last_word)

    def note(self, code: str) -> None:
        with self._lock:
            if self.shown and code not in self._notes and len(self._notes) < len(NOTES):
                self._notes.add(code)
                self._write(encode(["note", code]))

    def wants_text(self) -> bool:
        """Whether more text would be kept; if not, the cut is noted."""
        if self.shown and self._cell_room <= 0:
            self.note("cut")
        return self.shown and self._cell_room > 0

    def draw(self, figure: Figure) -> bytes | None:
        """The figure as PNG, if another would be kept."""
        self._figures += self.shown
        if self._figures > MAX_FIGURES:
            self.note("figures")
        return _png(figure) if self.shown and self._figures <= MAX_FIGURES else None

    def print(self, stream: str, text: str) -> None:
        if text and self.wants_text():
            kept = text[: self._cell_room]
            self._send([stream, kept])
            if len(kept) < len(text):
                self.note("cut")

    def display(self, kind: str, bundle: Mapping[str, Any]) -> None:
        """Send the parts of a MIME bundle that a page of feedback can show."""
        data = {mime: _base64(bundle[mime]) for mime in IMAGE_TYPES if mime in bundle}
        image_size = sum(map(len, data.values()))
        # Markup beside an image is nearly always the same image again.
        for mime in ["text/plain"] if data else TEXT_TYPES:
            if isinstance(text := bundle.get(mime), str):
                if len(text) > self._cell_room:
                    self.note("cut")
                # Half of a page of markup is worse than none.
                if len(text) <= self._cell_room or (mime == "text/plain" and self._cell_room > 0):
                    data[mime] = text[: self._cell_room]
        if data:
            self._send([kind, data], image_size)

    def _send(self, event: list[Any], image_size: int = 0) -> None:
        line = encode(event)
        with self._lock:
            if len(line) > min(self._room, MAX_EVENT_BYTES):
                self._cell_room = 0
                self.note("cut")
            elif self.shown:
                self._room -= len(line)
                self._cell_room -= len(line) - image_size
                self._write(line)


def _base64(image: bytes | str) -> str:
    raw = base64.b64decode(image) if isinstance(image, str) else image
    return base64.b64encode(raw).decode("ascii")


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, outputs: Outputs, name: str) -> None:
        self._outputs, self._name = outputs, name

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._outputs.print(self._name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Later cells still need the stream."""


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


def _png(figure: Figure) -> bytes:
    """The figure drawn once, which `savefig` with a tight box or a layout engine does twice."""
    dpi, canvas = figure.dpi, figure.canvas
    try:
        figure.dpi = min(_DPI, _MAX_PIXELS_A_SIDE / max(figure.get_size_inches()))
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    finally:
        figure.set_canvas(canvas)
        figure.dpi = dpi
    file = io.BytesIO()
    Image.frombuffer("RGBA", size, pixels).save(file, "png", compress_level=1)
    return file.getvalue()


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        """The figure is shown when its cell ends."""

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        get_ipython().show_figures()  # type: ignore[union-attr]


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager
