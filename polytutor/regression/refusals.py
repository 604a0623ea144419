"""Why a formula has no fit, in the data's own terms."""

from collections.abc import Iterator

import numpy as np

from polytutor.algebra.design import Design
from polytutor.algebra.design.coding import indicator_label
from polytutor.errors import InputError
from polytutor.notation.terms import names_in
from polytutor.regression.categories import Grouping, groupings
from polytutor.regression.glm import Separated
from polytutor.regression.observations import Observations

GROUPS_NAMED = 3


def check_size(design: Design, data: Observations) -> None:
    if not design.names:
        raise InputError(f"`{design.formula}` has no terms, so there is nothing to fit.")
    if data.count < len(design.names):
        raise InputError(
            f"`{design.formula}` has {len(design.names)} coefficients, but there are only "
            f"{data.count} rows to fit them: too few distinct values. "
            + " ".join([*data.notes, "Use fewer terms or a lower degree."])
        )


def aliasing(design: Design, index: int, data: Observations) -> InputError:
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
        if (distinct := len(np.unique(values))) < (needed := _coefficients(design, name, None)):
            yield f"The curve needs {needed} distinct values of `{name}`, and has only {distinct}"
        for grouping in groupings(design):
            needed, codes = _coefficients(design, name, grouping), grouping.codes(design)[0][rows]
            for code, first in zip(*np.unique(codes, return_index=True), strict=True):
                if (distinct := len(np.unique(values[codes == code]))) < needed:
                    yield (
                        f"Each group's own curve needs {needed} distinct values of `{name}`, but "
                        f"where {grouping.describe(design, rows[first])} it has only {distinct}"
                    )


def _coefficients(design: Design, name: str, grouping: Grouping | None) -> int:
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


def naming_groups(separated: Separated, design: Design, data: Observations) -> Separated:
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
