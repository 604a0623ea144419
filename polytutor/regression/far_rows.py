"""A polynomial GLM whose far rows are predicted so surely that they look like separation.

Here are the test that tells the two apart, and a basis in which the Newton loop of `glm.py` can
go on. Separation is as defined by Albert and Anderson, Biometrika 71, 1984.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import Floats, NewtonBasis, newton_basis


@dataclass(frozen=True)
class LagrangeBasis:
    """Polynomials that are each 0 at all the nodes but one: the last of each of the `parts`.

    A far node then has a coefficient of its own, so its value is no difference of huge terms.
    """

    parts: tuple[NewtonBasis, ...]

    @classmethod
    def on(cls, x: Floats, degree: int, root_weights: Floats) -> "LagrangeBasis":
        basis, rows = newton_basis(x, degree, root_weights)
        nodes = (*basis.nodes, x.item(abs(rows[-1]).argmax()))
        others = (nodes[:k] + nodes[k + 1 :] for k in range(degree + 1))
        return cls(
            tuple(
                NewtonBasis(zeros, tuple(1 / (node - zero) for zero in zeros))
                for node, zeros in zip(nodes, others, strict=True)
            )
        )

    @property
    def degree(self) -> int:
        return len(self.parts) - 1

    def __call__(self, x: Floats) -> Floats:
        return np.array([part(x)[-1].copy() for part in self.parts])

    def slopes(self, x: Floats) -> Floats:
        return np.array([part.slopes(x)[-1].copy() for part in self.parts])

    def in_powers(self, center: float = 0.0, read: Callable[[float], Any] = float) -> NDArray[Any]:
        return np.column_stack([part.in_powers(center, read)[:, -1] for part in self.parts])


def is_separated(x: Floats, wanted: Floats, degree: int) -> bool:
    """Whether a polynomial of this degree can be added to a fit for ever, and only improve it.

    `wanted` is 1 or −1 in a row that is fitted best at plus or minus infinity, and 0 in any other.
    The polynomial must not have the opposite sign in any row, and must be 0 where `wanted` is 0
    or rows with one x disagree. It needs a root for each change of sign, with those zeros counted
    as whichever sign makes the most changes, and it has no more roots than its degree.

    >>> x, wanted = np.arange(4.0), np.array([-1, 1, 1, -1])
    >>> is_separated(x, wanted, degree=1), is_separated(x, wanted, degree=2)
    (False, True)
    """
    _, places = np.unique(x, return_inverse=True)
    signs = np.trunc(np.bincount(places, wanted) / np.bincount(places))
    signed = np.flatnonzero(signs)
    # The signs could alternate at every x, but for one change lost in each of these gaps.
    out_of_step = (np.diff(signs[signed]) != 0) != (np.diff(signed) % 2 == 1)
    return bool(len(signs) - 1 - out_of_step.sum() <= degree)
