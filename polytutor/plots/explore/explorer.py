"""The one implementation behind every explorer: sliders above a picture that they redraw."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import ipywidgets
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from polytutor.live import in_notebook, show_live
from polytutor.plots.polynomials import shown
from polytutor.plots.style import literal, picture_bundle

HEIGHT, DOTS_PER_INCH = 4.4, 100
MOST_STOPS = 100


def stops(low: Any, high: Any) -> list[float]:
    """Round numbers from low to high, close enough together for a slider.

    >>> stops(8, 14)[:3]
    [8.0, 8.1, 8.2]
    """
    low, high = Fraction(low), Fraction(high)
    if low == high:
        return [float(low)]
    unit = Fraction(10) ** math.floor(math.log10((high - low) / MOST_STOPS))
    step = next(unit * k for k in (1, 2, 5, 10) if (high - low) / (unit * k) <= MOST_STOPS)
    return [float(k * step) for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def slider(label: str, values: Sequence[Any], start: Any) -> ipywidgets.SelectionSlider:
    """A slider over set values, so that it gives 0.3 and never 0.30000000000000004."""
    return ipywidgets.SelectionSlider(
        description=label,
        options=[(shown(value), value) for value in sorted({*values, start})],
        value=start,
        style={"description_width": "7em"},
        layout={"width": "560px", "max_width": "100%"},
    )


def stage(panels: int = 1, top: float = 0.86) -> list[Axes]:
    """Axes side by side below room for a caption, in a figure that pyplot does not know of."""
    width = 6.8 if panels == 1 else 8.4
    figure = Figure(figsize=(width, HEIGHT), dpi=DOTS_PER_INCH)
    margins = {"left": 0.85 / width, "right": 0.97, "bottom": 0.12, "top": top, "wspace": 0.3}
    return list(figure.subplots(1, panels, squeeze=False, gridspec_kw=margins).flat)


class Explorer:
    """Sliders and a picture, with a still of the picture for readers who have no widgets.

    What the axes already hold is the backdrop, rendered once, but for parts marked as animated.
    `draw` takes the sliders' values in order, adds the parts that move, and returns a caption.
    """

    def __init__(
        self,
        ax: Axes,
        subject: str,
        sliders: Mapping[str, ipywidgets.SelectionSlider],
        draw: Callable[..., str],
    ) -> None:
        self.figure = ax.figure.figure
        self.sliders = dict(sliders)
        self._subject, self._draw = subject, draw
        self._canvas = FigureCanvasAgg(self.figure)
        for panel in self.figure.axes:
            # Axes that followed the curve would hide how it moves.
            panel.set(xlim=panel.get_xlim(), ylim=panel.get_ylim())
        self._canvas.draw()
        self._backdrop = self._canvas.copy_from_bbox(self.figure.bbox)
        self._backdrop_parts = set(self._parts())

        self.picture = ipywidgets.HTML()
        self.widget = ipywidgets.VBox([*self.sliders.values(), self.picture])
        self.widget.add_class("polytutor-explorer")
        self._redraw()
        for control in self.sliders.values():
            control.observe(self._redraw, names="value")

    def _parts(self) -> list[Artist]:
        return [part for panel in self.figure.axes for part in panel.get_children()]

    def _added_parts(self) -> list[Artist]:
        return [part for part in self._parts() if part not in self._backdrop_parts]

    def _redraw(self, _change: object = None) -> None:
        for part in self._added_parts():
            part.remove()
        self.caption = self._draw(*(control.value for control in self.sliders.values()))
        place = self.figure.transFigure
        self.figure.axes[0].text(
            0.02, 0.98, literal(self.caption), va="top", wrap=True, transform=place
        )

        self._canvas.restore_region(self._backdrop)
        animated = [part for part in self._backdrop_parts if part.get_animated()]
        for part in sorted([*animated, *self._added_parts()], key=Artist.get_zorder):
            self.figure.draw_artist(part)
        png = io.BytesIO()
        pixels = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
        pixels.save(png, format="png", compress_level=1)
        self.png = png.getvalue()
        self.picture.value = self._still()["text/html"]

    def _still(self) -> dict[str, str]:
        return picture_bundle(self.png, f"{self._subject} {self.caption}")

    def _ipython_display_(self) -> None:
        if in_notebook():
            show_live(self.widget, self._still())
        else:
            print(self._still()["text/plain"])
