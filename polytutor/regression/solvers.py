"""The best fit of a polynomial or of a formula's columns, or the reason that there is none."""

from dataclasses import replace
from functools import partial

import numpy as np

from polytutor.algebra.design import Design
from polytutor.algebra.orthogonal import Aliased, Floats, TooFewValues, newton_basis
from polytutor.errors import InputError
from polytutor.regression.categories import groupings
from polytutor.regression.coefficients import Basis, Coefficients, accurately, exactly, of_powers
from polytutor.regression.families import Family
from polytutor.regression.far_rows import LagrangeBasis, is_separated
from polytutor.regression.glm import Separated, solve, solve_with_moving_basis
from polytutor.regression.groups import variables_of
from polytutor.regression.least_squares import Solution
from polytutor.regression.observations import Observations
from polytutor.regression.rational import ShiftedPower
from polytutor.regression.substitution import (
    OneCurve,
    Substitution,
    sole_variable,
    substitute,
    too_few_values,
)

DesignBasis = Substitution | OneCurve
GROUPS_NAMED = 3


def solve_curve(
    x: Floats, data: Observations, degree: int, family: Family
) -> tuple[Basis, Solution]:
    """The best polynomial of this degree, and the basis it is in."""
    basis, weighted_rows = newton_basis(x, degree, data.root_weights)
    try:
        return basis, solve(weighted_rows, data, family)
    except Separated:
        kept = data.counted
        if is_separated(x[kept], family.best_at_infinity(data.y[kept]), degree):
            raise

    def choose(root_weights: Floats) -> tuple[LagrangeBasis, Floats]:
        basis = LagrangeBasis.on(x, degree, root_weights)
        return basis, basis(x)

    return solve_with_moving_basis(choose, data, family)


def solve_design(
    design: Design, data: Observations, family: Family
) -> tuple[DesignBasis, Solution]:
    """The best fit of a formula's columns, and the basis it is in."""
    _check_size(design, data)
    label = sole_variable(design)
    try:
        if label is None:
            return _solve_substituted(design, data, family)
        x, degree = variables_of(design)[label], len(design.names) - 1
        basis, solution = solve_curve(x, data, degree, family)
    except TooFewValues as few:
        raise too_few_values(design.names[-1], str(label), few) from None
    except Aliased as aliased:
        raise InputError(_aliasing(design, aliased.index, data)) from None
    except Separated as separated:
        raise _naming_groups(separated, design, data) from None
    return OneCurve(label, basis), solution


def coefficients_of(
    design: Design,
    basis: DesignBasis,
    solution: Solution,
    data: Observations,
    family: Family,
    exact: bool = False,
) -> Coefficients:
    """The coefficients of R's columns, from the solution in a working basis."""
    if isinstance(basis, OneCurve):
        x = variables_of(design)[basis.label]
        return of_powers(0.0, solution, basis.basis, x, data, family, (x, data) if exact else None)
    columns = [[ShiftedPower(*power) for power in product] for product in design.products]
    return (exactly if exact else accurately)(solution, basis.conversion, columns, data, family)


def _solve_substituted(
    design: Design, data: Observations, family: Family
) -> tuple[Substitution, Solution]:
    substitution, rows = substitute(design, data.root_weights)
    try:
        return substitution, solve(data.weighted(rows), data, family)
    except Separated as separated:
        # If the other rows alone decide every coefficient, these are not separated but far out.
        others = replace(data, weights=np.where(separated.rows, 0, data.weight_per_row))
        try:
            _check_size(design, others)
            _solve_substituted(design, others, family)
        except InputError:
            raise separated from None
    return solve_with_moving_basis(partial(substitute, design), data, family)


def _check_size(design: Design, data: Observations) -> None:
    if not design.names:
        raise InputError(f"`{design.formula}` has no terms, so there is nothing to fit.")
    if data.count < len(design.names):
        raise InputError(
            f"`{design.formula}` has {len(design.names)} coefficients, but there are only "
            f"{data.count} rows to fit them: too few distinct values. "
            + " ".join([*data.notes, "Use fewer terms or a lower degree."])
        )


def _aliasing(design: Design, index: int, data: Observations) -> str:
    name = design.names[index]
    if not design.matrix[data.counted, index].any():
        return (
            f"The column `{name}` is aliased: it is 0 in every row, as when a category or an "
            "interval has no data. Merge categories, move the knots or leave out the term."
        )
    advice = (
        f"The column `{name}` is aliased: it is a combination of the columns before it, or too "
        "nearly so, and the data cannot tell their effects apart. Leave out one of the terms "
        "that repeat each other, or lower the degree if there are too few distinct values."
    )
    if "poly(" in name and "raw" not in name and ":" not in name:
        return f"{advice} Raw powers, with raw = TRUE, may still fit."
    return advice


def _naming_groups(separated: Separated, design: Design, data: Observations) -> Separated:
    """The error again, naming any groups that cause it by having only one outcome."""
    counted = data.weight_per_row > 0
    for grouping in groupings(design):
        codes, count = grouping.codes(design)
        sizes, certain, ones = (
            np.bincount(codes, mask & counted, count)
            for mask in (counted, separated.rows, data.y > 0)
        )
        at_fault = np.flatnonzero(
            (sizes > 0) & (certain == sizes) & ((ones == 0) | (ones == sizes))
        )
        if not len(at_fault):
            continue
        causes = []
        for code in at_fault[:GROUPS_NAMED]:
            group, outcome = grouping.describe(design, (codes == code).argmax()), ones[code] > 0
            causes.append(f"the response is {int(outcome)} wherever {group}")
        if len(at_fault) > GROUPS_NAMED:
            causes.append(f"and likewise in {len(at_fault) - GROUPS_NAMED} more groups")
        kind = separated.message.partition(":")[0]
        return Separated(
            f"{kind}: {'; '.join(causes)}. So the model can predict "
            f"{data.rows_text(np.isin(codes, at_fault) & counted)} perfectly, and some "
            "coefficients grow for ever. Merge such a group with another, or leave out its rows.",
            separated.rows,
        )
    return separated
