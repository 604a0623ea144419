"""Picking out the statements that make up one answer from cells that hold other work too."""

from collections.abc import Iterator, Sequence, Set

from polytutor_autograder.grading.statements import Statement
from polytutor_autograder.grading.work import Block

Line = tuple[Block, Statement]


def excerpt(
    lines: Sequence[Line], block: Block, name: str, foreign: Set[str], givens: Set[str]
) -> set[int]:
    """The positions of the lines with which `block` answers `name`.

    `foreign` holds the other exercises' variables, whose lines mark where this answer ends.
    """
    binding = (n for n, (b, each) in enumerate(lines) if b is block and name in each.binds)
    last = max(n for n in binding if not lines[n][1].blank)
    chosen = {last, *_before(lines, last, foreign, givens), *_after(lines, last, name, foreign)}
    return {n for n in chosen if not lines[n][1].blank}


def _before(lines: Sequence[Line], last: int, foreign: Set[str], givens: Set[str]) -> Iterator[int]:
    """The lines that lead up to the answer in its cell, and earlier ones that it builds on."""
    block, needed, adjoining = lines[last][0], lines[last][1].reads, True
    for n in reversed(range(last)):
        other, each = lines[n]
        if each.binds & foreign:
            # From here up, a line that sets one of the givens is another exercise's working.
            needed, adjoining, foreign = needed - givens, False, foreign | givens
        elif (adjoining and other is block) or each.binds & needed:
            needed = needed - each.binds | each.reads
            yield n


def _after(lines: Sequence[Line], last: int, name: str, foreign: Set[str]) -> range:
    """The lines that finish the answer, such as by drawing on its axes."""
    end = used = last
    for other, each in lines[last + 1 :]:
        if each.binds & foreign:
            return range(last + 1, used + 1)
        if other is not lines[last][0] and name not in each.reads:
            break
        end += 1
        used = end if name in each.reads else used
    return range(last + 1, end + 1)
