"""Text to syntax tree, by the grammar in grammar.lark."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING

from polytutor.notation.limits import MAX_DEPTH, MAX_DIGITS, Unreadable, check_size
from polytutor.notation.tree import (
    Argument,
    Binary,
    Call,
    Group,
    Logical,
    ModelFormula,
    Name,
    Node,
    Numeral,
    String,
    Unary,
    children,
    walk,
)

if TYPE_CHECKING:
    from lark import Lark

FORMULA_EXAMPLE = "Write a formula as R does, with the response, then `~`, then the terms."


def parse_formula(text: str) -> ModelFormula:
    """The tree of an R formula, taken out of any `fit <- lm(..., data = d)` around it.

    >>> parse_formula("lm(y ~ x, data = d)").terms
    Name(name='x')
    """
    formula = _formula_in(parse(text, "statement"))
    if formula is None:
        raise Unreadable(f"There is no `~` here. {FORMULA_EXAMPLE}")
    if sum(isinstance(node, ModelFormula) for node in walk(formula)) > 1:
        raise Unreadable(f"There is more than one `~` here. {FORMULA_EXAMPLE}")
    return formula


@lru_cache(maxsize=256)
def parse(text: str, start: str) -> Node:
    """The tree of the text, read from one of the grammar's starts: "maths" or "statement"."""
    check_size(text)
    parser = _parser(start)
    from lark import UnexpectedInput

    try:
        tree: Node = parser.parse(text)  # type: ignore[assignment]
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        position = len(text) if ended else error.pos_in_stream or 0
        raise Unreadable(_complaint(text, position)) from None
    _check_depth(tree)
    return tree


def numeral(text: str) -> Numeral:
    """The exact value of digits such as `3.5e-1`, refused if it would be huge."""
    digits, _, exponent = text.lower().removesuffix("l").partition("e")
    if len(text) > 2 * MAX_DIGITS or len(digits) + abs(int(exponent or 0)) > MAX_DIGITS:
        raise Unreadable(f"A number can have at most {MAX_DIGITS} digits. Check its exponent.")
    return Numeral(Fraction(text.removesuffix("L")), text)


@cache
def _parser(start: str) -> "Lark":
    # Importing lark and building its tables waits until some text needs them.
    from lark import Lark

    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, start=start, parser="lalr", transformer=_Builder())


class _Builder:
    """One method for each alias in the grammar; lark calls them as it parses."""

    def number(self, parts: list) -> Node:
        return numeral(str(parts[0]))

    def name(self, parts: list) -> Node:
        return Name(str(parts[0]))

    def r_name(self, parts: list) -> Node:
        word = str(parts[0])
        return Logical(word == "TRUE", word) if word in ("TRUE", "FALSE") else Name(word.strip("`"))

    def string(self, parts: list) -> Node:
        return String(parts[0][1:-1])

    def group(self, parts: list) -> Node:
        return Group(parts[0])

    def unary(self, parts: list) -> Node:
        return Unary(str(parts[0]), parts[1])

    def binary(self, parts: list) -> Node:
        left, operator, right = parts
        return Binary(str(operator).replace("**", "^"), left, right)

    def juxtaposed(self, parts: list) -> Node:
        left, right = parts
        if isinstance(left, Binary) and left.operator == "/":
            raise Unreadable(
                "It is not clear where the division ends. Add brackets, as in `(1/2)x` or `1/(2x)`."
            )
        # A number after a bracket or a letter is more often a lost superscript than a factor.
        if isinstance(right.left if isinstance(right, Binary) else right, Numeral):
            raise Unreadable(
                "An operator is missing before a number. Put `*` for times or `^` for a power."
            )
        return Binary("*", left, right)

    def applied(self, parts: list) -> Node:
        function = "log" if parts[0] == "ln" else str(parts[0])
        return Call(function, (Argument(None, parts[1]),))

    def call(self, parts: list) -> Node:
        return Call(str(parts[0]).rpartition("::")[2], tuple(parts[1:]))

    def positional(self, parts: list) -> Argument:
        return Argument(None, parts[0])

    def named(self, parts: list) -> Argument:
        name, value = parts
        # Anywhere else, T may well be a column of temperatures.
        if isinstance(value, Name) and value.name in ("T", "F"):
            value = Logical(value.name == "T", value.name)
        return Argument(str(name), value)

    def two_sided(self, parts: list) -> Node:
        return ModelFormula(parts[0], parts[1])

    def one_sided(self, parts: list) -> Node:
        return ModelFormula(None, parts[0])

    def assigned(self, parts: list) -> Node:
        return parts[1]


def _formula_in(node: Node) -> ModelFormula | None:
    match node:
        case ModelFormula():
            return node
        case Group(inner):
            return _formula_in(inner)
        case String(text) if "~" in text:
            return parse_formula(text)
        case Call(function, arguments):
            for argument in arguments:
                if formula := _formula_in(argument.value):
                    others = tuple(other for other in arguments if other is not argument)
                    options = formula.options + others
                    fitted_by = function if function in ("lm", "glm") else formula.fitted_by
                    return replace(formula, options=options, fitted_by=fitted_by)
    return None


def _check_depth(tree: Node) -> None:
    level = [tree]
    for _ in range(MAX_DEPTH):
        if not (level := [child for node in level for child in children(node)]):
            return
    raise Unreadable(f"That has more than {MAX_DEPTH} operations in a row. Shorten it.")


def _complaint(text: str, position: int) -> str:
    """Why parsing stopped at this position, in words that say what to change."""
    opened, closed = (sum(map(text.count, brackets)) for brackets in ("([{", ")]}"))
    if not text.strip():
        return "There is nothing to read."
    if opened != closed:
        return f"A bracket is never {'closed' if opened > closed else 'opened'}. Pair them up."
    if position >= len(text):
        return "It stops in the middle. Finish it, or remove the last operator."
    character = text[position]
    if re.search(r"=\s*(\[|\([^()]*,)$", text[: position + 1]):
        return "R writes a list of values with `c()`, as in `c(1, 2)`."
    if character in "⁰¹²³⁴⁵⁶⁷⁸⁹":
        return "R does not read superscripts. Write a power with `^`."
    if character in "−–—∼˜×·":
        return f"R does not read `{character}`. Retype it with the keyboard's `-`, `~` or `*`."
    if re.match(r"[\w(]", character) and re.search(r"[\w)]\s*$", text[:position]):
        return f"An operator such as `+` or `*` is missing before character {position + 1}."
    # Only one harmless character is quoted, so a message never carries typed markup.
    shown = f" (`{character}`)" if character.isprintable() and character not in "`<>&$\\" else ""
    return f"Character {position + 1}{shown} does not belong there. Check the text around it."
