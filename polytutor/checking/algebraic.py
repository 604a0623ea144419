"""An expression as it was written and as it multiplies out, read from a captured answer."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from random import Random
from zlib import crc32

import numpy as np

from polytutor.checking.snapshot import JSON, refusal
from polytutor.checking.values import read_values
from polytutor.notation import Unreadable
from polytutor.notation.arithmetic import Monomial, Terms, evaluate, multiplied_out, to_float
from polytutor.notation.decimals import exact, tidy_number
from polytutor.notation.limits import MAX_DEGREE, check_size
from polytutor.notation.spelling import parse_maths, split_label, tidy
from polytutor.notation.tree import Argument, Binary, Call, Group, Name, Node, Numeral, Unary, walk

SAMPLES = 48
ENOUGH_SAMPLES = 6


@dataclass(frozen=True)
class Algebraic:
    """An expression's text, its tree, and its terms if it is a polynomial."""

    text: str
    tree: Node
    terms: Terms | None

    @cached_property
    def symbols(self) -> list[str]:
        """The symbols as they first appear."""
        names = (node.name for node in walk(self.tree) if isinstance(node, Name))
        return [name for name in dict.fromkeys(names) if name != "pi"]

    @property
    def pieces(self) -> Counter[str | Fraction]:
        """The numbers and symbols that it is written with, in whatever order."""
        leaves = (node for node in walk(self.tree) if isinstance(node, Name | Numeral))
        return Counter(leaf.name if isinstance(leaf, Name) else leaf.value for leaf in leaves)

    def is_power_of_a_bracket(self) -> bool:
        """Whether it is one bracket multiplied by itself, and nothing more."""
        first, *others = factors = _factors(self.tree)
        alike = all(multiplied_out(other) == multiplied_out(first) for other in others)
        return len(factors) > 1 and _is_sum(first) and alike

    def sampled(self, where: Mapping[str, Node]) -> np.ndarray:
        """The values at fixed scattered points, by which what is no polynomial is compared."""
        point = {name: samples_of(name) for name in self.symbols}
        for name, tree in where.items():
            point[name] = Algebraic("", tree, None).sampled({})
        return np.broadcast_to(evaluate(self.tree, point), SAMPLES)

    def unfinished(self) -> str | None:
        """What is left to do before this is a sum of unlike terms, if anything."""
        summands = _summands(self.tree)
        if self.terms is None or any(_is_sum(node) for each in summands for node in walk(each)):
            return "Multiply out the brackets"
        monomials = [monomial for each in summands for monomial in multiplied_out(each) or ()]
        return "Collect like terms" if len(set(monomials)) < len(monomials) else None


def read_algebraic(
    captured: JSON, symbols: Sequence[str], givens: Sequence[tuple[str, float]] = ()
) -> Algebraic:
    """The expression in untrusted JSON, which may use only these symbols and named numbers."""
    text = text_of(captured, symbols[0] if symbols else "x")
    check_size(text)
    label, text = split_label(tidy(text).removesuffix(".").strip("$`").rstrip(".,"))
    expression = _parsed(text, tuple(symbols), tuple(givens))
    if _is_equation(label, expression, symbols):
        raise refusal({"other": "equation"}, "Give just the expression, without `=`.")
    return expression


def text_of(captured: JSON, variable: str) -> str:
    """The text of a captured expression; numpy's polynomials are taken to be in `variable`."""
    advice = "Give an expression, as text in quotes or built with sympy."
    match captured:
        case [only] | {"set": [only]}:  # as sympy's solvers return
            captured = only
    match captured:
        case str(text) | {"maths": str(text)}:
            return text
        case {"coefficients": listed}:
            numbers = read_values(listed, None, advice).numbers.ravel().tolist()
            if len(numbers) > MAX_DEGREE + 1:
                raise refusal({"other": "large"}, advice)
            return terms_text({(variable,) * power: c for power, c in enumerate(numbers) if c})
    numbers = read_values(captured, None, advice).numbers
    if numbers.size > 1:
        raise Unreadable(f"That is a list of numbers. {advice}")
    return tidy_number(numbers.item())


def in_order(monomials: Iterable[Monomial]) -> list[Monomial]:
    """The monomials by degree, and alphabetically within one degree."""
    return sorted(monomials, key=lambda monomial: (len(monomial), monomial))


def terms_text(terms: Mapping[Monomial, float] | Terms) -> str:
    """A polynomial as it would be typed, the constant first.

    >>> terms_text({("x", "x"): -1, (): 0.5, ("x",): 1 / 3})
    '0.5 + (1/3)*x - x^2'
    """
    pieces = []
    for monomial in in_order(terms):
        size = tidy_number(abs(to_float(terms[monomial])))
        powers = {name: monomial.count(name) for name in monomial}
        factors = [name if power == 1 else f"{name}^{power}" for name, power in powers.items()]
        if size != "1" or not factors:
            factors.insert(0, f"({size})" if "/" in size and factors else size)
        pieces += ["-" if terms[monomial] < 0 else "+", "*".join(factors)]
    return pieces[0].strip("+") + " ".join(pieces[1:]) if pieces else "0"


@lru_cache(maxsize=256)  # A key's text is read when it is made, frozen, vetted and judged.
def _parsed(
    text: str, symbols: tuple[str, ...], givens: tuple[tuple[str, float], ...] = ()
) -> Algebraic:
    tree = _with_numbers(parse_maths(text, [*symbols, *dict(givens)]), dict(givens))
    expression = Algebraic(text, tree, multiplied_out(tree))
    if expression.terms is None and np.isfinite(expression.sampled({})).sum() < ENOUGH_SAMPLES:
        raise Unreadable("That has no value almost anywhere. Check the divisions, roots and logs.")
    return expression


def _with_numbers(node: Node, givens: Mapping[str, float]) -> Node:
    match node:
        case Name(name) if name in givens:
            size = Numeral(abs(exact(givens[name])), name)
            return size if givens[name] >= 0 else Group(Unary("-", size))
        case Group(inner):
            return Group(_with_numbers(inner, givens))
        case Unary(sign, operand):
            return Unary(sign, _with_numbers(operand, givens))
        case Binary(sign, left, right):
            return Binary(sign, _with_numbers(left, givens), _with_numbers(right, givens))
        case Call(function, (Argument(_, inner),)):
            return Call(function, (Argument(None, _with_numbers(inner, givens)),))
    return node


def _is_equation(label: str, right: Algebraic, symbols: Sequence[str]) -> bool:
    """Whether what stands before `=` is algebra set equal to a number, rather than a name."""
    if right.symbols or "=" not in label:
        return False
    try:
        left = _parsed(label.partition("=")[0], tuple(symbols))
    except Unreadable:
        return False
    return not isinstance(left.tree, Name) and left.terms != right.terms


def _is_sum(node: Node) -> bool:
    return isinstance(node, Binary) and node.operator in "+-"


def _factors(node: Node) -> list[Node]:
    """What is multiplied together, where the base of any power counts twice."""
    match node:
        case Group(inner):
            return _factors(inner)
        case Binary("*", left, right):
            return _factors(left) + _factors(right)
        case Binary("^", base, _):
            return [*(factors := _factors(base)), factors[0]]
    return [node]


def _summands(node: Node) -> list[Node]:
    match node:
        case Group(inner) | Unary("+", inner):
            return _summands(inner)
        case Binary("+", left, right):
            return _summands(left) + _summands(right)
        case Binary("-", left, right):  # a minus before a bracket has yet to be taken through it
            return [*_summands(left), right]
    return [node]


@cache
def samples_of(name: str) -> np.ndarray:
    """Values for one symbol, of many sizes; half are positive, so that logs and roots exist."""
    random = Random(crc32(name.encode(errors="replace"))).random
    sizes = [(0.3 + random()) * (1, 1, 4, 50)[place % 4] for place in range(SAMPLES)]
    signs = [-1 if place >= SAMPLES / 2 and random() < 0.5 else 1 for place in range(SAMPLES)]
    return np.multiply(sizes, signs)
