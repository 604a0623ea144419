"""No text, object or JSON makes judging raise, hang or run typed code."""

import itertools
import subprocess
import sys
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from polytutor.checking import Key, guard
from tests.checking.hostile import PAIRS, TAGS, WORDS, check_answer, check_captured

pytestmark = pytest.mark.filterwarnings("error")

texts = st.text() | st.lists(st.sampled_from(WORDS), max_size=12).map("".join)
jsons = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.sampled_from(TAGS),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(TAGS), inner, max_size=2)
    ),
    max_leaves=10,
)


@given(texts)
def test_any_text(text):
    for pair in PAIRS:
        check_answer(pair, text)


@given(jsons)
def test_any_json(data):
    for pair in PAIRS:
        check_captured(pair, data)


def refuse(*arguments):
    raise SystemExit


def spin(*arguments):
    while True:
        pass


def made_of(base, method, names=("repr", "str", "float", "len", "iter", "eq", "bool", "getattr")):
    return type("Odd", (base,), {f"__{name}__": method for name in names})


def nested(depth):
    value = [0.35]
    for _ in range(depth):
        value = [value, value]
    return value


def circular():
    value = []
    value.append(value)
    return value


def shared_tower():
    value = sp.Symbol("x")
    for _ in range(60):
        value = sp.Add(value, value, evaluate=False)
    return value


class Endless(Sequence):
    def __len__(self):
        return 2

    def __getitem__(self, place):
        return 0


OBJECTS = {
    "always equal": lambda: made_of(object, lambda *_: True, ["eq", "le", "ge", "contains"])(),
    "raising object": lambda: made_of(object, refuse)(),
    "raising float": lambda: made_of(float, refuse)(7),
    "raising list": lambda: made_of(list, refuse)([7]),
    "raising text": lambda: made_of(str, refuse)("?"),
    "raising class": lambda: type("Odd", (), {"__class__": property(refuse)})(),
    "raising call": lambda: made_of(object, refuse, ["call", "getattr"])(),
    "spinning float": lambda: made_of(float, spin, ["float"])(7),
    "spinning list": lambda: made_of(list, spin, ["iter"])([7]),
    "endless sequence": Endless,
    "endless iterator": itertools.count,
    "huge range": lambda: range(10**30),
    "huge integer": lambda: 1 << 10**7,
    "huge fraction": lambda: Fraction(1, 1 << 10**6),
    "huge decimal": lambda: Decimal("1e999999999"),
    "huge array": lambda: np.broadcast_to(1.0, (10**6, 10**6)),
    "huge empty array": lambda: np.empty((10**12, 0)),
    "huge text": lambda: "1" * 10**7,
    "huge sparse matrix": lambda: sp.SparseMatrix(10**6, 10**6, {}),
    "huge power": lambda: sp.Pow(9, 10**30, evaluate=False),
    "huge float": lambda: sp.Float(10) ** 10**9,
    "shared tower": shared_tower,
    "deep list": lambda: nested(5000),
    "circular list": circular,
    "class": lambda: dict,
    "module": lambda: np,
}


@pytest.mark.parametrize("name", OBJECTS)
def test_no_odd_object_earns_a_mark(name, monkeypatch):
    monkeypatch.setattr(guard, "CPU_SECONDS", 0.05)
    answer = OBJECTS[name]()
    credits = [check_answer(pair, answer).credit for pair in PAIRS]
    assert not any(credits)


@pytest.mark.parametrize(
    "captured",
    [nested(500), [[1] * 20_000] * 20_000, 10**5000, ["9^9^9"] * 9999, "1 " * 10**6, ["("] * 10**6],
    ids=range(6),
)
def test_no_huge_json_earns_a_mark(captured):
    for wrapped in captured, {"outputs": [captured] * 2}, {"drawn": [[captured] * 2] * 400}:
        assert not any(check_captured(pair, wrapped).credit for pair in PAIRS)


def test_typed_code_is_not_run(tmp_path):
    trace = tmp_path / "ran"
    code = f"__import__('pathlib').Path({str(trace)!r}).touch()"
    for pair, text in itertools.product(PAIRS, [code, f"y ~ I({code})", sp.Symbol(code)]):
        assert check_answer(pair, text).credit == 0
    assert not trace.exists()


def test_every_kind_survives_storage_and_an_unknown_kind_is_named():
    assert all(Key.from_data(key.to_data()) == key for key, _ in PAIRS)
    with pytest.raises(ValueError, match="'hologram'"):
        Key.from_data({"kind": "hologram"})


def test_judging_text_loads_no_heavy_library():
    code = (
        "import sys; from polytutor.checking import Expression, Number, Plot, Range\n"
        "Number(1).judge('2/2 + 0'); Range(0, 1).judge([0, 2]); Expression('x').judge('2x')\n"
        "Plot([([0, 1], [0, 1])]).judge(object())\n"
        "print({'sympy', 'pandas', 'matplotlib', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
