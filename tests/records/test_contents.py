"""A value's checksum follows what it holds, and stays put when the value is only looked at."""

import pytest

from polytutor.checking.question import run_source
from polytutor.records.contents import checksum

TABLE = "pd.DataFrame({'x': [1, 2, 3, 5], 'y': [2.0, 1, 4, 9], 'g': list('abab')})"


@pytest.mark.parametrize(
    ("made", "look", "change"),
    [
        (TABLE, "it.groupby('g').mean(); it.loc[2]; it._repr_html_()", "it.loc[0, 'g'] = 'b'"),
        (TABLE, "it.x; it.values; it.T", "it.columns = ['y', 'x', 'g']"),
        (f"{TABLE}.set_index(['g', 'x'])", "it.loc['a']", "it.sort_index(inplace=True)"),
        (
            f"{TABLE}.astype({{'g': 'category'}})",
            "it.g.value_counts()",
            "it['g'] = it.g.cat.reorder_categories(['b', 'a'])",
        ),
        ("np.eye(4)[::2].T", "it.sum()", "it[0, 0] = 2"),
        ("np.asfortranarray(np.eye(4)[:2])", "it.sum()", "it[0, 0] = 2"),
        ("np.random.default_rng(1)", "repr(it)", "it.normal()"),
        ("sp.Matrix([sp.Symbol('x'), 0.5])", "it.T * it", "it[1] = 2"),
        (f"[pt.fit_formula('y ~ x', {TABLE}), 1]", "it[0].summary(); it[0].aic", "it[1] = 2"),
        ("[pt.Polynomial([1, 2, 3]), 1]", "it[0].turning_points()", "it[1] = 2"),
        ("[(n for n in [1]), lambda: 0, np.linalg, 1]", "len(it)", "it[-1] = 2"),
        ("[]; it.append(it)", "len(it)", "it.append(1)"),
        ("plt.Figure().add_subplot()", "it.figure.draw_without_rendering()", "it.plot([1])"),
        ("plt.Figure().add_subplot()", "it.get_xticklabels()", "it.set_xlabel('x')"),
    ],
)
def test_only_a_change_changes_the_checksum(made, look, change):
    variables = run_source(f"it = {made}")
    before = checksum(variables["it"])
    exec(look, variables)
    assert checksum(variables["it"]) == before
    exec(change, variables)
    assert checksum(variables["it"]) != before
