"""A student's curve beside the right one."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polytutor.checking import Picture
from polytutor.plots.style import describe, labelled_axes, line_style


def comparison(picture: Picture, ax: Axes | None = None) -> Axes:
    """Plot both curves; without `ax`, outside pyplot, so the student's own figure stays current."""
    ax = ax or Figure(figsize=(4.8, 2.8)).subplots()
    labelled_axes(ax, picture.variable, "value")
    for index, (label, ys) in enumerate({"target": picture.right, "yours": picture.yours}.items()):
        [line] = ax.plot(picture.xs, ys, label=label, **line_style(index))
        if not picture.joined:
            line.set(linestyle="", marker="ox"[index])
    ax.legend()
    return describe(ax, f"Your answer and the target against {picture.variable}. They differ.")
