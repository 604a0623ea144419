"""Blackboard: `{assignment}_{username}_attempt_{time}_{file}` with a receipt, and its sheet."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import takewhile

from polytutor_autograder.course.people import Person, split_name
from polytutor_autograder.importing.download import Entry
from polytutor_autograder.importing.lms.base import (
    File,
    HandIn,
    Listing,
    MarkColumn,
    Row,
    System,
    given,
)
from polytutor_autograder.importing.table import Table

# The word "attempt" is in the teacher's language.
_NAME = re.compile(
    r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt$|_(?P<file>.+))"
)
_RECEIPT_NAME = re.compile(r"[^:\n]*:(?P<name>.*)\((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)
_RECEIPT_ZONE = re.compile(
    r"\d:\d\d:\d\d.*\s(?![AP]M)([A-Z]{3,5}(?:[-+][\d:]+)?)\s*$", re.MULTILINE
)
_RECEIPT_BYTES = 2000  # the name and the date come first
_MARK_COLUMN = re.compile(
    r"(?P<title>.*?)\s*(?:\[[^\[\]:]*:\D*(?P<points>\d+(?:[.,]\d+)*)[^\[\]]*\])?\s*(?:\|\s*\d+)?"
)


def hand_ins(entries: Sequence[Entry], assignment: str) -> list[HandIn]:
    files: dict[tuple[str, datetime], list[File]] = defaultdict(list)
    receipts = {}
    for entry in entries:
        if found := _NAME.match(entry.path.name):
            with suppress(ValueError):  # digits that are no date
                attempt = found["head"], datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
                files[attempt] += [File(found["file"], entry)] if found["file"] else []
                if not found["file"]:
                    receipts[attempt] = entry
    texts = {attempt: _receipt_text(entry) for attempt, entry in receipts.items()}
    signed = {
        head: found
        for (head, _), text in texts.items()
        if (found := _RECEIPT_NAME.match(text)) and head.endswith(f"_{found['username']}")
    }
    titles = (head.removesuffix(found["username"]) for head, found in signed.items())
    title = next(titles, None) or _title({head for head, _ in files}, assignment)
    attempts = []
    for (head, time), handed_in in files.items():
        username = signed[head]["username"] if head in signed else head.removeprefix(title)
        name = signed[head]["name"] if head in signed else ""
        zone = _RECEIPT_ZONE.search(texts.get((head, time), ""))
        receipt = [receipts[head, time]] if (head, time) in receipts else []
        attempts.append(
            HandIn(
                key=_key(username),
                person=_person(username, split_name(name), {}),
                # An answer typed into the browser is in the receipt, and there is no other file.
                files=handed_in or [File("receipt.txt", entry) for entry in receipt],
                label=username,
                sequence=int(f"{time:%Y%m%d%H%M%S}"),
                time=time,
                zone=zone[1] if zone else "",
                paperwork=receipt,
            )
        )
    return attempts


def _receipt_text(entry: Entry) -> str:
    with entry.file.open(encoding="utf-8-sig", errors="replace") as receipt:
        return receipt.read(_RECEIPT_BYTES)


def _title(heads: Collection[str], assignment: str) -> str:
    """The assignment's part of the names, when no receipt says where the username starts."""
    if len(heads) == 1 and min(heads).startswith(f"{assignment}_"):
        return f"{assignment}_"
    places = zip(*(head.split("_")[:-1] for head in heads), strict=False)
    shared = takewhile(lambda words: len(set(words)) == 1, places)
    return "".join(f"{words[0]}_" for words in shared)


def _key(username: str) -> str:
    return f"Blackboard {username.casefold()}"


def _person(username: str, names: tuple[str, str], ids: dict[str, str]) -> Person:
    return Person(username, *names, {"login": username, **ids}, frozenset({_key(username)}))


def listing(table: Table) -> Listing | None:
    """The Grade Center's sheet, whose mark columns read `hw1 [Total Pts: 10 Score] |4242`."""
    columns = [
        MarkColumn(index, found["title"], found["points"] or "")
        for index, heading in enumerate(table.headings)
        if (found := _MARK_COLUMN.fullmatch(heading)) and found["title"] not in ("", heading)
    ]
    username, last, first = (table.column(name) for name in ("Username", "Last Name", "First Name"))
    numbered = any("|" in table.headings[column.index] for column in columns)
    if username is None and last is None and numbered:
        last, first, username = 0, 1, 2  # in another language, but in the same order
    if username is None or not columns:
        return None
    number = table.column("Student ID")
    rows, skipped = [], []
    for index in table.body:
        if login := table.id_cell(index, username):
            names = table.cell(index, first), table.cell(index, last)
            person = _person(login, names, given(number=table.id_cell(index, number)))
            rows.append(Row(index, person, _key(login)))
        else:
            skipped.append(index)
    return Listing(table, rows, columns, skipped) if rows else None


SYSTEM = System("Blackboard", 20, hand_ins, listing)
