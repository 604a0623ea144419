"""Recovering what a student meant from cells that were edited, split or turned to Markdown."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile

from polytutor.records.statements import (
    Statement,
    bound_in,
    is_indented,
    is_python,
    joined,
    statements,
)
from polytutor_autograder.grading.plan import PlacedCell, Plan, Role, squeezed
from polytutor_autograder.grading.read import SavedCell

_LONGEST_MENDED = 2_000
_PHRASE = re.compile(r"""[#"']\s?(?:[^\s"']{1,30}\s){2}\w""")
_FENCED = re.compile(r"(?ms)^```[^\n`]*\n(.*?)(?:^```|\Z)")


def additions(cell: SavedCell, released: SavedCell, posed: str) -> SavedCell:
    r"""What a student added to one of our cells, short of changing what it binds.

    >>> given = SavedCell("code", "a = 1\nb = 2")
    >>> additions(SavedCell("code", "a = 5\nb = 2\nimport math"), given, given.source).source
    'import math'
    """
    if squeezed(cell.source) == squeezed(released.source):
        return SavedCell(released.kind, "")
    source = cell.source.replace(released.source, "", 1)
    if released.kind != "code" or not is_python(source):
        ours = set(map(squeezed, released.source.split("\n")))
        source = "\n".join(line for line in source.split("\n") if squeezed(line) not in ours)
    if released.kind != "code":
        return SavedCell("markdown", source.strip(), attachments=cell.attachments)
    ours = {squeezed(each.text) for each in statements(released.source)}
    protected = bound_in(posed) | bound_in(released.source)
    theirs = (each for each in statements(source) if squeezed(each.text) not in ours)
    kept = joined(each for each in theirs if not _overwrites(each, protected))
    return SavedCell("code", kept, outputs=cell.outputs, taken_from=cell.source)


def _overwrites(statement: Statement, names: frozenset[str]) -> bool:
    """Whether a statement replaces one of `names`; `import numpy as np, math` only adds."""
    return bool((statement.binds - statement.reads - statement.imports) & names)


def with_code_answer(section: list[PlacedCell], names: set[str]) -> list[PlacedCell]:
    """Make code of an answer that was typed as Markdown, and mend one split mid-statement."""
    missing = names - {name for each in section if each.runs for name in bound_in(each.cell.source)}
    result: list[PlacedCell] = []
    for placed in section:
        answers = placed.fills_place and placed.place.role is Role.ANSWER
        if placed.cell.kind != "code" and (answers or placed.own):
            code = _as_code(placed.cell.source, names)
            if not placed.own or (names if answers else missing) & bound_in(code):
                placed = replace(placed, cell=SavedCell("code", code))
        adjoins = result and placed.runs and result[-1].runs and result[-1].place is placed.place
        if adjoins and (whole := _mended(result[-1].cell.source, placed.cell.source)):
            fills = result.pop().fills_place or placed.fills_place
            placed = PlacedCell(SavedCell("code", whole), placed.place, own=True, fills_place=fills)
        result.append(placed)
    return _blank_replaced(result, names)


def _blank_replaced(section: list[PlacedCell], names: set[str]) -> list[PlacedCell]:
    """Let a whole answer above the blank take its place, as it must where the ids were lost."""
    blank = next(each for each in section if each.fills_place and each.place.role is Role.ANSWER)
    above = [] if blank.own else section[: section.index(blank)]
    adjoining = takewhile(lambda placed: not placed.fills_place, reversed(above))
    given = [each for each in adjoining if each.runs and names <= bound_in(each.cell.source)]
    if not given:
        return section
    answer = replace(given[0], place=blank.place, fills_place=True)
    return [answer if placed is given[0] else placed for placed in section if placed is not blank]


def _as_code(markdown: str, names: Collection[str]) -> str:
    r"""The code in a Markdown cell: all of it, its fenced blocks, or the lines that bind `names`.

    >>> _as_code("I worked it out:\n\n`gain = 0.35`", ["gain"])
    'gain = 0.35'
    """
    if is_python(markdown):
        return markdown
    if fenced := _FENCED.findall(markdown):
        return "".join(fenced)
    lines = (line.strip("` \t") for line in markdown.split("\n"))
    answers = (line for line in lines if line.partition("=")[0].strip() in names)
    return "\n".join(line for line in answers if is_python(line))


def _mended(first: str, second: str) -> str | None:
    r"""Two cells as one, if they were split in the middle of a statement.

    >>> _mended("def f(x):", "    return x"), _mended("a = 1", "b = 2")
    ('def f(x):\n    return x', None)
    """
    if len(first) > _LONGEST_MENDED:
        return None
    if is_python(first) and is_python(second) and not is_indented(second):
        return None
    whole = f"{first}\n{second}"
    return whole if is_python(whole) else None


def with_written_answer(plan: Plan, section: list[PlacedCell]) -> list[PlacedCell]:
    """Gather the student's words in the one cell that Formgrader marks."""
    slot = next(placed.place for placed in section if placed.place.role is Role.WRITTEN)
    own = [each for each in section if each.own]
    own = [each for each in own if not (each.fills_place and each.place.role is Role.OTHER)]
    words = [each for each in own if not _is_code(each)]
    if not words:
        words = [each for each in own if _holds_words(plan, each.cell.source)]
    texts = [_words(placed.cell, slot.cell.source) for placed in words]
    attachments = {name: data for each in words for name, data in each.cell.attachments.items()}
    text = "\n\n".join(dict.fromkeys(filter(None, texts)))
    cell = SavedCell("markdown", text or slot.cell.source, attachments=attachments)

    position = next(n for n, placed in enumerate(section) if placed.place is slot)
    rest = [
        (n, replace(placed, fills_place=False) if placed.place is slot else placed)
        for n, placed in enumerate(section)
        if (placed.own or placed.place is not slot)
        and (placed not in words or (placed.runs and _is_work(placed.cell.source)))
    ]
    answer = PlacedCell(cell, slot, own=bool(text), fills_place=True)
    above = [each for n, each in rest if n < position]
    return [*above, answer, *(each for n, each in rest if n >= position)]


def _is_code(placed: PlacedCell) -> bool:
    """Whether a cell is code; words in an answer's cell that was turned to code are not."""
    return placed.cell.kind == "code" and (not placed.fills_place or _is_work(placed.cell.source))


def _holds_words(plan: Plan, source: str) -> bool:
    """Whether a new code cell may be a written answer: plain words, a comment or a string."""
    if bound_in(source) & plan.slug_of.keys():
        return False
    return not (is_python(source) and statements(source)) or bool(_PHRASE.search(source))


def _is_work(source: str) -> bool:
    """Whether a code cell holds code that later cells may need, and not only words."""
    return is_python(source) and bool(bound_in(source)) and '"""' not in source


def _words(cell: SavedCell, blank: str) -> str:
    text = cell.source.replace(blank, "").strip()
    return re.sub(r"(?m)^", "    ", text) if cell.kind == "code" else text
