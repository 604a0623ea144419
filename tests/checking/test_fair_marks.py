"""Nobody loses marks to a spelling or to rounding, or gains them by copying the question."""

import json
from decimal import ROUND_HALF_EVEN, Decimal
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import curve_fit

from polytutor import lessons
from polytutor.checking import Expression, Form, Formula, Key, Number, Numbers, Range
from polytutor.checking.exercise import Exercise
from polytutor.checking.question import run_source
from polytutor.errors import InputError
from tests.checking.answering import questions

x, z, c = sp.symbols("x z c")
THOUSANDS = Number(0.35, unit="thousands of dollars")
LOSS = Number(-750, unit="dollars")
POISSON = "claims ~ age + offset(log(years))"


def marks(number, *answers):
    question = questions()[number]
    named = {part.name: answer for part, answer in zip(question.parts, answers, strict=False)}
    return question.mark(question.capture(named))


def test_a_value_from_a_printed_t_table_is_right_to_the_places_asked():
    assert Number(5.588372879078, decimals=2).judge(3.1 + 2.262 * 1.1).status == "correct"


@settings(derandomize=True, max_examples=200)
@given(st.integers(-(10**7), 10**7), st.integers(-20_000, 20_000), st.integers(0, 3))
def test_an_answer_is_right_if_and_only_if_it_rounds_to_the_key(key, gap, places):
    # Both end in an odd digit past the places asked for, so neither is a tie.
    right, answer = (Decimal(10 * n + 1).scaleb(-places - 5) for n in (key, key + 10 * gap))
    rounded = {each.quantize(Decimal(10) ** -places, ROUND_HALF_EVEN) for each in (right, answer)}
    status = Number(right, decimals=places).judge(answer).status
    assert (status == "correct") == (len(rounded) == 1)


def test_an_author_can_allow_a_tolerance_which_is_stored_with_the_key():
    key = Key.from_data(json.loads(json.dumps(Numbers([10, 20], tolerance=0.5).to_data())))
    assert [key.judge(a).status for a in ([10.5, 19.6], [10.6, 20])] == ["correct", "wrong"]
    with pytest.raises(InputError, match="tolerance"):
        Number(1, tolerance=-1)


@pytest.mark.parametrize(
    ("number", "answer", "share"),
    [
        ("3.2", (x - 10) ** 2, 0),
        ("3.2", "(x - 10)(x - 10)", 0),
        ("3.2", "(x - c)^2", 0),
        ("3.2", "x(x - 10) - 10(x - 10)", Fraction(1, 2)),
        ("3.2", "x^2 - 2*c*x + c^2", 1),
        ("3.3", (c + z) ** 3, 0),
        ("3.3", "(c + z)(c^2 + 2cz + z^2)", Fraction(1, 2)),
        ("3.5", "10 + 0.5x - 0.02x^2 + 0.001x^3", 0),
        ("3.5", "10 + 0.5(z + 10) - 0.02(z + 10)^2 + 0.001(z + 10)^3", Fraction(1, 2)),
    ],
)
def test_the_question_copied_back_earns_nothing_and_a_first_step_earns_half(number, answer, share):
    [verdict] = marks(number, answer).verdicts.values()
    assert verdict.credit == share
    assert verdict.status == ("correct" if share == 1 else "wrong-form")


@pytest.mark.parametrize(
    ("prompt", "score"), [("Expand $(x + 1)(x + 2)$.", 0), ("Its roots are $-1$ and $-2$.", 0.5)]
)
def test_brackets_earn_half_only_if_the_prompt_did_not_show_them(prompt, score):
    exercise = Exercise("product", "Product", prompt)

    @exercise.part(Expression, expanded=True)
    def product():
        return "x^2 + 3*x + 2"

    question = exercise.pose()
    assert question.mark(question.capture({"product": (x + 2) * (x + 1)})).score == score


def test_a_verdict_shows_the_reading_that_it_judged():
    assert [THOUSANDS.judge(text).read_as for text in ("$0.35", "$350")] == ["0.35", "0.35"]


@pytest.mark.parametrize(
    ("key", "answers", "status"),
    [
        (LOSS, ["($750)", "$(750)", "(750 dollars)", "a fall of $750", "750 lower"], "correct"),
        (LOSS, ["it decreases by about 750", "a drop of -750", "750 dollars less"], "correct"),
        (LOSS, ["an increase of 750", "$750", "(750)"], "wrong"),
        (LOSS, ["not a fall of 750", "less than 750", "falls to 750"], "unreadable"),
        (Number(750, unit="dollars"), ["($750)", "a decrease of 750"], "wrong"),
        (THOUSANDS, ["increase of 0.35", "0.35 thousand dollars, or $350"], "correct"),
        (THOUSANDS, ["$350 (0.35 thousand dollars)", "7/20, i.e. 0.35", "up 0.35"], "correct"),
        (THOUSANDS, ["0.35 or 0.4", "0.35 or -0.35", "0.35 or more"], "unreadable"),
        (Range(3, 7), ["3-7", "3 - 7", "3–7", "5 ± 2", "5 +/- 2", "(5 ± 2*1)"], "correct"),
        (Range(1200, 1500, "dollars"), ["1,200-1,500", "$1,200 – $1,500"], "correct"),
        (Range(86, 123.2, decimals=1), ["104.6 ± 18.6", r"104.6 \pm 18.6"], "correct"),
        (Range(-8, -2), ["-8 -2"], "correct"),
        (Expression("x^2 - 3*x"), ["f(x) = x^2-3x.", "x²−3\u2062x", "x^2\u200e-3x"], "correct"),
        (Numbers([25, 30, 9]), ["64 = 25+30+9", "25 + 30 + 9 = 64", "25+30+9"], "correct"),
        (Numbers([25, -30, 9]), ["25 - 30 + 9", "+25 -30 +9"], "correct"),
    ],
)
def test_spellings(key, answers, status):
    assert {answer: key.judge(answer).status for answer in answers} == dict.fromkeys(
        answers, status
    )


@pytest.mark.parametrize(
    ("number", "answers", "score"),
    [
        ("2.8", [-0.15, 1.909], 1),  # 2 - 0.09 - 0.001125
        ("2.8", [-0.15, 1.9], 0),
        ("6.3", [3, 39, [25, 30, 39]], 2),
        ("6.3", [3, 39, [25, 30, 9]], 2),
        ("6.3", [3, 39, [25, 30, 38]], 1),
    ],
)
def test_follow_through_may_be_rounded_and_may_reuse_an_earlier_answer(number, answers, score):
    assert marks(number, *answers).score == score


@pytest.mark.parametrize(
    ("call", "status"),
    [
        ("{}", "correct"),
        ("glm({}, family = poisson, data = d)", "correct"),
        ('glm({}, family = poisson(link = "log"))', "correct"),
        ('summary(glm({}, "poisson", d))', "correct"),
        ("glm({}, family=gaussian)", "wrong"),
        ('glm({}, family = poisson(link = "identity"))', "wrong"),
        ("glm({}, data = d)", "wrong"),
        ("lm({}, data = d)", "wrong"),
    ],
)
def test_a_whole_call_must_fit_the_family_asked_for(call, status):
    assert Formula(POISSON, family="poisson").judge(call.format(POISSON)).status == status


@pytest.mark.parametrize(
    ("answer", "status"),
    [("y ~ X + I(X^2)", "unreadable"), ("y ~ age", "unreadable"), ("y ~ x", "unmarked")],
)
def test_the_visible_check_catches_a_column_that_does_not_exist(answer, status):
    form = Form.from_data(questions()["5.2"].parts[0].key.form.to_data())
    assert form.read(answer).status == status


@pytest.mark.parametrize("sample", range(1, 9))
def test_coefficients_from_an_iterative_fit_are_right(sample):
    [exercise] = (e for e in lessons.load("fitting").exercises if e.slug == "solve-least-squares")
    question = exercise.pose({"sample_number": sample})
    data = run_source(question.setup)
    found, _ = curve_fit(lambda x, a, b, c: a + b * x + c * x**2, data["x"], data["y"])
    assert question.parts[0].key.judge(found).status == "correct"


def test_the_offset_exercise_asks_for_a_poisson_model():
    formula = "claims ~ mileage + I(mileage^2) + offset(log(years))"
    calls = [f"glm({formula}, family={family})" for family in ("poisson", "gaussian")]
    assert [marks("offset-formula", call).score for call in calls] == [1, 0]
