"""Polynomials made orthogonal on the data: the basis of every fit, and R's `poly()`.

Raw powers are nearly parallel, and the three-term recurrence for orthogonal polynomials loses
every digit when one x lies far out. So we start from products (x − a)(x − b)..., whose nodes
a, b, ... are observed values chosen far apart. These are correct to rounding at any x and far
from parallel, and a small triangular matrix then makes them orthonormal.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polytutor.algebra.blocks import blocks, total
from polytutor.errors import InputError

Floats = NDArray[np.float64]

# A column is aliased when the earlier ones explain all but this fraction of its length.
ALIASED = 1e-9
# Cholesky QR loses about as many digits as the largest variance inflation factor has.
MOST_INFLATION = 1e4
# Up to this many rows, their inner products one by one are quicker than a matrix product.
FEW_ROWS = 16


class TooFewValues(InputError):
    """There are not enough distinct x for the degree."""

    def __init__(self, degree: int, distinct: int, name: str = "x") -> None:
        super().__init__(degree, distinct, name)
        self.degree, self.distinct, self.name = degree, distinct, name

    def __str__(self) -> str:
        if self.distinct == 1:
            return (
                f"{self.name} has only 1 distinct value, so it is aliased with the intercept. "
                f"Degree {self.degree} needs at least {self.degree + 1} distinct values."
            )
        return (
            f"Degree {self.degree} needs at least {self.degree + 1} distinct values of "
            f"{self.name}, but there are only {self.distinct}. "
            f"Use degree {self.distinct - 1} or lower."
        )


class Aliased(InputError):
    """The column at `index` is a linear combination of those before it."""

    def __init__(self, index: int) -> None:
        super().__init__(index)
        self.index = index

    def __str__(self) -> str:
        return f"Column {self.index} is aliased: it is a combination of the columns before it."


@dataclass(frozen=True)
class NewtonBasis:
    """The polynomials 1, s₀(x − a₀), s₀s₁(x − a₀)(x − a₁), ... for nodes a and scales s."""

    nodes: tuple[float, ...]
    scales: tuple[float, ...]

    @property
    def degree(self) -> int:
        return len(self.nodes)

    def __call__(self, x: Floats) -> Floats:
        """The values at x, one row per polynomial."""
        rows = np.ones((self.degree + 1, len(x)))
        for k, (node, scale) in enumerate(zip(self.nodes, self.scales, strict=True)):
            row = np.subtract(x, node, out=rows[k + 1])
            row *= rows[k]
            if scale != 1.0:
                row *= scale
        return rows

    def slopes(self, x: Floats) -> Floats:
        """The derivatives at x, one row per polynomial."""
        values = self(x)
        rows = np.zeros_like(values)
        for k, (node, scale) in enumerate(zip(self.nodes, self.scales, strict=True)):
            rows[k + 1] = (rows[k] * (x - node) + values[k]) * scale
        return rows

    def in_powers(self, center: float = 0.0, read: Callable[[float], Any] = float) -> NDArray[Any]:
        """The matrix whose column k holds polynomial k's coefficients in powers of x − center.

        It is exact if `read` turns each number into a fraction.

        >>> NewtonBasis(nodes=(2.0, 3.0), scales=(1.0, 1.0)).in_powers()[:, 2]
        array([ 6., -5.,  1.])
        """
        columns = [[read(1)] + [read(0)] * self.degree]
        for node, scale in zip(self.nodes, self.scales, strict=True):
            shift, factor, last = read(center) - read(node), read(scale), columns[-1]
            columns.append(
                [(shift * same + lower) * factor for same, lower in zip(last, [0, *last])]  # noqa: B905
            )
        return np.array(columns).T


def newton_basis(
    x: Floats, degree: int, root_weights: Floats | None = None
) -> tuple[NewtonBasis, Floats]:
    """A well-conditioned basis for finite x, and its rows at x times the root weights.

    Each node is the x at which the last polynomial is largest (Leja's order; Reichel, "Newton
    interpolation at Leja points", BIT 30, 1990).
    """
    if degree >= len(x):
        raise TooFewValues(
            degree, len(np.unique(x if root_weights is None else x[root_weights > 0]))
        )
    rows = np.empty((degree + 1, len(x)))
    rows[0] = 1.0 if root_weights is None else root_weights
    node = x.item(len(x) // 2 if root_weights is None else int(root_weights.argmax()))
    nodes: list[float] = []
    scales: list[float] = []
    last = root_weights
    for row in rows[1:]:
        nodes.append(node)
        np.subtract(x, node, row)
        if last is not None:
            row *= last
        high, low = row.argmax(), row.argmin()
        peak = high if row.item(high) > -row.item(low) else low
        size, node, last = abs(row.item(peak)), x.item(peak), row
        for other in nodes:
            # 0.1 + 0.2 and 0.3 are one value, not two.
            if size == 0 or abs(node - other) <= 5e-16 * abs(node):
                raise TooFewValues(degree, len(nodes))
        scales.append(1.0 if 1e-18 < size < 1e18 else power_of_two_scale(size))
        if scales[-1] != 1.0:
            row *= scales[-1]
    return NewtonBasis(tuple(nodes), tuple(scales)), rows


def power_of_two_scale(size: float) -> float:
    """The factor that brings a size near 1 and changes no digit."""
    return math.ldexp(1.0, min(-math.frexp(size)[1], 1000))


def orthonormaliser(rows: Floats, weights: Floats | None = None) -> Floats:
    """The upper triangular U, with a positive diagonal, that makes `U.T @ rows` orthonormal.

    This is Cholesky QR or, if that loses too many digits, Householder QR (Golub and Van Loan,
    "Matrix Computations", chapter 5). `U @ U.T` is then the inverse of `inner_products`.
    Raises `Aliased` if there is none.
    """
    parts = [(rows[:, b], None if weights is None else weights[b]) for b in blocks(rows.shape[1])]
    upper, inflation = inverse_cholesky(total(inner_products(*part) for part in parts))
    if inflation < MOST_INFLATION:
        return upper
    # The triangles of the blocks, stacked, have the same triangle as the whole.
    weighted = (part if w is None else part * np.sqrt(w) for part, w in parts)
    return _householder(np.vstack([np.linalg.qr(part.T, mode="r") for part in weighted]))


def inner_products(rows: Floats, weights: Floats | None = None) -> Floats:
    """`(rows * weights) @ rows.T`."""
    left = rows if weights is None else rows * weights
    return np.vecdot(left[:, None], rows) if len(rows) <= FEW_ROWS else left @ rows.T


def inverse_cholesky(products: Any) -> tuple[Floats, float]:
    """An orthonormaliser from inner products, and the largest variance inflation factor."""
    try:
        upper = np.linalg.inv(np.linalg.cholesky(products).T)
    except np.linalg.LinAlgError:
        return products, math.inf
    inflations = np.vecdot(upper, upper) * products.diagonal()
    return upper, inflations.item(inflations.argmax())  # as `max`, in a third of the time


def _householder(columns: Floats) -> Floats:
    """An orthonormaliser for columns that are nearly dependent."""
    triangle = np.asarray(np.linalg.qr(columns, mode="r"))
    lengths: Floats = np.asarray(np.hypot.reduce(abs(triangle), axis=0))
    kept = abs(triangle.diagonal()) > ALIASED * lengths[: len(triangle)]
    count = np.append(kept, False).argmin()
    signs = np.sign(triangle.diagonal()[:count, None])
    upper = np.linalg.inv(triangle[:count, :count] * signs)
    # A row can also be tiny beside the multiples of earlier ones that cancel to give it.
    sound = (abs(upper) * lengths[:count, None] < 1 / ALIASED).all(axis=0)
    count = np.append(sound, False).argmin()
    if count < columns.shape[1]:
        raise Aliased(int(count))
    return upper


@dataclass(frozen=True, eq=False)
class OrthogonalPolynomials:
    """R's `poly(x, degree)`, remembered so that it can be evaluated at new x.

    >>> poly = OrthogonalPolynomials.on([1, 2, 3], degree=2)
    >>> poly([1, 4]).round(4)
    array([[-0.7071,  0.4082],
           [ 1.4142,  4.0825]])
    >>> poly.alpha.round(4), poly.norm2.round(4)
    (array([2., 2.]), array([1.    , 3.    , 2.    , 0.6667]))
    """

    basis: NewtonBasis
    upper: Floats

    @classmethod
    def on(cls, x: ArrayLike, degree: int) -> "OrthogonalPolynomials":
        """The polynomials orthonormal on these finite x; raises `TooFewValues`."""
        basis, rows = newton_basis(np.asarray(x, dtype=float), degree)
        return cls(basis, orthonormaliser(rows))

    def __call__(self, x: ArrayLike) -> Floats:
        """R's columns: a row for each x, a column for each degree from 1 up."""
        return self.basis(np.asarray(x, dtype=float)).T @ self.upper[:, 1:]

    @property
    def alpha(self) -> Floats:
        """R's `attr(, "coefs")$alpha`: the centers of the three-term recurrence."""
        # The roots of polynomial k add up to the first k centers.
        beyond_nodes = -self.upper.diagonal(1) / self.upper.diagonal()[1:] / self.basis.scales
        return np.array(self.basis.nodes) + np.diff(beyond_nodes, prepend=0.0)

    @property
    def norm2(self) -> Floats:
        """R's `attr(, "coefs")$norm2`: 1, then the squared length of each monic polynomial."""
        leading = self.upper.diagonal() * np.cumprod([1.0, *self.basis.scales])
        return np.concatenate([[1.0], leading**-2.0])
