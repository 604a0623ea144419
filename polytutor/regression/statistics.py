"""What a fit says about its own data: coefficients, tests, goodness of fit and diagnostics."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression import summary
from polytutor.regression.coefficients import Coefficients
from polytutor.regression.display import Report, Reported
from polytutor.regression.distributions import f_tail, two_sided_p, two_sided_quantile
from polytutor.regression.families import Curved, Family, Gaussian
from polytutor.regression.glm import pearson_residuals, solve
from polytutor.regression.inputs import Observations, refuse_rows
from polytutor.regression.least_squares import Solution, length

# A row with a leverage this near 1 decides its own fitted value.
FULL_LEVERAGE = 1 - 1e-10


@dataclass(frozen=True, eq=False, repr=False)
class Statistics(Reported):
    """The part of a fit that needs no new data. Every array it gives is the caller's own."""

    data: Observations
    family: Family
    response: str
    solution: Solution
    reported: Coefficients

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

    def summary(self) -> Report:
        """R's summary: a string, which Jupyter shows as a table."""
        return summary.summary(self)

    def _report(self) -> Report:
        return summary.brief(self)

    # Coefficients

    @property
    def coefficients(self) -> Floats:
        return self.reported.values.copy()

    @property
    def exact_coefficients(self) -> tuple[Fraction, ...]:
        if self.reported.fractions is None:
            raise InputError("Only raw or centered powers fitted with exact=True are fractions.")
        return self.reported.fractions

    @property
    def standard_errors(self) -> Floats:
        return self.reported.scale * self.reported.unit_errors

    @property
    def covariance(self) -> Floats:
        root = self.reported.scale * self.reported.root
        return root @ root.T

    @property
    def t_values(self) -> Floats:
        """Each coefficient over its standard error (R's z, for binomial and Poisson fits)."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.coefficients / self.standard_errors

    @property
    def p_values(self) -> Floats:
        df = self.df_resid if self.family.estimates_dispersion else math.inf
        return two_sided_p(self.t_values, df)

    def coefficient_intervals(self, level: float = 0.95) -> Floats:
        """A row of lower and upper limits for each coefficient."""
        margins = two_sided_quantile(level, self._interval_df()) * self.standard_errors
        return np.column_stack([self.coefficients - margins, self.coefficients + margins])

    def _interval_df(self) -> float:
        if self.df_resid == 0 and self.family.estimates_dispersion:
            raise InputError(
                f"With {self.n} coefficients for {self.n} rows the fit passes through every "
                "point, and nothing is left to measure its error. Use a lower degree."
            )
        return self.df_resid if isinstance(self.family, Gaussian) else math.inf

    # Goodness of fit

    @property
    def n(self) -> int:
        """The number of rows, apart from those with weight 0."""
        return self.data.count

    @property
    def df_resid(self) -> int:
        return self.n - len(self.names)

    @property
    def df_model(self) -> int:
        return len(self.names) - self._has_intercept

    @property
    def _has_intercept(self) -> bool:
        return "(Intercept)" in self.names

    @property
    def sigma(self) -> float:
        """The residual standard error: the square root of the dispersion."""
        return self.reported.scale

    @property
    def dispersion(self) -> float:
        return self.sigma * self.sigma

    @cached_property
    def root_deviance(self) -> float:
        """The square root of the deviance, which stays in range however large or small y is."""
        if self.df_resid == 0:
            return 0.0
        if isinstance(self.family, Gaussian):
            return self.sigma * math.sqrt(self.df_resid)
        return length(self.deviance_residuals)

    @property
    def deviance(self) -> float:
        return self.root_deviance * self.root_deviance

    @property
    def rss(self) -> float:
        """The weighted sum of squared residuals."""
        if isinstance(self.family, Gaussian):
            return self.deviance
        counted = self.data.counted
        return float(self.data.weight_per_row[counted] @ self.residuals[counted] ** 2)

    @property
    def mse(self) -> float:
        """The training error: the weighted mean of the squared residuals."""
        return self.rss / float(self.data.weight_per_row.sum())

    @property
    def is_perfect(self) -> bool:
        """Whether a least-squares fit leaves nothing but rounding errors."""
        size = length(self.data.y * np.sqrt(self.data.weight_per_row))
        return isinstance(self.family, Gaussian) and self.root_deviance <= 2e-15 * size

    @property
    def null_deviance(self) -> float:
        return self._null_misfit * self._null_misfit

    @cached_property
    def _null_misfit(self) -> float:
        if self.df_model == 0:
            return self.root_deviance
        eta = np.zeros(len(self.data.y)) if self.data.offset is None else self.data.offset
        if self._has_intercept:
            ones = np.sqrt(self.data.weight_per_row)[None]
            eta = eta + solve(ones, self.data, self.family).coefficients
        return length(self._deviance_residuals(eta))

    @property
    def _unexplained(self) -> float:
        constant = self._has_intercept and np.ptp(self.data[self.data.counted].beyond_offset) == 0
        if constant or self._null_misfit == 0:
            return math.nan
        return min(1.0, (self.root_deviance / self._null_misfit) ** 2)

    @property
    def r_squared(self) -> float:
        """The share of the null deviance that the model explains; NaN if y is constant."""
        return 1 - self._unexplained

    @property
    def adjusted_r_squared(self) -> float:
        if self.df_resid == 0:
            return math.nan
        return 1 - self._unexplained * (self.df_resid + self.df_model) / self.df_resid

    @property
    def f_statistic(self) -> float:
        """The deviance explained per term, over the dispersion."""
        if self.df_model == 0 or math.isnan(self.r_squared):
            return math.nan
        ratio = self._null_misfit / self.sigma if self.sigma else math.inf
        return self.r_squared * ratio * ratio / self.df_model

    @property
    def f_p_value(self) -> float:
        df = self.df_resid if self.family.estimates_dispersion else math.inf
        return float(f_tail(self.f_statistic, self.df_model, df))

    @property
    def log_likelihood(self) -> float:
        return self.family.log_likelihood(self.data[self.data.counted], self.root_deviance)

    @property
    def aic(self) -> float:
        return self._penalised(2)

    @property
    def bic(self) -> float:
        return self._penalised(math.log(self.n))

    def _penalised(self, penalty: float) -> float:
        parameters = len(self.names) + self.family.estimates_dispersion
        return penalty * parameters - 2 * self.log_likelihood

    # One value per row

    @property
    def y(self) -> Floats:
        return self.data.y.copy()

    @cached_property
    def _eta(self) -> Floats:
        eta = self.solution.coefficients @ self._observed_rows()
        return eta if self.data.offset is None else eta + self.data.offset

    @property
    def fitted(self) -> Floats:
        return self.family.mean(self._eta.copy())

    @property
    def residuals(self) -> Floats:
        """Observed minus fitted, in the units of y."""
        return self.data.y - self.fitted

    @property
    def pearson_residuals(self) -> Floats:
        return pearson_residuals(self.data, self._eta, self.family)

    @property
    def deviance_residuals(self) -> Floats:
        return self._deviance_residuals(self._eta)

    def _deviance_residuals(self, eta: Floats) -> Floats:
        sizes = residuals = self.data.y - self.family.mean(eta)
        if isinstance(self.family, Curved):
            sizes = np.sqrt(self.family.unit_deviance(self.data.y, eta))
        return np.copysign(sizes * np.sqrt(self.data.weight_per_row), residuals)

    @property
    def residual_quantiles(self) -> Floats:
        """The least, the quartiles and the greatest of the deviance residuals."""
        return np.quantile(self.deviance_residuals[self.data.counted], [0, 0.25, 0.5, 0.75, 1])

    @property
    def leverage(self) -> Floats:
        weights = self.data.weight_per_row * self.family.information(self._eta)
        orthonormal = self.solution.upper.T @ (self._observed_rows() * np.sqrt(weights))
        return np.minimum(np.einsum("ij,ij->j", orthonormal, orthonormal), 1.0)

    @property
    def _spare(self) -> Floats:
        """One minus the leverage, or NaN where the leverage is 1."""
        leverage = self.leverage
        return np.where(leverage < FULL_LEVERAGE, 1 - leverage, np.nan)

    @property
    def standardized_residuals(self) -> Floats:
        """Pearson residuals over their own standard errors; NaN where the leverage is 1."""
        return self.pearson_residuals / (self.sigma or math.nan) / np.sqrt(self._spare)

    @property
    def cooks_distance(self) -> Floats:
        return self.standardized_residuals**2 * self.leverage / self._spare / len(self.names)

    @property
    def leave_one_out_mse(self) -> float:
        """The error when each row is predicted by least squares on the others (PRESS / n)."""
        if not isinstance(self.family, Gaussian):
            raise InputError(f"A {self.family.name} fit has no such shortcut. Use cross_validate.")
        refuse_rows(
            np.isnan(spare := self._spare),
            "The leverage is 1, so the other rows cannot predict y",
            "Use fewer terms, or cross_validate, which fits afresh without",
        )
        return float(np.average((self.residuals / spare) ** 2, weights=self.data.weights))
