import numpy as np
import pytest
from numpy.testing import assert_allclose

from polytutor.algebra.orthogonal import (
    Aliased,
    OrthogonalPolynomials,
    TooFewValues,
    orthonormaliser,
)

RANDOM = np.random.RandomState(1)
AWKWARD = {
    "years": np.arange(1990.0, 2021),
    "lognormal": RANDOM.lognormal(0, 2, 500),
    "outlier": np.append(RANDOM.uniform(size=60), 1e9),
    "outlier in the middle row": np.insert(RANDOM.uniform(size=60), 30, -1e6),
    "huge": RANDOM.uniform(size=40) * 1e200,
    "tiny": RANDOM.uniform(size=40) * 1e-200,
}


@pytest.mark.parametrize("x", AWKWARD.values(), ids=AWKWARD)
def test_columns_are_orthonormal_and_sum_to_zero(x):
    columns = OrthogonalPolynomials.on(x, 10)(x)
    assert_allclose(columns.T @ columns, np.eye(10), atol=1e-11)
    assert_allclose(columns.sum(axis=0), 0, atol=1e-11)


@pytest.mark.parametrize("x", [[1, 1, 2, 2], [1, 2], [0.3, 0.1 + 0.2, 1, 1]])
def test_too_few_distinct_values(x):
    with pytest.raises(TooFewValues, match="at least 3 distinct values of x, but there are only 2"):
        OrthogonalPolynomials.on(x, 2)


def test_the_first_dependent_row_is_named():
    a, b, c = RANDOM.normal(size=(3, 20))
    with pytest.raises(Aliased) as caught:
        orthonormaliser(np.array([a, b, a - 2 * b, c]))
    assert caught.value.index == 2
