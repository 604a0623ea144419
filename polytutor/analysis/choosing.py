"""The formulas worth trying for a curve in each group, and the one to take."""

import numpy as np
import pandas as pd

from polytutor.algebra.design import backticked
from polytutor.analysis.preparing import Prepared
from polytutor.regression.formula_validation import FormulaValidation, cross_validate_formulas

FOLDS = 10
HIGHEST_DEGREE = 5  # A shape that needs more is better served by a spline.
SPLINE_COLUMNS = (6, 10)
MOST_COEFFICIENTS = 130
SPLINE_GAIN = 1.05  # A spline has no readable equation, so it must beat polynomials by this ratio.
NEAR_TIE = 1.1  # the most by which a simpler formula's error may exceed the least, as a ratio


def candidates(data: Prepared) -> list[str]:
    """Polynomials and splines that the rows can support, as parallel and as separate curves.

    Each has the group in it, so that a small difference is measured and not assumed to be zero.
    """
    x, y = backticked(data.x), backticked(data.y)
    distinct, groups = data.rows[data.x].nunique(), len(data.by_group())
    shapes = {1: x} | {d: f"poly({x}, {d})" for d in range(2, min(HIGHEST_DEGREE + 1, distinct))}
    shapes |= {df: f"ns({x}, df = {df})" for df in SPLINE_COLUMNS if distinct > 2 * df}
    sizes = {}
    for columns, shape in shapes.items():
        if data.group is None:
            sizes[f"{y} ~ {shape}"] = columns + 1
        else:
            sizes[f"{y} ~ {shape} + {backticked(data.group)}"] = columns + groups
            sizes[f"{y} ~ {shape} * {backticked(data.group)}"] = (columns + 1) * groups
    room = max(min(len(data.rows) * 2 // 3, MOST_COEFFICIENTS), min(sizes.values()))
    return [formula for formula, size in sizes.items() if size <= room]


def validate(data: Prepared, formulas: list[str], family: str) -> FormulaValidation:
    """The formulas' errors on shared folds, each of which hides whole subjects if there are any."""
    if data.subject is not None:
        folds = pd.factorize(data.rows[data.subject])[0] % FOLDS
    else:
        # Dealt in order of x within each group, so that every fold leaves each group's whole range.
        order = np.lexsort([data.rows[name].rank() for name in (data.x, data.group) if name])
        folds = np.argsort(order) % FOLDS
    return cross_validate_formulas(formulas, data.rows, folds, family=family)


def simplest_near_the_best(validation: FormulaValidation) -> str:
    """The formula with the fewest coefficients among those that nearly tie with the best.

    This is the one-standard-error rule on the *differences* between two formulas' errors, fold by
    fold. A hard fold is hard for both, so differences are measured far better than errors are.
    """
    table, fold_errors = validation.table(), validation.fold_mse
    is_spline = np.array([" ~ ns(" in formula for formula in table.index])
    errors = np.where(is_spline, SPLINE_GAIN, 1) * validation.mse
    best, is_close = errors.argmin(), errors <= NEAR_TIE * errors.min()
    excess = fold_errors[:, is_close] - fold_errors[:, [best]]
    ties = excess.mean(axis=0) <= excess.std(axis=0, ddof=1) / np.sqrt(len(excess))
    tied = table[is_close][ties]
    return str(tied.sort_values(["coefficients", "mse"]).index[0])
