"""The settings that the lessons' variants share, and models of a believable size in each."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor
from random import Random
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from polytutor.lessons.common import nonzero

Drawn = dict[str, Any]
Pair = tuple[float, float]


@dataclass(frozen=True)
class Setting:
    """An invented study, with numbers small enough to work by hand."""

    whose: str
    x_is: str
    y_is: str
    thing: str
    unit: str
    small_unit: str
    scale: int
    """How many of `small_unit` make one of `unit`."""
    step: str
    """One unit of x."""
    span: tuple[int, int]
    """The least and greatest x."""
    sizes: tuple[int, int]
    """The least and greatest believable mean."""
    bend: float
    """The slightest coefficient of x², whose sign makes a hill or a valley."""
    response: str
    predictor: str
    factor: str
    levels: tuple[str, str]
    event: str
    """What a logistic model gives the chance of."""
    counted: str
    watched: str
    """The exposure over which events are counted."""
    risk_trend: int = 1
    """Whether chances and rates mostly rise (1) or fall (-1) with x."""

    @property
    def story(self) -> str:
        """The sentence that introduces x and y."""
        return f"For {self.whose}, $x$ is {self.x_is}, and $y$ is {self.y_is} in {self.unit}."

    @property
    def story_of_x(self) -> str:
        """The sentence that introduces x, for a question that has no y."""
        return f"For {self.whose}, $x$ is {self.x_is}."

    @property
    def things(self) -> str:
        return f"{self.thing}s"

    @property
    def units(self) -> str:
        """The unit as it is said after a number."""
        return self.unit.replace("s of dollars", " dollars")

    @property
    def tick(self) -> float:
        """The last digit to which y is recorded."""
        return 0.1 if self.sizes[1] < 20 else 1

    def x(self, rng: Random) -> int:
        """A whole x with room for a step on each side."""
        return rng.randint(self.span[0] + 1, self.span[1] - 1)

    def xs(self, rng: Random, count: int) -> np.ndarray:
        """So many different whole xs, in order."""
        return np.array(sorted(rng.sample(range(self.span[0], self.span[1] + 1), count)))

    def center(self, rng: Random) -> int:
        """A whole x well inside the span."""
        return rng.randint(self.span[0] + 3, self.span[1] - 3)

    def level(self, rng: Random) -> float:
        """A y from the middle half of its sizes."""
        low, high = self.sizes
        return self.tick * round((low + (high - low) * rng.uniform(0.3, 0.7)) / self.tick)


SETTINGS = {
    "pumps": Setting(
        "a water company's pumps",
        x_is="the age in years", y_is="the yearly repair cost",
        thing="pump", unit="thousands of dollars", small_unit="dollars", scale=1000, step="year",
        span=(1, 12), sizes=(1, 12), bend=0.01,
        response="cost", predictor="age", factor="drive", levels=("diesel", "electric"),
        event="a pump fails within a year", counted="breakdowns", watched="years",
    ),
    "crops": Setting(
        "a farm's fields",
        x_is="the fertilizer used, in sacks", y_is="the harvest",
        thing="field", unit="tonnes", small_unit="kilograms", scale=1000, step="sack",
        span=(1, 10), sizes=(2, 14), bend=-0.02,
        response="harvest", predictor="fertilizer", factor="soil", levels=("clay", "sand"),
        event="a field's crop gets mildew", counted="infestations", watched="seasons",
    ),
    "doses": Setting(
        "patients given a painkiller",
        x_is="the dose in milligrams", y_is="the length of relief",
        thing="patient", unit="hours", small_unit="minutes", scale=60, step="milligram",
        span=(2, 14), sizes=(1, 12), bend=-0.01,
        response="relief", predictor="dose", factor="form", levels=("capsule", "tablet"),
        event="a patient feels drowsy", counted="headaches", watched="months",
    ),
    "claims": Setting(
        "an insurer's drivers",
        x_is="the driving experience in years", y_is="the yearly cost of claims",
        thing="driver", unit="hundreds of dollars", small_unit="dollars", scale=100, step="year",
        span=(1, 20), sizes=(4, 30), bend=0.01,
        response="loss", predictor="experience", factor="area", levels=("rural", "urban"),
        event="a driver has an accident within a year", counted="accidents", watched="years",
        risk_trend=-1,
    ),
    "shops": Setting(
        "a chain's shops",
        x_is="the discount offered, in dollars per order", y_is="the weekly profit",
        thing="shop", unit="thousands of dollars", small_unit="dollars", scale=1000,
        step="dollar of discount", span=(2, 16), sizes=(15, 70), bend=-0.05,
        response="profit", predictor="discount", factor="site", levels=("mall", "street"),
        event="a shop runs out of stock within a week", counted="complaints", watched="weeks",
    ),
    "energy": Setting(
        "days at a paper mill",
        x_is="the outdoor temperature in °C", y_is="the energy used",
        thing="day", unit="megawatt-hours", small_unit="kilowatt-hours", scale=1000,
        step="degree", span=(4, 24), sizes=(20, 90), bend=0.02,
        response="energy", predictor="temperature", factor="kind", levels=("weekday", "weekend"),
        event="a mill overheats during the day", counted="stoppages", watched="hours",
    ),
}  # fmt: skip

QUADRATIC = "<<s.story>> The mean of $y$ is $f(x) = <<poly([b0, b1, b2])>>$."
CUBIC = "<<s.story>> The mean of $y$ is $f(x) = <<poly([b0, b1, b2, b3])>>$."
CENTERED = "<<s.story>> The mean of $y$ is $<<poly(g, 'z')>>$, where $z = x - <<c>>$."
COLUMNS = "<<s.story>> In R, $x$ is the column `<<s.predictor>>` and $y$ is `<<s.response>>`."
ON_AXES = "Begin with `fig, ax = plt.subplots()`, and finish with"


def settings_but(left_out: str) -> dict[str, Setting]:
    """The settings, without one in which a question would make no sense."""
    return {name: setting for name, setting in SETTINGS.items() if name != left_out}


def y_unit(s: Any) -> str:
    """The unit of an answer that is a y."""
    return str(s.unit)


def slope_unit(s: Any) -> str:
    """The unit of an answer that is a slope."""
    return f"{s.unit} per {s.step}"


def with_constant(rng: Random, s: Setting, rest: list[float], c: int = 0) -> list[float] | None:
    """These coefficients of powers of x - c, after a constant that keeps every mean believable."""
    shape = polyval(np.arange(s.span[1] + 1) - c, [0, *rest])
    least, most = ceil(s.sizes[0] - shape.min()), floor(s.sizes[1] - shape.max())
    return [rng.randint(least, most), *rest] if least <= most else None


def named(coefficients: Sequence[float]) -> Drawn:
    """The coefficients as the givens b0, b1 and so on."""
    return {f"b{power}": b for power, b in enumerate(coefficients)}


def quadratic(rng: Random, s: Setting, turns_inside: bool = False) -> Drawn:
    """A quadratic that turns at a whole or half x, inside the span or a little beyond it."""
    low, high = s.span
    while True:
        turn = rng.randint(2 * low + 4, 2 * high + (-2 if turns_inside else 6)) / 2
        b2 = s.bend * rng.randint(2, 9)
        if betas := with_constant(rng, s, [-2 * b2 * turn, b2]):
            return named(betas)


def cubic(rng: Random, s: Setting) -> Drawn:
    """A quadratic with a slight third power added."""
    while True:
        _, b1, b2 = quadratic(rng, s).values()
        if betas := with_constant(rng, s, [b1, b2, nonzero(rng, 4) / 1000]):
            return named(betas)


def centered(rng: Random, s: Setting, degree: int = 3) -> Drawn:
    """A center `c`, and the coefficients `g` of a quadratic or cubic in z."""
    while True:
        rest = [nonzero(rng, 9) / 10, s.bend * rng.randint(1, 6), nonzero(rng, 5) / 1000]
        c = s.center(rng)
        if g := with_constant(rng, s, rest[:degree], c):
            return {"g": g, "c": c}


def observed(rng: Random, s: Setting, x: np.ndarray) -> Drawn:
    """A quadratic, and at each x a y that is near it."""
    model = quadratic(rng, s)
    ticks = np.round(polyval(x, [*model.values()]) / s.tick) + [nonzero(rng, 3) for _ in x]
    return model | {"x": x, "y": ticks * s.tick}


def columns(rng: Random, s: Setting) -> Drawn:
    """The names of the setting's two columns, as givens."""
    return {"response": s.response, "predictor": s.predictor}


@dataclass(frozen=True)
class Sample:
    """Two columns of a built-in data set, for questions that need a computer."""

    story: str
    thing: str
    unit: str
    step: str
    data: str
    response: str
    predictor: str
    places: tuple[float, ...]
    """Round values of x, in order, that lie well inside the data."""
    divisor: int = 1
    """How many of the predictor column's units make one of x."""


SAMPLES = {
    "students": Sample(
        "students' hours of study, and `y` their exam scores in points",
        thing="student", unit="points", step="hour", data="study_hours",
        response="score", predictor="hours", places=(7, 8, 9, 10, 11, 12, 13),
    ),
    "cars": Sample(
        "cars' weights in thousands of pounds, and `y` their fuel economy in mpg",
        thing="car", unit="mpg", step="thousand pounds", data="auto_mpg",
        response="mpg", predictor="weight", places=(2.2, 2.5, 2.8, 3, 3.2, 3.5, 4), divisor=1000,
    ),
    "engines": Sample(
        "cars' power in tens of horsepower, and `y` their times to reach 60 mph, in seconds",
        thing="car", unit="seconds", step="ten horsepower", data="auto_mpg",
        response="acceleration", predictor="horsepower", places=(7, 8, 9, 10, 12, 14, 15),
        divisor=10,
    ),
    "wages": Sample(
        "men's ages in decades, and `y` their wages in thousands of dollars",
        thing="man", unit="thousands of dollars", step="decade", data="wage",
        response="wage", predictor="age", places=(2.8, 3, 3.5, 4, 4.5, 5, 5.5), divisor=10,
    ),
}  # fmt: skip

SAMPLED = "`x` holds <<n>> <<s.story>>."
LOAD_SAMPLE = """
    rows = pt.datasets.sample("<<s.data>>", <<n>>, <<number>>)
    x = rows["<<s.predictor>>"].to_numpy()<% if s.divisor > 1 %> / <<s.divisor>><% endif %>
    y = rows["<<s.response>>"].to_numpy()
    """


def sample(rng: Random, s: Sample) -> Drawn:
    """The givens of `LOAD_SAMPLE`, and a place `at` inside the data."""
    return {"n": rng.choice([36, 48]), "number": rng.randint(2, 9999), "at": rng.choice(s.places)}
