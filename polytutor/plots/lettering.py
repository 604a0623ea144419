"""Headings in any script, drawn in a font that has their characters and never as empty boxes.

Where this computer has no such font, the figure shows a number in their place, and its caption
gives the words, which the browser can draw.
"""

from functools import cache
from itertools import groupby

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter


def make_legible(ax: Axes) -> None:
    """Mend the labels, titles, legend and named ticks of a plot."""
    texts = [ax.xaxis.label, ax.yaxis.label, ax.title, *ax.texts]
    if legend := ax.get_legend():
        texts += [legend.get_title(), *legend.get_texts()]
    for text in texts:
        _mend(text, ax.figure.figure)
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(axis.get_major_formatter(), FuncFormatter):  # as `set_ticks` leaves it
            labels = axis.get_ticklabels()
            if sum(_mend(label, ax.figure.figure) for label in labels):
                axis.set_ticks(axis.get_ticklocs(), [label.get_text() for label in labels])


def key_to_numbers(figure: Figure) -> str:
    """What each number stands for in a figure that could not draw some words."""
    words = vars(figure).get("_undrawn_words", [])
    return ", ".join(f"[{number}] is {word}" for number, word in enumerate(words, 1))


def _mend(text: Text, figure: Figure) -> bool:
    """Add the fonts that a text needs, and say whether any of it had to be replaced."""
    if (string := text.get_text()).isascii():
        return False
    own = _characters(str(font_manager.findfont(text.get_fontproperties())))
    families = {char: _family_with(char) for char in string if char not in own and char != "\n"}
    found = (family for family in families.values() if family)
    text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *found])))
    if all(families.values()):
        return False
    words = vars(figure).setdefault("_undrawn_words", [])
    pieces = []
    for is_undrawn, chars in groupby(string, lambda char: families.get(char, "") is None):
        piece = "".join(chars)
        if is_undrawn and piece not in words:
            words.append(piece)
        pieces.append(f"[{words.index(piece) + 1}]" if is_undrawn else piece)
    text.set_text("".join(pieces))
    return True


def _family_with(char: str) -> str | None:
    """The first installed family that has the character."""
    return next((name for name, path in _families().items() if char in _characters(path)), None)


@cache
def _families() -> dict[str, str]:
    """The file of each installed family's most regular face; regular sans serif ones first."""
    faces = sorted(
        (font for font in font_manager.fontManager.ttflist if font.style == "normal"),
        key=lambda font: (font.weight not in (400, "normal"), "Sans" not in font.name, font.name),
    )
    families: dict[str, str] = {}
    for font in faces:
        # "Last Resort" has every character, each drawn as a box.
        if "lastresort" not in font.name.lower().replace(" ", ""):
            families.setdefault(font.name, font.fname)
    return families


@cache
def _characters(path: str) -> frozenset[str]:
    try:
        return frozenset(map(chr, font_manager.get_font(path).get_charmap()))
    except (OSError, RuntimeError):  # A font file may be damaged, or gone.
        return frozenset()
