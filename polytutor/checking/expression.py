"""The key for an algebraic expression."""

import ast
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from polytutor.checking.algebraic import (
    ENOUGH_SAMPLES,
    Algebraic,
    in_order,
    read_algebraic,
    terms_text,
    text_of,
)
from polytutor.checking.key import Form, Key
from polytutor.checking.precision import Precision
from polytutor.checking.slips import find_factor, slip
from polytutor.checking.snapshot import JSON, snapshot
from polytutor.checking.verdict import CORRECT, REPEATED, Picture, Verdict
from polytutor.errors import InputError
from polytutor.notation import Unreadable
from polytutor.notation.arithmetic import evaluate, fold, multiplied_out, to_float
from polytutor.notation.spelling import parse_maths, symbols_in
from polytutor.notation.tree import Node

_PRECISION = Precision()
_MATHS = re.compile(r"[$`]+([^$`]+)[$`]+")
_FLOAT = re.compile(r"(?<![\w.,])[0-9]+\.(0|[0-9]{13,})(e[+-]?[0-9]+)?(?![0-9.,])")


@dataclass(frozen=True)
class Expression(Key):
    """An expression in any equal form or, if `expanded`, only as a sum of unlike terms.

    `where` defines symbols by others, as in `{"z": "x - 10"}`, so that the right curve in the
    wrong variable is recognised. `symbols` are those an answer may use besides the key's own.

    >>> Expression("b1 + b2*(2*x + 1)").judge("β₁ + β₂ + 2β₂x").status
    'correct'
    """

    expr: Any
    expanded: bool = False
    where: Any = None
    symbols: Any = None

    def __post_init__(self) -> None:
        listed = [self.symbols] if isinstance(self.symbols, str) else self.symbols or ()
        declared = symbols_in(" ".join(map(str, listed)).replace(",", " "), every=True)
        right = _authored(self.expr, declared)
        if self.expanded and right.terms is None:
            raise InputError(f"Only a polynomial can be expanded, and {right.text} is not one.")
        where = {str(k): _authored(v, declared) for k, v in dict(self.where or {}).items()}
        defining = [symbol for meaning in where.values() for symbol in meaning.symbols]
        symbols = [*sorted(right.symbols), *declared, *where, *defining]
        # The variable comes first: a numpy polynomial is read in it. An answer may use it even if
        # the key does not, or being told it is unknown would give away that the key is constant.
        letters = [name for name in symbols if name in ("x", "z", "t")]
        variable = next(iter(letters or [name for name in symbols if name.isalpha()]), "x")
        self.settle(
            expr=right.text,
            where=tuple((name, meaning.text) for name, meaning in where.items()),
            symbols=tuple(dict.fromkeys([variable, *symbols])),
        )

    @cached_property
    def right(self) -> Algebraic:
        """The right expression."""
        return read_algebraic(self.expr, self.symbols)

    @cached_property
    def definitions(self) -> dict[str, Node]:
        """The tree of each symbol in `where`."""
        return {name: parse_maths(text, self.symbols) for name, text in self.where}

    @cached_property
    def form(self) -> Form:
        givens = (given for given in _numbers_in(self.setup) if given[0] not in self.symbols)
        return Form(self.kind, symbols=self.symbols, givens=tuple(givens))

    def with_value(self, value: Any) -> Self:
        return replace(self, expr=value).asked_by(self.prompt, self.setup)

    @property
    def text(self) -> str:
        terms = self.right.terms
        if terms is None or (self.right.unfinished() and not self.expanded):
            neat = self.show(self.right)
        else:
            neat = terms_text({m: c for m, c in terms.items() if abs(c) > _PRECISION.absolute / 10})
        # Where large terms nearly cancel, the digits that look like noise are needed.
        return neat if self.judge(neat).status == "correct" else self.right.text

    @classmethod
    def capture(cls, form: Form, answer: Any) -> JSON:
        polynomial = getattr(sys.modules.get("polytutor.algebra.polynomial"), "Polynomial", None)
        match snapshot(answer), form.symbols:
            # A `pt.Polynomial` is in x by default, which says nothing if the question has no x.
            case {"maths": text}, [first, *rest] if type(answer) is polynomial and "x" not in rest:
                return {"maths": re.sub(r"\bx\b", first, text)}
            case captured, _:
                return captured

    @classmethod
    def read(cls, form: Form, captured: JSON) -> Algebraic:
        return read_algebraic(captured, form.symbols, form.givens)

    @classmethod
    def show(cls, reading: Algebraic) -> str:
        # Its text and not its terms, which would do the expanding for the student.
        text = re.sub(r"\^\(([0-9]+)\)(?![0-9.^])", r"^\1", reading.text)
        return _FLOAT.sub(lambda digits: f"{float(digits[0]):.13g}", text)

    def compare(self, reading: Algebraic) -> Verdict:
        status = self.status_under(self, reading)
        if status == "wrong":
            return replace(self.explain(reading), picture=self.picture(reading))
        step = reading.unfinished() if self.expanded else None
        if (step or status == "wrong-form") and self.is_copied(reading):
            return REPEATED
        if status == "wrong-form":
            if _PRECISION.agree(*_aligned(reading, self.right, {})):
                return Verdict("wrong-form", "That is right but rounded. Give exact coefficients.")
            names = "`, `".join(name for name in self.symbols if name in self.right.symbols)
            return Verdict("wrong-form", f"That is the right curve. Write it in `{names}` alone.")
        if step:
            return Verdict("wrong-form", f"That is equal to the answer, but not finished. {step}.")
        return CORRECT

    def is_copied(self, reading: Algebraic) -> bool:
        """Whether an answer that is equal to the key is the question over again."""
        unconverted = not {*reading.symbols} & {*self.right.symbols} and not reading.unfinished()
        if self.expanded and (reading.is_power_of_a_bracket() or (self.where and unconverted)):
            return True
        for maths in _MATHS.findall(self.prompt):
            with suppress(Unreadable):
                shown = self.read(self.form, maths)
                if shown.pieces == reading.pieces and shown.terms == reading.terms:
                    return True
        return False

    def status_under(self, other: "Expression", reading: Algebraic) -> str:
        status = _PRECISION.worst(*_aligned(reading, other.right, {}))[0]
        if status != "correct" and (reading.terms is None or other.right.terms is None):
            status = "wrong"  # only coefficients can be said to be rounded
        if status == "wrong" and self.where:
            substituted = _aligned(reading, other.right, self.definitions)
            return "wrong-form" if _PRECISION.worst(*substituted)[0] == "correct" else "wrong"
        return status

    def explain(self, reading: Algebraic) -> Verdict:
        """The verdict on an expression that is wrong."""
        given, right = _aligned(reading, self.right, {})
        if verdict := find_factor(given, right, _PRECISION):
            return verdict
        ours, theirs, symbols = reading.terms, self.right.terms, self.right.symbols
        if ours and theirs and len(symbols) == 1 and reading.symbols == symbols:
            if ours.keys() == theirs.keys() and _PRECISION.agree(given[::-1], right):
                return slip("reversed-order")
            term = self.terms_off(reading)[0]
            return Verdict("wrong", f"Once multiplied out, the {term} is off. Rework it.")
        if len(symbols) == 1 and len(reading.symbols) == 1 and reading.symbols != symbols:
            return Verdict("wrong", f"That is in the wrong variable. Write it in `{symbols[0]}`.")
        return Verdict("wrong", "That is not equal to the answer. Test it on some simple numbers.")

    def terms_off(self, reading: Algebraic) -> list[str]:
        """The terms of a polynomial in one symbol that are not right, lowest first, in words."""
        ours, theirs = reading.terms, self.right.terms
        if not (ours and theirs and len({*reading.symbols, *self.right.symbols}) == 1):
            return []
        return [
            f"term in `{terms_text({monomial: 1})}`" if monomial else "constant term"
            for monomial, *pair in zip(
                in_order(ours | theirs), *_aligned(reading, self.right, {}), strict=True
            )
            if _PRECISION.status(*pair) == "wrong"
        ]

    def with_evidence(self, reading: Algebraic, verdict: Verdict) -> Verdict:
        """A named slip is shown with its place, if it spoils just one term."""
        if verdict.mistake and len(terms := self.terms_off(reading)) == 1:
            return replace(verdict, message=f"Only the {terms[0]} is off. {verdict.message}")
        return verdict

    def picture(self, reading: Algebraic) -> Picture | None:
        """The two curves, if they are in one and the same variable."""
        symbols = {*reading.symbols, *self.right.symbols}
        if len(symbols) != 1:
            return None
        variable, xs = symbols.pop(), np.linspace(-5, 5, 51)
        yours, right = (evaluate(each.tree, {variable: xs}) for each in (reading, self.right))
        return Picture.of(xs, yours, right, variable=variable)

    def plain_value(self, reading: Algebraic) -> Any:
        import sympy as sp

        point = {name: sp.Symbol(name) for name in reading.symbols}
        if reading.terms is not None:
            return sp.Add(*(sp.Mul(c, *map(point.get, m)) for m, c in reading.terms.items()))
        # In floats, as sympy would work out any exact power in full.
        value = fold(reading.tree, point, lambda value: sp.Float(to_float(value)), sp)
        # Nor would it ever finish a tower such as exp(exp(exp(exp(x)))), once x is a number.
        exponents = [power.exp for power in value.atoms(sp.Pow, sp.exp) if power.exp.free_symbols]
        return None if any(e.has(sp.exp) or not e.is_polynomial() for e in exponents) else value


def _numbers_in(setup: str) -> list[tuple[str, float]]:
    """The names that a cell's first line binds to numbers, which is where givens stand."""
    names, _, values = setup.partition("\n")[0].partition(" = ")
    with suppress(ValueError, SyntaxError):
        pairs = zip(names.split(", "), ast.literal_eval(f"[{values}]"), strict=True)
        return [(name, value) for name, value in pairs if type(value) in (int, float)]
    return []


def _authored(value: object, declared: list[str]) -> Algebraic:
    """An author's expression, in which any word that is not made of declared symbols is one."""
    try:
        text = text_of(snapshot(value), declared[0] if declared else "x")
        words = [word for word in symbols_in(text) if not _is_made_of(word, declared)]
        return read_algebraic(text, [*declared, *words])
    except Unreadable as problem:
        raise InputError(f"{value!r} cannot be an expression key. {problem}") from None


def _is_made_of(word: str, symbols: list[str]) -> bool:
    try:
        return bool(symbols and parse_maths(word, symbols))
    except Unreadable:
        return False


def _aligned(
    given: Algebraic, right: Algebraic, where: Mapping[str, Node]
) -> tuple[np.ndarray, np.ndarray]:
    """Numbers that are equal if the two are: their coefficients, or failing those their values."""
    try:
        ours, theirs = (multiplied_out(e.tree, where) if where else e.terms for e in (given, right))
    except Unreadable:
        ours = theirs = None  # too many terms after substituting
    if ours is not None and theirs is not None:
        monomials = in_order(ours | theirs)
        rows = [[to_float(terms.get(m, 0)) for m in monomials] for terms in (ours, theirs)]
        return np.array(rows[0]), np.array(rows[1])
    values, targets = given.sampled(where), right.sampled(where)
    defined = np.isfinite(values) & np.isfinite(targets)
    if defined.sum() < ENOUGH_SAMPLES:
        return np.zeros(1), np.ones(1)
    return values[defined], targets[defined]
