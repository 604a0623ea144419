"""The notebook for autograded/, and the same work as HTML for the page of feedback.

Formgrader shows that notebook inside the instructor's signed-in page, so it is built from nothing:
of a student's cells and outputs it holds only code, plain text, pictures and cleaned HTML.
"""

import base64
import keyword
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any

from polytutor.checking import Verdict
from polytutor.checking.mistake_names import in_words
from polytutor.editions import cells
from polytutor.editions.personal import ID_METADATA
from polytutor.markup import clean, markdown_html, picture, preformatted
from polytutor.records.record import METADATA
from polytutor.study.feedback import verdict_text
from polytutor_autograder.course.files import printable
from polytutor_autograder.gradebook.stored import Answer
from polytutor_autograder.grading.plan import PlacedCell, Role
from polytutor_autograder.grading.read import SavedCell, joined_text
from polytutor_autograder.grading.rebuild import Rebuilt
from polytutor_autograder.grading.script import Script
from polytutor_autograder.grading.values import Values

Json = dict[str, Any]

_FETCHED = SavedCell(
    "markdown", "*These lines, from elsewhere in the notebook, count as the answer:*"
)
_LONGEST_TEXT = 100_000
_MOST_OUTPUTS = 100
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_HEADING = re.compile(r"<h2>.*?</h2>")
_NOT_IN_FEEDBACK = ("setup", "id", "test", "summary")
# Pygments would take a fifth of all the time that grading takes, for these same four colours.
_TOKEN = re.compile(
    r"""(?P<remark>#.*)|(?P<string>"[^"\n]*"|'[^'\n]*')|(?P<number>\b\d[\d.]*)"""
    rf"|(?P<keyword>\b(?:{'|'.join(keyword.kwlist)})\b)"
)


@dataclass
class _Allowance:
    """How many more characters are let through."""

    left: float

    def covers(self, text: str) -> bool:
        self.left -= len(text)
        return self.left >= 0


def autograded_notebook(
    rebuilt: Rebuilt, script: Script, values: Values, answers: Mapping[str, Answer]
) -> Json:
    """The rebuilt notebook with its outputs, and the verdicts under each check."""
    body: list[Json] = []
    # Markup past its allowance is shown as text, since parsing it is slow.
    typed, shown = _Allowance(100_000), _Allowance(200_000)
    kept = _Allowance(rebuilt.plan.limits.output_mb * 2**20)
    for slug, placed in _in_reading_order(rebuilt, script):
        # Only a released cell's own id is used; a student's may be missing, repeated or hostile.
        cell_id = placed.place.cell.id if placed.fills_place else ""
        cell = _cell(cell_id or f"added-{len(body)}", placed, typed)
        role = placed.place.role.name.lower() if placed.fills_place else "added"
        cell["metadata"]["polytutor"] = {"exercise": slug, "role": role, "own": placed.own}
        if placed.fills_place and placed.place.nbgrader:
            cell["metadata"]["nbgrader"] = {**placed.place.nbgrader, "cell_type": placed.cell.kind}
        if role == "test":
            verdicts = (verdict_html(*each) for each in answers[slug].verdicts.items())
            html = "".join(verdicts) or escape(answers[slug].not_run_because)
            cell["outputs"] = [_display({"text/html": inert_html(html)})]
        elif placed.runs:
            result = values.result_of(placed)
            cell["outputs"] = list(_outputs(result.outputs, shown, kept))
            if result.stopped:
                cell["outputs"].append(_stream("stderr", f"This cell {result.stopped}."))
        body.append(cell)
    return cells.notebook(body, **rebuilt.plan.metadata)


def _in_reading_order(rebuilt: Rebuilt, script: Script) -> Iterator[tuple[str, PlacedCell]]:
    for placed in rebuilt.cells:
        fetched = script.fetched.get(placed.slug)
        if fetched and placed.fills_place and placed.place.role is Role.TEST:
            heading = PlacedCell(_FETCHED, placed.place, own=False, fills_place=False)
            yield from ((placed.slug, each) for each in [heading, *fetched])
        yield placed.slug, placed


def _cell(cell_id: str, placed: PlacedCell, markup: _Allowance) -> Json:
    cell = placed.cell
    if cell.kind == "code":
        return cells.code(cell_id, cell.source)
    if placed.own and not markup.covers(cell.source):
        return cells.markdown(cell_id, inert_html(preformatted(cell.source)))
    return cells.markdown(cell_id, inert_html(markdown_html(cell.source, cell.attachments)))


def inert_html(html: str) -> str:
    """Clean HTML in a form that Formgrader's Markdown and MathJax both leave alone."""
    one_line = html.replace("\n", "&#10;").replace("\r", "").replace("$", "&#36;")
    return '<div class="tex2jax_ignore">' + one_line.replace("\\", "&#92;") + "</div>"


def _outputs(outputs: list[Json], markup: _Allowance, kept: _Allowance) -> Iterator[Json]:
    """A cell's outputs, which may be any JSON objects, cleaned and cut to size."""
    for output in outputs[:_MOST_OUTPUTS]:
        metadata = output.get("metadata")
        if isinstance(metadata, dict) and (METADATA in metadata or ID_METADATA in metadata):
            continue  # The page has its own words for what `paper` said.
        if cleaned := _output(output, markup):
            content = cleaned.get("data", {}).values() or cleaned.get("traceback", ())
            if not kept.covers(cleaned.get("text") or "".join(content)):
                yield _stream("stderr", "The rest of the output is too long to show.")
                return
            yield cleaned


def _output(output: Json, markup: _Allowance) -> Json | None:
    match output:
        case {"output_type": "stream", "text": text}:
            return _stream("stderr" if output.get("name") == "stderr" else "stdout", _cut(text))
        case {"output_type": "error", "ename": name, "evalue": value, "traceback": list(lines)}:
            trace = _cut([f"{line}\n" for line in lines if isinstance(line, str)]).splitlines()
            words = {"ename": _cut(name)[:100], "evalue": _cut(value)[:1000]}
            return {"output_type": "error", "traceback": trace, **words}
        case {"data": dict(data)}:
            return _display({"text/plain": _cut(data.get("text/plain")), **_richest(data, markup)})
    return None


def _cut(text: object) -> str:
    whole = joined_text(text)
    return whole if len(whole) <= _LONGEST_TEXT else f"{whole[:_LONGEST_TEXT]}\n[cut]"


def _richest(data: Json, markup: _Allowance) -> Json:
    for mime in ("image/png", "image/jpeg"):
        if mime in data and (address := picture(mime, data[mime])):
            return {mime: address.partition(",")[2]}
    if (html := joined_text(data.get("text/html"))) and markup.covers(html):
        return {"text/html": inert_html(clean(html))}
    if svg := joined_text(data.get("image/svg+xml")):
        address = picture("image/svg+xml", base64.b64encode(svg.encode()).decode())
        return {"text/html": f'<img alt="Figure" src="{address}">'}
    text = joined_text(data.get("text/markdown") or data.get("text/latex"))
    if text.startswith("<style>"):  # as polytutor's own advice does
        text = text.partition("</style>")[2]
    return {"text/html": inert_html(markdown_html(text))} if text and markup.covers(text) else {}


def _stream(name: str, text: str) -> Json:
    return {"output_type": "stream", "name": name, "text": printable(text)}


def _display(data: Json) -> Json:
    return {"output_type": "display_data", "data": data, "metadata": {}}


@lru_cache(maxsize=4096)
def verdict_html(name: str, verdict: Verdict) -> str:
    """The verdict on one variable, with the name of any mistake."""
    html = markdown_html(verdict_text(verdict, name, final=True))
    if verdict.mistake:
        html += f'<p>Mistake: <i class="mistake">{escape(in_words(verdict.mistake))}</i>.</p>'
    return f'<div class="verdict {verdict.status}">{html}</div>'


def work_html(notebook: Json) -> dict[str, str]:
    """An autograded notebook's work by exercise, with what stands above the first under ""."""
    sections = defaultdict(list)
    for cell in notebook["cells"]:
        about = cell["metadata"]["polytutor"]
        lead_in = about["role"] == "prose" and not about["exercise"]
        if about["role"] not in _NOT_IN_FEEDBACK and cell["source"] and not lead_in:
            sections[about["exercise"]].append(_cell_html(cell, about["role"], about["own"]))
    return {slug: "\n".join(parts) for slug, parts in sections.items()}


def code_html(source: str) -> str:
    """Python code, in colour.

    >>> code_html("a < 2")
    '<pre>a &lt; <span class="number">2</span></pre>'
    """
    text = escape(source, quote=False)
    coloured = _TOKEN.sub(lambda token: f'<span class="{token.lastgroup}">{token[0]}</span>', text)
    return f"<pre>{coloured}</pre>"


def _cell_html(cell: Json, role: str, own: bool) -> str:
    whose = "own" if own else "given"
    if cell["cell_type"] == "markdown":
        # The page gives each exercise its heading, with the marks beside it.
        html = _HEADING.sub("", cell["source"], count=1) if role == "prompt" else cell["source"]
        return f'<div class="text {whose}">{html}</div>'
    outputs = "".join(map(_output_html, cell["outputs"]))
    return f'<div class="code {whose}">{code_html(cell["source"])}</div>{outputs}'


def _output_html(output: Json) -> str:
    kind, data = output.get("name", output["output_type"]), output.get("data", {})
    if "text/html" in data:
        html = data["text/html"]
    elif mime := next((mime for mime in data if mime.startswith("image/")), None):
        html = f'<img alt="A figure that this cell drew" src="data:{mime};base64,{data[mime]}">'
    else:
        text = (
            output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", []))
        )
        html = preformatted(_COLOUR_CODE.sub("", text))
    return f'<div class="output {kind}">{html}</div>'
