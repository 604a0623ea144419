"""The best fit of a polynomial or of a formula's columns, or the reason that there is none."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from polytutor.algebra.design import Design
from polytutor.algebra.design.coding import indicator_label
from polytutor.algebra.orthogonal import Aliased, Floats, TooFewValues, newton_basis
from polytutor.errors import InputError
from polytutor.notation.terms import names_in
from polytutor.regression.categories import Grouping, groupings
from polytutor.regression.coefficients import Basis, Coefficients, of_powers, of_products
from polytutor.regression.families import Family
from polytutor.regression.far_rows import LagrangeBasis, is_separated
from polytutor.regression.glm import Separated, solve, solve_with_moving_basis
from polytutor.regression.least_squares import Solution
from polytutor.regression.observations import Observations
from polytutor.regression.substitution import (
    OneCurve,
    Substitution,
    sole_variable,
    substitute,
    variables_of,
)

GROUPS_NAMED = 3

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
    _check_size(design, data)
    label = sole_variable(design)
    try:
        if label is None:
            return _solve_substituted(design, data, family)
        x, degree = variables_of(design)[label], len(design.names) - 1
        basis, solution = solve_curve(x, data, degree, family)
    except TooFewValues:
        raise _aliasing(design, len(design.names) - 1, data) from None
    except Aliased as aliased:
        raise _aliasing(design, aliased.index, data) from None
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
    return of_products(design.products, basis.conversion, solution, data, family, exact)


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


def _aliasing(design: Design, index: int, data: Observations) -> InputError:
    """The error for a column that adds nothing to those before it."""
    name = design.names[index]
    if shortage := next(_too_few_values(design, data), None):
        return InputError(
            f"{shortage}, so the column `{name}` is aliased. "
            "Lower the degree, merge small groups or leave out the term."
        )
    if not design.matrix[data.counted, index].any():
        return InputError(
            f"The column `{name}` is aliased: it is 0 in every row, as when a category or an "
            "interval has no data. Merge categories, move the knots or leave out the term."
        )
    advice = "Leave out one of the terms that repeat each other, or lower the degree."
    if "poly(" in name and "raw" not in name:
        advice += " Raw powers, with raw = TRUE, may still fit."
    return InputError(
        f"The column `{name}` is aliased: it is a combination of the columns before it, or too "
        f"nearly so, and the data cannot tell their effects apart. {advice}"
    )


def _too_few_values(design: Design, data: Observations) -> Iterator[str]:
    """Each column with too few distinct values for its curve, overall or in one group."""
    rows = np.arange(len(data.y))[data.counted]
    for name in design.ranges:
        values = np.asarray(design.frame[name])[rows]
        if (distinct := len(np.unique(values))) < (needed := _curve_size(design, name, None)):
            yield f"The curve needs {needed} distinct values of `{name}`, and has only {distinct}"
        for grouping in groupings(design):
            needed, codes = _curve_size(design, name, grouping), grouping.codes(design)[0][rows]
            for code, first in zip(*np.unique(codes, return_index=True), strict=True):
                if (distinct := len(np.unique(values[codes == code]))) < needed:
                    yield (
                        f"Each group's own curve needs {needed} distinct values of `{name}`, but "
                        f"where {grouping.describe(design, rows[first])} it has only {distinct}"
                    )


def _curve_size(design: Design, name: str, grouping: Grouping | None) -> int:
    """How many coefficients the curve in one column has, counting its height."""
    labels = set(grouping.labels if grouping else ())
    indicators = {indicator_label(k, level) for k in design.factors for level in design.levels[k]}
    shapes = set()
    for column in design.columns:
        rest = set(column.term) - labels
        uses = names_in(*(design.terms.variables[label] for label in rest))
        if labels <= set(column.term) and uses == [name] and not rest & design.factors.keys():
            shapes.add(frozenset((k, n) for k, _, n in column.product if k not in indicators))
    return len(shapes) + 1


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
