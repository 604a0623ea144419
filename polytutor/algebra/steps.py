"""The centering of a polynomial, worked line by line."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import comb
from operator import attrgetter

import sympy as sp

from polytutor.algebra.evaluation import shifted
from polytutor.algebra.exact import Exact, is_rounded
from polytutor.algebra.symbolic import Value, expanded
from polytutor.algebra.typeset import LATEX, TEXT, Writer


@dataclass(frozen=True)
class Step:
    """One line of working, `left = right`, and what was done to reach it."""

    left: str
    right: str
    reason: str


@dataclass(frozen=True, repr=False)
class CenteringSteps:
    """The working that rewrites a polynomial in `raw` as one in `centered` = `raw` - `center`."""

    coefficients: Sequence[Value]
    center: Value
    raw: sp.Symbol
    centered: sp.Symbol

    def steps(self, write: Writer = TEXT) -> list[Step]:
        """Substitute, expand each power, multiply out, and collect like powers."""
        x, z = write.value(self.raw), write.value(self.centered)
        binomial = write.polynomial([self.center, Exact(1)], z)
        powers = [power for power, value in enumerate(self.coefficients) if value != 0]
        expansions = {power: write.polynomial(self._expansion(power), z) for power in powers}
        bracketed = [(self.coefficients[k], f"({expansions[k]})" if k else "") for k in powers]
        products = [
            (expanded(self.coefficients[power] * term), write.monomial(z, z_power))
            for power in powers
            for z_power, term in enumerate(self._expansion(power))
        ]
        collected = [expanded(value) for value in shifted(self.coefficients, self.center)]
        # A step that changes nothing is left out.
        is_one_power = len(powers) == 1 and self.coefficients[-1] == 1
        working = {expansions[powers[0]] if is_one_power else write.sum(bracketed): "Substitute"}
        working.setdefault(write.sum(products), "Multiply out")
        working.setdefault(write.polynomial(collected, z), "Collect like powers")
        return [
            Step(x, binomial, "Measure from the center"),
            *(
                Step(
                    write.monomial(x, power),
                    f"{write.monomial(f'({binomial})', power)} = {expansions[power]}",
                    "Expand each power",
                )
                for power in powers
                if power > 1
            ),
            Step(f"f({x})", write.polynomial(self.coefficients, x), "Substitute"),
            *(Step("", line, reason) for line, reason in working.items()),
        ]

    def _expansion(self, power: int) -> list[Value]:
        """The coefficients of (center + z) ** power."""
        return [expanded(comb(power, k) * self.center ** (power - k)) for k in range(power + 1)]

    def _lines(self, write: Writer, heading: str, equation: str) -> list[str]:
        """The steps under their reasons; beside them, reasons would run off a narrow page."""
        lines = []
        for reason, steps in groupby(self.steps(write), key=attrgetter("reason")):
            lines.append(heading.format(f"{reason}:"))
            lines.extend(equation.format(step.left, step.right) for step in steps)
        if any(map(is_rounded, [*self.coefficients, *shifted(self.coefficients, self.center)])):
            lines.append(heading.format("Long numbers are shown rounded."))
        return lines

    def __repr__(self) -> str:
        return "\n".join(self._lines(TEXT, "{}", "{:>6} = {}"))

    def _repr_latex_(self) -> str:
        lines = self._lines(LATEX, r"& \textsf{{{}}}", "{} &= {}")
        return r"$\displaystyle \begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$"
