"""A student as some list describes them, and which entries of two lists are the same student."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

MAX_NAME_WORDS = 8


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
    group: str = ""  # as the latest class list has it
    is_group: bool = False  # no student, but the name under which a group's work is filed

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def label(self) -> str:
        """Name and id, for a list that the instructor reads."""
        unnamed = squash(self.name) in ("", squash(self.student))
        return self.student if unnamed else f"{self.name} ({self.student})"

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
            group=self.group or other.group,
        )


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


def match(newcomers: Sequence[Person], known: Iterable[Person]) -> dict[int, Person]:
    """The known person that each newcomer is, by position, where that is beyond doubt.

    The surest evidence is tried first, and a clue that two people share decides nothing.
    """
    matches: dict[int, Person] = {}
    free = {person.student: person for person in known}
    for clues, agree in _EVIDENCE:
        holders = defaultdict(list)
        for person in free.values():
            for clue in clues(person):
                holders[clue].append(person)
        waiting = {at: clues(person) for at, person in enumerate(newcomers) if at not in matches}
        uses = Counter(clue for found in waiting.values() for clue in found)
        suitors = defaultdict(list)
        for at, found in waiting.items():
            candidates = {
                person.student
                for clue in found
                if uses[clue] == 1
                for person in holders[clue]
                if agree(newcomers[at], person)
            }
            if len(candidates) == 1:
                suitors[candidates.pop()].append(at)
        matches |= {ats[0]: free.pop(student) for student, ats in suitors.items() if len(ats) == 1}
    return matches


def namesakes(
    newcomers: Sequence[Person], known: Sequence[Person]
) -> Iterator[tuple[Person, list[Person]]]:
    """Each newcomer without a match, and the unmatched known people who have their name."""
    matches = match(newcomers, known)
    taken = {person.student for person in matches.values()}
    holders = defaultdict(list)
    for person in known:
        for spelling in _spellings(person) if person.student not in taken else ():
            holders[spelling].append(person)
    for at, newcomer in enumerate(newcomers):
        if at not in matches:
            alike = {p.student: p for spelling in _spellings(newcomer) for p in holders[spelling]}
            yield newcomer, [p for p in alike.values() if _no_id_differs(newcomer, p)]


def share_an_id(one: Person, other: Person) -> bool:
    """Whether more than a name says that these are the same student."""
    return bool(one.keys & other.keys or _any_ids(one) & _any_ids(other))


def _fold(identifier: str) -> str:
    return identifier.casefold().lstrip("0")  # spreadsheets drop leading zeros


def _ids_by_kind(person: Person) -> set[str]:
    return {f"{kind} {_fold(value)}" for kind, value in person.ids.items()}


def _any_ids(person: Person) -> set[str]:
    mailbox = person.ids.get("email", "").partition("@")[0]
    return {_fold(value) for value in (person.student, mailbox, *person.ids.values()) if value}


def _spellings(person: Person) -> set[str]:
    """The name starting from each of its words, since lists differ on which comes first."""
    words = [squash(word) for word in re.split(r"[\s_,.]+", person.name or person.student)]
    starts = range(min(len(words), MAX_NAME_WORDS))
    return {"".join(words[start:] + words[:start]) for start in starts} - {""}


def _no_id_differs(one: Person, other: Person) -> bool:
    return all(
        _fold(one.ids[kind]) == _fold(other.ids[kind]) for kind in one.ids.keys() & other.ids
    )


def _names_overlap(one: Person, other: Person) -> bool:
    """Guards ids of different kinds, since one list's number 17 need not be another's."""
    return any(
        squash(word) in squash(whole.name)
        for part, whole in [(one, other), (other, one)]
        for word in part.name.split() or [""]
    )


_EVIDENCE: list[tuple[Callable[[Person], Iterable[str]], Callable[[Person, Person], bool]]] = [
    (lambda person: person.keys, lambda one, other: True),
    (_ids_by_kind, lambda one, other: one.student == other.student or _no_id_differs(one, other)),
    (_any_ids, lambda one, other: _names_overlap(one, other) and _no_id_differs(one, other)),
    (_spellings, _no_id_differs),
]
