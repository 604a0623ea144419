"""`cross_validate_formulas`: how well each formula predicts rows that its fit has not seen."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from polytutor.algebra.design import Design
from polytutor.algebra.design.frame import Frame, Rows, Table
from polytutor.algebra.design.structure import depends_on_rows, lost_powers, with_open_intervals
from polytutor.algebra.design.values import listed
from polytutor.algebra.orthogonal import Floats, inner_products, inverse_cholesky
from polytutor.errors import InputError
from polytutor.regression import downdating
from polytutor.regression.categories import groupings
from polytutor.regression.display import Report, plots
from polytutor.regression.families import Family, read_family
from polytutor.regression.folds import Folds, Scores, read_folds, squared_error
from polytutor.regression.glm import FINAL_INFLATION, solve
from polytutor.regression.inputs import check_same_index, named_column, read_formulas
from polytutor.regression.observations import Mask, Observations, Positions
from polytutor.regression.solvers import solve_design

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def cross_validate_formulas(
    formulas: Iterable[str],
    data: Table,
    folds: int | str | ArrayLike = 10,
    *,
    seed: int = 0,
    weights: str | ArrayLike | None = None,
    family: str = "gaussian",
    link: str | None = None,
    power: float | None = None,
    offset: str | ArrayLike | None = None,
) -> "FormulaValidation":
    """Each formula's error on held-out rows. Knots, breaks and bases are learned in each fold.

    All the formulas get the same folds, of the rows that are complete for all of them.

    Args:
        formulas: R formulas, all with the same response.
        folds: A count, a label for each row, or the name of a column of labels.
        seed: Chooses the random folds, as in `pt.cross_validate`.
        data, weights, family, link, power, offset: As in `pt.fit_formula`.

    >>> squares = {"x": [1, 2, 3, 4, 5, 6], "y": [1, 4, 9, 16, 25, 36]}
    >>> cross_validate_formulas(["y ~ x", "y ~ poly(x, 2)"], squares, folds=3).best_formula
    'y ~ poly(x, 2)'
    """
    if not isinstance(formulas, Iterable) or not (
        texts := [formulas] if isinstance(formulas, str) else list(formulas)
    ):
        raise InputError('formulas must list the formulas, as ["y ~ x", "y ~ poly(x, 2)"] does.')
    distribution = read_family(family, link, power)
    models = read_formulas(texts, data, distribution, weights, offset)
    designs, rows = [design for design, _ in models], models[0][1]
    _check_one_response(models)
    folds = named_column(folds, "folds", Frame(data))
    asked = read_folds(folds, rows, seed)
    check_same_index({"data": data, "folds": folds})
    split, notes = _sparing_lone_groups(asked, designs, rows)
    sizes = split.weights(rows)

    training, held_out = np.full(len(texts), np.inf), np.full((len(split), len(texts)), np.inf)
    failures = {}
    for index, (text, (design, own_rows)) in enumerate(zip(texts, models, strict=True)):
        try:
            with np.errstate(over="ignore"):
                candidate = _Candidate(design, own_rows, distribution)
                training[index] = candidate.training_error
                held_out[:, index] = candidate.held_out_errors(split)
        except InputError as error:
            failures[text] = str(error)
    if failures.keys() == set(texts):
        raise InputError(f"`{texts[0]}` cannot be validated. {failures[texts[0]]}")
    notes += dict.fromkeys(note for design in designs for note in lost_powers(design))
    counts = [len(design.names) for design in designs]
    return FormulaValidation(training, held_out, sizes, asked, rows, texts, failures, counts, notes)


@dataclass(frozen=True, eq=False, repr=False)
class FormulaValidation(Scores):
    """Held-out errors, with a value or a column for each of the `formulas`.

    A formula that cannot be fitted has an infinite error, and `failures` has the reason.
    """

    formulas: list[str]
    failures: dict[str, str]
    _coefficient_counts: list[int]
    _notes: list[str]

    @property
    def best_formula(self) -> str:
        """The formula with the least error; the simplest of those that only rounding sets apart."""
        return self._simplest(self._near_the_least(0))

    @property
    def one_se_formula(self) -> str:
        """Of those within a standard error of the best, the one with the fewest coefficients."""
        return self._simplest(self._near_the_least(1))

    def table(self) -> "pd.DataFrame":
        """A row for each formula."""
        import pandas as pd

        columns = {
            "coefficients": self._coefficient_counts,
            "training_mse": self.training_mse,
            "mse": self.mse,
            "standard_error": self.standard_errors,
        }
        return pd.DataFrame(columns, index=self.formulas)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each formula's validation error, with a bar of one standard error."""
        return plots().error_by_formula(self, ax)

    def _simplest(self, among: Mask) -> str:
        ranked = np.lexsort([self.mse, np.array(self._coefficient_counts)])
        return self.formulas[ranked[among[ranked]][0]]

    def _report(self) -> Report:
        notes = [
            f"Least validation error: {self.best_formula}",
            f"Simplest within one standard error of that: {self.one_se_formula}",
            *self._data.notes,
            *self._notes,
            *(f"{text} cannot be validated. {reason}" for text, reason in self.failures.items()),
        ]
        return Report.of(*self._table("Formula", self.formulas), notes)


def _check_one_response(models: list[tuple[Design, Observations]]) -> None:
    first, ours = models[0]
    for design, theirs in models[1:]:
        # A response of cbind() brings its trials as weights.
        if not np.array_equal([ours.y, ours.weight_per_row], [theirs.y, theirs.weight_per_row]):
            raise InputError(
                f"The formulas have different responses, {first.response_name} and "
                f"{design.response_name}, whose errors cannot be compared. Give all the same."
            )


def _sparing_lone_groups(
    folds: Folds, designs: list[Design], data: Observations
) -> tuple[Folds, list[str]]:
    """Folds that never hold out the whole of a category, since the rest could not predict it."""
    fold_of, counted = folds.number_per_row(), data.weight_per_row > 0
    lone = np.zeros(len(data.y), dtype=bool)
    names = []
    factors = {g.labels: (g, d) for d in designs for g in groupings(d) if len(g.labels) == 1}
    for grouping, design in factors.values():
        codes, count = grouping.codes(design)
        some_fold = np.zeros(count, dtype=np.intp)
        some_fold[codes[counted]] = fold_of[counted]
        is_spread = np.bincount(codes, counted & (fold_of != some_fold[codes]), count) > 0
        if (rows := counted & ~is_spread[codes]).any():
            lone |= rows
            _, firsts = np.unique(codes[rows], return_index=True)
            names += [grouping.describe(design, row) for row in np.flatnonzero(rows)[firsts]]
    if not lone.any():
        return folds, []
    where = listed(names, 3)
    if len(np.unique(fold_of[counted & ~lone])) < 2:
        raise InputError(
            f"Each category lies in just one fold ({where}), so no fit has seen those that it "
            "must predict. Leave that column out of the formulas, or choose other folds."
        )
    return folds.never_holding_out(lone), [
        f"Always fitted and never scored: {data.rows_text(lone)}, where {where}. "
        "No other fold has that category."
    ]


class _Candidate:
    """One formula, fitted to all the rows and then without each fold."""

    def __init__(self, design: Design, data: Observations, family: Family) -> None:
        self.design, self.data, self.family = design, data, family
        basis, solution = solve_design(design, data, family)
        self.rows = basis.rows(design)
        self.training_error = squared_error(solution.coefficients @ self.rows, data, family)
        self.must_relearn = depends_on_rows(design)
        # Columns that are well conditioned as they stand need no working basis in each fold.
        self.is_well_conditioned = (
            self.must_relearn
            and inverse_cholesky(inner_products(design.matrix.T))[1] < FINAL_INFLATION
        )

    def held_out_errors(self, folds: Folds) -> Floats:
        """The weighted sum of squared errors in each fold."""
        sums = np.full(len(folds), np.nan)
        if self.family.is_least_squares and not self.must_relearn:
            rows, data = self.rows.take(folds.order, axis=1), self.data[folds.order]
            sums = downdating.squared_errors(data.weighted(rows), data.target, folds)[1][:, -1]
        folds.fill_by_refitting(sums, self._refitted_error)
        return sums

    def _refitted_error(self, training: Positions, held: Positions) -> float:
        return squared_error(self._predicted(training, held), self.data[held], self.family)

    def _predicted(self, training: Positions, held: Positions) -> Floats:
        """The linear predictor in the held rows, from a fit to the training rows."""
        seen = self.data[training]

        def from_columns(rows: Floats, new_rows: Floats) -> Floats:
            return solve(seen.weighted(rows), seen, self.family).coefficients @ new_rows

        # Each shortcut skips the choice of a basis. If one fails, the full fit is tried.
        if not self.must_relearn and not self.family.is_least_squares:
            with contextlib.suppress(InputError):
                return from_columns(self.rows.take(training, axis=1), self.rows.take(held, axis=1))
        design = self.design.relearned(Rows(self.design.frame, training))
        new = with_open_intervals(design).at(Rows(self.design.frame, held))
        if self.is_well_conditioned:
            with contextlib.suppress(InputError):
                return from_columns(design.matrix.T, new.matrix.T)
        basis, solution = solve_design(design, seen, self.family)
        return solution.coefficients @ basis.rows(new)
