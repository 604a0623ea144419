"""Made-up data on which two R formulas differ unless they mean the same."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from polytutor import datasets
from polytutor.algebra.design import Design, design
from polytutor.algebra.design.evaluator import CONSTANTS, Evaluator
from polytutor.algebra.design.frame import Frame
from polytutor.algebra.design.learning import FACTOR_FUNCTIONS
from polytutor.algebra.design.values import Undefined
from polytutor.errors import InputError
from polytutor.notation import parse_formula
from polytutor.notation.parser import parse
from polytutor.notation.terms import Terms, expand, names_in
from polytutor.notation.tree import Call, Name, Node, Numeral, String, walk

# A column's name, with the R expression that defines it or else the values it takes.
Where = tuple[tuple[str, str | tuple[Any, ...]], ...]
Data = dict[str, np.ndarray]

ROWS = 240
CANDIDATES = 6 * ROWS  # enough to be left with ROWS where a logarithm or cut() rules some out
LARGEST = 10**9  # beyond this, a number in a formula is not taken for a place on an axis


@lru_cache(maxsize=256)
def example(text: str, where: Where, reach: float = 0.0) -> tuple[Data, Design]:
    """Rows on which the formula is defined, with values out to `reach`, and its design on them."""
    formula = parse_formula(text)
    defined = {name: parse(rule, "statement") for name, rule in where if isinstance(rule, str)}
    terms = expand(formula)
    nodes = terms.nodes
    choices = _categories(terms, defined) | {n: v for n, v in where if not isinstance(v, str)}
    names = [*names_in(*nodes, *defined.values()), *choices]
    names = [name for name in dict.fromkeys(names) if name not in defined and is_column(name)]
    _check_text_is_declared(nodes, choices)
    rng = np.random.default_rng(0)
    free = {}
    for place, name in enumerate(names):
        if name in choices:
            free[name] = rng.choice(np.array(choices[name]), CANDIDATES)
        else:
            # Only one column is negative in a row, so that log(a*b) is log(a) + log(b).
            negative = rng.random(CANDIDATES) < 0.5
            negative &= np.arange(CANDIDATES) // 4 % (len(names) + 1) == place
            marks = _marks(name, nodes, defined) | ({reach} - {0.0})
            free[name] = _spread(sorted(marks), rng) * np.where(negative, -1, 1)

    kept = np.arange(CANDIDATES)
    while len(kept) >= ROWS / 4:
        data = {name: column[kept] for name, column in free.items()}
        try:
            with np.errstate(all="ignore"):
                for name, rule in defined.items():
                    data[name] = Evaluator(Frame(data)).numbers(rule)
            settled = design(formula, data)
        except Undefined as error:
            if len(error.rows) != len(kept):
                raise
            kept = kept[~error.rows]
        else:
            if len(kept) <= ROWS:
                return data, settled
            kept = kept[:ROWS]
    raise InputError(
        f"{text!r} is defined for too few values. List some in where={{column: [...]}}."
    )


def is_column(name: str) -> bool:
    """Whether the name is not one of R's constants; T and F may well be columns."""
    return name in ("T", "F") or (name not in CONSTANTS and name.upper() not in ("TRUE", "FALSE"))


def constants(nodes: Iterable[Node]) -> set[float]:
    """The numbers written in the nodes, without their signs."""
    numerals = (part for node in nodes for part in walk(node) if isinstance(part, Numeral))
    return {float(numeral.value) for numeral in numerals if numeral.value <= LARGEST}


def _categories(terms: Terms, defined: dict[str, Node]) -> dict[str, tuple[Any, ...]]:
    """Levels for the columns that the formula makes factors of, or that are text in our data."""
    nodes = terms.nodes
    calls = [part for node in nodes for part in walk(node) if isinstance(part, Call)]
    factors = [call for call in calls if call.function in FACTOR_FUNCTIONS]
    found: dict[str, tuple[Any, ...]] = {
        first.name: tuple(sorted(constants([call]) or range(1, 7)))
        for call in factors
        for first in [argument.value for argument in call.arguments[:1]]
        if isinstance(first, Name)
    }
    computed = (
        node
        for node in nodes
        if node is terms.response or not (isinstance(node, Name) or _has_text(node))
    )
    numeric = set(names_in(*computed, *defined.values())) - set(found)
    others = [name for name in names_in(*nodes) if name not in numeric and len(name) > 1]
    known = datasets.categories() if others else {}
    return found | {name: known[name] for name in others if name in known}


def _has_text(node: Node) -> bool:
    return any(isinstance(part, String) for part in walk(node))


def _check_text_is_declared(nodes: list[Node], choices: dict[str, tuple[Any, ...]]) -> None:
    for node in filter(_has_text, nodes):
        is_cut = any(isinstance(part, Call) and part.function == "cut" for part in walk(node))
        if not is_cut and not choices.keys() & (names := names_in(node)):
            raise InputError(f"List the levels of {names}, as in where={{'group': ['a', 'b']}}.")


def _marks(name: str, nodes: list[Node], defined: dict[str, Node]) -> set[float]:
    """Where something may happen as the column varies: its knots, breaks and thresholds."""

    def beside(column: str, within: Iterable[Node]) -> set[float]:
        return constants(node for node in within if column in names_in(node))

    marks = beside(name, [*nodes, *defined.values()])
    for other, rule in defined.items():
        shifts = beside(name, [rule])
        marks |= {shift + mark for shift in shifts for mark in beside(other, nodes)}
    return marks


def _spread(marks: list[float], rng: np.random.Generator) -> np.ndarray:
    """Values from 0 to well past the marks: between each two, and on and beside each one."""
    edges = np.unique([0, *marks, 1.5 * max([4, *marks])])
    values = np.interp(rng.random(CANDIDATES), np.linspace(0, 1, len(edges)), edges)
    values[1::4] = rng.random(CANDIDATES // 4) * edges[-1]
    if marks:
        close = np.outer(marks, [1, 1 - 1e-7, 1 + 1e-7]).ravel()
        values[::4] = np.resize(rng.permutation(close), CANDIDATES // 4)
    return values
