"""Writing polynomials, and the working that centers them, as a student would."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from math import comb
from operator import attrgetter

import sympy as sp

from polytutor.algebra.evaluation import shifted
from polytutor.algebra.exact import Exact, exact_latex, exact_text, is_rounded
from polytutor.algebra.features import power_name
from polytutor.algebra.symbolic import Value, expanded
from polytutor.notation.decimals import exact


@dataclass(frozen=True)
class Writer:
    """One way to write maths: as plain text, or as LaTeX."""

    number: Callable[[Fraction], str]
    expression: Callable[[sp.Expr], str]
    power: Callable[[str, int], str]
    space: str

    def value(self, value: Value) -> str:
        """A number or an expression."""
        return self.sum((term, "") for term in _terms(value))

    def monomial(self, base: str, power: int) -> str:
        """A power of what is already written; nothing for the power 0."""
        return "" if power == 0 else base if power == 1 else self.power(base, power)

    def polynomial(self, coefficients: Sequence[Value], base: str) -> str:
        """Each coefficient times its power of `base`, in increasing powers."""
        return self.sum(
            (coefficient, self.monomial(base, power))
            for power, coefficient in enumerate(coefficients)
        )

    def sum(self, products: Iterable[tuple[Value, str]]) -> str:
        """A sum of coefficients, each times something already written, without the zero terms."""
        terms = [self._product(value, factor) for value, factor in products if value != 0]
        return " + ".join(terms).replace("+ -", "- ") or "0"

    def _product(self, value: Value, factor: str) -> str:
        if len(_terms(value)) > 1:
            return f"({self.value(value)}){self.space}{factor}" if factor else self.value(value)
        multiple, symbols = (value, 1) if isinstance(value, Exact) else sp.S(value).as_coeff_Mul()
        if symbols != 1:
            written = self.expression(symbols)
            written = f"({written})" if factor and "/" in written else written
            factor = f"{written} {factor}".strip()
        size = self.number(abs(exact(multiple)))
        if factor and size == "1":
            size = ""
        elif factor and re.search(r"/|\de", size):
            size = f"({size})"
        return f"{'-' if multiple < 0 else ''}{size}{self.space if size and factor else ''}{factor}"


def _terms(value: Value) -> list[Value]:
    """The terms of a sum, the simplest first: b0 + b1 c + b2 c²."""
    if isinstance(value, Exact):
        return [value]

    def simplicity(term: sp.Expr) -> tuple[int, str]:
        symbols = term.as_coeff_Mul()[1]
        powers = symbols.as_powers_dict().values()
        return 0 if symbols == 1 else sum(abs(p) for p in powers if p.is_Number), str(symbols)

    return sorted(sp.Add.make_args(value), key=simplicity)


def _expression_text(expression: sp.Expr) -> str:
    text = re.sub(r"\*\*(\d+)", lambda power: power_name("", int(power[1])), str(expression))
    return text.replace("**", "^").replace("*", " ")


def _expression_latex(expression: sp.Expr) -> str:
    # sympy would set the second word of risk_score as a subscript.
    names = {
        symbol: r"\mathrm{{{}}}".format(symbol.name.replace("_", r"\_"))
        for symbol in expression.free_symbols
        if re.search(r"\w\w_\D", symbol.name)
    }
    return sp.latex(expression, symbol_names=names)


TEXT = Writer(exact_text, _expression_text, power_name, space="")
LATEX = Writer(exact_latex, _expression_latex, "{}^{{{}}}".format, space=" ")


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
