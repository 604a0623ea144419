"""The look that all figures share, and how they show in Jupyter with their alt text."""

import base64
import html
import io
import math
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polytutor.errors import InputError
from polytutor.plots.lettering import key_to_numbers, make_legible

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN = "#0072B2", "#D55E00", "#009E73"
PURPLE, ORANGE, SKY, BLACK = "#CC79A7", "#E69F00", "#56B4E9", "#000000"
GREY, SHADE = "#666666", "#E8E8E8"
COLORS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK)
DASHES = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)))
MARKERS = "os^vDPX"
FIGURE_SIZE = (6.4, 4.0)


def line_style(index: int) -> dict[str, Any]:
    """Keywords for `ax.plot` that set a line apart from the others by both colour and dashes."""
    color, dashes = COLORS[index % len(COLORS)], DASHES[index % len(DASHES)]
    return {"color": color, "linestyle": dashes, "linewidth": 2}


def dot_style(count: int) -> dict[str, Any]:
    """Keywords for `ax.scatter` that make the dots smaller and fainter as they get more."""
    crowding = min(max(math.log10(max(count, 1)) - 1.5, 0), 2)
    return {"s": 24 - 9 * crowding, "alpha": 0.65 - 0.18 * crowding}


def labelled_axes(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    """The given axes or new ones, with these labels."""
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(figsize=FIGURE_SIZE)
        ax.spines[["top", "right"]].set_visible(False)
    ax.set_xlabel(literal(xlabel))
    ax.set_ylabel(literal(ylabel))
    make_legible(ax)
    return ax


def literal(label: object) -> str:
    """The label as written: matplotlib would take "from $5 to $10" for maths."""
    return str(label).replace(r"\$", "$").replace("$", r"\$")


def shade_extrapolation(
    ax: Axes, observed: tuple[float, float], shown: tuple[float, float]
) -> None:
    """Shade whatever part of the `shown` interval lies outside the `observed` one."""
    sides = [(shown[0], min(observed[0], shown[1])), (max(observed[1], shown[0]), shown[1])]
    label = "outside the data"
    for left, right in sides:
        if left < right:
            ax.axvspan(left, right, color=SHADE, linewidth=0, zorder=0, label=label)
            label = "_nolegend_"


def describe(ax: Axes, text: str) -> Axes:
    """Give a plot its alt text, in place of any it had; a figure's panels each have their own."""
    if not isinstance(ax, Axes):
        raise InputError(
            f"describe takes one Axes, such as ax, axes[0] or plt.gca(), not {type(ax).__name__}."
        )
    make_legible(ax)
    figure = ax.figure.figure
    # Jupyter looks these hooks up on the object, so no other figure is affected.
    vars(ax).update(_alt_text=text, _ipython_display_=partial(_display_axes, figure))
    vars(figure).update(_ipython_display_=partial(_display_figure, figure))
    return ax


def alt_text(figure: Figure) -> str:
    """What `describe` was told of the figure's panels."""
    return " ".join(vars(ax)["_alt_text"] for ax in figure.axes if "_alt_text" in vars(ax))


def png_of(figure: Figure) -> bytes:
    """The figure as a PNG file, without its margins."""
    png = io.BytesIO()
    figure.savefig(png, format="png", bbox_inches="tight")
    return png.getvalue()


def picture_bundle(png: bytes, alt: str) -> dict[str, str]:
    """A picture as Jupyter output.

    JupyterLab and nbconvert put no alt text on image/png, but both prefer text/html to it.
    """
    encoded = base64.b64encode(png).decode("ascii")
    source = f"data:image/png;base64,{encoded}"
    image = f'<img src="{source}" alt="{html.escape(alt)}" style="max-width: 100%">'
    return {"text/html": image, "image/png": encoded, "text/plain": alt}


def _display_figure(figure: Figure) -> None:
    from IPython.display import display

    for ax in figure.axes:  # Titles may have been set since it was described.
        make_legible(ax)
    bundle = picture_bundle(png_of(figure), alt_text(figure))
    if key := key_to_numbers(figure):
        caption = f"No font here can draw some of the words: {html.escape(key)}."
        bundle["text/html"] += f'<p class="tex2jax_ignore mathjax_ignore">{caption}</p>'
    display(bundle, raw=True)


def _display_axes(figure: Figure) -> None:
    """Show the figure and not `<Axes: ...>`, unless pyplot will show it when the cell ends."""
    import matplotlib.pyplot as plt

    manager = figure.canvas.manager
    if manager is None or not plt.fignum_exists(manager.num):
        _display_figure(figure)
