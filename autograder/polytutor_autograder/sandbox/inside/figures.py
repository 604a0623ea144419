"""A matplotlib backend that shows figures as a notebook does: as PNG, closing them afterwards."""

import io

from IPython.core.getipython import get_ipython
from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

_DPI = 80
_MAX_PIXELS_A_SIDE = 1200


def png(figure: Figure) -> bytes:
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


def open_figures() -> list[Figure]:
    return [manager.canvas.figure for manager in Gcf.get_all_fig_managers()]


def close_all() -> None:
    if Gcf.figs:
        Gcf.destroy_all()


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        """The figure is shown when its cell ends."""

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        get_ipython().show_figures()  # type: ignore[union-attr]


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager
