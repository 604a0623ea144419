"""An answer read as an R formula with no data at hand, and the traps in how it is written."""

import re
from collections.abc import Iterator

import numpy as np

from polytutor.algebra.design.coding import per_row
from polytutor.algebra.design.evaluator import Evaluator
from polytutor.algebra.design.frame import Frame
from polytutor.checking.formula_data import is_column
from polytutor.notation import Unreadable, parse_formula
from polytutor.notation.limits import check_size
from polytutor.notation.terms import deparse, expand, names_in
from polytutor.notation.tree import (
    Argument,
    Binary,
    Call,
    Group,
    ModelFormula,
    Name,
    Node,
    String,
    Unary,
    children,
)

TRAPS = {
    "formula-caret": (
        "Outside `I()`, `^` does not square: it crosses terms, and a term crossed with itself "
        "is only that term. R gives no warning."
    ),
    "caret-outside-I": (
        "Only what stands inside the brackets of `I()` is arithmetic. A `^` after them crosses "
        "the term with itself, which changes nothing."
    ),
    "self-interaction": (
        "Outside `I()`, `*` and `:` make interactions, and a term's interaction with itself is "
        "only that term."
    ),
    "one-I-round-everything": (
        "One `I()` makes one column, so everything added up inside it shares one coefficient."
    ),
}
_R_LINKS = {"gaussian": "identity", "binomial": "logit", "poisson": "log", "gamma": "inverse"}
_STAND_IN = np.linspace(1, 2, 23)
_OPERATORS = ("+", "-", "*", ":", "/", "^", "%in%")


@np.errstate(all="ignore")
def read_formula(text: str) -> ModelFormula:
    """The formula in the text; `Unreadable` if R would refuse it whatever the data."""
    check_size(text)
    text = re.sub(r"""(?m)#[^\n"'`]*$""", "", text).rstrip().removesuffix(";")
    # `d$y ~ d$x` is good R too, and makes the same columns as `y ~ x`.
    formula = parse_formula(re.sub(r"\b[A-Za-z][\w.]{0,30}\$(?=[A-Za-z])", "", text))
    if {".", "..."}.intersection(names_in(formula)):
        raise Unreadable("A dot depends on what else the data holds. Name each column.")
    nodes = [_quotable(node) for node in expand(formula).nodes]
    columns = ["name", *filter(is_column, names_in(*nodes))]
    evaluate = Evaluator(Frame(dict.fromkeys(columns, _STAND_IN)))
    for node in nodes:
        try:
            per_row(node, evaluate)
        except Unreadable:
            raise
        except ValueError:
            continue  # The stand-in data is at fault, as when a knot lies outside it.
    return formula


def offsets(formula: ModelFormula) -> tuple[Argument, ...]:
    """The offsets that are given as arguments of the call around the formula."""
    return tuple(option for option in formula.options if option.name == "offset")


def fits_family(formula: ModelFormula, family: str) -> bool:
    """Whether any `lm` or `glm` around the formula fits this family, written as in R."""
    if not formula.fitted_by:
        return True
    options = formula.options if formula.fitted_by == "glm" else ()
    named = [deparse(option.value) for option in options if option.name == "family"]
    unnamed = [deparse(option.value) for option in options if option.name is None]
    return _family_and_link([*named, *unnamed, "gaussian"][0]) == _family_and_link(family)


def _family_and_link(text: str) -> list[str]:
    family, *link = [word for word in re.findall(r"\w+", text.lower()) if word != "link"] or [""]
    return [family, *(link or [_R_LINKS.get(family.removeprefix("quasi"), "")])]


def _quotable(node: Node) -> Node:
    """The node with no typed text that a message could not quote."""
    match node:
        case Name(name) if is_column(name):
            return Name(_word(name))
        case String():
            return String("text")
        case Group(inner):
            return Group(_quotable(inner))
        case Unary(operator, operand):
            return Unary(operator, _quotable(operand))
        case Binary(operator, left, right):
            return Binary(operator, _quotable(left), _quotable(right))
        case Call(function, arguments):
            kept = (Argument(a.name and _word(a.name), _quotable(a.value)) for a in arguments)
            return Call(_word(function), tuple(kept))
    return node


def _word(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z][A-Za-z0-9._]{0,14}", name) else "name"


def trap_in(formula: ModelFormula) -> str | None:
    """The first place where a formula operator was taken for arithmetic, or the reverse."""
    for node in _outside_calls(formula.terms):
        match node:
            case Binary("^", base, _) if len(variables := _variables(base)) == 1:
                is_protected = variables.pop().startswith("I(")
                return "caret-outside-I" if is_protected else "formula-caret"
            case Binary("*" | ":", left, right) if len(_variables(node)) == 1:
                if _variables(left) == _variables(right):
                    return "self-interaction"
            case Call("I", (Argument(_, Binary("+", left, right)),)):
                if names_in(left) and names_in(right):
                    return "one-I-round-everything"
    return None


def _outside_calls(node: Node) -> Iterator[Node]:
    yield node
    if _is_operation(node):
        for child in children(node):
            yield from _outside_calls(child)


def _is_operation(node: Node) -> bool:
    return isinstance(node, Group) or getattr(node, "operator", None) in _OPERATORS


def _variables(node: Node) -> set[str]:
    parts = _outside_calls(node)
    return {deparse(part) for part in parts if not _is_operation(part) and names_in(part)}
