"""Two slips in one answer. There are too many pairs to try, so three searches each try a few."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from polytutor.checking.diagnosis.derived import Cause, Derivation, Table, refits
from polytutor.checking.diagnosis.rules import COMMON, OCCASIONAL
from polytutor.checking.diagnosis.slips import Slip
from polytutor.checking.diagnosis.trees import Calculation, Node
from polytutor.checking.slips import factor_name

MAX_PAIRED, MAX_SEEN, MAX_SUMS = 40, 4, 20  # the slips or pairs that each search takes up
# A word in a unit, and the factor that a student loses who does not convert to it.
_SCALES = {"tens": 10, "decades": 10, "minutes": 10, "hundreds": 100, "percent": 100}
_SCALES |= {"probability": 100, "thousands": 1000, "dollars": 1000, "millions": 10**6}
Outcome = tuple[Cause, np.ndarray | None]


@lru_cache(maxsize=512)
def likeliest_pairs(derivation: Derivation) -> Table:
    """The answers that two of the likelier slips lead to."""
    found = [*_with_result_spoiled(derivation)]
    for tree in derivation.routes:
        pairs = combinations(_pairable(derivation.distinct, tree)[:MAX_PAIRED], 2)
        found += _tried(pairs, tree, derivation)
    return derivation.table(found)


def pairs_seen_in(code: Node, derivation: Derivation) -> Table:
    """The answers that any slip leads to, together with one whose result shows in the code."""
    calculation = derivation.target.calculations[0]
    seen = {_size(step, calculation) for step in code.below}
    found: list[Outcome] = []
    for tree in derivation.routes:
        slips = _pairable(derivation.singles, tree)
        showing = (
            slip
            for slip in slips
            if all(
                _size(new, calculation) in seen and _size(old, calculation) not in seen
                for old, new in slip.edits.items()
            )
        )
        found += _tried(product(islice(showing, MAX_SEEN), slips), tree, derivation)
    return derivation.table(found)


def pairs_adding_up_to(answer: np.ndarray, derivation: Derivation) -> Iterator[Cause]:
    """The pairs of slips, however rare, whose effects add up to this answer's error."""
    target, singles = derivation.target, [*derivation.authored, *derivation.distinct]
    known = np.isfinite(answer) & np.isfinite(target.right)
    if not singles or not known.any():
        return
    error, slack = (answer - target.right)[known], target.slack(answer)[known]
    effects = (np.array([row for _, row in singles]) - target.right)[:, known]
    worst = np.argmax(abs(error))  # One entry sifts out most pairs cheaply.
    near = abs(effects[:, worst, None] + effects[:, worst] - error[worst]) <= slack[worst]
    first, second = np.nonzero(np.triu(near, 1))
    exact = (abs(effects[first] + effects[second] - error) <= slack).all(axis=1)
    places = zip(first[exact], second[exact], strict=True)
    pairs = [(singles[a][0], singles[b][0]) for a, b in places]
    for one, other in sorted(pairs, key=lambda two: two[0].rarity + two[1].rarity)[:MAX_SUMS]:
        both = Cause((*one.slips, *other.slips), other.tree)
        if other.tree is None:
            continue  # An author's misconceptions are whole workings, which do not add up.
        if one.tree is None and other.slips[0].name == "intercept-dropped":
            yield both._replace(tree=None)  # The intercept adds the same to any working.
        elif one.tree is None or not one.edits.keys().isdisjoint(other.edits):
            if not target.by_entry:  # A whole curve agrees, but no one working is seen to give it.
                doubtful = replace(one.slips[0], rarity=one.rarity + 1.5)
                yield Cause((doubtful, *other.slips))
        elif one.tree is other.tree and not any(refits(slip, one.tree) for slip in both.slips):
            row = target.row(one.tree, both.edits)
            if row is not None and (abs(row - answer)[known] <= slack).all():
                yield both


def _pairable(singles: Iterable[Outcome], tree: Node) -> list[Slip]:
    """The slips of one route that are quick to try, from the likeliest down."""
    slips = (cause.slips[0] for cause, _ in singles if cause.tree is tree)
    return [slip for slip in slips if not refits(slip, tree)]


def _tried(pairs: Iterable[tuple[Slip, Slip]], tree: Node, derivation: Derivation) -> list[Outcome]:
    """What the likeliest of these pairs lead to, where they can both be made."""
    ranked = sorted(pairs, key=lambda two: two[0].rarity + two[1].rarity)
    apart = (Cause(two, tree) for two in ranked if two[0].edits.keys().isdisjoint(two[1].edits))
    chosen = islice(apart, derivation.affordable(tree))
    return [(cause, derivation.target.row(tree, cause.edits)) for cause in chosen]


def _with_result_spoiled(derivation: Derivation) -> Iterator[Outcome]:
    """Each likely slip, together with a lost sign, an unconverted unit or a reversed list."""
    key, right = derivation.problem.key, derivation.target.right
    unit = key.form.unit or ""
    scale = next((_SCALES[word] for word in unit.split() if word in _SCALES), None)
    changes: list[tuple[Slip, Any]] = [
        (Slip("wrong-sign", COMMON, "get the sign of the result wrong"), np.negative)
    ]
    for factor in (scale, 1 / scale) if scale else ():
        slip = Slip(factor_name(factor, right, unit), COMMON, "answer in the wrong unit")
        changes.append((slip, lambda row, factor=factor: row * factor))
    if key.kind == "numbers":
        changes.append((Slip("reversed-order", COMMON, "list the values backwards"), np.flip))
    for cause, row in derivation.authored:
        for words, change in ("square the result", np.square), ("take its root", np.sqrt):
            yield Cause((*cause.slips, Slip("extra-step", OCCASIONAL, words))), change(row)
    for cause, row in [*derivation.authored, *derivation.distinct]:
        for slip, change in changes if cause.rarity <= OCCASIONAL else ():
            yield Cause((*cause.slips, slip), cause.tree), change(row)


def _size(step: Node, calculation: Calculation) -> str | None:
    with suppress(Exception):  # The step may be no number at all.
        return f"{np.sum(calculation.value(step)):.6g}"
    return None
