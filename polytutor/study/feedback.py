"""Verdicts put into words, and words put before the student."""

import re
import sys
from dataclasses import dataclass
from typing import Any

from polytutor.checking import Verdict

# Each outcome has its own sign and words, so that none rests on colour.
OUTCOMES = {
    "correct": ("✓", "Correct"),
    "wrong-form": ("◐", "Right, but not in the form asked"),
    "wrong": ("✗", "Not yet"),
    "unreadable": ("?", "Could not read this"),
    "blank": ("○", "Not attempted"),
    "unmarked": ("✎", "Answered"),
}
# Graded work gets no further try.
FINAL_OUTCOMES = OUTCOMES | {"wrong": ("✗", "Incorrect")}

CARET_ADVICE = "In Python a power is written `x**2`. The caret in `x^2` means something else (XOR)."


@dataclass(frozen=True, repr=False)
class Note:
    """Markdown that has been shown to the student."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _ipython_display_(self) -> None:
        """Show nothing more as a cell's last value."""


def verdict_text(verdict: Verdict, name: str = "") -> str:
    """One verdict as Markdown, under the name of its variable if that is given."""
    sign, outcome = OUTCOMES[verdict.status]
    label = f"`{name}`: " if name else ""
    lead = "Python said" if re.match(r"\w+Error: ", verdict.read_as) else "Read as"
    reading = f"{lead} {code_span(verdict.read_as)}." if verdict.read_as else ""
    message = "" if verdict.status == "blank" else verdict.message
    return " ".join(filter(None, [f"{sign} {label}**{outcome}.**", reading, message]))


def code_span(text: str) -> str:
    """Text as inline code, where nothing in it is taken for markup."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def quoted(text: str) -> str:
    """Markdown set off as a quotation, unless it has a code block."""
    # JupyterLab looks for maths inside a quoted code block, and garbles R's `d$x`.
    return text if "```" in text else re.sub(r"(?m)^", "> ", text)


def show(text: str) -> Note:
    """Show Markdown at once, wherever in a cell the call stands; outside Jupyter, print it."""
    if current_shell():
        from IPython.display import display

        display({"text/markdown": quoted(text), "text/plain": text}, raw=True)
    else:
        print(text)
    return Note(text)


def show_picture(verdict: Verdict) -> None:
    """In Jupyter, draw the student's curve against the right one, if the verdict has them."""
    if verdict.picture and current_shell():
        from IPython.display import display

        from polytutor.plots.comparison import comparison

        display(comparison(verdict.picture).figure)


def current_shell() -> Any:
    """The running IPython shell or None, found without paying to import IPython."""
    return getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
