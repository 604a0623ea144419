"""A sympy expression written in our grammar, without asking sympy to evaluate any of it."""

from typing import Any

from polytutor.notation.limits import MAX_DIGITS, MAX_LENGTH

_FUNCTIONS = {"exp": "exp", "log": "log", "Abs": "abs"}
_CONSTANTS = {"Pi": "pi", "Exp1": "exp(1)"}


def sympy_text(expression: Any) -> str:
    """The expression as text that keeps its form; ValueError if the grammar has no words for it.

    >>> import sympy as sp
    >>> b1, b2 = sp.symbols("b1 b2")
    >>> sympy_text(-b1 / (2 * b2))
    '-b1/(2*b2)'
    """
    text = _written(expression)
    # Checked at every level, since a small expression can share one large part many times over.
    if len(text) > MAX_LENGTH:
        raise ValueError("The expression is too long.")
    return text


def _written(expression: Any) -> str:
    kind = type(expression).__name__
    if expression.is_Symbol:
        return str(expression.name)
    if expression.is_Rational and max(abs(expression.p), expression.q) < 10**MAX_DIGITS:
        return str(expression.p) if expression.q == 1 else f"{expression.p}/{expression.q}"
    if expression.is_Float or kind == "ComplexRootOf":
        return repr(float(expression))
    if expression.is_Add:
        terms = sorted((_degree(term), sympy_text(term)) for term in expression.args)
        return " + ".join(text for _, text in terms).replace("+ -", "- ")
    if expression.is_Mul:
        return _product(expression.args)
    if expression.is_Pow:
        return "^".join(map(_bracketed, expression.args))
    if kind == "UnevaluatedExpr":
        return _bracketed(expression.args[0])
    if kind in _FUNCTIONS and len(expression.args) == 1:
        return f"{_FUNCTIONS[kind]}({sympy_text(expression.args[0])})"
    if kind in _CONSTANTS:
        return _CONSTANTS[kind]
    raise ValueError(f"A sympy {kind} cannot be read.")


def _degree(term: Any) -> int:
    """Roughly the degree of a term, so that a sum is written with its constant first."""
    factors = [each for each in (term.args if term.is_Mul else [term]) if not each.is_Number]
    return sum(int(each.exp) if each.is_Pow and each.exp.is_Integer else 1 for each in factors)


def _bracketed(expression: Any) -> str:
    text = sympy_text(expression)
    return text if text.replace(".", "").isalnum() else f"({text})"


def _product(factors: tuple[Any, ...]) -> str:
    above, below = [], []
    for factor in factors:
        if factor.is_Rational:
            top, _, bottom = sympy_text(factor).partition("/")
            above += [top] * (top != "1")
            below += [bottom] * bool(bottom)
        elif factor.is_Pow and factor.exp == -1:
            below.append(_bracketed(factor.base))
        else:
            above.append(_bracketed(factor) if factor.is_Add else sympy_text(factor))
    text = "*".join(above) or "1"
    if text.startswith("-1*"):
        text = "-" + text.removeprefix("-1*")
    if len(below) > 1:
        return f"{text}/({'*'.join(below)})"
    return "/".join([text, *below])
