"""A formula settled on its data: the model matrix, and the same columns for new data."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from polytutor.algebra.design.coding import ModelColumn, columns, per_row
from polytutor.algebra.design.evaluator import Evaluator
from polytutor.algebra.design.frame import Frame, Table
from polytutor.algebra.design.learning import Learned
from polytutor.algebra.design.values import Columns, Factor, Product, listed, multiply_out
from polytutor.errors import InputError
from polytutor.notation import Unreadable, parse_formula
from polytutor.notation.terms import Terms, deparse, expand, names_in
from polytutor.notation.tree import Binary, ModelFormula, Name, Node

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Design:
    """The columns of a formula on some data. `at(new)` gives the same columns on other data."""

    tree: ModelFormula = field(repr=False)
    terms: Terms = field(repr=False)
    columns: list[ModelColumn] = field(repr=False)
    matrix: np.ndarray = field(repr=False)
    offset: np.ndarray = field(repr=False)  # zeros if there is none
    response: np.ndarray | None = field(repr=False)  # two columns for cbind(successes, failures)
    response_levels: tuple[str, ...]  # what 0 and 1 stand for, if the response is text
    factors: dict[str, Factor] = field(repr=False)  # by label; the first level is the baseline
    frame: Frame = field(repr=False)
    memory: dict[str, Learned] = field(repr=False)

    @property
    def formula(self) -> str:
        return deparse(self.tree)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def products(self) -> tuple[Product, ...]:
        """Each column as powers, not multiplied out."""
        return tuple(column.product for column in self.columns)

    @property
    def levels(self) -> dict[str, tuple[str, ...]]:
        return {label: factor.levels for label, factor in self.factors.items()}

    @property
    def response_name(self) -> str | None:
        response = self.terms.response
        if isinstance(response, Name):
            return response.name
        return None if response is None else deparse(response)

    @cached_property
    def predictors(self) -> dict[str, np.ndarray | Factor]:
        """The data's columns that the right-hand side uses, offsets included."""
        used = names_in(*self.terms.variables.values(), *self.terms.offsets)
        return {name: self.frame[name] for name in used if name in self.frame.names}

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The lowest and highest value of each numeric column in a term; offsets do not count."""
        in_terms = names_in(*self.terms.variables.values())
        return {
            name: (float(values.min()), float(values.max()))
            for name, values in self.predictors.items()
            if name in in_terms and isinstance(values, np.ndarray) and values.dtype != bool
        }

    def at(self, data: Any) -> Design:
        """The design on new data, which needs no response, with the bases and levels kept."""
        frame = _as_frame(data)
        for name in self.predictors:
            frame.require(name)  # or a missing column called T would be read as TRUE
        return _assemble(self.tree, self.terms, Evaluator(frame, self.memory), self.levels)

    def relearned(self, frame: Frame) -> Design:
        """The same formula's columns, with bases and levels learned from other rows."""
        return _assemble(self.tree, self.terms, Evaluator(frame), {})

    def without(self, term: tuple[str, ...]) -> Design:
        """The other terms' columns as they stand, for a fit that will not predict."""
        kept = [index for index, column in enumerate(self.columns) if column.term != term]
        return replace(self, columns=[self.columns[k] for k in kept], matrix=self.matrix[:, kept])


def design(formula: str | ModelFormula, data: Table | Frame, offset: str | None = None) -> Design:
    """The formula settled on a DataFrame or a dict of columns; `offset` is one more offset term.

    >>> d = design("y ~ x + I(x^2)", {"y": [2, 3, 5], "x": [1, 2, 3]})
    >>> d.names, d.at({"x": [10]}).matrix.tolist()
    (('(Intercept)', 'x', 'I(x^2)'), [[1.0, 10.0, 100.0]])
    """
    frame = _as_frame(data)
    if isinstance(formula, ModelFormula):
        return _settle(formula, frame)
    try:
        return _settle(_parsed(formula, offset), frame)
    except ValueError:
        if not isinstance(formula, str) or (quoted := frame.quoted(formula)) == formula:
            raise
    _settle(_parsed(quoted, offset), frame)  # Any other fault has a message of its own.
    raise Unreadable(f'A name with spaces or symbols needs backticks. Write "{quoted}".')


def columns_used(formula: str, frame: Frame, offset: str | None = None) -> list[str]:
    """The frame's columns that a formula reads, once any backticks that it lacks are added."""
    try:
        tree = _parsed(formula, offset)
        if not set(names_in(tree)) <= {".", *frame.names}:
            tree = _parsed(frame.quoted(formula), offset)
        return [name for name in names_in(*expand(tree, frame.names).nodes) if name in frame.names]
    except ValueError:
        return []  # `design` says what is wrong with it


def backticked(name: str) -> str:
    """A column's heading as a formula must write it.

    >>> backticked("Price ($)"), backticked("price")
    ('`Price ($)`', 'price')
    """
    if "`" in (text := str(name)):
        raise InputError(f"A formula cannot name the column {text!r}. Rename it without the `.")
    return f"`{text}`" if text in ("TRUE", "FALSE") else deparse(Name(text))


def _as_frame(data: Any) -> Frame:
    return data if isinstance(data, Frame) else Frame(data)


def _parsed(formula: str, offset: str | None) -> ModelFormula:
    if not isinstance(formula, str):
        raise InputError(
            f"The formula must be text in quotes, such as 'y ~ x', not {formula!r:.60}."
        )
    tree = _parse_once(formula)
    if offset is None:
        return tree
    return replace(tree, terms=Binary("+", tree.terms, _parse_once(f"~ offset({offset})").terms))


_parse_once = lru_cache(maxsize=8)(parse_formula)  # a fit reads its formula twice


@np.errstate(all="ignore")
def _settle(tree: ModelFormula, frame: Frame) -> Design:
    if ignored := {option.name for option in tree.options} - {None, "data", "offset"}:
        raise Unreadable(
            f"Give the formula alone: the call around it has {listed(sorted(map(str, ignored)))}, "
            "which would have no effect here."
        )
    evaluate = Evaluator(frame)
    terms = expand(tree, frame.names)
    response = (None, ()) if terms.response is None else _response(terms.response, evaluate)
    return _assemble(tree, terms, evaluate, {}, response)


def model_matrix(formula: str, data: Table) -> pd.DataFrame:
    """The columns that an R formula makes of the data, under R's names.

    >>> model_matrix("~ x + x^2 + I(x^2)", {"x": [3, 5]})
       (Intercept)    x  I(x^2)
    0          1.0  3.0     9.0
    1          1.0  5.0    25.0
    """
    import pandas as pd

    settled = design(formula, data)
    return pd.DataFrame(settled.matrix, columns=list(settled.names), index=settled.frame.index)


@np.errstate(all="ignore")
def _assemble(
    tree: ModelFormula,
    terms: Terms,
    evaluate: Evaluator,
    levels: dict[str, tuple[str, ...]],
    response: tuple[np.ndarray | None, tuple[str, ...]] = (None, ()),
) -> Design:
    frame = evaluate.frame
    found, factors = columns(terms, evaluate, levels)
    offset = np.zeros(frame.rows)
    for node in terms.offsets:
        per_row(node, evaluate)
        offset += frame.finite(deparse(node), evaluate.numbers(node))
    matrix = _matrix([(column.name, column.product) for column in found], frame)
    return Design(tree, terms, found, matrix, offset, *response, factors, frame, evaluate.memory)


def _matrix(named: list[tuple[str, Product]], frame: Frame) -> np.ndarray:
    matrix = np.empty((frame.rows, len(named)), order="F")
    for column, (_, product) in zip(matrix.T, named, strict=True):
        multiply_out(product, frame.rows, out=column)
    if not np.isfinite(matrix.sum()):
        for column, (name, _) in zip(matrix.T, named, strict=True):
            frame.finite(name, column)
    return matrix


def _response(node: Node, evaluate: Evaluator) -> tuple[np.ndarray, tuple[str, ...]]:
    value, label, frame = per_row(node, evaluate), deparse(node), evaluate.frame
    if isinstance(value, Columns) and len(value.columns) > 1:
        return _matrix([(label, product) for _, product in value.columns], frame), ()
    if isinstance(value, Factor) and not value.doubt:
        factor = value.without_unused()
        if len(factor.levels) != 2:
            raise InputError(
                f"The response `{label}` holds the text {listed(factor.levels, 5)}. "
                "It must be numbers, or have exactly two categories."
            )
        return factor.codes.astype(float), factor.levels
    return frame.finite(label, evaluate.numbers(node)), ()
