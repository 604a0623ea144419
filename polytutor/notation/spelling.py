"""The many ways to type the same mathematics, brought to the one that the grammar reads."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from polytutor.notation.limits import Unreadable, check_size
from polytutor.notation.parser import parse
from polytutor.notation.tree import Name, Node, walk

FUNCTIONS = ("sqrt", "exp", "log", "ln", "abs")
DENIAL = re.compile(r"\b(not|never|except|outside)\b", re.I)
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")

_GREEK = {
    code: unicodedata.name(chr(code)).split()[-1].lower() for code in range(ord("α"), ord("ω") + 1)
}
_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑‒", "-")
    | dict.fromkeys("×·⋅∙•∗\u2062", "*")  # the last is MathML's invisible times
    | dict.fromkeys("÷⁄∕", "/")
    | {"\u2064": "+", "\u0302": ""}  # MathML's invisible plus, and the hat on β̂
    | {"ß": "β", "’": "'", "ˆ": "^", "≤": "<=", "≥": ">=", "⩽": "<=", "⩾": ">=", "∞": "inf"}
)
_SHORT_FOR = {"alpha": "a", "beta": "b", "gamma": "g"}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        # What Python makes of \beta, \frac, \times and \right in ordinary quotes.
        ("\x08(?=eta)", " b"),
        (r"(^|\f)rac(?=\{)", r"\\frac"),  # at the start, its form feed was trimmed as a space
        (r"\times", "*"),
        (r"\right", ""),
        (r"\\(cdot|times)", "*"),
        (r"\\(?:wide)?hat(?:\{([^{}]*)\})?", r" \1"),
        (r"(?<=[^\W\d])(?:_\{([0-9]+)\}|_([0-9]+))", r"\1\2"),
        (r"\b(b|g|beta|gamma)\[([0-9])\]", r"\1\2"),
        (r"\^\{([^{}]*)\}", r"^(\1)"),
        (r"\|([^|]+)\|", r" abs(\1)"),
        (r"\bnp\.(float|int)[0-9]+(?=\()", ""),  # as numpy prints the entries of a list
        (r"^([+-]?)([0-9]+) ([1-9][0-9]?/[0-9]+)$", r"\1(\2+\3)"),  # a mixed number
        (r"\\(left|right|,)|\b(np|numpy|sp|sympy|math)\.(?=[a-z])", ""),
        (r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
        (r"\\sqrt\{([^{}]*)\}", r" sqrt(\1)"),
        (r"√\s*([0-9.]+|[a-z][0-9]*)", r" sqrt(\1)"),
        (r"√", " sqrt"),
        (r"\\(?=[a-z])", " "),
        (r"(?<=[0-9])[ _'](?=[0-9]{3}(?![0-9]))", ""),
    ]
]
_NUMBER_OR_WORD = re.compile(r"([0-9.]+(?:,[0-9.]+)*)([eE][+-]?[0-9]+)?|([^\W\d]\w*)")
_LABEL = re.compile(r"([^=≈<>!,;]*[=≈]+)+|[^\W\d][\w ]*:|~|(about|approx\w*\.?|roughly)\s", re.I)


def tidy(text: str) -> str:
    """The text with typeset signs, superscripts and fractions written as a keyboard would.

    >>> tidy("x² − 1½")
    'x^(2) - (1+1/2)'
    """
    if not text.isascii():
        text = re.sub("[⁺⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", text)
        text = re.sub("(?<![0-9])([0-9]+) ?([¼-¾⅐-⅞])|([¼-¾⅐-⅞])", _vulgar_fraction, text)
        text = re.sub("(?<![0-9.])0·(?=[0-9])", "0.", text)  # a raised decimal point
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
        text = "".join(c for c in text if unicodedata.category(c) != "Cf")  # what does not print
    return text.strip().removesuffix(";").rstrip()


def undelimited(text: str) -> str:
    """The text without the dollar signs that set off mathematics in Markdown."""
    return re.sub(r"^\$(.+)\$$", r"\1", text.strip())


def split_label(text: str) -> tuple[str, str]:
    """Any `f(x) =` or `about` that opens tidy text, and the rest.

    >>> split_label("f(3) - f(2) = 0.35")
    ('f(3) - f(2) =', '0.35')
    """
    label = _LABEL.match(text)
    if not label or DENIAL.search(label[0]):
        return "", text
    if re.search(r"\b(or|and)\b", label[0].partition("=")[2]):
        return "", text
    return label[0], text[label.end() :].strip()


def parse_maths(text: str, symbols: Sequence[str] = ()) -> Node:
    """The tree of a number or an expression in these symbols, however it is spelled.

    >>> parse_maths("β₁x", ["b1", "x"]) == parse_maths("b1*x", ["b1", "x"])
    True
    """
    check_size(text)
    text = _plain(text)

    def respell(match: re.Match[str]) -> str:
        digits, exponent, word = match.groups()
        if digits:
            return _without_separators(digits) + (exponent or "")
        raised = text[match.end() :].lstrip().startswith(("^", "**"))
        return " " + " ".join(_names_in(word, tuple(symbols), raised))

    tree = parse(_NUMBER_OR_WORD.sub(respell, text).strip(), "maths")
    for node in walk(tree):
        if isinstance(node, Name) and node.name in FUNCTIONS and node.name not in symbols:
            raise Unreadable(f"A function needs round brackets after it, as in `{node.name}(2)`.")
    return tree


def symbols_in(text: str, every: bool = False) -> list[str]:
    """The symbols of an author's expression, in which each word is one symbol.

    Unless `every` word is asked for, the names of functions and constants are left out.
    """
    reserved = () if every else (*FUNCTIONS, "pi", "e")
    words = (match[3] for match in _NUMBER_OR_WORD.finditer(_plain(text)) if match[3])
    return list(dict.fromkeys(word for word in words if word not in reserved))


def _vulgar_fraction(match: re.Match[str]) -> str:
    return f"({match[1]}+{match[2]})" if match[1] else f"({match[3]})"


@lru_cache(maxsize=256)
def _plain(text: str) -> str:
    text = tidy(text).translate(_GREEK)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _without_separators(digits: str) -> str:
    if THOUSANDS.fullmatch(digits):
        return digits.replace(",", "")
    if re.fullmatch(r"[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]+|\.[0-9]{3})", digits):
        digits = digits.replace(".", "")
    return digits.replace(",", ".") if re.fullmatch(r"[0-9]+,[0-9]+", digits) else digits


@lru_cache(maxsize=256)
def _spellings(symbols: tuple[str, ...]) -> dict[str, str]:
    """Every word that may be typed, longest first, with the name that it stands for."""
    spellings = {word: word for word in (*FUNCTIONS, "pi")}
    for symbol in symbols:
        stem = symbol.rstrip("0123456789")
        stems = next(({*pair} for pair in _SHORT_FOR.items() if stem in pair), {stem})
        # Beside b1, a b0 is a wrong coefficient to use, and no spelling mistake.
        numbered = stem != symbol and stem not in symbols
        for index in {symbol[len(stem) :], *("0123456789" if numbered else "")}:
            spellings |= {other + index: stem + index for other in stems}
    spellings |= {symbol: symbol for symbol in symbols}
    return dict(sorted(spellings.items(), key=lambda item: -len(item[0])))


def _names_in(word: str, symbols: tuple[str, ...], raised: bool) -> list[str]:
    """The names that a run of letters multiplies together, as `b1x` does b1 and x."""
    spellings, names, rest = _spellings(symbols), [], word
    while rest:
        if spelling := next((known for known in spellings if rest.startswith(known)), None):
            names.append(spellings[spelling])
            rest = rest.removeprefix(spelling)
        elif rest == "e" and raised:  # only as a base, so that a broken 1e-3 is never Euler's e
            return [*names, "exp(1)"]
        else:
            raise Unreadable(_unknown(word, symbols))
    return names


def _unknown(word: str, symbols: tuple[str, ...]) -> str:
    if not symbols:
        return (
            "That is not a number. Type one in digits, with no words or letters. "
            "For Python to work something out, leave off the quotes."
        )
    for symbol in symbols:
        if word.lower() == symbol.lower():
            return f"Capital and small letters differ. Write `{symbol}`."
        if re.fullmatch(re.escape(symbol) + "[0-9]", word):
            return f"A digit follows `{symbol}`. For a power, write `{symbol}^{word[-1]}`."
    return f"That uses a name that is not known here. Use only `{'`, `'.join(symbols)}`."
