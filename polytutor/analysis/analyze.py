"""`analyze`: choose a curve for each group of a table, and say what it shows."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from polytutor.analysis import choosing, contrasts
from polytutor.analysis.cautions import cautions
from polytutor.analysis.preparing import Prepared, prepare
from polytutor.errors import InputError
from polytutor.regression.display import Report, amount, figure
from polytutor.regression.formula import FormulaFit, fit_formula
from polytutor.regression.formula_validation import FormulaValidation

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def analyze(
    table: pd.DataFrame,
    x: Hashable,
    y: Hashable,
    group: Hashable = None,
    *,
    subject: Hashable = None,
    formula: str | None = None,
    family: str | None = None,
) -> "Analysis":
    """How the mean of one column goes with another, and how groups differ at equal x.

    Args:
        x, y: The names of the predictor, which holds numbers or dates, and of the response.
        group: The name of a column of up to 40 categories.
        subject: The name of a column that says who was measured, if some fill several rows.
        formula: A model to use in place of the one that validation picks. It may add columns.
        family: As in `pt.fit_formula`. By default it is binomial for a response of 0s and 1s or
            of two labels, and gaussian for any other.
    """
    data = prepare(table, x, y, group, subject, formula)
    family = family or ("binomial" if data.rows[data.y].isin([0, 1]).all() else "gaussian")
    validation = choosing.validate(data, choosing.candidates(data), family)
    chosen = formula or choosing.simplest_near_the_best(validation)
    fit = fit_formula(chosen, data.rows, family=family)
    if absent := [name for name in (data.x, data.group) if name and name not in fit._predictors]:
        raise InputError(f"The formula must use {absent[0]!r}, or nothing can be said about that.")

    along = list(contrasts.along_x(data))
    both = contrasts.measured(data, fit, [*along, *contrasts.between_groups(data, fit)])
    trends, gaps = both[: len(along)], both[len(along) :].reset_index(drop=True)
    notes = [*data.notes, *cautions(data, fit), *_notes_on_no_overlap(data, gaps)]
    return Analysis(fit, validation, trends, gaps, notes, data)


def _notes_on_no_overlap(data: Prepared, gaps: pd.DataFrame) -> Iterator[str]:
    names = list(data.by_group())
    for place, name in enumerate(names[1:], 1):
        if name not in set(gaps["group"]):
            yield (
                f"{name} cannot be compared with {' or '.join(names[:place])}, since their ranges "
                f"of {data.x} do not overlap. A gap could be due to {data.x} or to {data.group}, "
                "and these data cannot tell which. Ignore the model's own figure for it."
            )


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """The chosen `fit`, the `validation` that chose it, and the answer, which is what it shows.

    `trends` has each group's change over its range of x, and `gaps` the differences between
    groups, with 95% limits. `notes` says what was left out, and what to be wary of.
    """

    fit: FormulaFit
    validation: FormulaValidation
    trends: pd.DataFrame
    gaps: pd.DataFrame
    notes: list[str]
    _data: Prepared

    def plot(self) -> "Axes":
        """The data with each group's curve, above the residuals; the upper axes are returned."""
        import matplotlib.pyplot as plt

        _, (above, below) = plt.subplots(
            2, sharex=True, figsize=(8, 6.5), height_ratios=[2, 1], layout="constrained"
        )
        self.fit.plot_residuals(below, against=self._data.x)
        # The fit's own band would count every row as independent.
        band = False if self._data.subject else None
        return self.fit.plot(above, variable=self._data.x, by=self._data.group, confidence=band)

    def __repr__(self) -> str:
        return "\n\n".join([*(f"Note: {note}" for note in self.notes), *self._reports()])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p><strong>Note:</strong> {escape(note)}</p>" for note in self.notes)
        tables = "".join(report.html for report in self._reports())
        return f'<div class="tex2jax_ignore mathjax_ignore">{notes}{tables}</div>'

    def _reports(self) -> list[Report]:
        gaps = [self._gap_report()] if len(self.gaps) else []
        return [self.fit.equation(), self._trend_report(), *gaps]

    def _trend_report(self) -> Report:
        data, groups, response = self._data, self._data.by_group(), self.fit.response
        rows = [
            [
                row.group,
                str(len(groups[row.group])),
                f"{figure(row.from_x)} to {figure(row.x)}",
                f"{amount(row.from_mean, 5)} to {amount(row.mean, 5)}",
                *_difference(row),
                ", ".join(self._turns(row.group, row.from_x, row.x)) or "none",
            ]
            for row in self.trends.itertuples()
        ]
        changes = [f"Mean {response}", "Change", "95% limits", "Turns"]
        header = [data.group or "", "Rows", data.x, *changes]
        held = self.fit.curve(data.x).held
        others = ", ".join(
            f"{name} = {value}" for name, value in held.items() if name != data.group
        )
        notes = [f"The curves hold only over these ranges of {data.x}, and prove no cause."]
        if others:
            notes.append(f"Other columns are held at {others}.")
        simpler, sizes = self.validation.one_se_formula, self.validation.table()["coefficients"]
        # Differences between subjects swell every standard error, so that any model seems to tie.
        if not data.subject and sizes[simpler] < sizes.get(self.fit.formula, 0):
            notes.append(f"A simpler model validates nearly as well. Try formula={simpler!r}.")
        if data.subject:
            count = data.rows[data.subject].nunique()
            notes.append(f"The limits count the {count} subjects. Those of .fit count rows.")
        return Report.of([f"How {response} goes with {data.x}"], header, rows, notes)

    def _gap_report(self) -> Report:
        data = self._data
        rows = [
            [
                f"{row.group} − {row.from_group}",
                figure(row.x),
                *_difference(row),
                "higher" if row.lower > 0 else "lower" if row.upper < 0 else "no clear gap",
            ]
            for row in self.gaps.itertuples()
        ]
        header = [str(data.group), f"At {data.x}", f"Gap in {self.fit.response}", "95% limits", ""]
        notes = ["Groups are compared only where both have data."]
        if self.gaps["group"].is_unique and self.fit.link == "identity":
            notes.append("Parallel curves have the same gap all along that overlap.")
        if self.gaps["group"].nunique() > 3:
            notes.append("Among many comparisons, about 1 in 20 will look clear by luck.")
        return Report.of([f"How the groups differ at equal {data.x}"], header, rows, notes)

    def _turns(self, group: str, low: float, high: float) -> Iterator[str]:
        at = {self._data.group: group} if self._data.group else None
        curve = self.fit.curve(self._data.x, at=at)
        try:
            turns = [float(x) for x in curve.turning_points() if low < x < high]
        except InputError:  # A step function has none.
            return
        for before, x, after in zip([low, *turns], turns, [*turns[1:], high], strict=False):
            change = curve.change([before, after], x)
            rises = np.asarray(change)
            is_sure = np.all(abs(rises) / 2 > change.standard_error)
            doubt = "" if is_sure else " (unsure)"
            yield f"{'peak' if rises[0] > 0 else 'dip'} at {amount(x)}{doubt}"


def _difference(row: pd.Series) -> list[str]:
    return [amount(row.difference), f"{amount(row.lower)} to {amount(row.upper)}"]
