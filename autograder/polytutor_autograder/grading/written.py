"""Finding a written answer, in whatever kind of cell it was typed."""

import re
from dataclasses import replace

from polytutor_autograder.grading.plan import Plan, Role
from polytutor_autograder.grading.read import Cell
from polytutor_autograder.grading.statements import bound_in, is_python, statements
from polytutor_autograder.grading.work import Block

_PHRASE = re.compile(r"""[#"']\s?(?:[^\s"']{1,30}\s){2}\w""")


def with_written_answer(plan: Plan, blocks: list[Block]) -> list[Block]:
    """Gather the student's words in the one cell that Formgrader marks."""
    slot = next(block.place for block in blocks if block.place.role is Role.WRITTEN)
    own = [b for b in blocks if b.own and not (b.fills and b.place.role is Role.OTHER)]
    words = [b for b in own if b.cell.kind != "code" or (b.fills and not _is_work(b.cell.source))]
    if not words:
        words = [b for b in own if _holds_words(plan, b.cell.source)]
    texts = [_words(block.cell, slot.cell.source) for block in words]
    attachments = {name: data for b in words for name, data in b.cell.attachments.items()}
    text = "\n\n".join(dict.fromkeys(filter(None, texts)))
    cell = Cell("markdown", text or slot.cell.source, attachments=attachments)

    position = next(n for n, block in enumerate(blocks) if block.place is slot)
    rest = [
        (n, replace(block, fills=False) if block.place is slot else block)
        for n, block in enumerate(blocks)
        if (block.own or block.place is not slot)
        and (block not in words or (block.runs and _is_work(block.cell.source)))
    ]
    answer = Block(cell, slot, own=bool(text), fills=True)
    return [*(b for n, b in rest if n < position), answer, *(b for n, b in rest if n >= position)]


def _holds_words(plan: Plan, source: str) -> bool:
    """Whether a new code cell may be a written answer: plain words, a comment or a string."""
    if bound_in(source) & plan.slug_of.keys():
        return False
    return not (is_python(source) and statements(source)) or bool(_PHRASE.search(source))


def _is_work(source: str) -> bool:
    """Whether a code cell holds code that later cells may need, and not only words."""
    return is_python(source) and bool(bound_in(source)) and '"""' not in source


def _words(cell: Cell, blank: str) -> str:
    text = cell.source.replace(blank, "").strip()
    return re.sub(r"(?m)^", "    ", text) if cell.kind == "code" else text
