"""The centering of a polynomial, worked line by line."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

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
    reason: str = ""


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
        working = {expansions[powers[0]] if is_one_power else write.sum(bracketed): "substitute"}
        working.setdefault(write.sum(products), "multiply out")
        working.setdefault(write.polynomial(collected, z), "collect like powers")
        return [
            Step(x, binomial, "center"),
            *(
                Step(
                    write.monomial(x, power),
                    f"{write.monomial(f'({binomial})', power)} = {expansions[power]}",
                    "binomial expansion",
                )
                for power in powers
                if power > 1
            ),
            Step(f"f({x})", write.polynomial(self.coefficients, x)),
            *(Step("", line, reason) for line, reason in working.items()),
        ]

    def _expansion(self, power: int) -> list[Value]:
        """The coefficients of (center + z) ** power."""
        return [expanded(comb(power, k) * self.center ** (power - k)) for k in range(power + 1)]

    def _notes(self) -> list[str]:
        values = [*self.coefficients, *shifted(self.coefficients, self.center)]
        return ["Long numbers are shown rounded."] if any(map(is_rounded, values)) else []

    def __repr__(self) -> str:
        steps = self.steps()
        width = max(len(step.left) for step in steps)
        lines = [
            f"{step.left:>{width}} = {step.right}" + (f"   [{step.reason}]" if step.reason else "")
            for step in steps
        ]
        return "\n".join(lines + self._notes())

    def _repr_latex_(self) -> str:
        lines = [
            rf"{step.left} &= {step.right} && \text{{{step.reason}}}" for step in self.steps(LATEX)
        ]
        lines += [rf"& \text{{{note}}}" for note in self._notes()]
        return r"$\displaystyle \begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$"
