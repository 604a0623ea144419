"""The notebook for autograded/, which Formgrader shows inside the instructor's signed-in page.

It is built from nothing: of a student's notebook and outputs it holds only code, plain text,
pictures and HTML that has been cleaned.
"""

from __future__ import annotations

import base64
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import TYPE_CHECKING, Any

from polytutor.editions import cells
from polytutor.markup import clean, markdown_html, picture, preformatted
from polytutor.study.feedback import FINAL_OUTCOMES
from polytutor_autograder.course.files import printable
from polytutor_autograder.gradebook.findings import ExerciseFinding, PartFinding
from polytutor_autograder.grading.plan import Plan, Role
from polytutor_autograder.grading.read import Cell
from polytutor_autograder.grading.work import Block

if TYPE_CHECKING:
    from polytutor_autograder.grading.judge import Run

Json = dict[str, Any]

_FETCHED = Cell("markdown", "*These lines, from elsewhere in the notebook, count as the answer:*")


@dataclass
class _Allowance:
    """How many more characters of a student's markup are typeset; the rest is shown as text."""

    left: int

    def covers(self, markup: str) -> bool:
        self.left -= len(markup)
        return self.left >= 0


def autograded_notebook(plan: Plan, run: Run, exercises: Mapping[str, ExerciseFinding]) -> Json:
    """The rebuilt notebook with its outputs, and the verdicts under each check."""
    body: list[Json] = []
    typed, shown = _Allowance(100_000), _Allowance(200_000)
    for slug, block in _in_reading_order(run):
        # Only a released cell's own id is used; a student's may be missing, repeated or hostile.
        cell_id = block.place.cell.id if block.fills else ""
        cell = _cell(cell_id or f"added-{len(body)}", block, typed)
        role = block.place.role.name.lower() if block.fills else "added"
        cell["metadata"]["polytutor"] = {"exercise": slug, "role": role, "own": block.own}
        if block.fills and block.place.nbgrader:
            cell["metadata"]["nbgrader"] = {**block.place.nbgrader, "cell_type": block.cell.kind}
        if role == "test":
            verdicts = "".join(map(_verdict_html, exercises[slug].parts))
            cell["outputs"] = [_display({"text/html": _inert(verdicts)})]
        elif block in run.script.shown:
            result = run.results[run.script.shown[block]]
            cell["outputs"] = [_output(output, shown) for output in result.outputs]
            if result.stopped:
                cell["outputs"].append(_stream("stderr", f"This cell {result.stopped}."))
        body.append(cell)
    return cells.notebook(body, **plan.metadata)


def _in_reading_order(run: Run) -> Iterator[tuple[str, Block]]:
    for block in run.work.blocks:
        fetched = run.script.fetched.get(block.slug)
        if fetched and block.fills and block.place.role is Role.TEST:
            heading = Block(_FETCHED, block.place, own=False, fills=False)
            yield from ((block.slug, each) for each in [heading, *fetched])
        yield block.slug, block


def _cell(cell_id: str, block: Block, allowance: _Allowance) -> Json:
    cell = block.cell
    if cell.kind == "code":
        return cells.code(cell_id, cell.source)
    if block.own and not allowance.covers(cell.source):
        return cells.markdown(cell_id, _inert(preformatted(cell.source)))
    return cells.markdown(cell_id, _inert(markdown_html(cell.source, cell.attachments)))


def _inert(html: str) -> str:
    """Clean HTML in a form that Formgrader's Markdown and MathJax both leave alone."""
    one_line = html.replace("\n", "&#10;").replace("\r", "").replace("$", "&#36;")
    return '<div class="tex2jax_ignore">' + one_line.replace("\\", "&#92;") + "</div>"


def _output(output: Json, allowance: _Allowance) -> Json:
    if output["output_type"] == "stream":
        return _stream("stdout" if output["name"] == "stdout" else "stderr", output["text"])
    if output["output_type"] == "error":
        words = {key: printable(output[key]) for key in ("ename", "evalue")}
        return {
            "output_type": "error",
            "traceback": [*map(printable, output["traceback"])],
            **words,
        }
    data = {mime: printable(text) for mime, text in output["data"].items()}
    return _display({"text/plain": data.get("text/plain", ""), **_richest(data, allowance)})


def _richest(data: Mapping[str, str], allowance: _Allowance) -> Json:
    for mime in ("image/png", "image/jpeg"):
        if mime in data and picture(mime, data[mime]):
            return {mime: data[mime]}
    if "text/html" in data and allowance.covers(data["text/html"]):
        return {"text/html": _inert(clean(data["text/html"]))}
    if "image/svg+xml" in data:
        address = picture(
            "image/svg+xml", base64.b64encode(data["image/svg+xml"].encode()).decode()
        )
        return {"text/html": f'<img alt="Figure" src="{address}">'}
    if (text := data.get("text/markdown") or data.get("text/latex")) and allowance.covers(text):
        return {"text/html": _inert(markdown_html(text))}
    return {}


def _stream(name: str, text: str) -> Json:
    return {"output_type": "stream", "name": name, "text": printable(text)}


def _display(data: Json) -> Json:
    return {"output_type": "display_data", "data": data, "metadata": {}}


@lru_cache(maxsize=4096)
def _verdict_html(part: PartFinding) -> str:
    sign, outcome = FINAL_OUTCOMES[part.status]
    words = [f"<b>{sign} <code>{escape(part.name)}</code>: {outcome}.</b>"]
    if part.read_as:
        words.append(f"Read as <code>{escape(part.read_as)}</code>.")
    if part.mistake:
        words.append(f'Mistake: <i class="mistake">{escape(part.mistake)}</i>.')
    message = markdown_html(part.message)
    return f'<div class="verdict {part.status}"><p>{" ".join(words)}</p>{message}</div>'
