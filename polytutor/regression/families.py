"""The distributions of a response, each with its link; `eta` is the linear predictor."""

import math
from abc import ABC, abstractmethod

import numpy as np

from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression.inputs import Observations, refuse_rows

# exp() of anything much larger would overflow.
LARGEST_EXPONENT = 600.0


def _exp(eta: Floats) -> Floats:
    return np.exp(eta.clip(-LARGEST_EXPONENT, LARGEST_EXPONENT))


def _x_log_x(x: Floats) -> Floats:
    return x * np.log(x + (x == 0))


def _log_factorial(x: Floats) -> Floats:
    from scipy.special import gammaln

    return gammaln(x + 1)


class Family(ABC):
    """What a fit needs to know about the response."""

    name: str
    link: str
    estimates_dispersion: bool

    @abstractmethod
    def check(self, data: Observations, name: str) -> None:
        """Raise if the response has a value that this family cannot have."""

    @abstractmethod
    def mean(self, eta: Floats) -> Floats:
        """The inverse of the link."""

    @abstractmethod
    def mean_slope(self, eta: Floats) -> Floats:
        """The derivative of the mean."""

    @abstractmethod
    def mean_bend(self, eta: Floats) -> Floats:
        """The second derivative of the mean."""

    @abstractmethod
    def information(self, eta: Floats) -> Floats:
        """A row's expected curvature of the loss: its working weight."""

    @abstractmethod
    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """Each row's score (minus the slope of its loss) and the curvature of its loss."""

    @abstractmethod
    def log_likelihood(self, data: Observations, root_deviance: float) -> float:
        """R's `logLik` from the root of the deviance; no weight is zero."""


class Gaussian(Family):
    name, link, estimates_dispersion = "gaussian", "identity", True

    def check(self, data: Observations, name: str) -> None:
        """Any number will do."""

    def mean(self, eta: Floats) -> Floats:
        return eta

    def mean_slope(self, eta: Floats) -> Floats:
        return np.ones_like(eta)

    def mean_bend(self, eta: Floats) -> Floats:
        return np.zeros_like(eta)

    def information(self, eta: Floats) -> Floats:
        return np.ones_like(eta)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        return y - eta, np.ones_like(eta)

    def log_likelihood(self, data: Observations, root_deviance: float) -> float:
        if root_deviance == 0:
            return math.inf
        n = len(data.y)
        weighting = float(np.log(data.weight_per_row).sum())
        per_row = (math.log(2 * math.pi / n) + 1) / 2 + math.log(root_deviance)
        return weighting / 2 - n * per_row


class Curved(Family):
    """A family whose link is not the identity, so that fitting it takes several steps."""

    @abstractmethod
    def start(self, y: Floats) -> tuple[Floats, Floats]:
        """A finite eta near each y, and the weight to give it in a first fit."""

    @abstractmethod
    def loss(self, y: Floats, eta: Floats) -> Floats:
        """Each row's negative log likelihood, apart from terms without eta."""

    @abstractmethod
    def least_loss(self, y: Floats) -> Floats:
        """The loss when the mean is y itself."""

    def pull(self, y: Floats) -> Floats:
        """1 or −1 where y is fitted best by an eta of plus or minus infinity, and 0 elsewhere."""
        return (y == 1) * float(self.link == "logit") - (y == 0)

    def unit_deviance(self, y: Floats, eta: Floats) -> Floats:
        """Twice the loss of each row, beyond that of a perfect fit."""
        return 2 * np.maximum(self.loss(y, eta) - self.least_loss(y), 0)


class Binomial(Curved):
    name, link, estimates_dispersion = "binomial", "logit", False

    def check(self, data: Observations, name: str) -> None:
        neither = (data.y != 0) & (data.y != 1)
        if not neither.any():
            return
        refuse_rows(
            (data.y < 0) | (data.y > 1),
            f"A binomial response is 0, 1 or a proportion, but {name} is outside 0 to 1",
            "With the numbers of trials as weights, give a proportion for",
        )
        if data.weights is None:
            refuse_rows(
                neither,
                f"{name} is a proportion, neither 0 nor 1,",
                "Pass weights= with the number of trials behind",
            )

    def mean(self, eta: Floats) -> Floats:
        return 1 / (1 + _exp(-eta))

    def mean_slope(self, eta: Floats) -> Floats:
        return self.mean(eta) * self.mean(-eta)

    def mean_bend(self, eta: Floats) -> Floats:
        return self.mean_slope(eta) * (1 - 2 * self.mean(eta))

    def information(self, eta: Floats) -> Floats:
        return self.mean_slope(eta)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        odds = _exp(eta)
        # Not 1 - mean, which rounds to 0 long before a separated fit stops moving.
        failure = 1 / (1 + odds)
        return (y + (y - 1) * odds) * failure, odds * failure * failure

    def start(self, y: Floats) -> tuple[Floats, Floats]:
        return 4 * y - 2, np.ones_like(y)

    def loss(self, y: Floats, eta: Floats) -> Floats:
        return np.log(1 + _exp(-abs(eta))) + (np.maximum(eta, 0) - y * eta)

    def least_loss(self, y: Floats) -> Floats:
        return -_x_log_x(y) - _x_log_x(1 - y)

    def log_likelihood(self, data: Observations, root_deviance: float) -> float:
        trials, y = data.weight_per_row, data.y
        ways = (
            _log_factorial(trials) - _log_factorial(trials * y) - _log_factorial(trials * (1 - y))
        )
        return float(ways.sum() - trials @ self.least_loss(y)) - root_deviance**2 / 2


class LogLinked(Curved):
    link = "log"

    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(eta)

    def mean_slope(self, eta: Floats) -> Floats:
        return self.mean(eta)

    def mean_bend(self, eta: Floats) -> Floats:
        return self.mean(eta)


class Poisson(LogLinked):
    name, estimates_dispersion = "poisson", False

    def check(self, data: Observations, name: str) -> None:
        refuse_rows(data.y < 0, f"A Poisson response is a count, but {name} is negative", "Correct")
        if data.weights is None:
            refuse_rows(
                ~np.isclose(data.y, data.y.round(), rtol=1e-9, atol=1e-9),
                f"A Poisson response is a count, but {name} is not a whole number",
                "For rates, use the log of the exposure as an offset and give a count for",
            )

    def information(self, eta: Floats) -> Floats:
        return _exp(eta)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean = _exp(eta)
        return y - mean, mean

    def start(self, y: Floats) -> tuple[Floats, Floats]:
        return np.log(y + 0.1), y + 0.1

    def loss(self, y: Floats, eta: Floats) -> Floats:
        return _exp(eta) - y * eta

    def least_loss(self, y: Floats) -> Floats:
        return y - _x_log_x(y)

    def log_likelihood(self, data: Observations, root_deviance: float) -> float:
        best = -self.least_loss(data.y) - _log_factorial(data.y)
        return float(data.weight_per_row @ best) - root_deviance**2 / 2


class Gamma(LogLinked):
    name, estimates_dispersion = "gamma", True

    def check(self, data: Observations, name: str) -> None:
        refuse_rows(
            data.y <= 0,
            f"A gamma response is positive, but {name} is zero or negative",
            "Remove or correct",
        )

    def information(self, eta: Floats) -> Floats:
        return np.ones_like(eta)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        ratio = y * _exp(-eta)
        return ratio - 1, ratio

    def start(self, y: Floats) -> tuple[Floats, Floats]:
        return np.log(y), np.ones_like(y)

    def loss(self, y: Floats, eta: Floats) -> Floats:
        return y * _exp(-eta) + eta

    def least_loss(self, y: Floats) -> Floats:
        return 1 + np.log(y)

    def log_likelihood(self, data: Observations, root_deviance: float) -> float:
        if root_deviance == 0:
            return math.inf
        total = float(data.weight_per_row.sum())
        shape = total / root_deviance**2
        per_row = shape * (math.log(shape) - 1) - math.lgamma(shape) - 0.5
        return total * per_row - float(data.weight_per_row @ np.log(data.y))


FAMILIES = {family.name: family for family in (Gaussian(), Binomial(), Poisson(), Gamma())}


def family_named(name: str) -> Family:
    """The family with this name, in any letter case."""
    if not isinstance(name, str) or name.lower() not in FAMILIES:
        raise InputError(f"family must be one of {', '.join(map(repr, FAMILIES))}, not {name!r}.")
    return FAMILIES[name.lower()]
