"""Answers as they are pasted from Python, R or LaTeX, and the near misses that stay refused."""

import numpy as np
import pytest
import sympy as sp

import polytutor as pt
from polytutor.checking import Choice, Expression, Formula, Number, Numbers, Range

TIMES = Numbers([20, 50], unit="minutes")
CHANCES = Range(0.01, 0.198, unit="probability")
TABLE = Numbers([[1, 5, 25], [1, 8, 64]])
STEP = Expression("b1 + b2*(2*x + 1)")
SPLINE = Formula("cost ~ ns(mileage, knots = c(30, 40))")
PICK = Choice("B", options=["rises", "falls"])


@pytest.mark.parametrize(
    ("key", "answer", "status"),
    [
        (Number(-1.25), "-1 1/4", "correct"),
        (Number(-1.25), "-1.25;", "correct"),
        (Number(-1.25), "-1.25; 3", "unreadable"),
        (Number(2 / 3), sp.N(sp.Rational(2, 3), 3), "wrong-form"),
        (TIMES, str([np.float64(20), np.int64(50)]), "correct"),
        (TIMES, "20 min, 50 min", "correct"),
        (TIMES, "20 h, 50 h", "unreadable"),
        (TIMES, "x = 20 or x = 50", "correct"),
        (Number(20), "20 or 50", "unreadable"),
        (Range(-8, 27), "−8 – 27", "correct"),
        (Range(-8, 27), "-8 - 27", "unreadable"),
        (Number(4), "not: 4", "unreadable"),
        (Range(-8, 27), "not between -8 and 27", "unreadable"),
        (Range(-8, 27), "x is not in [-8, 27]", "unreadable"),
        (Range(-8, 27), "$[-8, 27]$", "correct"),
        (Range(-8, 27), r"-8 \le z \leq 27", "correct"),
        (Range(-8, 27), "from -8 up to 27 (inclusive)", "correct"),
        (CHANCES, "1.0 to 19.8%", "correct"),
        (CHANCES, "1.0–19.8 %", "correct"),
        (CHANCES, "between 1 and 19.8 percent", "correct"),
        (CHANCES, "0.01 to 0.198%", "wrong"),
        (TABLE, "1 5 25\n\n1 8 64\n", "correct"),
        (TABLE, "1; 5; 25\r\n1; 8; 64", "correct"),
        (TABLE, "[1 5 25; 1 8 64]", "correct"),
        (TABLE, "[(1, 5, 25), (1, 8, 64)]", "correct"),
        (TABLE, "1 1\n5 8\n25 64", "wrong"),
        (TABLE, "1; 5; 25; 1; 8; 64", "wrong"),
        (Numbers([1, 5, 25, 64]), "1 5\n25 64", "correct"),
        (Numbers([3.35, 3, -0.05]), "3,35, 3, -0,05", "unreadable"),
        (Numbers([3.35, 3, -0.05]), "3,35; 3; -0,05", "correct"),
        (Numbers([1, 4, 9]), "1,4, 9", "correct"),
        (Numbers([1728, 2744]), "1,728, 2,744", "correct"),
        (Number(0.35), "\frac{7}{20}", "correct"),
        (Expression("-b1/(2*b2)"), "-\frac{\beta_1}{2\times\beta_2}", "correct"),
        (STEP, "b_1 + b_2\\left(2x + 1\right)", "correct"),
        (STEP, "b[1] + b[2]*(2*x + 1)", "correct"),
        (STEP, r"\hat\beta_1 + \hat{\beta}_2(2x + 1)", "correct"),
        (Expression("-b1/(2*b2)"), r"-\frac{b_{1}}{2b_{2}}", "correct"),
        (Expression("x**2/2"), r"\frac{x^{2}}{2}", "correct"),
        (Expression("(x - 3)**2"), "|x - 3|^2", "correct"),
        (Expression("24 - 1.6*z"), pt.Polynomial([24, -1.6]), "correct"),
        (Expression("24 - 1.6*z"), pt.Polynomial([24]), "wrong"),
        (Expression("3 + z", where={"z": "x - 4"}), pt.Polynomial([3, 1]), "wrong"),
        (SPLINE, "m <- lm(cost ~ ns(mileage, knots = c(30, 40)), d);  # two knots", "correct"),
        (SPLINE, "cost ~ ...", "unreadable"),
        (PICK, "The answer is **B**", "correct"),
        (PICK, "The answer is not B", "unreadable"),
    ],
)
def test_status(key, answer, status):
    assert key.judge(answer).status == status


@pytest.mark.parametrize(
    ("key", "answer", "words"),
    [
        (SPLINE, "cost ~ ns(mileage, c(30, 40))", "`ns(mileage, c(30, 40))`"),
        (SPLINE, "cost ~ ns(mileage, c(30, 40))", "`knots = c(...)`"),
        (SPLINE, "cost ~ ns(mileage, knots = [30, 40])", "with `c()`"),
        (SPLINE, "cost ~ ns(mileage, knots = (30, 40))", "with `c()`"),
        (TIMES, {"first": 20, "second": 50}, "`list(d.values())`"),
    ],
)
def test_a_refusal_says_what_to_type(key, answer, words):
    assert words in key.judge(answer).message
