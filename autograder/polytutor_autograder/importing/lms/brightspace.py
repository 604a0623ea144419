"""Brightspace: `{user}-{folder} - {name} - Sep 24, 2026 926 PM`, and its grade export.

The user's number is not in the export, so only a name ties the work to a row.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from polytutor_autograder.course.dates import read_clock
from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.course.people import Person, split_name
from polytutor_autograder.importing.class_list import ClassList, Row, Table
from polytutor_autograder.importing.lms import File, HandIn, System, id_from_name, may_be_work

# After the time comes a folder's `/` or, in the flat layout, ` - ` and the file.
_PATH = re.compile(
    r"(?:^|/)(?P<prefix>(?P<user>\d+)-\d+ - (?P<who>[^/]+?) ?- "
    r"(?P<date>(?:(?! - )[^/]){3,30}\d{4},?) (?P<hour>\d\d?)[_:]?(?P<minute>\d\d)"
    r"(?P<half>\s?[AaPp]\.?[Mm]\.?)?)(?:/| - )(?P<file>.+)"
)
_MARK_COLUMN = re.compile(
    r"(?P<title>.+) Points Grade(?: <.*?Max ?Points: ?(?P<points>[\d.,]+).*>)?", re.IGNORECASE
)


def hand_ins(files: Sequence[File], assignment: str) -> Iterator[HandIn]:
    """Each upload is an attempt, except that a data file or scan sent alone joins the latest."""
    uploads = [_hand_in(file, found) for file in files if (found := _PATH.search(str(file.path)))]
    uploads.sort(key=lambda upload: upload.attempt.sequence or 0)
    work = [upload for upload in uploads if may_be_work(upload.files[0].name)]
    attempts = {(upload.key, upload.attempt.sequence) for upload in work}
    latest = {upload.key: upload for upload in [*uploads, *work]}
    for upload in uploads:
        is_attempt = (upload.key, upload.attempt.sequence) in attempts
        yield upload if is_attempt else replace(latest[upload.key], files=upload.files)


def _hand_in(file: File, found: re.Match[str]) -> HandIn:
    who = found["who"].split(" - ")  # some sites put a group's name, or an id, before the name
    user, half = found["user"], (found["half"] or "").replace(".", "")
    clock = " ".join(f"{found['date']} {found['hour']}:{found['minute']} {half}".split())
    time = read_clock(clock)
    sequence = int(f"{time:%Y%m%d%H%M}") if time else None
    student, keys = id_from_name(who[-1], user), frozenset({f"Brightspace {user}"})
    prefix = f"{found['prefix']} - "
    return HandIn(
        Person(student, *split_name(who[-1]), {"lms": user}, keys, generated=True),
        [file.named(found["file"])],
        Attempt(label=who[0], sequence=sequence, clock=clock, feedback_prefix=prefix),
    )


def class_list(table: Table) -> ClassList | None:
    """The grade export."""
    columns = table.mark_columns(_MARK_COLUMN)
    if not columns and table.column("End-of-Line Indicator") is None:
        return None
    rows = []
    for row in table.body:
        if ids := table.ids(row, login="Username", number="OrgDefinedId", email="Email"):
            names = table.cell(row, "First Name"), table.cell(row, "Last Name")
            rows.append(Row(row, Person(next(iter(ids.values())), *names, ids)))
    return ClassList(table, rows, columns)


SYSTEM = System("Brightspace", 15, hand_ins, class_list, r"index\.html", keys_in_sheet=False)
