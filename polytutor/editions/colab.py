"""Notebooks that install polytutor themselves, for students who have only Google Colab."""

import re

from polytutor.editions.cells import Notebook
from polytutor.errors import InputError

# What the student's side imports, beyond Jupyter and the usual numerical libraries.
_LIBRARIES = "filelock fsrs lark latex2mathml lazy-loader mdit-py-plugins nh3"

# With no versions and no dependencies named, pip replaces nothing that Colab has.
_INSTALL = """\
import importlib.util, subprocess, sys

if not importlib.util.find_spec("polytutor"):  # as on Colab, where this takes a moment
    wanted = [{address!r}, *"{libraries}".split()]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", *wanted], check=True)
    importlib.invalidate_caches()

"""


def checked_address(address: object) -> str:
    """The address from which pip can fetch polytutor; a repository's page becomes its zip.

    >>> checked_address("https://github.com/maths/polytutor/tree/v1")
    'https://github.com/maths/polytutor/archive/v1.zip'
    """
    text = str(address).strip()
    if page := re.fullmatch(r"(https://github\.com/[^/]+/[^/]+?)(?:\.git|/tree/(\S+?))?/?", text):
        return f"{page[1]}/archive/{page[2] or 'HEAD'}.zip"
    if not re.fullmatch(r"git\+https://\S+|https?://\S+\.(whl|zip|tar\.gz)([?#]\S*)?", text):
        raise InputError(
            f"Colab cannot install polytutor from {text!r}. Give the address of its repository on "
            "GitHub, or a public https link to its .zip or .whl file."
        )
    return text


def with_installer(book: Notebook, address: str) -> Notebook:
    """The notebook, with an installation at the top of the cell that first imports polytutor."""
    lines = _INSTALL.format(address=checked_address(address), libraries=_LIBRARIES)
    cells = list(book["cells"])
    for place, cell in enumerate(cells):
        if cell["cell_type"] == "code" and "import polytutor" in cell["source"]:
            cells[place] = cell | {"source": lines + cell["source"]}
            break
    return book | {"cells": cells}
