"""Blackboard: `{assignment}_{username}_attempt_{time}_{file}` with a receipt, and its sheet."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from polytutor_autograder.course.dates import utc_text
from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.course.people import Person, split_name
from polytutor_autograder.importing.class_list import ClassList, Row, Table
from polytutor_autograder.importing.lms import File, HandIn, System

_TIME = r"\d{4}(?:-\d\d){5}"  # from the year down to the second
# `head` is the assignment and the username. The word "attempt" is in the teacher's language.
_NAME = re.compile(
    rf"(?P<attempt>(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>{_TIME}))(?:\.txt$|_(?P<file>.+))"
)
_RECEIPT_NAME = re.compile(r"(?m)[^:\n]*:(?P<name>.*)\((?P<username>[^()\n]+)\)\s*$")
_RECEIPT_ZONE = re.compile(r"(?m)\d:\d\d:\d\d.*\s(?![AP]M)([A-Z]{3,5}(?:[-+][\d:]+)?)\s*$")
_RECEIPT_BYTES = 2000  # the name and the date come first
# Such as `hw1 [Total Pts: 10 Score] |4242`, with the brackets or the number or both.
_MARK_COLUMN = re.compile(
    r"(?P<title>.+?)\s*(?=[\[|])"
    r"(?:\[[^\[\]:]*:\D*(?P<points>\d+(?:[.,]\d+)*)[^\[\]]*\])?\s*(?:\|\s*\d+)?"
)


def hand_ins(files: Sequence[File], assignment: str) -> Iterator[HandIn]:
    named = {file: found for file in files if (found := _NAME.match(file.path.name))}
    receipts, signed = {}, {}
    for file, found in named.items():
        if not found["file"]:
            with file.source.open(encoding="utf-8-sig", errors="replace") as receipt:
                text = receipts[found["attempt"]] = receipt.read(_RECEIPT_BYTES)
            if (who := _RECEIPT_NAME.match(text)) and found["head"].endswith(f"_{who['username']}"):
                signed[found["head"]] = who["name"], who["username"]
    titles = (head.removesuffix(username) for head, (_, username) in signed.items())
    title = next(titles, None) or _title({found["head"] for found in named.values()}, assignment)
    with_files = {found["attempt"] for found in named.values() if found["file"]}
    for file, found in named.items():
        # An answer typed into the browser is in the receipt, and there is no other file.
        if found["file"] or found["attempt"] not in with_files:
            name, username = signed.get(found["head"], ("", found["head"].removeprefix(title)))
            parts = found["time"].split("-")
            clock = "{}-{}-{} {}:{}:{}".format(*parts)
            zone = _RECEIPT_ZONE.search(receipts.get(found["attempt"], ""))
            utc = utc_text(clock, zone and zone[1])
            yield HandIn(
                _person({"login": username}, *split_name(name)),
                [file.named(found["file"] or "receipt.txt")],
                Attempt(label=username, sequence=int("".join(parts)), clock=clock, utc=utc),
            )


def _title(heads: Collection[str], assignment: str) -> str:
    """The assignment's part of the names, when no receipt says where the username starts."""
    if len(heads) == 1 and min(heads).startswith(f"{assignment}_"):
        return f"{assignment}_"
    places = zip(*(head.split("_")[:-1] for head in heads), strict=False)
    shared = takewhile(lambda words: len(set(words)) == 1, places)
    return "".join(f"{words[0]}_" for words in shared)


def _person(ids: dict[str, str], first_name: str, last_name: str) -> Person:
    key = f"Blackboard {ids['login'].casefold()}"
    return Person(ids["login"], first_name, last_name, ids, frozenset({key}))


def class_list(table: Table) -> ClassList | None:
    """The Grade Center's sheet."""
    columns = table.mark_columns(_MARK_COLUMN)
    last, first, username = map(table.column, ("Last Name", "First Name", "Username"))
    numbered = any("|" in table.headings[column.index] for column in columns)
    if username is None and last is None and numbered:
        last, first, username = 0, 1, 2  # in another language, but in the same order
    if not columns:
        return None
    rows = [
        Row(row, _person(ids, table.cell(row, first), table.cell(row, last)))
        for row in table.body
        if "login" in (ids := table.ids(row, login=username, number="Student ID"))
    ]
    return ClassList(table, rows, columns)


SYSTEM = System("Blackboard", 20, hand_ins, class_list, own_files=rf".+_{_TIME}\.txt")
