"""`fit.equation()`: a fitted model written out in the data's own names."""

import math
import re
from collections import defaultdict
from itertools import product as combinations
from typing import TYPE_CHECKING

import numpy as np

from polytutor.algebra.design import Design
from polytutor.algebra.design.coding import indicator_label
from polytutor.algebra.design.structure import in_raw_powers
from polytutor.algebra.design.values import Product, multiply_out
from polytutor.algebra.features import power_name
from polytutor.algebra.orthogonal import Floats
from polytutor.notation.terms import deparse
from polytutor.notation.tree import Call
from polytutor.regression.display import Report, amount
from polytutor.regression.solvers import coefficients_of, solve_design

if TYPE_CHECKING:
    from polytutor.regression.result import Fit

# With more groups than this there is one line, with a 0-or-1 column for each level.
MOST_LINES = 40
# Coefficients get more than the fewest digits until rounding them moves no fitted value by more
# than this share of the fitted values' range. A curve in calendar years needs many.
FEWEST_DIGITS, ROUNDING_ALLOWED = 4, 1e-3
LEFT_SIDES = {"identity": "{}", "inverse": "1 / {}"}


def equation(fit: "Fit") -> Report:
    """The fitted mean on the link scale, in raw powers, with a line for each group."""
    design = in_raw_powers(fit._design)
    basis, solution = solve_design(design, fit._data, fit._family)
    coefficients = coefficients_of(design, basis, solution, fit._data, fit._family).values
    is_split = math.prod(map(len, design.levels.values())) <= MOST_LINES
    levels = design.levels if is_split else {}
    groups = [dict(zip(levels, chosen, strict=True)) for chosen in combinations(*levels.values())]
    sums = [_terms_in_group(design, coefficients, levels, group) for group in groups]
    allowed = ROUNDING_ALLOWED * (np.ptp(fit._eta) or abs(fit._eta[0]))

    left = LEFT_SIDES.get(fit.link, f"{fit.link}({{}})").format(fit.response)
    lines = [
        [*group.values(), f"{left} = {_sum_text(terms, design, allowed)}{_offset_text(fit)}"]
        for group, terms in zip(groups, sums, strict=True)
    ]
    notes = fit._notes
    if any(re.match(r"(bs|ns|polym?)\(", p.label) for product in design.products for p in product):
        notes.append("The numbered columns are those of a basis. Use predict to work them out.")
    if not is_split:
        notes.append("A condition in square brackets is 1 where it holds, and 0 elsewhere.")
    header = [*(label.strip("`") for label in levels), "Fitted mean"]
    return Report.of([fit.formula], header, lines, notes, text_columns=len(header))


def _terms_in_group(
    design: Design, coefficients: Floats, levels: dict[str, tuple[str, ...]], group: dict[str, str]
) -> list[tuple[float, Product]]:
    """The coefficient of each product of numeric variables, once a group's levels are put in."""
    holds = {
        indicator_label(label, level): level == group[label]
        for label in levels
        for level in levels[label]
    }
    totals: dict[frozenset, float] = defaultdict(float)
    products = {}
    for coefficient, product in zip(coefficients, design.products, strict=True):
        if all(holds.get(power.label, True) for power in product):
            rest = tuple(power for power in product if power.label not in holds)
            key = frozenset((power.label, power.exponent) for power in rest)
            products[key] = rest
            totals[key] += coefficient
    return [(total, products[key]) for key, total in totals.items() if total]


def _sum_text(terms: list[tuple[float, Product]], design: Design, allowed: float) -> str:
    columns = [multiply_out(product, design.frame.rows) for _, product in terms]
    for digits in range(FEWEST_DIGITS, 18):
        texts = [amount(value, digits) for value, _ in terms]
        slips = (float(text) - value for text, (value, _) in zip(texts, terms, strict=True))
        if np.max(abs(sum(s * c for s, c in zip(slips, columns, strict=True)))) <= allowed:
            break
    written = (
        " × ".join([text, *(_power_text(power.label, power.exponent) for power in product)])
        for text, (_, product) in zip(texts, terms, strict=True)
    )
    return " + ".join(written).replace("+ -", "- ") or "0"


def _power_text(label: str, exponent: int) -> str:
    is_compound = not re.fullmatch(r"`[^`]*`|[\w.]+(\(.*\)\d*)?|\[.*\]", label)
    is_phrase = exponent > 1 and label.startswith("`")
    text = label.replace("`", "")
    text = f"({text})" if is_compound or is_phrase else text
    return text if exponent == 1 else power_name(text, exponent)


def _offset_text(fit: "Fit") -> str:
    """The formula's offsets, and the word "offset" for one that was given as numbers."""
    nodes = fit._design.terms.offsets
    inner = (
        n.arguments[0].value if isinstance(n, Call) and n.function == "offset" else n for n in nodes
    )
    texts = [deparse(node).replace("`", "") for node in inner]
    if fit._data.offset is not None and not np.array_equal(fit._data.offset, fit._design.offset):
        texts.append("offset")
    return "".join(f" + {text}" for text in texts)
