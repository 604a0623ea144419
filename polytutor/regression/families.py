"""The distributions of a response. Each is a variance, as a function of the mean, and a link."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

import numpy as np

from polytutor.algebra.blocks import blocks
from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression import likelihoods
from polytutor.regression.links import (
    CLOGLOG,
    IDENTITY,
    INVERSE,
    LINKS,
    LOG,
    LOGIT,
    PROBIT,
    Link,
    bounded_exp,
)
from polytutor.regression.observations import Observations


@dataclass(frozen=True)
class Family(ABC):
    """What a fit needs to know about the response. A row's loss is half its deviance, plus a
    term without eta; its score is minus the slope of its loss in eta."""

    name: str
    link: Link
    estimates_dispersion: bool
    log_likelihood: Callable[[Observations, float], float]  # from the root of the deviance

    @property
    def is_least_squares(self) -> bool:
        return self.name == "gaussian" and self.link is IDENTITY

    @property
    def title(self) -> str:
        return f"{self.name} family, {self.link.name} link"

    @property
    def headings(self) -> tuple[str, list[str]]:
        """What a table of tests calls the deviance, and its statistic and p-value."""
        test = ["F", "Pr(>F)"] if self.estimates_dispersion else ["Chisq / Df", "Pr(>Chi)"]
        return "RSS" if self.is_least_squares else "Deviance", test

    def with_link(self, link: Link) -> "Family":
        return replace(self, link=link)

    @property
    @abstractmethod
    def is_canonical(self) -> bool:
        """Whether the curvature of the loss is its expected value, whatever y is."""

    @property
    @abstractmethod
    def is_convex(self) -> bool:
        """Whether the loss is convex, and finite at every eta."""

    @abstractmethod
    def check(self, data: Observations, name: str) -> None:
        """Raise if the response has a value that this family cannot have."""

    @abstractmethod
    def start(self, y: Floats, size: float) -> tuple[Floats, Floats]:
        """A finite eta near each y, and the weight to give it in a first fit.

        `size` is a typical mean of the whole response, of which y may be a part.
        """

    @abstractmethod
    def loss(self, y: Floats, eta: Floats) -> Floats:
        """Each row's loss, which is NaN where the mean is impossible."""

    @abstractmethod
    def least_loss(self, y: Floats) -> Floats:
        """The loss when the mean is y itself."""

    @abstractmethod
    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """Each row's score, and the curvature of its loss."""

    @abstractmethod
    def information(self, eta: Floats) -> Floats:
        """Each row's expected curvature: its working weight."""

    @abstractmethod
    def pearson_residuals(self, y: Floats, eta: Floats) -> Floats:
        """Each residual over its standard deviation, at a weight and a dispersion of 1."""

    @abstractmethod
    def best_at_infinity(self, y: Floats) -> Floats:
        """1 or −1 where y is fitted best by an eta of plus or minus infinity, and 0 elsewhere."""

    def units(self, y: Floats) -> tuple[float, float]:
        """The sizes against which a mean and a loss are judged to be negligible."""
        return 1.0, 1.0

    def deviance_residuals(self, data: Observations, eta: Floats) -> Floats:
        """The signed square root of each row's share of the deviance."""
        sizes = residuals = data.y - self.link.mean(eta)
        if self.name != "gaussian":
            with np.errstate(invalid="ignore"):  # A row of weight 0 may have an impossible mean.
                sizes = np.sqrt(2 * np.fmax(self.loss(data.y, eta) - self.least_loss(data.y), 0))
        return np.copysign(sizes * np.sqrt(data.weight_per_row), residuals)


@dataclass(frozen=True)
class Binomial(Family):
    """The variance is mean × (1 − mean)."""

    @property
    def is_canonical(self) -> bool:
        return self.link is LOGIT

    @property
    def is_convex(self) -> bool:
        return self.link in (LOGIT, PROBIT, CLOGLOG)

    def check(self, data: Observations, name: str) -> None:
        neither = (data.y != 0) & (data.y != 1)
        if not neither.any():
            return
        data.refuse(
            (data.y < 0) | (data.y > 1),
            f"A binomial response is 0, 1 or a proportion, but {name} is outside 0 to 1",
            "With the numbers of trials as weights, give a proportion for",
        )
        if data.weights is None and not self.estimates_dispersion:
            data.refuse(
                neither,
                f"{name} is a proportion, neither 0 nor 1,",
                "Pass weights= with the number of trials behind",
            )

    def start(self, y: Floats, size: float) -> tuple[Floats, Floats]:
        eta, slope = self._at_even_odds
        return eta + (y - 0.5) / slope, np.ones_like(y)

    @cached_property
    def _at_even_odds(self) -> tuple[float, float]:
        """The eta at which the mean is one half, and the slope of the mean there."""
        eta = self.link.of_mean(np.array([0.5]))
        return eta.item(), self.link.slope(eta).item()

    def loss(self, y: Floats, eta: Floats) -> Floats:
        return (y - 1) * self.link.log_complement(eta) - y * self.link.log_mean(eta)

    def least_loss(self, y: Floats) -> Floats:
        return -likelihoods.x_log_x(y) - likelihoods.x_log_x(1 - y)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        if self.is_canonical:
            odds = bounded_exp(eta)
            # Not 1 - mean, which rounds to 0 long before a separated fit stops moving.
            failure = 1 / (1 + odds)
            return (y + (y - 1) * odds) * failure, odds * failure * failure
        growth, hazard = self.link.relative_slopes(eta)
        up, down, bend = y * growth, (1 - y) * hazard, self.link.relative_bend(eta)
        return up - down, up * (growth - bend) + down * (hazard + bend)

    def information(self, eta: Floats) -> Floats:
        growth, hazard = self.link.relative_slopes(eta)
        return growth * hazard

    def pearson_residuals(self, y: Floats, eta: Floats) -> Floats:
        link = self.link
        log_odds = eta if link is LOGIT else link.log_mean(eta) - link.log_complement(eta)
        root_odds = bounded_exp(log_odds / 2)
        return y / root_odds - (1 - y) * root_odds

    def best_at_infinity(self, y: Floats) -> Floats:
        return (y == 1) * float(self.is_convex) - (y == 0) * float(self.link is not IDENTITY)


@dataclass(frozen=True)
class PowerVariance(Family):
    """The variance is the mean to a `power`: Tweedie's families."""

    power: float

    @property
    def title(self) -> str:
        return super().title + (f", power {self.power:g}" if self.name == "tweedie" else "")

    @property
    def is_canonical(self) -> bool:
        return self.link is {0.0: IDENTITY, 1.0: LOG, 2.0: INVERSE}.get(self.power)

    @property
    def is_convex(self) -> bool:
        return self.link is LOG and 1 <= self.power <= 2

    def check(self, data: Observations, name: str) -> None:
        y = data.y
        if self.power >= 2:
            fault = f"The {self.name} family needs a positive response, but {name} is zero or"
            data.refuse(y <= 0, f"{fault} negative", "Remove or correct")
        elif self.power > 0:
            fault = f"The {self.name} family needs a response of 0 or more, but {name} is"
            data.refuse(y < 0, f"{fault} negative", "Correct")
        if not self.estimates_dispersion and data.weights is None and (y != y.round()).any():
            data.refuse(
                abs(y - y.round()) > 1e-9 * (1 + y),
                f"A Poisson response is a count, but {name} is not a whole number",
                "For rates, use the log of the exposure as an offset and give a count for",
            )

    def start(self, y: Floats, size: float) -> tuple[Floats, Floats]:
        if self.is_convex:
            eta = np.log(y + 0.1 * size * (y == 0))
            return eta, self.information(eta)
        # The loss may have other minima, and extreme y would start the fit near them.
        mean = (np.maximum(y, 0) + size) / 2
        eta = self.link.of_mean(mean)
        return eta + (y - mean) / self.link.slope(eta), self.information(eta)

    def loss(self, y: Floats, eta: Floats) -> Floats:
        if self.power == 0:
            return (y - self._mean(eta)) ** 2 / 2
        log_mean = self.link.log_mean(eta)
        return _integral(log_mean, 1 - self.power) - y * _integral(log_mean, -self.power)

    def least_loss(self, y: Floats) -> Floats:
        log_y = np.log(y + (y == 0))
        return (_integral(log_y, 1 - self.power) - y * _integral(log_y, -self.power)) * (y != 0)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean = self._mean(eta)
        if self.is_canonical and self.link is LOG:
            return y - mean, mean
        growth = self._growth(eta)
        slope_per_variance = growth * mean ** (1 - self.power)
        score = (y - mean) * slope_per_variance
        bend = self.link.relative_bend(eta) - self.power * growth
        return score, growth * mean * slope_per_variance - score * bend

    def information(self, eta: Floats) -> Floats:
        if self.is_least_squares:
            return np.ones_like(eta)
        return self._growth(eta) ** 2 * self._mean(eta) ** (2 - self.power)

    def pearson_residuals(self, y: Floats, eta: Floats) -> Floats:
        mean = self._mean(eta)
        return (y - mean) / mean ** (self.power / 2)

    def best_at_infinity(self, y: Floats) -> Floats:
        return (y == 0) * -float(self.link is LOG)

    def units(self, y: Floats) -> tuple[float, float]:
        size = (mean_size(y) or 1.0) if self.estimates_dispersion else 1.0
        return size, size ** (2 - self.power)

    def _growth(self, eta: Floats) -> Floats | float:
        """The slope of the mean, over the mean."""
        return 1.0 if self.link is LOG else (1 if self.link is IDENTITY else -1) / eta

    def _mean(self, eta: Floats) -> Floats:
        return bounded_exp(eta) if self.link is LOG else self.link.mean(eta)


def mean_size(y: Floats) -> float:
    """The mean of the absolute values."""
    return float(sum(abs(y[block]).sum() for block in blocks(len(y)))) / len(y)


def _integral(log_mean: Floats, exponent: float) -> Floats:
    """An antiderivative of the mean to this exponent."""
    return log_mean if exponent == -1 else bounded_exp((exponent + 1) * log_mean) / (exponent + 1)


# The name, the usual link, whether the dispersion is estimated, the likelihood, and the power.
FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        PowerVariance("gaussian", IDENTITY, True, likelihoods.gaussian, 0),
        Binomial("binomial", LOGIT, False, likelihoods.binomial),
        Binomial("quasibinomial", LOGIT, True, likelihoods.unavailable),
        PowerVariance("poisson", LOG, False, likelihoods.poisson, 1),
        PowerVariance("quasipoisson", LOG, True, likelihoods.unavailable, 1),
        PowerVariance("gamma", LOG, True, likelihoods.gamma, 2),
        PowerVariance("inverse_gaussian", LOG, True, likelihoods.inverse_gaussian, 3),
        PowerVariance("tweedie", LOG, True, likelihoods.unavailable, math.nan),
    )
}
LINKS_OF = {
    Binomial: ("logit", "probit", "cloglog", "log", "identity"),
    PowerVariance: ("identity", "log", "inverse"),
}
# Someone who spells a family as R does may expect R's link, which is not the one used here.
LINKS_IN_R = {"Gamma": "the inverse", "inverse.gaussian": "1/mu^2"}


def read_family(name: str, link: str | None = None, power: float | None = None) -> Family:
    """The family with this name, in any letter case, and with this link and power.

    >>> read_family("tweedie", power=1.5).title
    'tweedie family, log link, power 1.5'
    """
    family = FAMILIES.get(name.lower().replace(".", "_")) if isinstance(name, str) else None
    if family is None:
        raise InputError(f"family must be one of {', '.join(map(repr, FAMILIES))}, not {name!r}.")
    if link is not None:
        if not isinstance(link, str) or link.lower() not in LINKS_OF[type(family)]:
            choices = ", ".join(map(repr, LINKS_OF[type(family)]))
            raise InputError(f"A {family.name} fit's link is one of {choices}, not {link!r}.")
        family = family.with_link(LINKS[link.lower()])
    elif name in LINKS_IN_R:
        raise InputError(
            f"In R, {name} has {LINKS_IN_R[name]} link, but here {family.name!r} has the log "
            'link. Say which link you want: link="log" or link="inverse".'
        )
    if isinstance(family, PowerVariance) and family.name == "tweedie":
        if not isinstance(power, Real) or not 1 <= power <= 10:
            raise InputError(
                f"The tweedie family needs power=, from 1 to 10, not {power!r}. Between 1 and 2, "
                "as power=1.5 is, it suits amounts that are often exactly 0."
            )
        return replace(family, power=float(power))
    if power is not None:
        raise InputError(f'power= is for family="tweedie", not for {family.name!r}.')
    return family
