"""One of our autograded notebooks as HTML, exercise by exercise."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from polytutor.markup import picture, preformatted

_LONGEST_HIGHLIGHTED = 5_000
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_HEADING = re.compile(r"<h2>.*?</h2>")
_UNSHOWN = ("setup", "id")
_lexer, _formatter = PythonLexer(), HtmlFormatter(nowrap=True)


def work_html(notebook: Mapping[str, Any]) -> dict[str, str]:
    """The cells and outputs by exercise, with what stands above the first under ""."""
    sections = defaultdict(list)
    for cell in notebook["cells"]:
        about = cell["metadata"]["polytutor"]
        if about["role"] not in _UNSHOWN and (about["exercise"] or about["role"] != "prose"):
            sections[about["exercise"]].append(_cell_html(cell, about["role"], about["own"]))
    return {slug: "\n".join(parts) for slug, parts in sections.items()}


def code_html(source: str) -> str:
    """Python code, in colour."""
    return preformatted(source) if len(source) > _LONGEST_HIGHLIGHTED else _coloured(source)


@lru_cache(maxsize=2048)
def _coloured(source: str) -> str:
    return f"<pre>{highlight(source, _lexer, _formatter)}</pre>"


def _cell_html(cell: Mapping[str, Any], role: str, own: bool) -> str:
    if role == "test":
        return cell["outputs"][0]["data"]["text/html"]
    whose = "own" if own else "given"
    if cell["cell_type"] == "markdown":
        # The page gives each exercise its heading, with the marks beside it.
        html = _HEADING.sub("", cell["source"], count=1) if role == "prompt" else cell["source"]
        return f'<div class="text {whose}">{html}</div>'
    outputs = "".join(map(_output_html, cell["outputs"]))
    return f'<div class="code {whose}">{code_html(cell["source"])}</div>{outputs}'


def _output_html(output: Mapping[str, Any]) -> str:
    kind, data = output.get("name", output["output_type"]), output.get("data", {})
    if "text/html" in data:
        html = data["text/html"]
    elif mime := next((mime for mime in data if mime.startswith("image/")), None):
        html = f'<img alt="A figure that this cell drew" src="{picture(mime, data[mime])}">'
    else:
        text = (
            output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", []))
        )
        html = preformatted(_COLOUR_CODE.sub("", text))
    return f'<div class="output {kind}">{html}</div>'
