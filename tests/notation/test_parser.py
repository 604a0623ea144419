from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytutor.notation import Unreadable, parse_formula
from polytutor.notation.arithmetic import evaluate, multiplied_out
from polytutor.notation.decimals import decimal_text, exact, tidy_number
from polytutor.notation.spelling import parse_maths
from polytutor.notation.tree import Argument, Binary, Call, Logical, Name, String, Unary


def bracketed(node):
    match node:
        case Binary(operator, left, right):
            return f"({bracketed(left)}{operator}{bracketed(right)})"
        case Unary(operator, operand):
            return f"({operator}{bracketed(operand)})"
    return node.name


# The precedence is that of R's ?Syntax.
@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a + b*c:d", "(a+(b*(c:d)))"),
        ("a/b %in% c:d", "(a/(b%in%(c:d)))"),
        ("-a:b", "((-a):b)"),
        ("-a**b^-c", "(-(a^(b^(-c))))"),
        ("a - b - c", "((a-b)-c)"),
        ("!a > b & c | d", "(((!(a>b))&c)|d)"),
        (". - `my x` + x.1", "((.-my x)+x.1)"),
    ],
)
def test_operators_bind_as_in_r(text, meaning):
    assert bracketed(parse_formula(f"y ~ {text}").terms) == meaning


def test_arguments_keep_their_names_and_order():
    arguments = Argument(None, Name("T")), Argument("raw", Logical(True, "T"))
    expected = Call("poly", (*arguments, Argument("a", String("b"))))
    assert parse_formula("~ stats::poly(T, raw = T, a = 'b')").terms == expected


@pytest.mark.parametrize(
    "text",
    ["fit <- lm(y ~ x, data = d)", "summary(glm(data=d, formula=y~x))", "ols('y~x', data=d)"],
)
def test_the_formula_is_taken_out_of_a_call(text):
    formula = parse_formula(text)
    assert (formula.response, formula.terms) == (Name("y"), Name("x"))
    assert formula.options == (Argument("data", Name("d")),)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y = x", "no `~`"),
        ("y ~ (a ~ b)", "more than one"),
        ("y ~ I(x^2", "never closed"),
        ("y ~ x +", "stops in the middle"),
        ("y ~ I(2x)", "operator"),
        ("y ~ x²", "superscripts"),
        ("y ~ x − 1", "keyboard"),
        ("y ~ " + "x" * 2000, "2,000 characters"),
        ("y ~ " + "(" * 21 + "x" + ")" * 21, "20 deep"),
        ("y ~ " + "-" * 200 + "x", "120 operations"),
        ("y ~ I(1e999999999)", "500 digits"),
    ],
)
def test_a_refusal_names_its_cause(text, words):
    with pytest.raises(Unreadable, match=words):
        parse_formula(text)


arithmetic = st.recursive(
    st.sampled_from(["x", "N1", "N2", "N7"]),
    lambda inner: (
        st.tuples(inner, st.sampled_from(["+", "-", "*", "*-"]), inner).map("".join)
        | inner.map("({})".format)
        | inner.map("({})**2/N2".format)
    ),
    max_leaves=6,
)


@given(arithmetic, st.integers(-3, 3))
def test_arithmetic_agrees_with_python(source, x):
    expected = eval(source, {"x": Fraction(x), **{f"N{n}": Fraction(n) for n in (1, 2, 7)}})
    tree = parse_maths(source.replace("N", ""), ["x"])
    assert sum(c * x ** len(m) for m, c in multiplied_out(tree).items()) == expected
    assert evaluate(tree, {"x": float(x)}) == pytest.approx(expected)


@given(st.decimals(-(10**6), 10**6, places=6))
def test_a_decimal_is_shown_as_it_was_typed(value):
    assert Fraction(decimal_text(exact(float(value)))) == value
    assert Fraction(tidy_number(float(value))) == value
