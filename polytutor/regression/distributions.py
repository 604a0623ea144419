"""The t and F distributions; infinite degrees of freedom make them normal and chi-squared.

scipy takes longer to load than most fits take to run, so each function loads it when called.
"""

import math
from typing import Any

from polytutor.algebra.orthogonal import Floats
from polytutor.regression.inputs import read_level


def two_sided_p(t: Floats, df: float) -> Floats:
    from scipy import special

    return 2 * (special.ndtr(-abs(t)) if df == math.inf else special.stdtr(df, -abs(t)))


def two_sided_quantile(level: float, df: float) -> float:
    """How many standard errors a pointwise interval reaches to each side."""
    from scipy import special

    tail = (1 - read_level(level)) / 2
    return -float(special.ndtri(tail) if df == math.inf else special.stdtrit(df, tail))


def scheffe_quantile(level: float, terms: int, df: float) -> float:
    """How many standard errors a band reaches to each side, to hold the whole curve."""
    from scipy import special

    if df == math.inf:
        return math.sqrt(special.chdtri(terms, 1 - read_level(level)))
    return math.sqrt(terms * special.fdtri(terms, df, read_level(level)))


def f_tail(f: Any, terms: Any, df: float) -> Any:
    from scipy import special

    return special.chdtrc(terms, terms * f) if df == math.inf else special.fdtrc(terms, df, f)
