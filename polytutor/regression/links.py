"""The links between a mean and the linear predictor, which the code calls `eta`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from polytutor.algebra.orthogonal import Floats

# exp() of anything much larger would overflow.
LARGEST_EXPONENT = 600.0

OfEta = Callable[[Floats], Any]


@dataclass(frozen=True)
class Link:
    """A link, with each quantity written so that it keeps its digits as a mean nears 0 or 1."""

    name: str
    of_mean: OfEta
    mean: OfEta
    slope: OfEta  # of the mean
    relative_bend: OfEta  # the mean's second derivative over its first
    log_mean: OfEta
    log_complement: OfEta  # log(1 − mean)
    relative_slopes: OfEta  # slope / mean and slope / (1 − mean)
    has_units: bool = False  # whether eta changes with the units of y, beyond a shift

    def __reduce__(self) -> tuple[Callable[[str], "Link"], tuple[str]]:
        return _link_named, (self.name,)  # A lambda cannot be pickled.

    def limits(self, eta: Floats, margin: Floats) -> tuple[Floats, Floats]:
        """The least and greatest mean within `margin` of eta."""
        if self is not INVERSE:
            return self.mean(eta - margin), self.mean(eta + margin)
        inner = np.copysign(np.maximum(abs(eta) - margin, 0), eta)
        with np.errstate(divide="ignore"):
            near, far = 1 / (eta + np.copysign(margin, eta)), 1 / inner
        return np.minimum(near, far), np.maximum(near, far)


def bounded_exp(eta: Floats) -> Floats:
    """exp(eta), kept from reaching 0 or infinity."""
    return np.exp(eta.clip(-LARGEST_EXPONENT, LARGEST_EXPONENT))


def _exp(eta: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(eta)


def _logistic(eta: Floats) -> Floats:
    return 1 / (1 + bounded_exp(-eta))


def _log_logistic(eta: Floats) -> Floats:
    return np.minimum(eta, 0) - np.log1p(bounded_exp(-abs(eta)))


def _special() -> Any:
    from scipy import special  # It takes longer to load than most fits take to run.

    return special


def _normal_density(eta: Floats) -> Floats:
    return np.exp(eta * eta * -0.5) * (2 * math.pi) ** -0.5


def _probit_relative_slopes(eta: Floats) -> tuple[Floats, Floats]:
    """The density over each tail. Over the thinner one that is the inverse Mills ratio."""
    density = _normal_density(eta)
    over_thin = math.sqrt(2 / math.pi) / _special().erfcx(abs(eta) * math.sqrt(0.5))
    over_thick = density / (1 - density / over_thin)
    # Multiplying picks a side faster than np.where does when the signs are mixed.
    below = (eta < 0).astype(float)
    above = 1 - below
    return below * over_thin + above * over_thick, above * over_thin + below * over_thick


def _cloglog_relative_slopes(eta: Floats) -> tuple[Floats, Floats]:
    rate = bounded_exp(eta)
    with np.errstate(over="ignore"):
        return rate / np.expm1(rate), rate


IDENTITY = Link(
    "identity",
    of_mean=lambda mean: mean,
    mean=lambda eta: eta,
    slope=np.ones_like,
    relative_bend=lambda eta: 0.0,
    log_mean=np.log,
    log_complement=lambda eta: np.log1p(-eta),
    relative_slopes=lambda eta: (1 / eta, 1 / (1 - eta)),
    has_units=True,
)
LOG = Link(
    "log",
    of_mean=np.log,
    mean=_exp,
    slope=_exp,
    relative_bend=lambda eta: 1.0,
    log_mean=lambda eta: eta,
    log_complement=lambda eta: np.log(-np.expm1(eta)),
    relative_slopes=lambda eta: (1.0, 1 / np.expm1(-eta)),
)
INVERSE = Link(
    "inverse",
    of_mean=lambda mean: 1 / mean,
    mean=lambda eta: 1 / eta,
    slope=lambda eta: -1 / eta**2,
    relative_bend=lambda eta: -2 / eta,
    log_mean=lambda eta: -np.log(eta),
    log_complement=lambda eta: np.log1p(-1 / eta),
    relative_slopes=lambda eta: (-1 / eta, 1 / (eta * (1 - eta))),
    has_units=True,
)
LOGIT = Link(
    "logit",
    of_mean=lambda mean: np.log(mean / (1 - mean)),
    mean=_logistic,
    slope=lambda eta: _logistic(eta) * _logistic(-eta),
    relative_bend=lambda eta: -np.tanh(eta / 2),
    log_mean=_log_logistic,
    log_complement=lambda eta: _log_logistic(-eta),
    relative_slopes=lambda eta: (_logistic(-eta), _logistic(eta)),
)
PROBIT = Link(
    "probit",
    of_mean=lambda mean: _special().ndtri(mean),
    mean=lambda eta: _special().ndtr(eta),
    slope=_normal_density,
    relative_bend=np.negative,
    log_mean=lambda eta: _special().log_ndtr(eta),
    log_complement=lambda eta: _special().log_ndtr(-eta),
    relative_slopes=_probit_relative_slopes,
)
CLOGLOG = Link(
    "cloglog",
    of_mean=lambda mean: np.log(-np.log1p(-mean)),
    mean=lambda eta: -np.expm1(-bounded_exp(eta)),
    slope=lambda eta: np.exp(eta - _exp(eta)),
    relative_bend=lambda eta: 1 - bounded_exp(eta),
    log_mean=lambda eta: np.log(-np.expm1(-bounded_exp(eta))),
    log_complement=lambda eta: -bounded_exp(eta),
    relative_slopes=_cloglog_relative_slopes,
)
LINKS = {link.name: link for link in (IDENTITY, LOG, INVERSE, LOGIT, PROBIT, CLOGLOG)}


def _link_named(name: str) -> Link:
    return LINKS[name]
