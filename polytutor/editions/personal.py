"""Personal numbers: how an id picks one draw from each exercise's bank."""

import ast
import base64
import hashlib
import json
import re
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

ID_VARIABLE = "student_id"
# The id also goes into the metadata of each output that shows a student their numbers, so the
# grader can still find an id that came from JupyterHub or was erased afterwards.
ID_METADATA = "polytutor_id"
LONGEST_ID = 200
_ID_LINE = re.compile(
    rf"^[ \t]*{ID_VARIABLE} *(?:: *\w+ *)?=(.{{1,{2 * LONGEST_ID}}})$", re.MULTILINE
)

Draw = TypeVar("Draw")


def normal_id(entered: object) -> str:
    """Return an id without its differences of case, spacing and Unicode form, or "" if it is none.

    >>> normal_id(" Ada  LOVELACE "), normal_id(1815), normal_id(...)
    ('adalovelace', '1815', '')
    """
    if isinstance(entered, bool) or not isinstance(entered, str | int):
        return ""
    letters = unicodedata.normalize("NFKD", str(entered))
    visible = "".join(letter for letter in letters if letter.isprintable() and letter != " ")
    return unicodedata.normalize("NFKC", visible.casefold())


def entered_id(sources: Iterable[str], shown: Iterable[object]) -> str:
    """Return the id that a notebook was worked under, or "", from its cells and saved outputs.

    >>> entered_id(['student_id = "Ada"  # me'], []), entered_id(['student_id = ""'], ["bo"])
    ('ada', 'bo')
    """
    candidates = list(shown)
    for source in sources:
        for literal in _ID_LINE.findall(source):
            with suppress(ValueError, SyntaxError, TypeError):
                candidates.append(ast.literal_eval(literal.strip().rstrip(";")))
    # A typed id counts before one seen only in saved output, and the last before earlier ones.
    ids = map(normal_id, reversed(candidates))
    return next((found for found in ids if 0 < len(found) <= LONGEST_ID), "")


def pick(bank: Sequence[Draw], student_id: str, slug: str) -> Draw:
    """Return the draw of exercise `slug` that belongs to this id.

    Released notebooks depend on this rule, so it must never change.
    """
    digest = hashlib.sha256(f"{normal_id(student_id)}\n{slug}".encode()).digest()
    return bank[int.from_bytes(digest) % len(bank)]


def pack(data: Any) -> str:
    """Squeeze JSON data into one short line of text; this saves room and hides nothing.

    >>> unpack(pack({"x": [1, 2]}))
    {'x': [1, 2]}
    """
    return base64.b64encode(zlib.compress(json.dumps(data).encode())).decode()


def unpack(text: str) -> Any:
    """Undo `pack`."""
    return json.loads(zlib.decompress(base64.b64decode(text)))
