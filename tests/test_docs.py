"""The examples in the manual run and give the values shown, and its links lead somewhere."""

import ast
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    page.name: examples
    for page in PAGES
    if (examples := re.findall(r"(?ms)^```python\n(.*?)^```$", page.read_text(encoding="utf-8")))
}


# A comment that starts with a value, as in `f.slope(2)  # 0.4: the tangent`, up to any colon.
CLAIM = re.compile(r"  # ((?:[-\d[({'\"]|True|False).*?)(?:: .*)?$")
VALUE = re.compile(r"True|False|nan|(?<![\w.])-?\d+(?:\.\d+)?(?:e-?\d+)?")


def values_in(text):
    return VALUE.findall(re.sub(r"- (?=\d)", "-", text.replace("−", "-").replace("NaN", "nan")))


def flattened(value):
    if isinstance(value, bool | np.bool_):
        return [str(value)]
    if isinstance(value, float | int | np.number):
        return [repr(float(value))]
    if isinstance(value, list | tuple | np.ndarray | pd.Series):
        return [each for entry in list(value) for each in flattened(entry)]
    return values_in(str(value))


def agrees(shown, actual):
    if not shown[-1].isdigit():
        return shown == actual
    return abs(Decimal(actual) - Decimal(shown)) <= Decimal(5).scaleb(
        Decimal(shown).as_tuple().exponent - 1
    )


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_run_and_give_the_values_shown(name, tmp_path, monkeypatch):
    import matplotlib.pyplot as plt

    monkeypatch.chdir(tmp_path)
    source = "\n".join(EXAMPLES[name])
    script = tmp_path / "examples.py"  # an exercise's solution is read from its file
    script.write_text(source, encoding="utf-8")
    names, lines = {"__name__": "examples"}, source.splitlines()
    for statement in ast.parse(source).body:
        line = lines[statement.end_lineno - 1]
        if isinstance(statement, ast.Expr) and (claim := CLAIM.search(line)):
            value = eval(compile(ast.Expression(statement.value), script, "eval"), names)
            shown, actual = values_in(claim[1]), flattened(value)
            assert len(shown) == len(actual), (line, value)
            assert all(map(agrees, shown, actual)), (line, value)
        else:
            exec(compile(ast.Module([statement], []), script, "exec"), names)
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r'(?:\]\(|src=")(?!https?:|#)([^)#"]+)', prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
