"""Formulas settled on the rows of a table that are complete for all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from polytutor.algebra.design import Design, backticked, columns_used, design
from polytutor.algebra.design.frame import Frame, Rows
from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression.families import Binomial, Family
from polytutor.regression.inputs import (
    check_length,
    check_same_index,
    check_weights,
    name_of,
    numbers,
    numbers_and_gaps,
)
from polytutor.regression.observations import Observations, Omitted


def read_formulas(
    formulas: Sequence[str],
    table: Any,
    family: Family,
    weights: str | ArrayLike | None,
    offset: str | ArrayLike | None,
) -> list[tuple[Design, Observations]]:
    """Each formula's design, and the observations that it is to be fitted to."""
    frame = Frame(table)
    if isinstance(table, Mapping):
        check_same_index(dict(table))
    offset_term = None
    if isinstance(offset, str):
        offset_term = backticked(offset) if offset in frame.names else offset
        offset = None
    used = (name for formula in formulas for name in columns_used(formula, frame, offset_term))
    missing = {name: frame.cells(name).missing for name in used}

    extra: dict[str, Floats] = {}
    for role, given in {"weights": weights, "offset": offset}.items():
        if given is not None:
            values = named_column(given, role, frame)
            extra[role], gaps = numbers_and_gaps(values, role)
            check_length(extra[role], role, frame.rows, "data")
            check_same_index({"data": table, role: values})
            if gaps is not None:
                name = name_of(values, role)
                missing[name] = gaps | missing.get(name, False)

    kept = None
    if omitted := Omitted.of(missing):
        omitted.check_some_left()
        kept = omitted.kept
        frame, extra = Rows(frame, kept), {role: column[kept] for role, column in extra.items()}
    rows = Observations(np.empty(0), extra.get("weights"), extra.get("offset"), kept, omitted)
    check_weights(rows)
    designs = [design(formula, frame, offset_term) for formula in formulas]
    return [(each, _with_response(rows, each, family)) for each in designs]


def named_column(given: Any, role: str, frame: Frame) -> Any:
    """The column that a string names; anything else is returned as it is."""
    if not isinstance(given, str):
        return given
    if given not in frame.names:
        raise InputError(f"{role}={given!r} names no column of the data.")
    return frame.original(given)


def _with_response(data: Observations, model: Design, family: Family) -> Observations:
    """The observations, with a design's response and offset."""
    y, name = model.response, f"`{model.response_name}`"
    if y is None:
        raise InputError(f"`{model.formula}` has no response. Put one before the ~, as in y ~ x.")
    if (model.response_levels or y.ndim > 1) and not isinstance(family, Binomial):
        holds = "several columns" if y.ndim > 1 else f"the text {model.response_levels}"
        raise InputError(f'The response {name} holds {holds}, which needs family="binomial".')
    if y.ndim > 1:
        if y.shape[1] != 2:
            raise InputError(f"{name} must be two columns: cbind(successes, failures).")
        data.refuse((y < 0).any(axis=1), f"{name} has a negative count", "Correct")
        trials = y.sum(axis=1)
        y = y[:, 0] / np.where(trials > 0, trials, 1)
        data = replace(data, weights=trials if data.weights is None else trials * data.weights)
        check_weights(data)
    offset = data.with_offset(model.offset) if model.terms.offsets else data.offset
    data = Observations(numbers(y, name), data.weights, offset, data.positions, data.omitted)
    family.check(data, name)
    return data
