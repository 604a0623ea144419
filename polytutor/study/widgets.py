"""The few widgets that the tutor's pages are built from, in ipywidgets 7 and 8 alike."""

import asyncio
from collections.abc import Callable
from typing import Any

import ipywidgets

from polytutor.live import hidden_html, show_live
from polytutor.study.feedback import bundle, stylesheet


class Page(ipywidgets.Output):
    """Markdown that can be rewritten, which the notebook renders as it does its own cells."""

    def __init__(self, text: str = "") -> None:
        super().__init__(outputs=_outputs(text))

    def write(self, text: str) -> None:
        """Replace the text."""
        self.outputs = _outputs(text)


def _outputs(text: str) -> tuple[dict[str, Any], ...]:
    output = {"output_type": "display_data", "data": {"text/markdown": text}, "metadata": {}}
    return (output,) if text else ()


def button(label: str, action: Callable[[], object], primary: bool = False) -> ipywidgets.Button:
    """A button that calls `action`."""
    made = ipywidgets.Button(description=label, button_style="primary" if primary else "")
    made.on_click(lambda _: action())
    return made


def row(*children: ipywidgets.Widget) -> ipywidgets.HBox:
    """Widgets side by side, wrapping where the window is narrow."""
    return ipywidgets.HBox(children, _dom_classes=["pt-row"])


class Stack(ipywidgets.VBox):
    """Widgets one above another."""

    children: tuple[ipywidgets.Widget, ...]

    def __init__(self, *children: ipywidgets.Widget) -> None:
        super().__init__(children, _dom_classes=["pt-stack"])

    def replace(self, *children: ipywidgets.Widget) -> None:
        """Show these instead, and free those that were shown."""
        old, self.children = self.children, children
        for child in old:
            _close(child)


def _close(widget: ipywidgets.Widget) -> None:
    widget.close()
    owned = [getattr(widget, name, None) for name in ("layout", "style")]
    for part in filter(None, [*getattr(widget, "children", ()), *owned]):
        _close(part)


def show_widget(widget: ipywidgets.Widget, still: str = "") -> Callable[[str], None]:
    """Show a widget, and Markdown for when it has no kernel; the result replaces that Markdown."""
    styles = "".join(map(stylesheet, ["cards", "controls"]))
    styled = Stack(widget, hidden_html(styles))
    replace_still = show_live(styled, bundle(still))
    return lambda text: replace_still(bundle(text))


def later(seconds: float, job: Callable[[], object]) -> None:
    """Run a job in the kernel's own thread once it is free, and the time has passed."""
    asyncio.get_running_loop().call_later(seconds, job)
