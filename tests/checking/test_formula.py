import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytutor.checking import Form, Formula, Key, Mistake

QUADRATIC = "y ~ x + I(x^2)"
GROUPS = "mpg ~ poly(horsepower, 2) * origin"
RATES = "deaths ~ age + I(age^2) + smoker + offset(log(years))"
SPLINE = "wage ~ bs(age, knots = c(25, 40, 60))"
STEPS = "wage ~ cut(age, c(17, 35, 50, 100))"
HINGES = " + ".join(f"I(pmax(age - {knot}, 0)^3)" for knot in (25, 40, 60))

# By hand, from what model.matrix makes of each: key, then answers by status.
CASES = {
    QUADRATIC: {
        "correct": ["y~I(x^2)+1+x", "y ~ cbind(x, x^2)", "fit <- lm('y ~ x + I(x*x)', d)"],
        "wrong-form": [
            "y ~ x + I(x) + I(x^2)",
            "y ~ x + I(x^2 - 36)",
            "y ~ scale(x) + I(scale(x)^2)",
            "y ~ I(x - 2000) + I((x - 2000)^2)",
            "y ~ x + I(x^2/1e6)",
            "y ~ bs(x, degree = 2)",
        ],
        "wrong": [
            "y ~ abs(x) + I(x^2)",
            "y ~ pmin(x, 1000) + I(x^2)",
            "y ~ x + I(x^2.001)",
            "y ~ x + log(x)",
            "y ~ X + I(X^2)",
            "x ~ y + I(y^2)",
            "log(y) ~ x + I(x^2)",
            "y ~ x + I(x^2) + offset(x)",
            "y ~ factor(x)",
            "y ~ poly(x, 50)",
            "y ~ 0",
            "y ~ x + I(9^9^9*x)",
        ],
        "unreadable": [
            "y ~ .",
            "y ~ (x - 6)^2",
            "y = x + I(x^2)",
            "y ~ poly(x, 99)",
            "y ~ I(2)",
            3,
        ],
    },
    "y ~ poly(x, 10)": {
        "correct": ["y ~ poly(x - 3, degree = 10)"],
        "wrong-form": ["y ~ poly(x, 10, raw = T)", "y ~ poly(x - 50, 10, raw = TRUE)"],
        "wrong": ["y ~ poly(x, 9)", "y ~ poly(x, 11, raw = TRUE)", "y ~ poly(x, 9) + I(x^11)"],
    },
    "y ~ I(t - 1900) + I((t - 1900)^2) + I((t - 1900)^3)": {
        "correct": ["y ~ poly(t - 1900, 3, raw = TRUE)"],
        "wrong-form": ["y ~ poly(t, 3, raw = TRUE)", "y ~ poly(t - 1901, 3, raw = TRUE)"],
        "wrong": ["y ~ I(t - 1900) + I((t - 1900)^3) + I(t^4)"],
    },
    GROUPS: {
        "correct": [
            "mpg ~ factor(origin) * poly(horsepower, 2)",
            "mpg ~ (origin + poly(horsepower, 2))^2",
        ],
        "wrong-form": [
            "mpg ~ origin / poly(horsepower, 2)",
            "mpg ~ (horsepower + I(horsepower^2)) * origin",
            "mpg ~ poly(horsepower, 2) * origin - 1",
            "mpg ~ poly(horsepower, 2) * relevel(factor(origin), ref = 'usa')",
        ],
        "wrong": [
            "mpg ~ poly(horsepower, 2) + origin",
            "mpg ~ poly(horsepower, 2):origin",
            "mpg ~ poly(horsepower * origin, 2)",
        ],
    },
    "y ~ x + factor(g)": {
        "correct": ["y ~ as.factor(g) + x"],
        "wrong-form": ["y ~ 0 + factor(g) + x"],
        "wrong": ["y ~ x + g", "y ~ x + poly(g, 3)"],
    },
    RATES: {
        "correct": [
            "glm(deaths ~ smoker + poly(age, 2, raw = T), poisson, d, offset = log(years))",
            "glm(deaths ~ offset(log(years)) + age + I(age^2) + smoker, family = poisson)",
        ],
        "wrong": [
            "deaths ~ age + I(age^2) + smoker + log(years)",
            "deaths ~ age + I(age^2) + smoker + offset(years)",
            "deaths/years ~ age + I(age^2) + smoker",
        ],
    },
    "log(y) ~ x + offset(log(a*b))": {"correct": ["log(y) ~ x + offset(log(a)) + offset(log(b))"]},
    "I(wage > 250) ~ poly(age, 4)": {
        "correct": ["wage > 250 ~ poly(age, 4)", "ifelse(250 < wage, 1, 0) ~ poly(age, 4)"],
        "wrong": [
            f"I(wage {test}) ~ poly(age, 4)" for test in (">= 250", "> 251", "> 249.9", "< 250")
        ],
    },
    SPLINE: {
        "correct": ["wage ~ splines::bs(age, degree = 3, knots = c(60, 25, 40))"],
        "wrong-form": [f"wage ~ poly(age, 3) + {HINGES}"],
        "wrong": [
            "wage ~ bs(age, knots = c(25, 41, 60))",
            "wage ~ ns(age, knots = c(25, 40, 60))",
            "wage ~ bs(age, df = 6)",
            "wage ~ bs(age, knots = c(25, 40, 600))",
        ],
    },
    "y ~ ns(x, df = 4)": {"correct": ["y ~ ns(x, 4)"], "wrong": ["y ~ ns(x, 5)", "y ~ bs(x, 4)"]},
    STEPS: {
        "correct": ["wage ~ cut(age, breaks = c(0, 35, 50, Inf))"],
        "wrong-form": ["wage ~ I(age > 35) + I(age > 50)"],
        "wrong": ["wage ~ cut(age, 3)", "wage ~ cut(age, c(17, 35, 50, 100), right = FALSE)"],
    },
    "~ sex + age": {"correct": ["~ age + factor(sex)", "~ age + I(sex %in% c('male', 'm'))"]},
    "T ~ F + I(F^2)": {"correct": ["T ~ poly(F, 2, raw = T)"]},
    "~ x - 1": {"correct": ["~ 0 + x"], "wrong": ["~ x", "x ~ 0 + x"]},
}


@pytest.mark.parametrize(
    ("key", "answer", "status"),
    [(k, a, status) for k, by in CASES.items() for status, answers in by.items() for a in answers],
)
def test_status(key, answer, status):
    assert Formula(key).judge(answer).status == status


@pytest.mark.parametrize("text", CASES)
def test_a_key_accepts_its_own_text_after_a_trip_through_json(text):
    key = Formula(text, where={"u": "v - 6", "k": ["a", "b"]})
    restored = Key.from_data(json.loads(json.dumps(key.to_data())))
    assert restored == key
    assert restored.judge(key.text).status == "correct"


def test_the_form_is_the_same_for_every_formula():
    assert Formula(GROUPS).form == Formula(QUADRATIC).form == Form("formula")
    assert Form("formula").read("a ~ bs(b, knots = 70) + relevel(c, 'd')").status == "unmarked"


def test_where_declares_a_factor_or_an_indicator():
    key = Formula("y ~ x * diet + s", where={"diet": ["a", "b", "c"], "s": [0, 1]})
    assert key.judge("y ~ factor(s) + factor(diet) * x").status == "correct"
    assert key.judge("y ~ diet / x + s").status == "wrong-form"


def test_where_may_center_on_the_mean_and_carry_a_knot():
    key = Formula("y ~ z + I(z^2)", where={"z": "x - mean(x)"})
    assert key.judge("y ~ poly(scale(x, scale = FALSE), 2, raw = TRUE)").status == "correct"
    key = Formula("y ~ bs(z, knots = 30)", where={"z": "x - 50"})
    assert key.judge("y ~ bs(x, knots = 80)").status == "correct"


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        ("y ~ x + x^2", "formula-caret"),
        ("y ~ x + (x)**2", "formula-caret"),
        ("y ~ x + x:x", "self-interaction"),
        ("y ~ x + I(x)^2", "caret-outside-I"),
        ("y ~ I(x + x^2)", "one-I-round-everything"),
        ("y ~ x + I(x^2) - 1", "intercept-removed"),
        ("~ x + I(x^2)", "no-response"),
        ("y ~ x", "term-dropped"),
    ],
)
def test_general_traps_are_named_without_being_listed(answer, mistake):
    assert Formula(QUADRATIC).judge(answer).mistake == mistake


def test_mistakes_with_the_same_columns_are_told_apart_by_how_they_are_written():
    wrong = {"caret": "y ~ x + x^2", "star": "y ~ x*x", "line": "y ~ x", "bare": "y ~ I(x^2)"}
    mistakes = [Mistake(name, f"About {name}.", Formula(text)) for name, text in wrong.items()]
    answers = {"caret": "y~x^2", "star": "y~x+x:x", "line": "y~1+I(x)", "bare": "y~I(x*x)"}
    for name, answer in answers.items():
        verdict = Formula(QUADRATIC).judge(answer, mistakes)
        assert (verdict.mistake, verdict.message) == (name, f"About {name}.")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("y ~ x^2 + I(x^2)", "one part does nothing"),
        ("y ~ poly(x, 2)", "orthogonal"),
        ("y ~ x + poly(x, 2)", "repeat"),
        ("y ~ x + I((x - 3)^2)", "center"),
        ("y ~ x + i(x^2)", "Did you mean `I()`"),
        ("y ~ x", "needs more"),
        ("y ~ poly(x, 3)", "more columns"),
    ],
)
def test_the_message_says_what_to_change(answer, words):
    assert words in Formula(QUADRATIC).judge(answer).message


@pytest.mark.parametrize(
    ("text", "where", "cause"),
    [
        ("y ~ i(x)", None, "function"),
        (7, None, "text such as"),
        ("y ~ I(g == 'a')", None, "List the levels"),
        ("y ~ log(-x^2)", None, "too few values"),
        ("y ~ poly(x, 9) * poly(w, 9)", None, "100 columns"),
    ],
)
def test_a_faulty_key_is_refused_when_it_is_made(text, where, cause):
    with pytest.raises(ValueError, match=cause):
        Formula(text, where)


NUMBERS = ["0", "1", "2", "3", "0.5", "1e300", "1e400", "Inf", "pi", "T", "TRUE", "c(1, 3)"]
ATOMS = st.sampled_from(["x", "x", "x", "y", "origin", "'<b>'", "`<b>`", *NUMBERS])
BASES = ["I", "poly", "bs", "ns", "cut", "factor", "relevel", "scale", "offset", "cbind"]
HELPERS = ["log", "sqrt", "c", "seq", "pmax", "ifelse", "round", "quantile", "mean", "sd", "range"]
FUNCTIONS = st.sampled_from([*BASES, *HELPERS, "`<b>`"])
NAMED = st.sampled_from(
    [""] * 8
    + [f"{name} = " for name in ("degree", "raw", "df", "knots", "labels", "levels", "by", "`<b>`")]
)
OPERATORS = st.sampled_from(["+", "-", "*", "/", ":", "^", "%in%", ">", "==", "&"])


def grow(part):
    arguments = st.lists(st.builds(str.__add__, NAMED, part), max_size=3).map(", ".join)
    return st.one_of(
        st.builds("({} {} {})".format, part, OPERATORS, part),
        st.builds("{}({})".format, FUNCTIONS, arguments),
        st.builds("{}(x, {})".format, FUNCTIONS, arguments),
        st.builds("-{}".format, part),
    )


EXPRESSIONS = st.recursive(ATOMS, grow, max_leaves=6)


@pytest.mark.filterwarnings("error")
@given(st.just("y") | EXPRESSIONS, EXPRESSIONS)
def test_any_formula_gets_a_verdict_that_the_visible_check_foresees(response, terms):
    key, answer = Formula("y ~ poly(x, 2) + origin"), f"{response} ~ {terms}"
    verdict = key.judge(answer)
    assert (verdict.status == "unreadable") == (key.form.read(answer).status == "unreadable")
    assert "<b>" not in verdict.message


@given(st.permutations(["x", "I(x^2)", "w", "w:x", "1"]), st.sampled_from(["+", " + ", "\n+"]))
def test_order_and_spacing_do_not_matter(terms, plus):
    assert Formula("y ~ x*w + I(x^2)").judge("y~" + plus.join(terms)).status == "correct"


def test_swapped_sides_are_told_of_the_response_even_if_they_cannot_be_computed():
    key = Formula("cost ~ ns(mileage, knots = c(30, 40, 50, 60))")
    assert "response" in key.judge("mileage ~ ns(cost, knots = c(30, 40, 50, 60))").message
