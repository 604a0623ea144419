"""A formula settled on its data: the model matrix, and the same columns for new data."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from polytutor.algebra.design.coding import NamedProduct, columns, per_row
from polytutor.algebra.design.evaluator import Evaluator
from polytutor.algebra.design.frame import Frame
from polytutor.algebra.design.learning import Learned
from polytutor.algebra.design.values import Columns, Factor, Product, listed, multiply_out
from polytutor.errors import InputError
from polytutor.notation import Unreadable, parse_formula
from polytutor.notation.terms import Terms, deparse, expand, names_in
from polytutor.notation.tree import ModelFormula, Name, Node

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Design:
    """The columns of a formula on some data. `at(new)` gives the same columns on other data."""

    formula: str
    terms: Terms = field(repr=False)
    names: tuple[str, ...]
    products: tuple[Product, ...] = field(repr=False)  # each column as powers, not multiplied out
    matrix: np.ndarray = field(repr=False)
    offset: np.ndarray = field(repr=False)  # zeros if there is none
    response: np.ndarray | None = field(repr=False)  # two columns for cbind(successes, failures)
    response_levels: tuple[str, ...]  # what 0 and 1 stand for, if the response is text
    levels: dict[str, tuple[str, ...]]  # of each factor, the baseline first
    frame: Frame = field(repr=False)
    memory: dict[str, Learned] = field(repr=False)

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

    @np.errstate(all="ignore")
    def at(self, data: Any) -> Design:
        """The design on new data, which needs no response, with the bases and levels kept."""
        evaluate = Evaluator(frame := Frame(data), self.memory)
        for name in self.predictors:
            frame.require(name)  # or a missing column called T would be read as TRUE
        return _assemble(self.formula, self.terms, evaluate, self.levels, (None, ()))

    def table(self) -> pd.DataFrame:
        """The model matrix with R's column names."""
        import pandas as pd

        return pd.DataFrame(self.matrix, columns=list(self.names), index=self.frame.index)


@np.errstate(all="ignore")
def design(formula: str | ModelFormula, data: Any) -> Design:
    """The formula settled on a DataFrame or a dict of columns.

    >>> d = design("y ~ x + I(x^2)", {"y": [2, 3, 5], "x": [1, 2, 3]})
    >>> d.names, d.at({"x": [10]}).matrix.tolist()
    (('(Intercept)', 'x', 'I(x^2)'), [[1.0, 10.0, 100.0]])
    """
    if not isinstance(formula, str | ModelFormula):
        raise InputError(
            f"The formula must be text in quotes, such as 'y ~ x', not {formula!r:.60}."
        )
    frame = Frame(data)
    if isinstance(formula, ModelFormula):
        return _settle(formula, frame)
    try:
        return _settle(parse_formula(formula), frame)
    except ValueError:
        if (quoted := frame.quoted(formula)) == formula:
            raise
    _settle(parse_formula(quoted), frame)  # Any other fault has a message of its own.
    raise Unreadable(f'A name with spaces or symbols needs backticks. Write "{quoted}".')


def _settle(tree: ModelFormula, frame: Frame) -> Design:
    if ignored := {option.name for option in tree.options} - {None, "data", "offset"}:
        raise Unreadable(
            f"Give the formula alone: the call around it has {listed(sorted(map(str, ignored)))}, "
            "which would have no effect here."
        )
    evaluate = Evaluator(frame)
    terms = expand(tree, frame.names)
    response = (None, ()) if terms.response is None else _response(terms.response, evaluate)
    return _assemble(deparse(tree), terms, evaluate, {}, response)


def model_matrix(formula: str, data: Any) -> pd.DataFrame:
    """The columns that an R formula makes of the data, under R's names.

    >>> model_matrix("~ x + x^2 + I(x^2)", {"x": [3, 5]})
       (Intercept)    x  I(x^2)
    0          1.0  3.0     9.0
    1          1.0  5.0    25.0
    """
    return design(formula, data).table()


def _assemble(
    formula: str,
    terms: Terms,
    evaluate: Evaluator,
    levels: dict[str, tuple[str, ...]],
    response: tuple[np.ndarray | None, tuple[str, ...]],
) -> Design:
    frame = evaluate.frame
    found = columns(terms, evaluate, levels)
    offset = np.zeros(frame.rows)
    for node in terms.offsets:
        per_row(node, evaluate)
        offset += frame.finite(deparse(node), evaluate.numbers(node))
    names, products = tuple(name for name, _ in found), tuple(product for _, product in found)
    matrix = _matrix(found, frame)
    return Design(
        formula, terms, names, products, matrix, offset, *response, levels, frame, evaluate.memory
    )


def _matrix(found: list[NamedProduct], frame: Frame) -> np.ndarray:
    matrix = np.empty((frame.rows, len(found)), order="F")
    for place, (name, product) in enumerate(found):
        matrix[:, place] = frame.finite(name, multiply_out(product, frame.rows))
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
