"""A student as some list describes them, and which entries of two lists are the same student."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count

MAX_NAME_WORDS = 8
LONGEST_ID = 60

# What nbgrader takes for a pattern or a separator, and the start of an option or a formula.
_UNSAFE_IN_ID = re.compile(r"[\[\]+#%]|^[-=@]")


@dataclass(frozen=True)
class Person:
    """What is known of one student."""

    student: str  # the id under which their work is filed
    first_name: str = ""
    last_name: str = ""
    ids: Mapping[str, str] = field(default_factory=dict)  # by kind: id, login, number, email, lms
    keys: frozenset[str] = frozenset()  # how downloads and sheets point at them: "Moodle 31337"
    generated: bool = False  # `student` is no id that they would know as their own
    former: frozenset[str] = frozenset()  # ids that they had before, such as an old login
    group: str = field(default="", compare=False)  # in the sheet being read; never stored
    is_group: bool = False  # no student, but the name under which a group's work is filed

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def label(self) -> str:
        """Name and id, for a list that the instructor reads."""
        unnamed = squash(self.name) in ("", squash(self.student))
        return self.student if unnamed else f"{self.name} ({self.student})"

    @property
    def is_listed(self) -> bool:
        """Whether a class list has described them, and not only a download."""
        return bool(self.ids.keys() - {"lms"})

    @property
    def all_ids(self) -> set[str]:
        """Every id that they have or had, with the part of their email before the @."""
        mailbox = self.ids.get("email", "").partition("@")[0]
        return {self.student, mailbox, *self.ids.values(), *self.former} - {""}

    @property
    def aliases(self) -> set[str]:
        """All that someone might type for them: an id, or their name in either order."""
        return self.all_ids | {self.name, f"{self.last_name} {self.first_name}"}

    def filled_from(self, other: "Person") -> "Person":
        """This person, with whatever only the other description knows."""
        named = self if self.name else other
        replaced = {old for kind, old in other.ids.items() if self.ids.get(kind, old) != old}
        return replace(
            self,
            first_name=named.first_name,
            last_name=named.last_name,
            ids={**other.ids, **self.ids},
            keys=self.keys | other.keys,
            former=self.former | other.former | replaced,
        )


Clues = Callable[[Person], Iterable[str]]
Agreement = Callable[[Person, Person], bool]


@lru_cache(maxsize=4096)
def squash(text: str) -> str:
    """The letters and digits of a name or heading, without case or accents.

    >>> squash(" García-Núñez, José "), squash("E-Mail_Address")
    ('garcianunezjose', 'emailaddress')
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def split_name(name: str) -> tuple[str, str]:
    """First and last name, from either way of writing them.

    >>> split_name("Doe, Jane Mary"), split_name("Jane Mary Doe"), split_name("李明")
    (('Jane Mary', 'Doe'), ('Jane Mary', 'Doe'), ('', '李明'))
    """
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.strip().rpartition(" ")
    return first.strip(), last.strip()


def portable_name(text: str) -> str:
    """The nearest name that a visible file or folder can have on any system.

    >>> [portable_name(text) for text in ["a:b.py", ".x", "nul.csv", ""]]
    ['a_b.py', '_x', 'nul_.csv', '_']
    """
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$', "_", text) or "_"
    return re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", r"\1_", name)  # Windows' devices


def safe_id(text: str) -> str:
    """The nearest id that is safe as a folder's name on any system, and for nbgrader.

    >>> [safe_id(text) for text in ["José.García", "../up", "=1+1", "nul", ""]]
    ['José.García', '_._up', '_1_1', 'nul_', '_']
    """
    short = unicodedata.normalize("NFC", text).strip()[:LONGEST_ID]
    return portable_name(_UNSAFE_IN_ID.sub("_", short))


def identify(
    newcomers: Sequence[Person],
    known: Mapping[str, Person],
    filed: Mapping[str, str] | None,
    from_roster: bool,
) -> list[Person]:
    """Each newcomer joined with the known student that they `match`, or else under a free id.

    A roster's names replace those already known, and a download's only fill gaps.
    """
    matches = match(newcomers, known.values(), filed)
    taken = {student.casefold() for student in known}  # macOS ignores case in a folder's name
    people = []
    for at, new in enumerate(newcomers):
        if old := matches.get(at):
            joined = new.filled_from(old) if from_roster else old.filled_from(new)
            people.append(replace(joined, student=old.student, generated=old.generated))
        else:
            ids = (safe_id(new.student) + (f"-{n}" if n > 1 else "") for n in count(1))
            free = next(student for student in ids if student.casefold() not in taken)
            taken.add(free.casefold())
            people.append(replace(new, student=free))
    return people


def match(
    newcomers: Sequence[Person], known: Iterable[Person], filed: Mapping[str, str] | None = None
) -> dict[int, Person]:
    """The known person that each newcomer is, by position, where that is beyond doubt.

    The surest evidence is tried first, and a clue that two people share decides nothing.
    `filed` gives, for each key in an assignment's downloads, whose work it was filed as.
    """
    free = {person.student: person for person in known}
    filed = filed or {}
    matches = {
        at: free.pop(filed[key])
        for at, newcomer in enumerate(newcomers)
        for key in newcomer.keys & filed.keys()
        if filed[key] in free
    }
    for clues, agree in _EVIDENCE:
        if not free or len(matches) == len(newcomers):
            break
        if clues is _spellings:
            # A system that filed someone under another key holds them to be someone else.
            systems = {key.split()[0] for newcomer in newcomers for key in newcomer.keys}
            others = {student for key, student in filed.items() if key.split()[0] in systems}
            free = {student: free[student] for student in free.keys() - others}
        waiting = {at: person for at, person in enumerate(newcomers) if at not in matches}
        for at, student in _sole_matches(waiting, free.values(), clues, agree).items():
            matches[at] = free.pop(student)
    return matches


def _sole_matches(
    waiting: Mapping[int, Person], known: Iterable[Person], clues: Clues, agree: Agreement
) -> dict[int, str]:
    """The newcomers whom one kind of clue ties to one known student, whom it ties to no other."""
    holders, sharers = _by_clue(known, clues), _by_clue(waiting.values(), clues)
    claims = defaultdict(list)
    for at, new in waiting.items():
        own_clues = (clue for clue in clues(new) if len(sharers[clue]) == 1)
        candidates = {old.student for clue in own_clues for old in holders[clue] if agree(new, old)}
        if len(candidates) == 1:
            claims[candidates.pop()].append(at)
    return {claimants[0]: student for student, claimants in claims.items() if len(claimants) == 1}


def namesakes(people: Iterable[Person], others: Iterable[Person]) -> list[tuple[Person, Person]]:
    """Each pair of one of `people` and one of `others` who have the same name."""
    holders = _by_clue(others, _spellings)
    return [
        (person, other)
        for person in people
        for other in {o.student: o for clue in _spellings(person) for o in holders[clue]}.values()
    ]


def share_an_id(one: Person, other: Person) -> bool:
    """Whether more than a name says that these are the same student."""
    return bool(one.keys & other.keys or _any_ids(one) & _any_ids(other))


def no_id_differs(one: Person, other: Person) -> bool:
    """Whether the two agree on each kind of id that both have."""
    return all(
        _fold(one.ids[kind]) == _fold(other.ids[kind]) for kind in one.ids.keys() & other.ids
    )


def names_alike(one: Person, other: Person) -> bool:
    """Whether the names could be one student's, give or take their order and a middle name."""
    mine, theirs = set(_words(one.name)), set(_words(other.name))
    shared = len(mine & theirs)
    return shared >= min(len(mine), len(theirs), 2) or bool(_spellings(one) & _spellings(other))


def _by_clue(people: Iterable[Person], clues: Clues) -> dict[str, list[Person]]:
    holders = defaultdict(list)
    for person in people:
        for clue in clues(person):
            holders[clue].append(person)
    return holders


def _fold(identifier: str) -> str:
    return identifier.casefold().lstrip("0")  # spreadsheets drop leading zeros


def _ids_by_kind(person: Person) -> set[str]:
    return {f"{kind} {_fold(value)}" for kind, value in person.ids.items()}


def _any_ids(person: Person) -> set[str]:
    return {*map(_fold, person.all_ids)}


def _words(name: str) -> list[str]:
    return [word for word in map(squash, re.split(r"[-\s_,.]+", name)) if word]


def _spellings(person: Person) -> set[str]:
    """The name starting from each of its words, since lists differ on which comes first."""
    words = _words(person.name or person.student)
    starts = range(min(len(words), MAX_NAME_WORDS))
    return {"".join(words[start:] + words[:start]) for start in starts}


def _same_despite_changes(one: Person, other: Person) -> bool:
    """Whether an id in common outweighs others that differ, as after a new login or surname."""
    if one.student == other.student or no_id_differs(one, other):
        return True
    first_names = {squash(one.first_name), squash(other.first_name)}
    return bool(one.name and other.name) and (
        names_alike(one, other) or (len(first_names) == 1 and "" not in first_names)
    )


def _names_overlap(one: Person, other: Person) -> bool:
    """Whether either has no name, or a word of one's name is in the other's."""
    return any(
        squash(word) in squash(whole.name)
        for part, whole in [(one, other), (other, one)]
        for word in part.name.split() or [""]
    )


# Each kind of clue, and what else must hold for two people who share one to be the same.
_EVIDENCE: list[tuple[Clues, Agreement]] = [
    # Moodle's number for a group may be its number for some student as well.
    (lambda person: person.keys, names_alike),
    (_ids_by_kind, _same_despite_changes),
    # One list's number 17 need not be another's.
    (_any_ids, lambda one, other: _names_overlap(one, other) and no_id_differs(one, other)),
    (_spellings, no_id_differs),
]
