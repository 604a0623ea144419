"""An exercise's numbers written into its prose and into its code."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from inspect import cleandoc
from numbers import Real
from typing import Any

import jinja2
import numpy as np

from polytutor.algebra.exact import Exact
from polytutor.errors import InputError

_CODE_OR_MATHS = re.compile(r"(```.*?```|`[^`]*`)|\$\$[^$]+\$\$|\$(?:(?!\n\n)[^$])+\$", re.S)


def fill(template: str, values: Mapping[str, Any]) -> str:
    """The template with each `<<expression>>` worked out; braces are left to LaTeX.

    >>> fill("from <<a>> to <<a + 0.2>>, or $x^{<<n>>}$", {"a": 0.1, "n": 10})
    'from 0.1 to 0.3, or $x^{10}$'
    >>> fill("at <<-c>>", {"c": 3})
    'at -3'
    >>> fill("falls by <<amount(1000 * b)>> dollars", {"b": -1.08})
    'falls by 1,080 dollars'
    >>> fill("It starts at\\n<<n>>. Go on.", {"n": 1})
    'It starts at 1. Go on.'
    """
    text = _compiled(template).render(values) if "<" in template else cleandoc(template)
    # A sentence that ends in the value 1, at the start of a line, would begin a numbered list.
    text = re.sub(r"(?<=[^\s:])\n(?=1\. )", " ", text)
    # Maths stays on one line, or the `>` that quotes the next line would be typeset as a sign.
    return _CODE_OR_MATHS.sub(lambda m: m[1] or m[0].replace("\n", " "), text)


def assignments(givens: Mapping[str, Any]) -> str:
    """Python source that binds the givens, single numbers together on the first line.

    >>> print(assignments({"b1": 0.6, "xs": np.array([1, 2]), "c": 3.0}))
    b1, c = 0.6, 3
    xs = np.array([1, 2])
    """
    numbers = {name: value for name, value in givens.items() if isinstance(value, Real)}
    lines = [f"{name} = {literal(value)}" for name, value in givens.items() if name not in numbers]
    if numbers:
        lines.insert(0, f"{', '.join(numbers)} = {', '.join(map(literal, numbers.values()))}")
    return "\n".join(lines)


def literal(value: Any) -> str:
    """Python source for a given: a number, text, or a list, array or dict of them."""
    match value:
        case bool() | None:
            return repr(value)
        case str():
            return repr(str(value))
        case Real():
            return _prose(value)
        case np.ndarray():
            return f"np.array({literal(value.tolist())})"
        case list() | tuple():
            return f"[{', '.join(map(literal, value))}]"
        case dict():
            return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    raise InputError(f"A given must be a number, text, list, array or dict, not {value!r}.")


def as_shown(value: Any) -> Any:
    """A given as its literal reads back, so that a stored paper has the very same one.

    >>> as_shown({"b": (0.1 + 0.2, 6 / 2)})
    {'b': [0.3, 3]}
    """
    match value:
        case bool() | np.bool_():
            return bool(value)
        case Real():
            # Twelve figures drop the residue of float arithmetic, in 0.1 + 0.2 or in a zero.
            number = float(f"{float(value):.12g}") if abs(float(value)) >= 1e-12 else 0.0
            return int(number) if number.is_integer() else number
        case np.ndarray():
            return np.array(as_shown(value.tolist()))
        case list() | tuple():
            return [as_shown(each) for each in value]
        case dict():
            return {key: as_shown(each) for key, each in value.items()}
    return value


def _prose(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(map(_prose, value))
    if isinstance(value, Real) and not isinstance(value, bool):
        return np.format_float_positional(as_shown(value), 12, fractional=False, trim="-")
    return str(value)


def _poly(coefficients: Sequence[float], variable: str = "x") -> str:
    from polytutor.algebra.typeset import LATEX  # which loads sympy

    return LATEX.polynomial([Exact(_prose(b)) for b in coefficients], variable)


def _signed(number: float) -> str:
    return f"{'-' if number < 0 else '+'} {_prose(abs(number))}"


def _bracketed(number: float) -> str:
    return f"({_prose(number)})" if number < 0 else _prose(number)


def _amount(number: float) -> str:
    """The size of a number, with commas between its thousands."""
    return f"{as_shown(abs(number)):,}"


def _evaluate(coefficients: Sequence[float], x: Any) -> Any:
    return sum(b * x**power for power, b in enumerate(coefficients))


def _substituted(coefficients: Sequence[float], x: float) -> str:
    constant, *rest = coefficients
    terms = [f"{_signed(b)}({_prose(x**power)})" for power, b in enumerate(rest, 1) if b]
    return " ".join([_prose(constant), *terms])


def _table(rows: Mapping[str, Sequence[Any]]) -> str:
    lines = [f"| {label} | {' | '.join(map(_prose, row))} |" for label, row in rows.items()]
    lines.insert(1, "|:--|" + "--:|" * len(next(iter(rows.values()))))
    return "\n".join(lines)


_ENVIRONMENT = jinja2.Environment(
    "<%", "%>", "<<", ">>", "<#", "#>", undefined=jinja2.StrictUndefined, finalize=_prose
)
_ENVIRONMENT.globals.update(
    poly=_poly,
    signed=_signed,
    bracketed=_bracketed,
    amount=_amount,
    evaluate=_evaluate,
    substituted=_substituted,
    table=_table,
)


@cache
def _compiled(template: str) -> jinja2.Template:
    # Jinja would take the minus of <<-c>> for an order to strip spaces, and silently drop it.
    return _ENVIRONMENT.from_string(cleandoc(template).replace("<<-", "<< -"))
