"""A user's table ends in a right answer, or in a message that names the cause."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import polytutor as pt
from polytutor.errors import InputError
from tests.lessons.r_results import R
from tests.regression.references import agree

pytestmark = pytest.mark.filterwarnings("error")


def trial(seed=0, groups="ab", each=30, curve=lambda x: 5 + 4 * x - 0.3 * x**2):
    """Parallel curves, each 2 above the one before."""
    random = np.random.RandomState(seed)
    x = random.uniform(0, 10, each * len(groups)).round(2)
    shift = 2 * np.repeat(np.arange(len(groups)), each)
    y = curve(x) + shift + random.normal(0, 1, len(x))
    return pd.DataFrame({"dose": x, "yield": y, "plot": np.repeat(list(groups), each)})


def analyze(table, **options):
    return pt.analyze(table, "dose", "yield", "plot", **options)


def test_the_answer_is_in_the_users_names_and_agrees_with_statsmodels():
    found = analyze(table := trial())
    model = smf.ols("Q('yield') ~ dose + I(dose**2) + plot", table).fit()
    assert found.fit.formula == "yield ~ poly(dose, 2) + plot"
    assert_allclose(found.gaps[["lower", "upper"]], [model.conf_int().loc["plot[T.b]"]])
    b0, _, b1, b2 = model.params
    assert f"yield = {b0:.4g} + {b1:.4g} × dose - {-b2:.4g} × dose²" in repr(found)
    assert f"peak at {-b1 / (2 * b2):.4g}" in repr(found)
    assert found.notes == []


def test_sound_tables_seldom_raise_a_caution_and_their_limits_hold():
    found = [analyze(trial(seed)) for seed in range(15)]
    assert sum(bool(each.notes) for each in found) <= 1
    middles = [each.gaps.iloc[len(each.gaps) // 2] for each in found]
    assert sum(gap["lower"] < 2 < gap["upper"] for gap in middles) >= 13


def test_large_amounts_are_written_out():
    table = trial()
    table["yield"] *= 1e5
    gap = smf.ols("Q('yield') ~ dose + I(dose**2) + plot", table).fit().params["plot[T.b]"]
    assert f" {gap:.0f} " in repr(analyze(table))


def test_a_simpler_model_that_nearly_ties_is_offered():
    simpler = "Try formula='yield ~ poly(dose, 2) + plot'"
    assert simpler in repr(analyze(trial(), formula="yield ~ poly(dose, 4) * plot"))
    assert "Try formula" not in repr(analyze(trial()))


def test_a_group_of_one_row_is_set_aside_and_the_others_are_compared():
    table = trial()
    found = analyze(pd.concat([table, table[:1].assign(plot="stray")]))
    assert "'stray'" in found.notes[0]
    pd.testing.assert_frame_equal(found.gaps, analyze(table).gaps)


def test_groups_that_do_not_differ_get_limits_round_zero():
    (gap,) = analyze(trial(groups="a", each=60).assign(plot=["a", "b"] * 30)).gaps.itertuples()
    assert gap.lower < 0 < gap.upper


def test_a_turn_that_the_data_barely_reach_is_called_unsure():
    found = analyze(trial(curve=lambda x: 9 * x - 0.47 * x**2))
    assert "(unsure)" in repr(found)
    assert "(unsure)" not in repr(analyze(trial()))


def test_groups_that_do_not_overlap_are_not_compared():
    table = trial()
    table.loc[table["plot"] == "b", "dose"] += 13
    found = analyze(table)
    assert found.gaps.empty
    assert "do not overlap" in found.notes[-1]


def test_groups_are_compared_only_inside_their_overlap():
    table = trial(groups="abc").query("plot != 'b' or dose > 6")
    ranges = table.groupby("plot")["dose"].agg(["min", "max"])
    for gap in analyze(table).gaps.itertuples():
        assert all(
            low <= gap.x <= high for low, high in ranges.loc[[gap.group, gap.from_group]].values
        )


@pytest.mark.parametrize(
    ("curve", "term"),
    [
        (lambda x: (x - 5) ** 4 / 8 - 3 * (x - 5) ** 2, "poly(dose, 4)"),
        (lambda x: 9 * np.sin(1.5 * x), "ns("),
    ],
)
def test_shapes_beyond_a_cubic_are_found(curve, term):
    assert term in analyze(trial(curve=curve, each=60)).fit.formula


@pytest.mark.parametrize("heading", ["Price ($) per unit ($)", "<b>`x</b>", "in"])
def test_any_heading_and_fifteen_groups_are_drawn(heading):
    table = trial(groups="abcdefghijklmno", each=8).rename(columns={"dose": heading})
    found = pt.analyze(table, heading, "yield", "plot")
    ax = found.plot()
    ax.figure.canvas.draw()
    assert len(ax.lines) == 15
    assert "<b>" not in found._repr_html_()
    plt.close("all")


def test_gaps_and_careless_spellings_are_handled_and_reported():
    table = trial()
    table.loc[3, "yield"], table.loc[4, "plot"] = np.nan, "A "
    found = pt.analyze(table, " Dose", "YIELD", "plot")
    assert found.fit.n == 59
    assert found.notes == [
        "1 of 60 rows were left out: 1 with no yield.",
        "In plot, these were read alike: 'A ' as 'a'.",
    ]


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", None])
def test_dates_become_days(form):
    dates = pd.Series(pd.date_range("2024-03-01", periods=60, freq="2D"))
    found = analyze(trial().assign(dose=dates.dt.strftime(form) if form else dates))
    assert list(found.fit._predictors["days since 2024-03-01"]) == list(range(0, 120, 2))


def test_a_response_of_two_labels_gets_a_logistic_curve():
    table = trial(each=100, curve=lambda x: (x - 5) / 3)
    table["yield"] = np.where(table["yield"] > 1, "Yes", "no")
    found = analyze(table)
    assert (found.fit.family, found.fit.y.mean()) == ("binomial", (table["yield"] == "Yes").mean())


def test_repeated_measures_are_pointed_out_and_then_allowed_for():
    table = pt.datasets.followed_seedlings(6, boost=1)
    assert "subject='plant'" in repr(pt.analyze(table, "week", "height", "feed"))
    formula = "height ~ poly(week, 2) * feed"
    found = pt.analyze(table, "week", "height", "feed", subject="plant", formula=formula)
    agree(found.gaps[["lower", "upper"]].iloc[-1], R["jackknife"])


@pytest.mark.parametrize(("column", "value"), [("yield", -999), ("dose", 750)])
def test_a_wild_value_is_named(column, value):
    table = trial()
    table.loc[7, column] = value
    assert f"{column} = {value}" in " ".join(analyze(table).notes)


def test_a_column_can_be_held_equal():
    table = trial().assign(rain=lambda t: (t["plot"] == "b") + np.sin(np.arange(60)))
    table["yield"] += 3 * table["rain"]
    assert "'rain'" in " ".join(analyze(table).notes)
    (gap,) = analyze(table, formula="yield ~ poly(dose, 2) + plot + rain").gaps.itertuples()
    model = smf.ols("Q('yield') ~ dose + I(dose**2) + plot + rain", table).fit()
    assert_allclose([gap.lower, gap.upper], model.conf_int().loc["plot[T.b]"])


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda t: t.rename(columns={"dose": "doses"}), {}, "Did you mean 'doses'"),
        (lambda t: t.assign(dose=["1,5", "lost", "2,5"] * 20), {}, "missing='lost'"),
        (lambda t: t.assign(dose=["01/02/2024", "03/04/2024"] * 30), {}, "day or the month"),
        (lambda t: t.assign(dose=["1 kg", "2 kg"] * 30), {}, "unit in the heading"),
        (lambda t: t.assign(dose=5), {}, "'dose' is 5 in every row"),
        (lambda t: t.assign(dose=np.nan), {}, "60 with no dose"),
        (lambda t: t.assign(plot=range(60)), {}, "60 different values"),
        (lambda t: t, {"formula": "yield ~ dose"}, "must use 'plot'"),
        (lambda t: t.assign(who=t["plot"]), {"subject": "who"}, "subject"),
    ],
)
def test_a_table_that_cannot_be_used_names_the_cause(change, options, cause):
    with pytest.raises(InputError, match=cause):
        analyze(change(trial()), **options)


def test_groups_do_not_overlap_through_rows_that_the_formula_cannot_use():
    table = trial().assign(rain=np.sin(np.arange(60)))
    table["rain"] = table["rain"].where((table["plot"] == "a") == (table["dose"] < 5))
    found = analyze(table, formula="yield ~ dose + plot + rain")
    assert found.gaps.empty
    assert f"{table['rain'].isna().sum()} with no rain" in found.notes[0]


def test_a_transformed_response_is_reported_under_its_own_name():
    table = trial().assign(**{"yield": lambda t: t["yield"] / 10})
    shown = repr(analyze(table, formula="log(yield) ~ poly(dose, 2) + plot"))
    assert "Mean log(yield)" in shown and "Gap in log(yield)" in shown
    assert "negative" not in shown
