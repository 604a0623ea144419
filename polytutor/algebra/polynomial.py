"""An exact polynomial in one variable."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import product, zip_longest
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from polytutor.algebra.evaluation import changes_in_floats, evaluate_floats, horner, shifted
from polytutor.algebra.exact import APPROXIMATELY, Exact, is_rounded
from polytutor.algebra.features import whole_if_possible
from polytutor.algebra.inputs import (
    Number,
    is_many,
    numpy_coefficients,
    read_column,
    read_degree,
    read_floats,
    read_sequence,
)
from polytutor.algebra.symbolic import (
    Value,
    expanded,
    read_coefficient,
    read_expression,
    read_symbol,
    read_value,
    sign_changes,
    symbol_names,
    unused_symbol,
)
from polytutor.algebra.typeset import LATEX, TEXT, CenteringSteps, Writer
from polytutor.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Coefficient: TypeAlias = Number | str | sp.Expr  # a string is one plain name, such as "b0"
Argument: TypeAlias = "Number | ArrayLike | sp.Expr"


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Polynomial:
    """A polynomial with exact coefficients, the constant first: numbers, symbols or plain names.

    With a `center`, the coefficients are those of z = x - center, and every method takes z.

    >>> f = Polynomial([2, 0.6, -0.05])
    >>> f
    2 + 0.6x - 0.05x²
    >>> f(3), f.change(2, 3), f.slope(2), f.turning_points()
    (3.35, 0.35, 0.4, (6,))
    >>> f.centered_at(3)
    3.35 + 0.3z - 0.05z², where z = x - 3
    """

    coefficients: tuple[Value, ...]
    symbol: sp.Symbol
    center: Value | None
    raw_symbol: sp.Symbol

    # Makes numpy leave `np.float64(2) * f` to `__rmul__`.
    __array_ufunc__ = None

    def __init__(
        self,
        coefficients: Iterable[Coefficient],
        variable: str | sp.Symbol | None = None,
        *,
        center: Coefficient | None = None,
    ) -> None:
        converted = numpy_coefficients(coefficients)
        given = read_sequence(coefficients if converted is None else converted, "coefficients")
        values = [read_coefficient(value, f"coefficients[{k}]") for k, value in enumerate(given)]
        while len(values) > 1 and values[-1] == 0:
            values.pop()
        read_degree(len(values) - 1, "A polynomial's degree", lowest=0)
        if variable is None:
            variable = "x" if center is None else "z"
        symbol = raw_symbol = read_symbol(variable, "variable")
        if symbol.name in symbol_names(*values):
            raise InputError(
                f"A coefficient holds the variable {symbol}. "
                "For a whole expression, use Polynomial.from_sympy(expression)."
            )
        if center is not None:
            center = read_coefficient(center, "center")
            raw_symbol = unused_symbol("xtw", symbol, center, *values)
        vars(self).update(
            coefficients=tuple(values), symbol=symbol, center=center, raw_symbol=raw_symbol
        )

    @classmethod
    def from_sympy(
        cls, expression: sp.Expr, variable: str | sp.Symbol | None = None
    ) -> "Polynomial":
        """The polynomial that a sympy expression is: in `variable`, its only symbol, x or z."""
        return cls(*read_expression(expression, variable))

    def to_sympy(self) -> sp.Expr:
        """The polynomial as a sympy expression."""
        return sp.S(self(self.symbol))

    _sympy_ = to_sympy

    @property
    def variable(self) -> str:
        """The name of the variable."""
        return self.symbol.name

    @property
    def degree(self) -> int:
        """The highest power with a coefficient other than zero; 0 for any constant."""
        return len(self.coefficients) - 1

    def __call__(self, x: "Argument | Polynomial") -> Any:
        """The value: exact at a number, floats on an array, an expression at an expression."""
        if isinstance(x, Polynomial):
            return x._with([0]) + horner(self.coefficients, x)
        if is_many(x):
            return evaluate_floats(self._fractions(), read_floats(x, self.variable))
        x = read_value(x, self.variable)
        if isinstance(x, Exact):
            return expanded(horner(self.coefficients, x))
        terms = (value * x**power for power, value in enumerate(self.coefficients))
        return read_value(sp.Add(*terms), "The result")

    def change(self, start: Argument, end: Argument) -> Any:
        """How much the value changes from `start` to `end`."""
        if is_many(start) or is_many(end):
            pairs = np.broadcast_arrays(read_floats(start, "start"), read_floats(end, "end"))
            return changes_in_floats(self._fractions(), *pairs)
        return expanded(self(end) - self(start))

    def unit_change(self) -> "Polynomial":
        """The change from x to x + 1, as a polynomial in x."""
        return self._with(shifted(self.coefficients, 1)) - self

    def derivative(self) -> "Polynomial":
        """The slope, as a polynomial."""
        return self._with([k * value for k, value in enumerate(self.coefficients)][1:] or [0])

    def slope(self, x: Argument) -> Any:
        """The slope of the tangent at x."""
        return self.derivative()(x)

    def change_table(self, xs: ArrayLike) -> "pd.DataFrame":
        """The mean, the change over the next unit and the slope, at each x."""
        import pandas as pd

        x = read_column(xs, "xs")
        columns = {"mean": self(x), "one-unit change": self.unit_change()(x)}
        return pd.DataFrame(
            {self.variable: whole_if_possible(x), **columns, "slope": self.slope(x)}
        )

    def turning_points(self) -> tuple[Any, ...]:
        """Each x at which the curve turns from rising to falling or back, from left to right."""
        return sign_changes(self.derivative().coefficients)

    def inflections(self) -> tuple[Any, ...]:
        """Each x at which the curve starts to bend the other way, from left to right."""
        return self.derivative().turning_points()

    def centered_at(self, center: Coefficient) -> "Polynomial":
        """The same curve in powers of z = x - center, so that `g(z) == f(center + z)`."""
        center = self._read_center(center)
        coefficients = shifted(self.coefficients, center)
        if self.center is not None:
            return self._centered(coefficients, self.symbol, self.center + center)
        return self._centered(coefficients, self._centered_symbol(center), center)

    def uncentered(self) -> "Polynomial":
        """The same curve in powers of the raw variable."""
        if self.center is None:
            return self
        return Polynomial(shifted(self.coefficients, -self.center), self.raw_symbol)

    def centering_steps(self, center: Coefficient) -> CenteringSteps:
        """The working of `centered_at`, with each binomial expansion written out."""
        center = self._read_center(center)
        return CenteringSteps(self.coefficients, center, self.symbol, self._centered_symbol(center))

    def __add__(self, other: Any) -> "Polynomial":
        template, other = self._in_one_variable(other)
        pairs = zip_longest(self.coefficients, other.coefficients, fillvalue=0)
        return template._with([mine + theirs for mine, theirs in pairs])

    def __mul__(self, other: Any) -> "Polynomial":
        template, other = self._in_one_variable(other)
        result: list[Any] = [0] * (self.degree + other.degree + 1)
        for i, j in product(range(self.degree + 1), range(other.degree + 1)):
            result[i + j] += self.coefficients[i] * other.coefficients[j]
        return template._with(result)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Polynomial":
        return self * -1

    def __sub__(self, other: Any) -> "Polynomial":
        return -(-self + other)

    def __rsub__(self, other: Any) -> "Polynomial":
        return -self + other

    def __truediv__(self, divisor: Any) -> "Polynomial":
        return self * (1 / read_value(divisor, "A polynomial's divisor"))

    def __pow__(self, exponent: int) -> "Polynomial":
        exponent = read_degree(exponent, "The exponent", lowest=0)
        read_degree(self.degree * exponent, "A polynomial's degree", lowest=0)
        result = self._with([1])
        for _ in range(exponent):
            result *= self
        return result

    def __xor__(self, exponent: object) -> NoReturn:
        raise TypeError("In Python, ^ is not a power. Use ** instead, as in f**2.")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Polynomial):
            return self.coefficients[0] == other if self.degree == 0 else NotImplemented
        same_variable = self.degree == 0 or self.variable == other.variable
        return same_variable and self.coefficients == other.coefficients

    def __hash__(self) -> int:
        return hash(self.coefficients if self.degree else self.coefficients[0])

    def __repr__(self) -> str:
        return self._written(TEXT, "≈ ", ", where ")

    def _repr_latex_(self) -> str:
        written = self._written(LATEX, APPROXIMATELY, r", \quad \text{where } ")
        return rf"$\displaystyle {written}$"

    def _written(self, write: Writer, approximately: str, where: str) -> str:
        variable = write.value(self.symbol)
        text = write.polynomial(self.coefficients, variable)
        if any(map(is_rounded, self.coefficients)):
            text = approximately + text
        if self.center is None:
            return text
        shift = write.sum([(self.raw_symbol, ""), (-self.center, "")])
        return f"{text}{where}{variable} = {shift}"

    def _fractions(self) -> list[Fraction]:
        if names := symbol_names(*self.coefficients):
            raise InputError(
                f"This needs numbers as coefficients, but they hold {', '.join(sorted(names))}."
            )
        return [Fraction(c if isinstance(c, Exact) else float(c)) for c in self.coefficients]

    def _with(self, coefficients: Iterable[Any]) -> "Polynomial":
        """Other coefficients, of the same variable."""
        return self._centered(coefficients, self.symbol, self.center)

    def _centered(
        self, coefficients: Iterable[Any], symbol: sp.Symbol, center: Any
    ) -> "Polynomial":
        result = Polynomial(coefficients, symbol, center=center)
        vars(result).update(raw_symbol=self.raw_symbol)
        return result

    def _read_center(self, center: Any) -> Value:
        center = read_coefficient(center, "center")
        if symbol_names(center) & symbol_names(self.symbol, self.raw_symbol):
            raise InputError(f'The center {center} holds the variable. Use a number, or "c".')
        return center

    def _centered_symbol(self, center: Value) -> sp.Symbol:
        return unused_symbol("zuv", self.symbol, center, *self.coefficients)

    def _in_one_variable(self, other: Any) -> tuple["Polynomial", "Polynomial"]:
        """Whichever operand has the result's variable, and the other operand as a polynomial."""
        if isinstance(other, sp.Expr):
            return self, Polynomial.from_sympy(other, self.variable)
        if not isinstance(other, Polynomial):
            return self, self._with([read_value(other, "What a polynomial is combined with")])
        if other.degree == 0:
            return self, other
        if self.degree == 0:
            return other, other
        centers = {self.center, other.center} - {None}
        if self.variable != other.variable or len(centers) > 1:
            raise InputError(
                f"({self}) and ({other}) are in different variables. "
                "Write both in one, with .uncentered() or .centered_at()."
            )
        return (other if self.center is None else self), other
