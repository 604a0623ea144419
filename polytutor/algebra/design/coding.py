"""Terms turned into named columns, with R's rule for which levels of a factor get one."""

import math
from itertools import product as combinations
from typing import NamedTuple

import numpy as np

from polytutor.algebra.design.evaluator import Evaluator
from polytutor.algebra.design.factors import as_factor, recoded
from polytutor.algebra.design.values import (
    Columns,
    Factor,
    Power,
    Product,
    Value,
    check_size,
    multiplied,
)
from polytutor.errors import InputError
from polytutor.notation import Unreadable
from polytutor.notation.terms import Terms, deparse
from polytutor.notation.tree import Node


class ModelColumn(NamedTuple):
    """A column of the model matrix, not yet multiplied out, and the variables of its term."""

    name: str
    product: Product
    term: tuple[str, ...]


def columns(
    terms: Terms, evaluate: Evaluator, levels: dict[str, tuple[str, ...]]
) -> tuple[list[ModelColumn], dict[str, Factor]]:
    """The model's columns in R's order, and its factors; those in `levels` keep those levels."""
    values = {
        label: _variable(label, node, evaluate, levels) for label, node in terms.variables.items()
    }
    found = [ModelColumn("(Intercept)", (), ())] if terms.intercept else []
    needs_baseline = not terms.intercept
    for place, labels in enumerate(terms.products):
        parts = []
        for label in labels:
            value = values[label]
            if isinstance(value, Factor):
                every_level = needs_baseline or not _has_margin(terms, place, label)
                needs_baseline = False
                value = _indicators(label, value, every_level)
            parts.append([(label + suffix, powers) for suffix, powers in value.columns])
        check_size(len(found) + math.prod(map(len, parts)), evaluate.frame.rows)
        # In R the first variable of a term varies fastest.
        for chosen in combinations(*reversed(parts)):
            names, products = zip(*reversed(chosen), strict=True)
            product = multiplied(power for powers in products for power in powers)
            found.append(ModelColumn(":".join(names), product, labels))
    return found, {label: value for label, value in values.items() if isinstance(value, Factor)}


def per_row(node: Node, evaluate: Evaluator) -> Value:
    """The node's value, which must have one entry for each row."""
    value = evaluate(node)
    length = len(value.columns[0][1][0].values if isinstance(value, Columns) else value)
    if length != evaluate.frame.rows:
        raise Unreadable(
            f"`{deparse(node)}` does not have a value for each row. Use a column in it."
        )
    return value


def _variable(
    label: str, node: Node, evaluate: Evaluator, levels: dict[str, tuple[str, ...]]
) -> Columns | Factor:
    value = per_row(node, evaluate)
    if isinstance(value, Columns):
        return value if len(value.columns) > 1 else Columns([("", value.columns[0][1])])
    if label in levels:
        return recoded(as_factor(value), levels[label], label)
    if not evaluate.learning or (isinstance(value, np.ndarray) and value.dtype != bool):
        return Columns([("", evaluate.powers(node))])
    if isinstance(value, Factor) and value.doubt:
        raise InputError(value.doubt)
    factor = value.without_unused() if isinstance(value, Factor) else as_factor(value)
    if len(factor.levels) < 2:
        raise InputError(
            f"`{label}` is {factor.levels[0]!r} in every row, so there is nothing to compare it "
            "with. Take it out of the formula."
        )
    check_size(len(factor.levels), len(factor))
    return factor


def _has_margin(terms: Terms, place: int, label: str) -> bool:
    """Whether an earlier term holds the rest of this one, and so stands for the first level."""
    rest = set(terms.products[place]) - {label}
    return not rest or any(rest.issubset(earlier) for earlier in terms.products[:place])


def indicator_label(factor: str, level: str) -> str:
    """The label of the column that is 1 in one level of a factor, and 0 in the rest."""
    return f"[{factor} = {level}]"


def _indicators(label: str, factor: Factor, every_level: bool) -> Columns:
    numbered = list(enumerate(factor.levels))[0 if every_level else 1 :]
    return Columns(
        [
            (level, (Power(indicator_label(label, level), (factor.codes == code).astype(float)),))
            for code, level in numbered
        ]
    )
