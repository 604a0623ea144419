"""What a design's terms say about its curves, whatever their coefficients."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from polytutor.algebra.design.bases import Polynomials, Scaling, Splines
from polytutor.algebra.design.factors import Intervals
from polytutor.algebra.design.learning import Learned, unwrapped
from polytutor.algebra.design.matrix import Design
from polytutor.notation.terms import deparse, names_in
from polytutor.notation.tree import Binary, Call, Group, Name, Node, Numeral, Unary, children


def droppable_terms(design: Design) -> list[tuple[str, ...]]:
    """The terms that no interaction contains: R's `drop.scope`."""
    terms = design.terms.products
    return [term for term in terms if not any(set(term) < set(other) for other in terms)]


def in_raw_powers(design: Design) -> Design:
    """The same model, with raw powers for each orthogonal `poly()` that spans the same curves."""
    raw = {
        label: Learned(replace(learned.transform, orthogonal=()), learned.inputs, False)
        for label, learned in design.memory.items()
        if isinstance(learned.transform, Polynomials) and _is_any_polynomial(design, label)
    }
    return replace(design, memory=design.memory | raw).at(design.frame)


def depends_on_rows(design: Design) -> bool:
    """Whether the curves that a design can fit change with the rows that it is settled on."""
    return any(
        learned.depends_on_rows and not _is_any_polynomial(design, label)
        for label, learned in design.memory.items()
    )


def _is_any_polynomial(design: Design, label: str) -> bool:
    """Whether a call is a `poly()` whose constant term the model has, wherever it is used."""
    if not isinstance(design.memory[label].transform, Polynomials):
        return False
    terms = [set(column.term) for column in design.columns]
    users = [term for term in terms if label in term]
    return bool(users) and all(term - {label} in terms for term in users)


def with_open_intervals(design: Design) -> Design:
    """The design with the outer intervals of each `cut()` reaching to infinity for new data."""
    memory = dict(design.memory)
    for label, learned in design.memory.items():
        if isinstance(cut := learned.transform, Intervals):
            breaks = np.concatenate([[-np.inf], cut.breaks[1:-1], [np.inf]])
            memory[label] = replace(learned, transform=replace(cut, breaks=breaks))
    return replace(design, memory=memory)


def degree_in(design: Design, variable: str) -> float:
    """The degree of the terms in one column, or infinity if they are no polynomial in it."""

    def degree(node: Node) -> float:
        if variable not in names_in(node):
            return 0
        match node := unwrapped(node):
            case Name():
                return 1
            case Unary("+" | "-", operand):
                return degree(operand)
            case Binary("+" | "-", left, right):
                return max(degree(left), degree(right))
            case Binary("*", left, right):
                return degree(left) + degree(right)
            case Binary("/", left, right) if degree(right) == 0:
                return degree(left)
            case Binary("^", base, Numeral(power)) if power.denominator == 1 and power > 0:
                return degree(base) * int(power)
            case Call() if learned := design.memory.get(deparse(node)):
                inner = max(map(degree, learned.inputs), default=0)
                return inner and inner * _degree_of_basis(learned)
        return math.inf

    variables = design.terms.variables
    of_terms = (sum(degree(variables[label]) for label in term) for term in design.terms.products)
    return max(of_terms, default=0)


def _degree_of_basis(learned: Learned) -> float:
    match learned.transform:
        case Polynomials(degree=degree):
            return degree
        case Scaling():
            return 1
        case Splines(knots=knots, degree=degree, natural=natural) if not len(knots):
            return 1 if natural else degree
    return math.inf


def lost_powers(design: Design) -> list[str]:
    """A note on each `x^2` or `x*x` outside `I()`, which R reads as plain `x`."""
    return [
        f"`{deparse(node)}` is just `{deparse(base)}` in a formula, so it adds no curve. "
        f"For the power, write I({deparse(node).replace(':', ' * ')})."
        for node, base in _crossed_with_itself(design.tree.terms)
    ]


def _crossed_with_itself(node: Node) -> Iterator[tuple[Node, Node]]:
    match node:
        case Binary("^", base, _) if _is_one_variable(base):
            yield node, base
        case Binary("*" | ":", left, right) if left == right and _is_one_variable(left):
            yield node, left
        case Binary() | Unary() | Group():
            for child in children(node):
                yield from _crossed_with_itself(child)


def _is_one_variable(node: Node) -> bool:
    if isinstance(node, Group):
        return _is_one_variable(node.inner)
    return isinstance(node, Name | Call) and node != Name(".")
