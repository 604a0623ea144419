"""Typed lists, tables and ranges, cut into the texts of their numbers."""

import re

from polytutor.notation.amounts import PLAIN
from polytutor.notation.limits import MAX_TEXT, MAX_VALUES, TOO_MANY, Unreadable, check_size
from polytutor.notation.spelling import DENIAL, THOUSANDS, tidy, undelimited

_NAME = re.compile(r"[^=,;]{0,40}?(=|<-|∈|\bin\b)\s*(?=(c|np\.array|array)?[\[({])")
_WRAPPER = re.compile(r"(?:c|np\.array|array|Interval)?(?:\((.*)\)|\[(.*)\])", re.S)
_PLUS_OR_MINUS = re.compile(r"±|\+ ?/ ?-|\+-|\\pm\b|plus or minus")
_DASHED = re.compile(r"([^-]*?[0-9.%])(?: - |- ?)(\$?[0-9.][^-]*)")  # "8 -2" is a pair
_BEFORE_A_TERM = re.compile(r"(?<=[0-9.)]) ?(?:\+|(?=-)) ?")
_BETWEEN_NUMBERS = re.compile(r"(?<=[0-9.)%])\s+(?=[-+]?\$?[0-9.])")


def split_list(text: str, table: bool = False) -> list[str] | list[list[str]]:
    """The entries of a typed list, or the rows of a typed table.

    Only where a `table` is wanted do lines, semicolons and round brackets mark rows.

    >>> split_list("c(16, 4, 0)"), split_list("-4 -2 0"), split_list("[[1, 2], [1, 3]]")
    (['16', '4', '0'], ['-4', '-2', '0'], [['1', '2'], ['1', '3']])
    """
    if len(text) > MAX_TEXT or re.search(r"[^-+−0-9.eE/\s,;\[\]]", text[1:-1].lstrip("(")):
        check_size(text)  # only a list of plain numbers may be long
    if max(map(text.count, ",;[")) > MAX_VALUES or len(text.split()) > 2 * MAX_VALUES:
        raise Unreadable(TOO_MANY)
    check_size(max(text.replace(",", " ").replace(";", " ").split(), key=len, default=""))
    text = _unwrapped(_unnamed(tidy(undelimited(text)))).replace(" or ", " and ")
    if text.startswith("{") and text.endswith("}"):
        raise Unreadable("Curly brackets make a set, which has no order. Use square ones.")
    if text[:1] + text[-1:] in (("[]", "()") if table else ("[]",)):
        between = rf"\{text[-1]}[\s,;]*\{text[0]}"
        return [_entries(row) for row in re.split(between, text[1:-1])]
    if table and len(rows := text.split("\n" if "\n" in text else ";")) > 1:
        return [_entries(row) for row in rows if row.strip()]
    if "+" in text and not re.search("[,;]", text):
        # The terms of a sum, as in "64 = 25 + 30 + 9", which may be set equal to their total.
        terms = max((_BEFORE_A_TERM.split(side.strip()) for side in text.split("=")[::-1]), key=len)
        if len(terms) > 1:
            return terms
    return _entries(text)


def split_range(text: str) -> tuple[list[str], str]:
    """The ends of a typed range, and whether it is "closed", "open" at an end, or a "set".

    >>> split_range("from 0 to 16"), split_range("0 ≤ z² < 16")
    ((['0', '16'], 'closed'), (['0', '16'], 'open'))
    """
    check_size(text)
    if DENIAL.search(text):
        raise Unreadable("That says what the range is not. Give its two ends.")
    # After a negative number, only print's en dash is sure not to be a subtraction.
    text = re.sub(r"^([-−][^-−–]*[0-9%]) ?– ?(?=\$?[0-9])", r"\1 to ", undelimited(text))
    text = re.sub(r"\\([lg])eq?(?![a-z])", lambda sign: "<=" if sign[1] == "l" else ">=", text)
    text = _unnamed(tidy(re.sub(r"\bup (?=to\b)|\(?\binclusive\b\)?", "", text)))
    if named := re.fullmatch(r"min(?:imum)?\b[ =:]*(.+)\bmax(?:imum)?\b[ =:]*(.+)", text, re.I):
        return [named[1].strip().removesuffix("and").strip(",; "), named[2]], "closed"
    for sign, order in ("<", 1), (">", -1):
        if chain := re.fullmatch(f"([^<>]+){sign}(=?)[^<>=][^<>]*{sign}(=?)([^<>]+)", text):
            ends = [chain[1].strip(), chain[4].strip()]
            return ends[::order], "closed" if chain[2] and chain[3] else "open"
    style = {"{}": "set", "[)": "open", "(]": "open", "][": "open"}.get(text[:1] + text[-1:])
    if style:
        return _entries(text[1:-1]), style
    text = re.sub(r"^(.*?\b)?(from|between)\b", "", _unwrapped(text), count=1, flags=re.I)
    ends = re.split(r"(?<![a-z])(?:to|through)(?![a-z])|\.{2,3}", text, flags=re.I)
    if len(ends) == 1 and not re.search(", |;", text) and (dashed := _DASHED.fullmatch(text)):
        ends = list(dashed.groups())
    ends = [end.strip() for end in ends] if len(ends) > 1 else _entries(text)
    return _sharing_percent(ends), "closed"


def split_margin(text: str) -> list[str] | None:
    """The center and the margin of a range that is typed with a plus-or-minus sign.

    >>> split_margin("104.6 ± 18.6"), split_margin("+/- 2"), split_margin("0 to 2")
    (['104.6', '18.6'], ['0', '2'], None)
    """
    check_size(text)
    center, *margins = _PLUS_OR_MINUS.split(_unwrapped(tidy(undelimited(text))))
    if len(margins) != 1:
        return None
    return _sharing_percent([center.strip() or "0", margins[0].strip()])


def _sharing_percent(pair: list[str]) -> list[str]:
    """In "1 to 20%", one sign serves both numbers."""
    if len(pair) == 2 and PLAIN.fullmatch(pair[0]) and re.search(r"(%|per ?cent)\.?$", pair[1]):
        return [f"{pair[0]}%", pair[1]]
    return pair


def _unnamed(text: str) -> str:
    """The text without a name such as `x =`, or the `[1]` that R prints before a vector."""
    name = _NAME.match(text) or re.match(r"\[1\] +(?=[-0-9])", text)
    return text[name.end() :] if name else text


def _unwrapped(text: str) -> str:
    """The text without the brackets round all of it, as in `np.array([...])`."""
    for _ in range(2):
        wrapper = _WRAPPER.fullmatch(text)
        inner = (wrapper[1] or wrapper[2] or "").strip() if wrapper else None
        # In "(1/2), (1/3)" the first and last brackets are not a pair.
        if inner is None or re.match(r"[^\[(]*[\])]", inner):
            break
        text = inner
    return text


def _entries(text: str) -> list[str]:
    text = " ".join(re.sub(r"\band\b", ";" if ";" in text else ", ", text).split()).strip(",; ")
    if ";" in text:
        pieces = text.split(";")
    elif ", " in text:
        groups = [_by_commas(piece) for piece in re.split(", (?:, )?", text)]
        sizes = [len(group) for group in groups]
        # One comma with no space after it is a slip of typing, but "3,35, 0,3" may be decimals.
        if max(sizes) == 2 and sizes.count(2) > 1:
            raise Unreadable(
                "It is not clear which commas are decimal marks. Put `;` between the numbers."
            )
        pieces = [entry for group in groups for entry in group]
    elif _BETWEEN_NUMBERS.search(text):
        pieces = _BETWEEN_NUMBERS.split(text)
    else:
        pieces = text.split(",")
    return [piece.strip() for piece in pieces]


def _by_commas(piece: str) -> list[str]:
    """Among commas that are followed by a space, one that is not may group thousands."""
    grouped = THOUSANDS.search(piece)
    whole = grouped and not re.search("[0-9,]", piece.replace(grouped[0], "", 1))
    return [piece] if whole else piece.split(",")
