"""Brightspace: `{user}-{folder} - {name} - Sep 24, 2026 926 PM`, and its grade export.

The user's number is not in the export, so only a name ties the work to a row.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from polytutor_autograder.course.people import Person, split_name
from polytutor_autograder.importing.download import Entry, may_be_work
from polytutor_autograder.importing.lms.base import (
    File,
    HandIn,
    Listing,
    MarkColumn,
    Row,
    System,
    given,
    id_from_name,
    read_clock,
)
from polytutor_autograder.importing.table import Table

# After the time comes a folder's `/` or, in the flat layout, ` - ` and the file.
_PATH = re.compile(
    r"(?:^|/)(?P<prefix>(?P<user>\d+)-\d+ - (?P<who>[^/]+?) ?- "
    r"(?P<date>(?:(?! - )[^/]){3,30}\d{4},?) (?P<hour>\d\d?)[_:]?(?P<minute>\d\d)"
    r"(?P<half>\s?[AaPp]\.?[Mm]\.?)?)(?:/| - )(?P<file>.+)"
)
_MARK_COLUMN = re.compile(
    r"(?P<title>.+) Points Grade(?: <.*?Max ?Points: ?(?P<points>[\d.,]+).*>)?", re.IGNORECASE
)
_IDS = {"login": "Username", "number": "OrgDefinedId", "email": "Email"}


def hand_ins(entries: Sequence[Entry], assignment: str) -> list[HandIn]:
    uploads: dict[str, dict[datetime | None, HandIn]] = defaultdict(dict)
    for entry in entries:
        if found := _PATH.search(str(entry.path)):
            clock = f"{found['hour']}:{found['minute']} {(found['half'] or '').replace('.', '')}"
            time = read_clock(" ".join(f"{found['date']} {clock}".split()))
            so_far = uploads[found["user"]].get(time) or _hand_in(found, time)
            files = [*so_far.files, File(found["file"], entry)]
            uploads[found["user"]][time] = replace(so_far, files=files)
    index = [entry for entry in entries if entry.path.name == "index.html"][:1]
    return [
        replace(attempt, paperwork=index)
        for by_time in uploads.values()
        for attempt in _attempts(sorted(by_time.values(), key=lambda one: one.sequence or 0))
    ]


def _hand_in(found: re.Match[str], time: datetime | None) -> HandIn:
    # Some sites put a group's name, or the student's id, before the name.
    label, *_, name = found["who"].split(" - ") * 2
    key = f"Brightspace {found['user']}"
    student = id_from_name(name, found["user"])
    return HandIn(
        key=key,
        person=Person(student, *split_name(name), {"lms": found["user"]}, frozenset({key}), True),
        files=[],
        label=label,
        sequence=int(f"{time:%Y%m%d%H%M}") if time else None,
        time=time,
        feedback_prefix=f"{found['prefix']} - ",
    )


def _attempts(uploads: Sequence[HandIn]) -> list[HandIn]:
    """One student's uploads, of which a data file or scan sent by itself is no new attempt."""
    attempts = [one for one in uploads if any(may_be_work(file.name) for file in one.files)]
    *earlier, latest = attempts or uploads[-1:]
    extras = [file for one in uploads if one not in (*earlier, latest) for file in one.files]
    return [*earlier, replace(latest, files=[*latest.files, *extras])]


def listing(table: Table) -> Listing | None:
    """The grade export, whose ids start with `#`."""
    columns = [
        MarkColumn(index, found["title"], found["points"] or "")
        for index, heading in enumerate(table.headings)
        if (found := _MARK_COLUMN.fullmatch(heading))
    ]
    if not columns and table.column("End-of-Line Indicator") is None:
        return None
    at = {kind: table.column(heading) for kind, heading in _IDS.items()}
    first, last = table.column("First Name"), table.column("Last Name")
    rows, skipped = [], []
    for index in table.body:
        if ids := given(**{kind: table.id_cell(index, at[kind]).lstrip("#") for kind in at}):
            names = table.cell(index, first), table.cell(index, last)
            rows.append(Row(index, Person(next(iter(ids.values())), *names, ids)))
        else:
            skipped.append(index)
    return Listing(table, rows, columns, skipped) if rows else None


SYSTEM = System("Brightspace", 15, hand_ins, listing, keys_in_sheet=False)
