"""Recovering what a student meant from cells that were edited, split or turned to Markdown."""

import re
from collections.abc import Collection

from polytutor_autograder.grading.plan import squeezed
from polytutor_autograder.grading.read import Cell
from polytutor_autograder.grading.statements import (
    Statement,
    bound_in,
    is_python,
    joined,
    statements,
)

_LONGEST_MENDED = 2_000
_FENCED = re.compile(r"(?ms)^```[^\n`]*\n(.*?)(?:^```|\Z)")


def additions(cell: Cell, released: Cell, posed: str) -> Cell:
    r"""What a student added to one of our cells, short of changing what it binds.

    >>> given = Cell("code", "a = 1\nb = 2")
    >>> additions(Cell("code", "a = 5\nb = 2\nimport math"), given, given.source).source
    'import math'
    """
    if squeezed(cell.source) == squeezed(released.source):
        return Cell(released.kind, "")
    source = cell.source.replace(released.source, "", 1)
    if released.kind != "code" or not is_python(source):
        ours = set(map(squeezed, released.source.split("\n")))
        source = "\n".join(line for line in source.split("\n") if squeezed(line) not in ours)
    if released.kind != "code":
        return Cell("markdown", source.strip(), attachments=cell.attachments)
    ours = {squeezed(each.text) for each in statements(released.source)}
    protected = bound_in(posed) | bound_in(released.source)
    theirs = (each for each in statements(source) if squeezed(each.text) not in ours)
    return Cell("code", joined(each for each in theirs if not _overwrites(each, protected)))


def _overwrites(statement: Statement, names: set[str]) -> bool:
    """Whether a statement replaces one of `names`; `import numpy as np, math` only adds."""
    replaced = (statement.binds - statement.reads) & names
    return bool(replaced) and not re.search(r"(?m)^(?:import|from) ", statement.text)


def as_code(markdown: str, names: Collection[str]) -> str:
    r"""The code in a Markdown cell: all of it, its fenced blocks, or the lines that bind `names`.

    >>> as_code("I worked it out:\n\n`gain = 0.35`", ["gain"])
    'gain = 0.35'
    """
    if is_python(markdown):
        return markdown
    if fenced := _FENCED.findall(markdown):
        return "".join(fenced)
    lines = (line.strip("` \t") for line in markdown.split("\n"))
    answers = (line for line in lines if line.partition("=")[0].strip() in names)
    return "\n".join(line for line in answers if is_python(line))


def mended(first: str, second: str) -> str | None:
    r"""Two cells as one, if they were split in the middle of a statement.

    >>> mended("def f(x):", "    return x"), mended("a = 1", "b = 2")
    ('def f(x):\n    return x', None)
    """
    if len(first) > _LONGEST_MENDED or (is_python(first) and is_python(second)):
        return None
    whole = f"{first}\n{second}"
    return whole if is_python(whole) else None
