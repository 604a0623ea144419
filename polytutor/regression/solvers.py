"""The best fit of a polynomial or of a formula's columns, or the reason that there is none."""

from dataclasses import replace
from functools import partial

import numpy as np

from polytutor.algebra.design import Design
from polytutor.algebra.orthogonal import Aliased, Floats, TooFewValues, newton_basis
from polytutor.errors import InputError
from polytutor.regression.coefficients import Basis, Coefficients, accurately, exactly, of_powers
from polytutor.regression.families import Family
from polytutor.regression.far_rows import LagrangeBasis, is_separated
from polytutor.regression.glm import Separated, solve, solve_with_moving_basis
from polytutor.regression.groups import variables_of
from polytutor.regression.least_squares import Solution
from polytutor.regression.observations import Observations
from polytutor.regression.rational import ShiftedPower
from polytutor.regression.refusals import aliasing, check_size, naming_groups
from polytutor.regression.substitution import (
    OneCurve,
    Substitution,
    sole_variable,
    substitute,
)

DesignBasis = Substitution | OneCurve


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
    check_size(design, data)
    label = sole_variable(design)
    try:
        if label is None:
            return _solve_substituted(design, data, family)
        x, degree = variables_of(design)[label], len(design.names) - 1
        basis, solution = solve_curve(x, data, degree, family)
    except TooFewValues:
        raise aliasing(design, len(design.names) - 1, data) from None
    except Aliased as aliased:
        raise aliasing(design, aliased.index, data) from None
    except Separated as separated:
        raise naming_groups(separated, design, data) from None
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
            check_size(design, others)
            _solve_substituted(design, others, family)
        except InputError:
            raise separated from None
    return solve_with_moving_basis(partial(substitute, design), data, family)
