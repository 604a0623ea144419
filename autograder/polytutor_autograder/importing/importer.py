"""Filing a download from an LMS, or a plain folder, under submitted/."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from tempfile import TemporaryDirectory

from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.dates import read_zone, to_utc
from polytutor_autograder.course.ledger import (
    Attempt,
    Ledger,
    filed_keys,
    read_ledger,
    write_ledger,
)
from polytutor_autograder.course.people import (
    Person,
    match,
    names_alike,
    namesakes,
    no_id_differs,
    share_an_id,
)
from polytutor_autograder.gradebook.roster import enrol, known_people
from polytutor_autograder.importing.class_list import (
    Groups,
    groups_named,
    groups_of,
    is_for_other_work,
    join_split_students,
    name_members,
    trusted_keys,
)
from polytutor_autograder.importing.download import Unpacker
from polytutor_autograder.importing.filing import StudentFolders, content_digest
from polytutor_autograder.importing.hand_ins import check_assignment, read_hand_ins
from polytutor_autograder.importing.lms.base import HandIn, Listing, Row, System, read_clock

_DRAFT = "The LMS holds this as a draft that was never submitted."
_EXTENSION_NEEDS_ZONE = "The LMS gives this work its own deadline. Import again with --zone."


@dataclass(frozen=True)
class Filed:
    """What became of one student's or group's work."""

    person: Person
    outcome: str  # new, resubmitted, unchanged, or older than what is already filed
    has_notebook: bool


@dataclass
class Imported:
    """What an import did."""

    system: System
    ledger: Ledger
    unused: dict[str, str]  # file -> reason
    filed: list[Filed] = field(default_factory=list)
    namesakes: list[tuple[Person, Person]] = field(default_factory=list)  # one known and one new
    joined: list[str] = field(default_factory=list)
    strangers: list[str] = field(default_factory=list)  # labels that the roster does not explain

    def latest(self, filed: Filed) -> Attempt:
        """The attempt that counts."""
        return self.ledger[filed.person.student][-1]


def import_work(
    course: Course,
    name: str,
    path: Path,
    roster: Listing | None = None,
    zone: tzinfo | None = None,
    force: bool = False,
) -> Imported:
    """File a download; the whole of it is read and checked before the course is touched."""
    assignment = course.assignment(name)
    _check_place(course, name, path)
    with TemporaryDirectory(prefix="polytutor-") as scratch:
        unpacker = Unpacker(Path(scratch))
        system, by_key = read_hand_ins(assignment, path, unpacker)
        latest = {key: hand_ins[-1] for key, hand_ins in by_key.items()}
        if not force:
            check_assignment(name, path, latest.values())
        rows = _rows_by_key(roster, latest) if roster else {}
        joined = join_split_students(course, [row.person for row in roster.rows]) if roster else []
        done = Imported(system, read_ledger(course, name), unpacker.unused, joined=joined)
        groups = _enrol_rows(course, roster, done.ledger) if roster else {}
        people = _enrol_senders(course, [one.person for one in latest.values()], done, force)
        places = {
            key: (person, StudentFolders.of(course, person.student, name, done.ledger))
            for key, person in zip(by_key, people, strict=True)
        }
        before = dict(done.ledger)
        try:
            for key, (person, folders) in places.items():
                hand_ins, own = by_key[key], rows.get(key, [])
                attempts = [_attempt(system, one, own, zone, folders.attempts) for one in hand_ins]
                done.filed.append(_file(person, folders, hand_ins, attempts, force, done.unused))
                done.ledger[person.student] = folders.attempts
            name_members(course, done.ledger, groups)
        finally:
            if done.ledger != before:
                write_ledger(course, name, done.ledger)
    done.strangers = _strangers(done, known_people(course).values())
    return done


def _check_place(course: Course, name: str, path: Path) -> None:
    submitted = course.submitted("student", name).parents[1]
    if course.root.is_relative_to(path.resolve()) or path.resolve().is_relative_to(submitted):
        raise InputError(
            f"{path} holds the course or is among its submissions. "
            "Give the downloaded zip, or a folder with only the students' work in it."
        )


def _rows_by_key(roster: Listing, hand_ins: Mapping[str, HandIn]) -> dict[str, list[Row]]:
    """The sheet's row for each hand-in, or its rows for a group's."""
    by_group = defaultdict(list)
    for row in roster.rows:
        by_group[row.person.group].append(row)
    labels = {key: hand_in.label for key, hand_in in hand_ins.items()}
    teams = groups_named(labels, groups_of(row.person for row in roster.rows))
    rows = {key: by_group[group] for key, group in teams.items()}
    own = {row.key: [row] for row in roster.rows if row.key in hand_ins}
    if any(by_group):  # a number in the download may then be a group's
        own = {k: r for k, r in own.items() if names_alike(r[0].person, hand_ins[k].person)}
    if not rows and is_for_other_work(roster, hand_ins):
        raise InputError(
            f"Nobody in the download has their number or group in {roster.table.path.name}. "
            "Moodle numbers students anew for each assignment: download the sheet for this one."
        )
    return own | rows


def _enrol_rows(course: Course, roster: Listing, ledger: Ledger) -> Groups:
    """Enrol a sheet's students, and return its groups."""
    people = [row.person for row in roster.rows]
    return groups_of(enrol(course, people, roster=True, filed=trusted_keys(roster, ledger)))


def _enrol_senders(
    course: Course, senders: Sequence[Person], done: Imported, force: bool
) -> list[Person]:
    """Who each sender is in the course; one whom only a name would place must be placed."""
    known, filed = known_people(course), filed_keys(done.ledger)
    matches = match(senders, known.values(), filed)
    accounted_for = {person.student for person in matches.values()} | done.ledger.keys()
    strangers = [sender for at, sender in enumerate(senders) if at not in matches]
    others = [person for student, person in known.items() if student not in accounted_for]
    pairs = namesakes(strangers, others)
    for stranger in strangers if done.system.keys_in_sheet and not force else ():
        alike = [other for one, other in pairs if one is stranger and no_id_differs(one, other)]
        if stranger.generated and any(person.ids for person in alike):
            raise InputError(
                f"The work of {stranger.label} could belong to "
                f"{' or '.join(person.label for person in alike)}. Add --roster with "
                f"{done.system.name}'s grade sheet for this assignment, which tells them apart, "
                "or --force to file it under a new student."
            )
    people = enrol(course, senders, roster=False, filed=filed)
    done.namesakes = namesakes(others, [p for p in people if p.student not in known])
    return people


def _strangers(done: Imported, known: Iterable[Person]) -> list[str]:
    """The names in the download that are neither a listed student's nor a known group's."""
    listed = {person.student for person in known if person.ids.keys() - {"lms"}}
    found = []
    for filed in done.filed if listed else ():
        latest, person = done.latest(filed), filed.person
        named = Person(latest.label, "", latest.label)
        is_own = names_alike(named, person) or share_an_id(named, person)
        if not latest.members and not (is_own and person.student in listed):
            found.append(f"{latest.label}, filed under {person.student}")
    return found


def _attempt(
    system: System,
    hand_in: HandIn,
    rows: Sequence[Row],
    zone: tzinfo | None,
    earlier: Sequence[Attempt],
) -> Attempt:
    """The hand-in, with what its rows in the sheet say, or else what an earlier sheet said."""
    entries = [file.entry for file in hand_in.files]
    digest = content_digest(entry.file for entry in entries)
    last = earlier[-1] if earlier else Attempt("")
    same = next((one for one in reversed(earlier) if one.digest == digest), Attempt(""))
    listed = (rows[0].time if rows else "") or same.clock or ""
    time = hand_in.time or read_clock(listed)
    utc = _in_utc(time, zone, hand_in.zone)
    deadlines = map(read_clock, [row.due for row in rows] or [last.due_clock or ""])
    deadline = max(filter(None, deadlines), default=None)  # a group has its members' latest
    due_clock = str(deadline) if deadline else None
    due = _in_utc(deadline, zone) or (last.due if due_clock == last.due_clock else None)
    is_draft = rows[0].draft if rows else _DRAFT in same.doubts
    doubts = {_DRAFT: is_draft, _EXTENSION_NEEDS_ZONE: due_clock and not due and same.utc}
    return Attempt(
        digest=digest,
        system=system.name,
        key=hand_in.key,
        sequence=hand_in.sequence,
        utc=utc,
        clock=None if utc else str(time or listed) or None,
        modified=max((str(entry.modified) for entry in entries if entry.modified), default=None),
        late=hand_in.late,
        feedback_prefix=hand_in.feedback_prefix,
        feedback_name=hand_in.feedback_name,
        due=due,
        due_clock=due_clock,
        label=last.label if last.members else hand_in.label,
        members=list(last.members),
        doubts=[sentence for sentence, holds in doubts.items() if holds],
    )


def _in_utc(time: datetime | None, zone: tzinfo | None, zone_name: str = "") -> str | None:
    """The time in UTC, unless its zone is missing or ambiguous, or the clocks were changing."""
    with suppress(ValueError):
        if time:
            certain = time if time.tzinfo else to_utc(time, zone or read_zone(zone_name))
            return str(certain.astimezone(UTC).replace(tzinfo=None))
    return None


def _file(
    person: Person,
    folders: StudentFolders,
    hand_ins: Sequence[HandIn],
    attempts: Sequence[Attempt],
    force: bool,
    unused: dict[str, str],
) -> Filed:
    """File one student's attempts, and add to `unused` the files that will not be graded."""
    previous = folders.attempts[-1] if folders.attempts else None
    for hand_in, attempt in zip(hand_ins, attempts, strict=True):
        folders.add(attempt, hand_in.files, force and attempt is attempts[-1])
    latest = folders.attempts[-1]
    for hand_in, attempt in zip(hand_ins, attempts, strict=True):
        for file in hand_in.files:
            if not attempt.is_same(latest):
                unused[str(file.entry.path)] = "an earlier attempt, kept in attempts/"
            elif not file.entry.is_notebook:
                unused.setdefault(str(file.entry.path), "not a notebook; kept in submitted/")
    if not attempts[-1].is_same(latest):
        outcome = "older"
    elif previous is None:
        outcome = "new"
    else:
        outcome = "unchanged" if previous.is_same(latest) else "resubmitted"
    has_notebook = outcome == "older" or any(file.entry.is_notebook for file in hand_ins[-1].files)
    return Filed(person, outcome, has_notebook)
