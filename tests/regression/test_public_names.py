"""What tab completion offers on a fit, and on the other results, is documented and typed."""

import inspect
import re
from functools import cached_property
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
import pytest
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

import polytutor as pt
from polytutor.regression.result import Fit

TABLE = {"x": np.arange(8.0), "y": np.array([1, 3, 2, 5, 4, 4, 7, 9.0])}
FITS = [pt.fit(*TABLE.values()), pt.fit_formula("y ~ x", TABLE)]
RESULTS = [
    *FITS,
    FITS[0].confidence_interval(),
    FITS[1].curve(),
    FITS[1].drop1(),
    pt.compare(*FITS),
    pt.compare_degrees(*TABLE.values()),
    pt.cross_validate(*TABLE.values(), [1], 4),
    pt.cross_validate_formulas(["y ~ x"], TABLE, 4),
]
FUNCTIONS = "fit fit_formula compare compare_degrees cross_validate cross_validate_formulas analyze"
# The names that annotations in quotes refer to.
DEFERRED = vars(inspect.getmodule(Fit)) | {"pd": pd, "Axes": Axes, "Polynomial": pt.Polynomial}
for alias in ("Table", "NewData"):
    DEFERRED[alias] = eval(DEFERRED[alias], DEFERRED)


def public_names(result):
    return [name for name in dir(result) if not name.startswith("_")]


def holds_any(hint):
    if hint in get_args(ArrayLike):
        return False
    parts = get_args(hint)[1:] if get_origin(hint) is np.ndarray else get_args(hint)
    return hint is Any or any(map(holds_any, parts))


def check_function(function):
    hints = get_type_hints(function, localns=DEFERRED)
    assert function.__doc__, function
    assert set(hints) == {*inspect.signature(function).parameters, "return"} - {"self"}, function
    assert not any(map(holds_any, hints.values())), function


@pytest.mark.parametrize("name", FUNCTIONS.split())
def test_a_function_has_a_docstring_and_real_types(name):
    check_function(getattr(pt, name))


@pytest.mark.parametrize("result", RESULTS, ids=lambda result: type(result).__name__)
def test_each_name_of_a_result_has_a_docstring_and_real_types(result):
    kind = type(result)
    for name in public_names(result):
        match getattr(kind, name, None):
            case None:  # A field is described by its class.
                assert f"`{name}`" in kind.__doc__
                assert not holds_any(get_type_hints(kind, localns=DEFERRED)[name]), name
            case property(fget=function) | cached_property(func=function) | function:
                check_function(function)


@pytest.mark.parametrize("fit", FITS, ids=["fit", "fit_formula"])
def test_a_fit_offers_no_name_that_the_manual_lacks(fit):
    manual = (Path(__file__).parents[2] / "docs" / "regression.md").read_text(encoding="utf-8")
    assert set(public_names(fit)) <= set(re.findall(r"[`.](\w+)", manual))
