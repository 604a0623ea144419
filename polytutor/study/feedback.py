"""Verdicts put into words, and words put before the student."""

import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from polytutor.live import current_shell

if TYPE_CHECKING:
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

_CODE = re.compile(r"^```\w*\n(.*?)\n```$|(`[^`\n]+`)", re.MULTILINE | re.DOTALL)
# What `plain` makes of Markdown and LaTeX, in this order.
_UNMARKING = [
    (r"<summary>.*?</summary>", ""),
    (r"</?(div|span|details)\b[^>]*>|\*\*|(?m:^#+ )|(?<!\\)\$", ""),
    (r'\[([^][]+)\]\(\S+ "([^"]+)"\)', r"\2: \1"),  # a link whose title is its notebook's name
    (r"\[([^][]+)\]\(\S+\.ipynb[^)]*\)", r"\1"),
    (r"(?m)^\|[-:|]+\|\n|^\| | \|$", ""),
    (r"\\[td]?frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)"),
    (r"\\(times|cdot)\b", "×"),
    (r"\\beta_?", "β"),
    (r"\\sqrt\{([^{}]*)\}", r"sqrt(\1)"),
    (r"\\pm\b", "+/-"),
    (r"\\top\b", "T"),
    (r"\\(left|right|text|mathrm|quad)\b|\\[,;!]", ""),
    (r"\{([\w,]+)\}", r"\1"),
    (r"\\(?=[a-zA-Z$%])", ""),
    (r"\n{3,}", "\n\n"),
]
_IN_ASCII = str.maketrans("✓◐✗○✎★▽↻−β", "+~xo*#!@-b")


@dataclass(frozen=True, repr=False)
class Note:
    """Markdown that has been shown to the student."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _ipython_display_(self) -> None:
        """Show nothing more as a cell's last value."""


def verdict_text(verdict: "Verdict", name: str = "", final: bool = False) -> str:
    """One verdict as Markdown, under the name of its variable if that is given."""
    sign, outcome = (FINAL_OUTCOMES if final else OUTCOMES)[verdict.status]
    label = f"`{name}`: " if name else ""
    lead = "Python said" if re.match(r"\w+Error: ", verdict.read_as) else "Read as"
    reading = f"{lead} {code_span(verdict.read_as)}." if verdict.read_as else ""
    message = "" if verdict.status == "blank" else verdict.message
    return " ".join(filter(None, [f"{sign} {label}**{outcome}.**", reading, message]))


def code_span(text: str) -> str:
    """Text as inline code, where nothing in it is taken for markup."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def card(text: str, kind: str = "note") -> str:
    """Markdown in a box; a verdict's status as `kind` sets the colour and pattern of its edge."""
    return f'<div class="pt-card pt-{kind}">\n\n{text}\n\n</div>'


def bundle(text: str) -> dict[str, str]:
    """Markdown as a notebook's output, with the styles that its cards need."""
    return {"text/markdown": f"{stylesheet('cards')}\n\n{text}", "text/plain": plain(text)}


@cache
def stylesheet(name: str) -> str:
    """One of this package's style sheets, as a line of HTML."""
    rules = (Path(__file__).parent / "styles" / f"{name}.css").read_text(encoding="utf-8")
    return f"<style>{' '.join(re.sub(r'(?s)/[*].*?[*]/', '', rules).split())}</style>"


def plain(text: str) -> str:
    r"""Markdown as text for a terminal; code stays as it is.

    >>> plain(r"**Hint.** Try $2 \times x^{2}$, or `x**2`.")
    'Hint. Try 2 × x^2, or `x**2`.'
    """
    code = iter([block or span for block, span in _CODE.findall(text)])
    text = _CODE.sub("\0", text.replace("\0", ""))
    for pattern, replacement in _UNMARKING:
        text = re.sub(pattern, replacement, text)
    return re.sub("\0", lambda _: next(code, ""), text).strip()


def print_safely(text: str) -> None:
    """Print text, with stand-ins for the signs that a Windows pipe cannot encode."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if encoding.lower() != "utf-8":
        text = text.translate(_IN_ASCII)
    print(text.encode(encoding, "replace").decode(encoding), flush=True)


def show(text: str, kind: str = "note") -> Note:
    """Show Markdown on a card at once, wherever the call stands; outside Jupyter, print it."""
    if current_shell():
        from IPython.display import display

        display(bundle(card(text, kind)) | {"text/plain": text}, raw=True)
    else:
        print_safely(plain(text))
    return Note(text)


def show_picture(verdict: "Verdict") -> None:
    """In Jupyter, draw the student's curve against the right one, if the verdict has them."""
    if verdict.picture and current_shell():
        from IPython.display import display

        from polytutor.plots.comparison import comparison

        display(comparison(verdict.picture).figure)
