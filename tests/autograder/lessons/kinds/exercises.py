"""A private lesson with every kind of key. Whatever must stay out of a release says SECRET."""

import matplotlib.pyplot as plt
import sympy as sp

from polytutor.checking import Expression, Formula, Function, Number, Numbers, Plot, Range
from polytutor.checking.exercise import Exercise, Misconception, Option

HINTS = ["SECRET hint."]


def exercise(slug, prompt, setup="", **ranges):
    return Exercise(
        slug,
        slug.removeprefix("t-").title(),
        prompt,
        HINTS,
        givens={name: low for name, (low, _) in ranges.items()},
        draw=lambda rng: {name: rng.randint(*ends) for name, ends in ranges.items()},
        setup=setup,
    )


def slip(name, answer):
    return Misconception(name, answer, f"SECRET explanation of {name}.")


number = exercise("t-number", "Set `t_square` to <<a>> squared, over 4.", a=(11, 999))


@number.part(Number, slip("square-as-double", lambda a: a * 2 / 4), points=2)
def t_square(a):
    """SECRET working."""
    return a**2 / 4


numbers = exercise("t-numbers", "Set `t_powers` to <<b>>, its square and its cube.", b=(3, 200))


@numbers.part(Numbers, slip("powers-as-multiples", lambda b: [b, 2 * b, 3 * b]))
def t_powers(b):
    """SECRET working."""
    return [b, b**2, b**3]


span = exercise(
    "t-range",
    "Set `t_span` to the range of $x^2$ from <<low>> to <<high>>.",
    low=(-9, -2),
    high=(10, 99),
)


@span.part(Range, slip("endpoints-only", lambda low, high: (low**2, high**2)))
def t_span(high):
    """SECRET working."""
    return 0, high**2


follow = exercise(
    "t-follow",
    "Set `t_shift` to <<c>> less 7, `t_area` to its square, and `t_third` to three times <<c>>.",
    c=(12, 900),
)


@follow.part(Number, slip("shift-wrong-way", lambda c: c + 7))
def t_shift(c):
    """SECRET working."""
    return c - 7


@follow.part(Number, slip("square-as-double", lambda t_shift: 2 * t_shift))
def t_area(t_shift):
    """SECRET working."""
    return t_shift**2


@follow.part(Number, slip("added-not-multiplied", lambda c: c + 3))
def t_third(c):
    """SECRET working."""
    return 3 * c


expression = exercise(
    "t-expression", "Expand $(x + <<k>>)^2$ as `t_expanded`.", 'x = sp.Symbol("x")', k=(3, 200)
)


@expression.part(Expression, slip("cross-term-lost", lambda x, k: x**2 + k**2), expanded=True)
def t_expanded(x, k):
    """SECRET working."""
    return sp.expand((x + k) ** 2)


formula = exercise("t-formula", "Set `t_model` to R's formula for y on x and its square.")


@formula.part(Formula, slip("square-left-out", lambda: "y ~ x"))
def t_model():
    """SECRET working."""
    return "y ~ x + I(x^2)"


choice = exercise("t-choice", "Set `t_shape` to the shape of $x^2$.")


@choice.choice(
    Option("A line", "square-as-line", "SECRET explanation."),
    Option("A parabola"),
    Option("A circle", "square-as-circle", "SECRET explanation."),
)
def t_shape():
    """SECRET working."""
    return "B"


function = exercise("t-function", "Write `t_curve(x)`, which is $<<m>>x^2$.", m=(2, 99))


@function.part(
    Function, slip("square-as-double", lambda m: lambda x: m * x * 2), probes=[-3, 0.5, 4]
)
def t_curve(m):
    """SECRET working."""

    def t_curve(x):
        return m * x**2

    return t_curve


plot = exercise(
    "t-plot", "Plot $<<h>>x^2$ at `xs` on the axes `t_ax`.", "xs = np.arange(-3, 4)", h=(2, 99)
)


@plot.part(Plot, slip("square-left-out", lambda xs, h: [(xs, h * xs)]))
def t_ax(xs, h):
    """SECRET working."""
    _, t_ax = plt.subplots()
    t_ax.plot(xs, h * xs**2)
    return t_ax


written = exercise("t-written", "Why add a squared term?")
written.written("t_why", "SECRET model answer: it lets the mean bend.", ["SECRET checklist item."])
