"""Whether the id on a personal paper is the submitter's own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from polytutor.editions.personal import normal_id
from polytutor_autograder.course.people import Person


def aliases(person: Person) -> set[str]:
    """Return all that a student might type as their id, in the form that `comparable` gives."""
    names = (person.name, f"{person.last_name} {person.first_name}")
    mailbox = person.ids.get("email", "").partition("@")[0]
    return {
        comparable(text) for text in (person.student, mailbox, *person.ids.values(), *names)
    } - {""}


def comparable(text: str) -> str:
    """Return an id as it is compared with the roster, where a spreadsheet may have cut zeros."""
    return normal_id(text).lstrip("0")


def id_flags(entered: Mapping[str, str], people: Iterable[Person]) -> Iterator[tuple[str, str]]:
    """Yield each student whose paper is under an id that needs explaining, and why."""
    owners, checkable = defaultdict(list), set()
    for person in people:
        for alias in aliases(person):
            owners[alias].append(person.student)
        if not person.generated or person.ids.keys() - {"lms"}:
            checkable.add(person.student)
    users, named = defaultdict(list), {}
    for student, text in entered.items():
        users[normal_id(text)].append(student)
        named[student] = owners.get(comparable(text)) or owners.get(
            comparable(text.split("@")[0]), []
        )
    honest = {student for student in entered if student in named[student]}
    # If most of a class typed ids that the roster lacks, an unknown id says nothing of anyone.
    roster_knows = 2 * len(honest & checkable) >= len(entered.keys() & checkable)
    for student, text in entered.items():
        if student in honest:
            continue
        sharing = [other for other in users[normal_id(text)][:6] if other != student]
        if named[student]:
            yield student, f"Worked under the id {text!r}, which belongs to {named[student][0]}."
        elif sharing:
            yield student, f"Worked under the id {text!r}, as did {', '.join(sharing)}."
        elif roster_knows and student in checkable:
            yield (
                student,
                f"Worked under the id {text!r}, which is not one of theirs on the roster.",
            )
