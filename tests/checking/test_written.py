"""Figures in a written answer, on the service-cost model 2 + 0.6x - 0.05x², worked by hand."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytutor.checking import Key, Written
from polytutor.checking.quoted import Expected, Misreading, figures_in

COEFFICIENT = Misreading("linear-coefficient-as-effect", 600, "the coefficient, not the change")
KEY = Written(
    "The first step adds 450 dollars, and the last adds 150.",
    ["says that the effect varies", "gives the first step"],
    [Expected("the first step", [450], [COEFFICIENT], scale=1000)],
    given=[2, 0.6, 0.05, 600],
)
WORDS = "On average, going up by one point changes the cost by"


@pytest.mark.parametrize(
    "figure", ["$450", "450 dollars", "0.45", "0.45 thousand", "$0.45k", "0,45", r"\$450.00", "451"]
)
def test_a_right_figure_is_confirmed_in_any_spelling(figure):
    verdict = KEY.judge(f"{WORDS} {figure}.")
    assert "is the first step." in verdict.message
    assert [sign for sign in "✓✗?○" if sign in verdict.message] == ["✓"]
    assert (verdict.status, verdict.credit) == ("unmarked", 0)


def test_a_known_misreading_is_named():
    verdict = KEY.judge(f"{WORDS} $600.")
    assert "✗ `$600` is the coefficient, not the change." in verdict.message
    assert verdict.mistake == "linear-coefficient-as-effect"


def test_quoting_the_wrong_figure_to_correct_it_is_no_mistake():
    assert KEY.judge(f"{WORDS} $450, not $600.").mistake is None


def test_the_models_units_taken_for_dollars_are_named():
    assert "1,000 times too small" in KEY.judge(f"{WORDS} $0.45.").message


def test_a_figure_from_nowhere_is_queried_without_giving_the_right_one():
    message = KEY.judge(f"{WORDS} $520 from score 1 to 2, and later by 150.").message
    assert "so check: `$520`." in message
    assert "Missing: a figure for the first step." in message
    assert "450" not in message


def test_one_word_is_told_that_it_is_no_answer():
    assert "too short" in KEY.judge("banana").message


def test_the_key_survives_being_stored():
    assert Key.from_data(json.loads(json.dumps(KEY.to_data()))) == KEY


@given(st.integers(1, 10**9), st.integers(0, 99))
def test_money_is_read_as_written(dollars, cents):
    (figure,) = figures_in(f"It costs ${dollars:,}.{cents:02}, or so.")
    assert figure.value == pytest.approx(dollars + cents / 100)


@given(st.text("0123456789.,e+-$%km <>`\\"))
def test_any_text_is_judged_and_stays_text(text):
    verdict = KEY.judge(f"word {text}")
    assert verdict.status == "unmarked"
    assert "<" not in verdict.message
