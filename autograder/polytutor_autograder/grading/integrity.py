"""Flags for personal papers. A flag asks the instructor to look, and never changes a mark.

A hash picks each student's numbers, so an honest answer knows nothing of a classmate's. If a wrong
answer is right for a share q of an exercise's bank, it fits a given classmate's draw with chance
q, however tempting a mistake it is. It multiplies the evidence of copying from that classmate by
1 - COPIED + COPIED / q if it fits and by 1 - COPIED if not, which averages 1 for honest work.
Such products are e-values, and the Benjamini-Hochberg rule on them flags anyone in an honest
class with chance at most FALSE_ALARM.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.checking.question import Part
from polytutor.editions.graded import Item
from polytutor.editions.personal import normal_id, pick
from polytutor_autograder.course.people import Person
from polytutor_autograder.gradebook.book import Gradebook
from polytutor_autograder.gradebook.students import known_people

FALSE_ALARM = 0.01
COPIED = 0.95

# For one exercise, whether each draw in its bank is one that a student's answers suit best.
Fits = NDArray[np.bool_]
Captured = Mapping[str, Any]
"""One student's answers, by variable."""


def flag_class(book: Gradebook) -> None:
    """Compare the class's work, and store what to tell the instructor about each student."""
    entered, stored, flags = {}, {}, defaultdict[str, list[str]](list)
    people = known_people(book.assignment.course)
    items = [item for item in book.assignment.items if item.varies and not item.written]
    for student, found in book.findings():
        if found.answers:
            entered[student], stored[student] = found.entered_id, [*found.class_flags]
        made_up = student in people and people[student].generated
        if not found.entered_id and _may_lack_its_id(items, student, found.captured, made_up):
            flags[student].append(
                f"No id was entered, so this was marked with the numbers for {student!r}, "
                "which may not be the ones that were worked."
            )
    typed = {student: text for student, text in entered.items() if text}
    paper_ids = {student: text or student for student, text in entered.items()}
    work = ((student, found.captured) for student, found in book.findings(entered))
    for student, sentence in [
        *id_flags(typed, people.values(), book.holders),
        *copy_flags(items, paper_ids, work),
    ]:
        flags[student].append(sentence)
    book.set_class_flags({s: flags[s] for s in stored if flags[s] != stored[s]})


def _may_lack_its_id(items: Sequence[Item], student: str, work: Captured, made_up: bool) -> bool:
    """Whether work with no id seems to be on other numbers than those for its folder's name."""
    statuses = {item.question_for(student).judge(work).status for item in items}
    return "wrong" in statuses and (made_up or "correct" not in statuses)


def aliases(person: Person) -> set[str]:
    """Return all that a student might type as their id, in the form that `comparable` gives."""
    return {*map(comparable, person.aliases)} - {""}


def comparable(text: str) -> str:
    """Return an id as it is compared with the roster, where a spreadsheet may have cut zeros."""
    return normal_id(text).lstrip("0")


def id_flags(
    entered: Mapping[str, str], people: Iterable[Person], holders: Mapping[str, str] | None = None
) -> Iterator[tuple[str, str]]:
    """Yield each student whose paper is under an id that needs explaining, and why.

    A group may work under any member's id; `holders` has whose folder each member's work is in.
    """
    owners, checkable = defaultdict[str, list[str]](list), set()
    for person in people:
        for alias in aliases(person):
            owners[alias] += [person.student, (holders or {}).get(person.student, person.student)]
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


def copy_flags(
    items: Sequence[Item], paper_ids: Mapping[str, str], work: Iterable[tuple[str, Captured]]
) -> Iterator[tuple[str, str]]:
    """Yield each student whose wrong answers fit one classmate's numbers beyond chance."""
    students, ids = list(paper_ids), paper_ids.values()
    draws = [np.array([pick(range(len(it.bank)), id_, it.slug) for id_ in ids]) for it in items]
    least = len(students) / FALSE_ALARM
    suspects = []
    for student, fits in _misfits(items, paper_ids, work, least):
        # Whoever could not reach the bar with any classmate is not counted among the tests.
        if math.prod(_factor(fit.mean()) for fit in fits.values()) < least:
            continue
        evidence = np.ones(len(students))
        for column, fit in fits.items():
            evidence *= np.where(fit[draws[column]], _factor(fit.mean()), 1 - COPIED)
        source = int(evidence.argmax())
        slugs = [items[column].slug for column, fit in fits.items() if fit[draws[column][source]]]
        suspects.append((evidence[source], student, students[source], slugs))
    suspects.sort(reverse=True)
    ranks = range(1, len(suspects) + 1)
    passing = [rank for rank in ranks if suspects[rank - 1][0] >= least * len(suspects) / rank]
    for _, student, classmate, slugs in suspects[: max(passing, default=0)]:
        sentence = (
            f"{len(slugs)} answers are wrong for these numbers but right for {classmate}'s, "
            f"which is more than chance explains: {', '.join(slugs)}."
        )
        yield student, sentence


def _factor(share: float) -> float:
    return 1 - COPIED + COPIED / share


def _misfits(
    items: Sequence[Item],
    paper_ids: Mapping[str, str],
    class_work: Iterable[tuple[str, Captured]],
    least: float,
) -> Iterator[tuple[str, dict[int, Fits]]]:
    """Yield each student, with the exercises where other draws suit them better."""

    @lru_cache(maxsize=10_000)  # A class gives the same answer many times over.
    def right_in(column: int, place: int, answer: str) -> Fits:
        captured = json.loads(answer)
        return np.array([_is_right(draw.parts[place], captured) for draw in items[column].bank])

    for student, work in class_work:
        own = [pick(range(len(item.bank)), paper_ids[student], item.slug) for item in items]
        wrong = [
            column
            for column, item in enumerate(items)
            if any(_is_wrong(part, work.get(part.name)) for part in item.bank[own[column]].parts)
        ]
        # Trying every draw is the slow step, and most students have too few wrong to matter.
        if math.prod(len(items[column].bank) for column in wrong) < least:
            continue
        fits = {}
        for column in wrong:
            answers = [json.dumps(work.get(name)) for name in items[column].names]
            right = np.sum([right_in(column, *each) for each in enumerate(answers)], axis=0)
            if right.max() > right[own[column]]:
                fits[column] = right == right.max()
        yield student, fits


def _is_right(part: Part, captured: Any) -> bool:
    return part.key.judge_captured(captured).status == "correct"


def _is_wrong(part: Part, captured: Any) -> bool:
    return part.key.judge_captured(captured).status == "wrong"
