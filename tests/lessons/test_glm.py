"""The claims of the GLM lesson, and its exercises answered as students answer them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from polytutor import lessons
from polytutor.checking.vetting import renumber
from tests.lessons.answering import outcome
from tests.lessons.r_results import R
from tests.lessons.shown import run_shown
from tests.regression.references import ORACLE, agree

LOGISTIC = ORACLE["glm"]["wage_logit_raw_4"]["predict"]
AT_70, AT_80 = (LOGISTIC["new"]["age"].index(age) for age in (70, 80))
POISSON = ORACLE["glm"]["doctors_poisson_2"]


@pytest.fixture(scope="module")
def shown():
    return run_shown("glm")


def test_mapped_limits_agree_with_r_and_direct_ones_go_negative(shown):
    at_70 = [LOGISTIC[side][AT_70] for side in ("lower_2se", "upper_2se")]
    agree(shown["to_probability"](shown["link_limits"]), at_70)
    mapped, direct = (np.array(shown[name]) for name in ("mapped", "direct"))
    agree(mapped[1, -1], LOGISTIC["upper_2se"][AT_80])
    assert mapped[:, -1].round(2).tolist() == [0, 0.73]
    assert direct.min() < 0 < mapped.min() < mapped.max() < 1
    assert np.ptp(direct[:, -1]) < 1e-5
    assert LOGISTIC["link_se"][AT_80] > 8


def test_statsmodels_and_the_helper_give_rs_95_percent_limits(shown):
    ours = shown["logistic"].confidence_interval([70, 80])
    assert_allclose(shown["limits"].T, [ours.lower, ours.upper], atol=1e-4)
    agree(ours.upper, [LOGISTIC["upper_95_normal"][at] for at in (AT_70, AT_80)])


def test_the_profile_likelihood_rejects_the_mapped_limit_at_80(shown):
    agree([shown["extra_deviance"](chance) for chance in (0.73, 0.018)], R["extra_deviance"])
    assert round(R["profile_limit"][0], 3) == 0.018


def test_overdispersion_agrees_with_r(shown):
    agree([shown["dispersion"], shown["fading"].pearson_dispersion], R["dispersions"])
    agree([shown["smoking"], shown["smoking"].standard_error], R["quasi_smoker"])


def test_the_men_are_as_described(shown):
    ages, high = shown["ages"], shown["earns_high"]
    assert (high.sum(), ages[high].max(), np.sum(ages == 80)) == (79, 66, 4)
    assert np.polynomial.Polynomial.fit(ages, high.astype(float), 4)(80) < 0


def test_the_poisson_model_agrees_with_r_and_statsmodels(shown):
    for coefficients in shown["poisson"].coefficients, shown["counts"].params:
        agree(coefficients, POISSON["coef"])
    _, b1, b2, smoking = POISSON["coef"]
    assert (round(smoking, 4), round(np.exp(smoking), 2)) == (0.3545, 1.43)
    assert b2 < 0 < b1 + 2 * b2 * 80
    agree(shown["change"], 10 * b1 + b2 * (80**2 - 70**2))
    assert shown["tried"].aic > POISSON["aic"]
    non_smokers, smokers = shown["doctors"].query("age == 80").sort_values("smoker")["per_1000"]
    assert non_smokers > smokers


def by_calculator(eta):
    """A probability, from odds that were written down to 3 decimals."""
    odds = round(np.exp(eta), 3)
    return round(odds / (1 + odds), 3)


def chance_by_hand(b0, b1, b2, age):
    z = (age - 40) / 10
    eta = round(b0 + b1 * z + b2 * z * z, 3)
    return {"claim_log_odds": eta, "claim_chance": by_calculator(eta)}


def limits_by_hand(eta, se):
    return {"chance_limits": (by_calculator(eta - 2 * se), by_calculator(eta + 2 * se))}


def claims_by_hand(b0, b1, b2, b_city, x, insured):
    rate, ratio = round(np.exp(b0 + b1 * x + b2 * x * x + b_city), 3), round(np.exp(b_city), 2)
    return {"expected_claims": round(insured * rate), "city_percent": 100 * (ratio - 1)}


@pytest.mark.parametrize(
    ("slug", "by_hand"),
    [
        ("logit-to-chance", chance_by_hand),
        ("map-the-limits", limits_by_hand),
        ("read-the-poisson", claims_by_hand),
    ],
)
def test_rounding_the_exponential_on_the_way_costs_no_marks(slug, by_hand):
    exercise = next(e for e in lessons.load("glm").exercises if e.slug == slug)
    drawn = [renumber(exercise, str(seed)) for seed in range(15)]
    for question, givens in [(exercise.pose(), exercise.givens), *drawn]:
        answers = by_hand(**{name: givens[name] for name in exercise.givens})
        verdicts = question.mark(question.capture(answers)).verdicts
        assert {verdicts[name].status for name in answers} == {"correct"}


FITTED = "pt.fit(x, y, 2, family='binomial')"
BAND = (
    f"(lambda eta: plt.plot(logit_ages, 1 / (1 + np.exp(-np.c_[eta - {{0}} * eta.standard_error, "
    f"eta + {{0}} * eta.standard_error]))))({FITTED}.predict_link(logit_ages))"
)


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("claim_log_odds", "-2 + 0.7 * 3 - 0.1 * 9", "correct"),
        ("claim_chance", "0.31", "correct"),
        ("claim_chance", "'31%'", "correct"),
        ("claim_chance", "0.449", "odds-as-probability"),
        ("chance_limits", "(0.01, 0.198)", "correct"),
        ("chance_limits", "(-0.025, 0.120)", "interval-on-probability-scale"),
        ("chance_limits", "(-4.6, -1.4)", "logit-not-inverted"),
        (
            "logit_limits",
            "lambda eta, se: [np.exp(v) / (1 + np.exp(v)) for v in (eta - 2*se, eta + 2*se)]",
            "correct",
        ),
        ("logit_band_plot", BAND.format(2), "correct"),
        ("logit_band_plot", BAND.format(1), "one-standard-error"),
        ("logit_band_plot", f"{FITTED}.plot(confidence=False)", "curve-without-limits"),
        ("logit_band_plot", BAND.format(1.96), "other-multiplier"),
        (
            "poisson_formula",
            "'glm(claims ~ poly(mileage, 2, raw = TRUE), family = poisson, offset = log(years))'",
            "correct",
        ),
        (
            "poisson_formula",
            "'claims ~ mileage + I(mileage^2) + offset(years)'",
            "offset-not-logged",
        ),
        ("expected_claims", "400 * np.exp(-1.8)", "correct"),
        ("city_percent", "'64.9%'", "correct"),
        ("expected_claims", "400 * 0.165", "correct"),
        ("city_percent", "100 * (1.65 - 1)", "correct"),
        ("city_percent", "50", "coefficient-as-percent"),
        (
            "rate_ratio",
            "sp.exp(b0 + b1*(x+1) + b2*(x+1)**2) / sp.exp(b0 + b1*x + b2*x**2)",
            "correct",
        ),
        ("rate_ratio", "'e^(b1 + b2(2x + 1))'", "correct"),
        ("claim_dispersion", "225 / 36", "correct"),
        ("quasi_t", "0.012 / (0.003 * 2.5)", "correct"),
        ("quasi_t", "4", "overdispersion-ignored"),
        ("rate_ratio", "'exp(b1)'", "log-link-factor-from-b1"),
    ],
)
def test_a_students_answer_is_accepted_or_diagnosed(name, code, expected):
    assert outcome("glm", name, code) == expected
