"""One typed number, with whatever label, currency sign or unit is written around it."""

import math
import re
from dataclasses import dataclass

from polytutor.notation.arithmetic import multiplied_out, to_float
from polytutor.notation.limits import Unreadable, check_size
from polytutor.notation.spelling import DENIAL, parse_maths, split_label, tidy, undelimited

# Digits alone need no grammar, which keeps long lists quick and lark unloaded.
PLAIN = re.compile(
    r"-?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})(e[+-]?[0-9]{1,2}|/[1-9][0-9]{0,9})?"
)

_SCALES = {"hundred": 100, "k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_SYNONYMS = {"$": "dollar", "usd": "dollar", "%": "percent", "percentage": "percent"}
_SYNONYMS |= {"min": "minute", "h": "hour", "hr": "hour", "yr": "year", "hp": "horsepower"}
_SYNONYMS |= {"cm": "centimeter", "centimetre": "centimeter", "ms": "millisecond", "pt": "point"}
_PROPORTIONS = {"probability", "proportion", "share", "fraction"}
_UNIT_WORD = re.compile(r"[$%]|[^\W\d_]+")
_RESTATED = re.compile(r",? (?:or|i\.e\.|that is|which is),? | \((?=[^()]*[0-9][^()]*\)$)", re.I)
_BRACKETED_MONEY = re.compile(
    r"(?=.*(?:\$|dollar|USD))(\$? ?)\((\$? ?[0-9.,]+[a-z ]*)\)([a-z ]*)", re.I
)
_UP = r"increas\w+|ris(?:es?|ing)|rose|gain\w*|gr[oe]w\w*|up|higher|more"
_DOWN = r"decreas\w+|f[ae]ll\w*|drop\w*|declin\w+|reduc\w+|loss|loses|down|lower|less"
_DIRECTION = rf"(?:{_UP}|(?P<down>{_DOWN}))"
_DIRECTED = [
    re.compile(rf"(?:[a-z]+ )*?{_DIRECTION}(?: of| by)? (?!than|to)(?P<size>.+)", re.I),
    re.compile(rf"(?:an? )?(?P<size>.+?) \(?{_DIRECTION}\)?", re.I),
]


@dataclass(frozen=True)
class Amount:
    """A typed number in the unit asked for.

    `converted` says that it was stated in another unit. `face` is the number as typed, where
    that might be meant instead: "$0.35" in answer to a question in thousands of dollars.
    """

    value: float
    face: float
    converted: bool = False


def read_amount(text: str, unit: str | None = None) -> Amount:
    """The number that the text states.

    >>> read_amount("x = −$1,234.50", "dollars").value
    -1234.5
    >>> read_amount("$350", "thousands of dollars")
    Amount(value=0.35, face=350.0, converted=True)
    >>> [read_amount(text, "dollars").value for text in ("($750)", "a fall of 2", "1/2, or 0.5")]
    [-750.0, -2.0, 0.5]
    """
    if PLAIN.fullmatch(text):
        top, _, bottom = text.partition("/")
        value = float(top) / float(bottom or 1)
        return Amount(value, value)
    check_size(text)
    text = tidy(undelimited(text)).removesuffix(".")
    try:
        return _signed_amount(text, unit)
    except Unreadable:
        if not (joint := _RESTATED.search(text)):
            raise
    again = text[joint.end() :].removesuffix(")" if "(" in joint[0] else "")
    amounts = [_signed_amount(each, unit) for each in (text[: joint.start()], again)]
    if not math.isclose(amounts[0].value, amounts[1].value):
        raise Unreadable("That gives two different numbers. Give just one.")
    return min(amounts, key=lambda amount: amount.converted)


def _signed_amount(text: str, unit: str | None) -> Amount:
    """The amount, made negative by an accountant's brackets or by a word such as "fall"."""
    text = split_label(text)[1]
    if bracketed := _BRACKETED_MONEY.fullmatch(text):
        text, falls = "".join(bracketed.groups()), True
    elif directed := next(filter(None, (each.fullmatch(text) for each in _DIRECTED)), None):
        if DENIAL.search(text):
            raise Unreadable("That says what the answer is not. Give the number itself.")
        text, falls = split_label(directed["size"])[1], bool(directed["down"])
    else:
        falls = False
    amount = _amount(text, unit)
    return Amount(-abs(amount.value), -abs(amount.face), amount.converted) if falls else amount


def _amount(text: str, unit: str | None) -> Amount:
    asked = _words(re.sub(r"1?,?000s?\b", " thousand", unit or ""))
    text = re.sub(r"( a | per | each |/ ?)year$", "", text.replace("per cent", "%"))
    text, stated = _split_unit(text, asked)
    if "dollar" in stated and "dollar" not in asked:
        raise Unreadable("This answer is not an amount of money. Type the number alone.")
    if "percent" in stated and "percent" not in asked and not _PROPORTIONS.intersection(asked):
        raise Unreadable("This answer is not a percentage. Type the number alone, without `%`.")
    typed = _number(text)
    if "percent" in stated and "percent" not in asked:
        return Amount(typed / 100, typed / 100)
    scale, wanted = _scale(stated), _scale(asked)
    if scale == wanted or (scale == 1 and "dollar" not in stated):
        return Amount(typed, typed)
    value = typed * scale / wanted
    return Amount(value, typed if scale == 1 else value, converted=bool(unit))


def _words(text: str) -> list[str]:
    typed = _UNIT_WORD.findall(text.lower())
    words = (word if word in _SYNONYMS else word.removesuffix("s") or word for word in typed)
    return [_SYNONYMS.get(word, word) for word in words]


def _scale(words: list[str]) -> float:
    """The multiple in "thousands of dollars", which "dollars per thousand miles" does not have."""
    before_per = words[: words.index("per")] if "per" in words else words
    return next((_SCALES[word] for word in before_per if word in _SCALES), 1)


def _split_unit(text: str, asked: list[str]) -> tuple[str, list[str]]:
    """The text without its unit, and the words of that unit."""
    known = {*asked, *_SCALES, "dollar", "percent", "of", "in", "per"}
    stated = ["dollar"] if "$" in text else []
    text = re.sub(r"(US|\\)?\$", "", text)
    for word in _UNIT_WORD.finditer(text):
        if word.start() and _words(word[0])[0] in known:
            suffix = text[word.start() :]
            if re.search("[0-9]", suffix) or not known.issuperset(_words(suffix)):
                break
            return text[: word.start()].rstrip(" (/\\"), stated + _words(suffix)
    return text, stated


def _number(text: str) -> float:
    if infinity := re.fullmatch(r"([+-]?)\s*(inf|infinity|oo)", text, re.I):
        return -math.inf if infinity[1] == "-" else math.inf
    if re.search(r",\s|;|±", text):
        raise Unreadable("That looks like more than one number. Give just one.")
    terms = multiplied_out(parse_maths(re.sub(r"x(?= ?10[*^])", "*", text)))
    assert terms is not None  # without symbols, everything is a constant
    return to_float(terms.get((), 0))
