"""What a fit says about its own data: coefficients, tests, goodness of fit and diagnostics."""

import difflib
import math
from abc import abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from polytutor.algebra.design.values import listed
from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression import summary
from polytutor.regression.coefficients import Coefficients
from polytutor.regression.display import Report, Reported
from polytutor.regression.distributions import f_tail, two_sided_p, two_sided_quantile
from polytutor.regression.estimates import OUTSIDE, Estimate, estimates
from polytutor.regression.families import Family
from polytutor.regression.glm import solve
from polytutor.regression.least_squares import Solution, length
from polytutor.regression.observations import Observations, Positions, padded

if TYPE_CHECKING:
    import pandas as pd

# A row with a leverage this near 1 decides its own fitted value.
FULL_LEVERAGE = 1 - 1e-10


@dataclass(frozen=True, eq=False, repr=False)
class Statistics(Reported):
    """The part of a fit that needs no new data. Every array it gives is the caller's own.

    An array with a value for each row is as long as the data, with NaN in the `omitted_rows`.
    Names with an underscore are shared with the modules that report, plot and analyze a fit,
    and are no part of the public API.
    """

    _data: Observations
    _family: Family
    _response: str
    _solution: Solution
    _reported: Coefficients

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The name of each coefficient."""

    @property
    @abstractmethod
    def formula(self) -> str:
        """The model, in R's notation."""

    @abstractmethod
    def _observed_rows(self) -> Floats:
        """The working basis at the data, one row per coefficient."""

    @property
    def response(self) -> str:
        """The name of the response."""
        return self._response

    @property
    def family(self) -> str:
        """The name of the family, such as "gaussian"."""
        return self._family.name

    @property
    def link(self) -> str:
        """The name of the link, such as "identity"."""
        return self._family.link.name

    @property
    def _notes(self) -> list[str]:
        """What is said wherever the fit is shown, such as which rows were left out and why."""
        return self._data.notes

    def summary(self) -> Report:
        """R's summary: a string, which Jupyter shows as a table."""
        return summary.summary(self)

    def _report(self) -> Report:
        return summary.brief(self)

    # Coefficients

    @property
    def coefficients(self) -> Floats:
        """The estimates, in the order of `names`."""
        return self._reported.values.copy()

    def coefficient(self, name: str) -> Estimate:
        """The coefficient with one of the `names`, with its `.standard_error`."""
        places = {_compact(known): place for place, known in enumerate(self.names)}
        if _compact(name) not in places:
            close = difflib.get_close_matches(str(name), self.names, n=1)
            advice = f"Did you mean {close[0]!r}?" if close else f"It has {listed(self.names)}."
            raise InputError(f"This fit has no coefficient {name!r}. {advice}")
        place = self.names.index(name) if name in self.names else places[_compact(name)]
        value, error = self.coefficients[place], self.standard_errors[place]
        return estimates(value, error, np.array(False), OUTSIDE, single=True)

    def table(self, level: float = 0.95) -> "pd.DataFrame":
        """A row for each coefficient, by name: its estimate, test and limits at this `level`."""
        import pandas as pd

        lower, upper = self._coefficient_limits(level, self._limits_df).T
        columns = {
            "estimate": self.coefficients,
            "standard_error": self.standard_errors,
            "t_value": self.t_values,
            "p_value": self.p_values,
        }
        return pd.DataFrame({**columns, "lower": lower, "upper": upper}, index=self.names)

    @property
    def exact_coefficients(self) -> tuple[Fraction, ...]:
        """The coefficients as fractions, after a fit with `exact=True`."""
        if self._reported.fractions is None:
            raise InputError("Only raw or centered powers fitted with exact=True are fractions.")
        return self._reported.fractions

    @property
    def standard_errors(self) -> Floats:
        """The standard error of each coefficient."""
        return self._reported.scale * self._reported.unit_errors

    @property
    def covariance(self) -> Floats:
        """The covariance matrix of the coefficients: R's `vcov`."""
        root = self._reported.scale * self._reported.root
        return root @ root.T

    @property
    def t_values(self) -> Floats:
        """Each coefficient over its standard error (R's z, for binomial and Poisson fits)."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.coefficients / self.standard_errors

    @property
    def p_values(self) -> Floats:
        """The two-sided p-value of each coefficient, against a true value of 0."""
        return two_sided_p(self.t_values, self._test_df)

    def coefficient_intervals(self, level: float = 0.95) -> Floats:
        """A row of lower and upper limits for each coefficient, at this confidence `level`."""
        return self._coefficient_limits(level, self._interval_df())

    def _coefficient_limits(self, level: float, df: float) -> Floats:
        margins = two_sided_quantile(level, df) * self.standard_errors
        return np.column_stack([self.coefficients - margins, self.coefficients + margins])

    @property
    def _test_df(self) -> float:
        """The degrees of freedom of the dispersion: infinite if it is known."""
        return self.df_resid if self._family.estimates_dispersion else math.inf

    @property
    def _limits_df(self) -> float:
        """The degrees of freedom of confidence limits: a GLM's use the normal distribution."""
        return self.df_resid if self._family.is_least_squares else math.inf

    def _interval_df(self) -> float:
        """`_limits_df`, or an error if the fit can have no intervals."""
        if self._test_df == 0:
            raise InputError(
                f"With {self.n} coefficients for {self.n} rows the fit passes through every "
                "point, and nothing is left to measure its error. Use a lower degree."
            )
        return self._limits_df

    # Goodness of fit

    @property
    def n(self) -> int:
        """The number of rows fitted: not those with a missing value or with weight 0."""
        return self._data.count

    @property
    def omitted_rows(self) -> Positions:
        """The positions, from 0, of the rows that were left out for a missing value."""
        omitted = self._data.omitted
        return np.flatnonzero([] if omitted is None else omitted.incomplete)

    @property
    def df_resid(self) -> int:
        """The residual degrees of freedom: rows less coefficients."""
        return self.n - len(self.names)

    @property
    def df_model(self) -> int:
        """The number of coefficients apart from the intercept."""
        return len(self.names) - self._has_intercept

    @property
    def _has_intercept(self) -> bool:
        return "(Intercept)" in self.names

    @property
    def sigma(self) -> float:
        """The residual standard error: the square root of the dispersion."""
        return self._reported.scale

    @property
    def dispersion(self) -> float:
        """The dispersion that the standard errors use: 1 for binomial and Poisson fits."""
        return self.sigma * self.sigma

    @property
    def pearson_dispersion(self) -> float:
        """Pearson's chi-squared per degree of freedom; well above 1, counts are overdispersed."""
        if self._family.estimates_dispersion:
            return self.dispersion
        residuals = self._pearson_residuals()[self._data.counted]
        return length(residuals) ** 2 / (self.df_resid or math.nan)

    @cached_property
    def _root_deviance(self) -> float:
        """The square root of the deviance, which stays in range however large or small y is."""
        if self.df_resid == 0:
            return 0.0
        if self._family.is_least_squares:
            return self.sigma * math.sqrt(self.df_resid)
        return root_deviance(self._data, self._family, self._eta)

    @property
    def deviance(self) -> float:
        """The residual deviance, which for least squares is `rss`."""
        return self._root_deviance * self._root_deviance

    @property
    def rss(self) -> float:
        """The weighted sum of squared residuals."""
        if self._family.is_least_squares:
            return self.deviance
        counted = self._data.counted
        return float(self._data.weight_per_row[counted] @ self._residuals()[counted] ** 2)

    @property
    def mse(self) -> float:
        """The training error: the weighted mean of the squared residuals."""
        return self.rss / float(self._data.weight_per_row.sum())

    @property
    def _is_perfect(self) -> bool:
        """Whether a least-squares fit leaves nothing but rounding errors."""
        return self._is_only_rounding(self._root_deviance)

    def _is_only_rounding(self, root_deviance: float) -> bool:
        size = length(self._data.weighted(self._data.y))
        return self._family.is_least_squares and root_deviance <= 2e-15 * size

    @property
    def null_deviance(self) -> float:
        """The deviance of the model with only this one's intercept and offset."""
        return self._root_null_deviance * self._root_null_deviance

    @cached_property
    def _root_null_deviance(self) -> float:
        if self.df_model == 0:
            return self._root_deviance
        eta = self._data.with_offset(np.zeros(len(self._data.y)))
        if self._has_intercept:
            ones = np.sqrt(self._data.weight_per_row)[None]
            eta = eta + solve(ones, self._data, self._family).coefficients
        return root_deviance(self._data, self._family, eta)

    @property
    def _unexplained(self) -> float:
        constant = self._has_intercept and np.ptp(self._data[self._data.counted].beyond_offset) == 0
        if constant or self._root_null_deviance == 0:
            return math.nan
        return min(1.0, (self._root_deviance / self._root_null_deviance) ** 2)

    @property
    def r_squared(self) -> float:
        """The share of the null deviance that the model explains; NaN if y is constant."""
        return 1 - self._unexplained

    @property
    def adjusted_r_squared(self) -> float:
        """`r_squared`, with each deviance divided by its degrees of freedom."""
        if self.df_resid == 0:
            return math.nan
        return 1 - self._unexplained * (self.df_resid + self.df_model) / self.df_resid

    @property
    def f_statistic(self) -> float:
        """The deviance explained per term, over the dispersion."""
        if self.df_model == 0 or math.isnan(self.r_squared):
            return math.nan
        ratio = self._root_null_deviance / self.sigma if self.sigma else math.inf
        return self.r_squared * ratio * ratio / self.df_model

    @property
    def f_p_value(self) -> float:
        """The p-value of `f_statistic`: the test of all the terms together."""
        return float(f_tail(self.f_statistic, self.df_model, self._test_df))

    @property
    def log_likelihood(self) -> float:
        """R's `logLik`; NaN for the quasi and Tweedie families, as are `aic` and `bic`."""
        return self._family.log_likelihood(self._data[self._data.counted], self._root_deviance)

    @property
    def aic(self) -> float:
        """Akaike's information criterion, as R's `AIC` gives it. Lower is better."""
        return criterion(self._family, self.log_likelihood, len(self.names), 2)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, which charges log(n) for each parameter."""
        return criterion(self._family, self.log_likelihood, len(self.names), math.log(self.n))

    @property
    def leave_one_out_mse(self) -> float:
        """The error when each row is predicted by least squares on the others (PRESS / n)."""
        if not self._family.is_least_squares:
            raise InputError(f"A {self.family} fit has no such shortcut. Use cross_validate.")
        self._data.refuse(
            np.isnan(spare := self._one_less_leverage()),
            "The leverage is 1, as for the only row of a category, so the others cannot predict y",
            "Use fewer terms, or cross_validate_formulas, which can do without",
        )
        return float(np.average((self._residuals() / spare) ** 2, weights=self._data.weights))

    # One value per row

    def _per_row(self, values: Floats) -> Floats:
        return padded(values, self._data.omitted)

    @property
    def y(self) -> Floats:
        """The observed response."""
        return self._per_row(self._data.y)

    @property
    def weights(self) -> Floats | None:
        """The weight of each row, or None if the fit has no weights."""
        return None if self._data.weights is None else self._per_row(self._data.weights)

    @property
    def offset(self) -> Floats | None:
        """The offset of each row, or None if the fit has no offset."""
        return None if self._data.offset is None else self._per_row(self._data.offset)

    @property
    def fitted(self) -> Floats:
        """The fitted mean of each row."""
        return self._per_row(self._family.link.mean(self._eta))

    @property
    def residuals(self) -> Floats:
        """Observed minus fitted, in the units of y."""
        return self._per_row(self._residuals())

    @property
    def pearson_residuals(self) -> Floats:
        """Each residual, divided by its standard deviation at a dispersion of 1."""
        return self._per_row(self._pearson_residuals())

    @property
    def deviance_residuals(self) -> Floats:
        """The signed square root of each row's share of the deviance."""
        return self._per_row(self._family.deviance_residuals(self._data, self._eta))

    @property
    def residual_quantiles(self) -> Floats:
        """The least, the quartiles and the greatest of the deviance residuals."""
        residuals = self._family.deviance_residuals(self._data, self._eta)
        return np.quantile(residuals[self._data.counted], [0, 0.25, 0.5, 0.75, 1])

    @property
    def leverage(self) -> Floats:
        """How far each row's y moves its own fitted value, from 0 to 1: R's `hatvalues`."""
        return self._per_row(self._leverage)

    @property
    def standardized_residuals(self) -> Floats:
        """Pearson residuals over their own standard errors; NaN where the leverage is 1."""
        errors = (self.sigma or math.nan) * np.sqrt(self._one_less_leverage())
        return self._per_row(self._pearson_residuals() / errors)

    @property
    def cooks_distance(self) -> Floats:
        """How far leaving out each row would move the fit."""
        odds = self._per_row(self._leverage / self._one_less_leverage())
        return self.standardized_residuals**2 * odds / len(self.names)

    @cached_property
    def _eta(self) -> Floats:
        return self._data.with_offset(self._solution.coefficients @ self._observed_rows())

    def _residuals(self) -> Floats:
        return self._data.y - self._family.link.mean(self._eta)

    def _pearson_residuals(self) -> Floats:
        return self._data.weighted(self._family.pearson_residuals(self._data.y, self._eta))

    def _root_working_weights(self) -> Floats:
        return np.sqrt(self._data.weight_per_row * self._family.information(self._eta))

    def _orthonormal_rows(self) -> Floats:
        """A basis of the model's columns that is orthonormal under the working weights."""
        return self._solution.upper.T @ self._observed_rows()

    @cached_property
    def _leverage(self) -> Floats:
        rows = self._orthonormal_rows() * self._root_working_weights()
        return np.minimum(np.einsum("ij,ij->j", rows, rows), 1.0)

    def _one_less_leverage(self) -> Floats:
        return np.where(self._leverage < FULL_LEVERAGE, 1 - self._leverage, np.nan)


def root_deviance(data: Observations, family: Family, eta: Floats) -> float:
    """The square root of the deviance at this linear predictor."""
    return length(family.deviance_residuals(data[data.counted], eta[data.counted]))


def criterion(family: Family, log_likelihood: float, coefficients: int, penalty: float) -> float:
    """An information criterion; an estimated dispersion counts as one more parameter."""
    return penalty * (coefficients + family.estimates_dispersion) - 2 * log_likelihood


def _compact(name: object) -> str:
    return str(name).replace(" ", "").replace("`", "")
