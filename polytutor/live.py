"""Showing a widget so that the notebook still reads well when it is reopened with no kernel.

A widget dies with its kernel, and JupyterLab then prints an error in its place. So each is shown
with a *still*, an ordinary output. A living widget hides its still, and a still hides that error.
"""

import sys
from collections.abc import Callable, Mapping
from typing import Any

_WIDGET_MIME = "application/vnd.jupyter.widget-view+json"
_HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(.pt-still)"
    " + .jp-OutputArea-child:not(:has(.pt-live)) {display: none}</style>"
)
# After a restart a widget stays on the page, dead, and each of its boxes gets a broken-link icon.
_EXPLAIN_RESTART = (
    "<style>.pt-live .jupyter-widgets-disconnected::before {display: none}"
    " .pt-live.pt-live.jupyter-widgets-disconnected::before {font: inherit; color: gray;"
    ' content: "Run this cell again to use these controls."}</style>'
)


def current_shell() -> Any:
    """The running IPython shell or None, found without paying to import IPython."""
    return getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()


def in_notebook() -> bool:
    """Whether the code runs in a Jupyter kernel, where widgets can be shown."""
    return hasattr(current_shell(), "kernel")


def hidden_html(styles: str) -> Any:
    """A widget that takes no room, for style sheets that last as long as it is shown."""
    import ipywidgets

    return ipywidgets.HTML(styles, layout={"display": "none"})


def show_live(widget: Any, still: Mapping[str, str]) -> Callable[[Mapping[str, str]], None]:
    """Show a widget and its still, a bundle of MIME types; the result replaces the still."""
    import ipywidgets
    from IPython.display import display

    name = f"pt-still-{widget.model_id}"
    hide_still = f"<style>.{name}, .jp-OutputArea-child:has(.{name}) {{display: none}}</style>"
    box = ipywidgets.VBox([widget, hidden_html(hide_still + _EXPLAIN_RESTART)])
    box.add_class("pt-live")

    def marked(bundle: Mapping[str, str]) -> dict[str, str]:
        return {
            mime: f'{_HIDE_DEAD_WIDGET}\n<div class="pt-still {name}">\n\n{data}\n\n</div>'
            if mime in ("text/html", "text/markdown")
            else data
            for mime, data in bundle.items()
        }

    handle = display(marked(still), raw=True, display_id=True)
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    display({_WIDGET_MIME: view, "text/plain": ""}, raw=True)
    return lambda bundle: handle.update(marked(bundle), raw=True)
