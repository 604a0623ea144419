"""Importing an LMS's download: whose work it is, when it came, and filing it under submitted/.

`download` unpacks it, `class_list` reads a roster, and `lms` has what differs between systems.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from polytutor.errors import InputError
from polytutor_autograder.course import Course, people
from polytutor_autograder.course.dates import read_clock, read_zone, utc_text
from polytutor_autograder.course.ledger import (
    Attempt,
    AttemptFolders,
    Ledger,
    content_digest,
    editing_ledger,
    filed_keys,
    group_work,
)
from polytutor_autograder.course.people import Person, names_alike, squash
from polytutor_autograder.gradebook import students
from polytutor_autograder.importing.class_list import ClassList, Row, groups_named, groups_of
from polytutor_autograder.importing.download import Download
from polytutor_autograder.importing.lms import HandIn, System, is_notebook

_DRAFT = "The LMS holds this as a draft that was never submitted."
_DEADLINE_NEEDS_ZONE = "The LMS gives this work its own deadline. Import again with --zone."


@dataclass(frozen=True)
class Filed:
    """What became of one student's or group's work."""

    person: Person
    outcome: str  # new, resubmitted, unchanged, or older than what is already filed
    attempt: Attempt  # the one that counts
    has_notebook: bool


@dataclass(frozen=True)
class Imported:
    """What an import did."""

    system: System
    filed: list[Filed]
    unused: dict[str, str]  # each file that will not be graded, and why
    merged: list[str]  # a sentence for each student whose two ids the roster joined
    namesakes: list[tuple[Person, Person]]  # one known and one new, who may be the same
    strangers: list[Filed]  # whose name the course's roster, if it has one, does not explain
    left_without: list[str]  # members of a group whose work has been replaced by another's


def import_work(
    course: Course,
    name: str,
    path: Path,
    roster: ClassList | None = None,
    zone: str | None = None,
    force: bool = False,
) -> Imported:
    """File a download; the whole of it is read and checked before the course is touched."""
    _check_request(course, name, path, zone)
    # Unpacked on the course's own disk: filing then only renames, and /tmp may be in memory.
    with TemporaryDirectory(prefix=".importing-", dir=course.root) as scratch, ExitStack() as locks:
        download = Download(course, name, path, Path(scratch))
        if not force:
            download.check_assignment()
        rows = _rows_by_key(roster, download.latest) if roster else {}
        listed = roster.distinct() if roster else []
        # Enrolling and merging students bears on every assignment.
        locks.enter_context(course.lock(*course.assigned))
        merged = students.join_split_students(course, listed) if roster else []
        with editing_ledger(course, name) as ledger:
            had_work = {*group_work(ledger)}
            if roster:
                listed = students.enrol(course, listed, roster.filed(ledger))
            known = students.known_people(course)
            senders, namesakes = _identify_senders(download, known, ledger, force)
            places = [AttemptFolders(course, name, who.student, ledger) for who in senders]
            students.save_people(course, senders)
            outcomes = [
                _file(download, key, folders, rows.get(key, []), zone, force)
                for key, folders in zip(download.attempts, places, strict=True)
            ]
            _name_members(course, ledger, listed)
    filed = [
        Filed(who, outcome, ledger[who.student][-1], outcome == "older" or _has_notebook(hand_in))
        for who, outcome, hand_in in zip(senders, outcomes, download.latest, strict=True)
    ]
    has_roster = any(person.is_listed for person in known.values())
    strangers = [one for one in filed if has_roster and _is_stranger(one)]
    left = sorted(had_work - {*group_work(ledger), *ledger})
    return Imported(download.system, filed, download.unused, merged, namesakes, strangers, left)


def _check_request(course: Course, name: str, path: Path, zone: str | None) -> None:
    course.check_assigned(name)
    if zone:
        read_zone(zone)
    submitted = course.submitted("student", name).parents[1]
    if course.root.is_relative_to(path.resolve()) or path.resolve().is_relative_to(submitted):
        raise InputError(
            f"{path} holds the course or is among its submissions. "
            "Give the downloaded zip, or a folder with only the students' work in it."
        )


def _rows_by_key(roster: ClassList, hand_ins: Sequence[HandIn]) -> dict[str, list[Row]]:
    """The sheet's row for each hand-in, or its rows for a group's."""
    senders = {hand_in.key: hand_in.person for hand_in in hand_ins}
    labels = {hand_in.key: hand_in.attempt.label for hand_in in hand_ins}
    teams = groups_named(labels, groups_of(roster.people))
    if not teams and roster.is_for_other_work(senders):
        raise InputError(
            f"Nobody in the download has their number or group in {roster.table.path.name}. "
            "Moodle numbers students anew for each assignment: download the sheet for this one."
        )
    own, by_group = {}, defaultdict(list)
    for row in roster.rows:
        by_group[row.person.group].append(row)
        for key in row.person.keys & senders.keys():
            # Where there are groups, a number in the download may be a group's.
            if not roster.has_groups or names_alike(row.person, senders[key]):
                own[key] = [row]
    return own | {key: by_group[group] for key, group in teams.items()}


def _identify_senders(
    download: Download, known: dict[str, Person], ledger: Ledger, force: bool
) -> tuple[list[Person], list[tuple[Person, Person]]]:
    """Who each sender is in the course, and each known student with a new one's name."""
    senders = [hand_in.person for hand_in in download.latest]
    senders = people.identify(senders, known, filed_keys(ledger), from_roster=False)
    with_work = {*ledger, *(sender.student for sender in senders)}
    namesakes = people.namesakes(
        [person for person in known.values() if person.student not in with_work],
        [sender for sender in senders if sender.student not in known],
    )
    doubts = [pair for pair in namesakes if pair[1].generated and people.no_id_differs(*pair)]
    for old, new in doubts:
        if old.ids and download.system.keys_in_sheet and not force:
            owners = " or ".join(owner.label for owner, sender in doubts if sender is new)
            raise InputError(
                f"The work of {new.label} could belong to {owners}. Add --roster with "
                f"{download.system.name}'s grade sheet for this assignment, which tells them "
                "apart, or --force to file it under a new student."
            )
    return senders, namesakes


def _file(
    download: Download,
    key: str,
    folders: AttemptFolders,
    rows: Sequence[Row],
    zone: str | None,
    force: bool,
) -> str:
    """File one sender's attempts, note the files that will not be graded, and give the outcome."""
    hand_ins, earlier = download.attempts[key], folders.attempts
    attempts = [_attempt(download.system, one, rows, zone, earlier) for one in hand_ins]
    for hand_in, attempt in zip(hand_ins, attempts, strict=True):
        folders.add(attempt, download.stored_files(hand_in), force and attempt is attempts[-1])
    counted = folders.attempts[-1]
    for hand_in, attempt in zip(hand_ins, attempts, strict=True):
        for file in hand_in.files:
            if not attempt.is_same(counted):
                download.unused[str(file.path)] = "an earlier attempt, kept in attempts/"
            elif not is_notebook(file.name):
                download.unused.setdefault(str(file.path), "not a notebook; kept in submitted/")
    if not attempts[-1].is_same(counted):
        return "older"
    if not earlier:
        return "new"
    return "unchanged" if earlier[-1].is_same(counted) else "resubmitted"


def _attempt(
    system: System,
    hand_in: HandIn,
    rows: Sequence[Row],
    zone: str | None,
    earlier: Sequence[Attempt],
) -> Attempt:
    """The hand-in, with what its rows in the sheet say, or else what an earlier sheet said."""
    sent, digest = hand_in.attempt, content_digest(file.source for file in hand_in.files)
    last = earlier[-1] if earlier else Attempt()
    same = next((one for one in reversed(earlier) if one.digest == digest), Attempt())

    clock = sent.clock or (rows[0].handed_in if rows else "") or same.clock or ""
    utc = utc_text(clock, zone) or sent.utc
    # A group has the latest of its members' own deadlines.
    deadlines = map(read_clock, [row.due for row in rows] or [last.due_clock or ""])
    due_clock = max(map(str, filter(None, deadlines)), default=None)
    due = utc_text(due_clock or "", zone) or (last.due if due_clock == last.due_clock else None)
    is_draft = rows[0].is_draft if rows else _DRAFT in same.doubts
    doubts = {_DRAFT: is_draft, _DEADLINE_NEEDS_ZONE: due_clock and not due and same.utc}

    # Work stays its group's, even if it comes by email, until the LMS calls it another's.
    if last.members and (last.system != system.name or squash(last.label) == squash(sent.label)):
        sent = replace(sent, label=last.label, members=last.members)
    return replace(
        sent,
        digest=digest,
        system=system.name,
        key=hand_in.key,
        utc=utc,
        clock=None if utc else str(read_clock(clock) or clock) or None,
        modified=max((file.modified for file in hand_in.files), default="") or None,
        due=due,
        due_clock=due_clock,
        doubts=[sentence for sentence, holds in doubts.items() if holds],
    )


def _name_members(course: Course, ledger: Ledger, listed: Sequence[Person]) -> None:
    """Put each group's members in the ledger, and mark the ids that stand only for a group."""
    groups = groups_of(listed)
    teams = groups_named({holder: own[-1].label for holder, own in ledger.items()}, groups)
    for holder, team in teams.items():
        *earlier, latest = ledger[holder]
        ledger[holder] = [*earlier, replace(latest, label=team, members=sorted(groups[team]))]
    if outsiders := [holder for holder, team in teams.items() if holder not in groups[team]]:
        holders = map(students.known_people(course).__getitem__, outsiders)
        students.save_people(course, [replace(p, is_group=True) for p in holders if not p.ids])


def _has_notebook(hand_in: HandIn) -> bool:
    return any(is_notebook(file.name) for file in hand_in.files)


def _is_stranger(filed: Filed) -> bool:
    """Whether the name on the work is neither its listed sender's nor a known group's."""
    named = Person(filed.attempt.label, last_name=filed.attempt.label)
    is_own = names_alike(named, filed.person) or people.share_an_id(named, filed.person)
    return not (filed.attempt.members or (is_own and filed.person.is_listed))
