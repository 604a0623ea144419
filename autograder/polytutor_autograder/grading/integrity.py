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
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.checking.question import Part
from polytutor.editions.graded import Item
from polytutor.editions.personal import normal_id, pick
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.ledger import group_work, read_ledger
from polytutor_autograder.course.people import Person
from polytutor_autograder.gradebook.roster import known_people

FALSE_ALARM = 0.01
COPIED = 0.95

# For one exercise, whether each draw in its bank is one that a student's answers suit best.
Fits = NDArray[np.bool_]


@dataclass(frozen=True)
class AnswerSheet:
    """The id found in a submission ("" if none), and its captured answers by variable."""

    entered_id: str
    answers: Mapping[str, Any]


def flags(assignment: Assignment, work: Mapping[str, AnswerSheet]) -> dict[str, list[str]]:
    """Return what to tell the instructor about each student who is flagged."""
    if not assignment.personal:
        return {}
    people = known_people(assignment.course)
    holders = group_work(read_ledger(assignment.course, assignment.name))
    entered = {student: each.entered_id for student, each in work.items() if each.entered_id}
    items = [item for item in assignment.items if item.varies and not item.written]
    found = defaultdict(list)
    for student, sentence in [
        *id_flags(entered, people.values(), holders),
        *copy_flags(items, work),
    ]:
        found[student].append(sentence)
    for student in work.keys() - entered.keys():
        statuses = {
            item.question_for(student).judge(work[student].answers).status for item in items
        }
        never_theirs = student in people and people[student].generated
        if "wrong" in statuses and (never_theirs or "correct" not in statuses):
            found[student].append(
                f"No id was entered, so this was marked with the numbers for {student!r}, "
                "which may not be the ones that were worked."
            )
    return dict(found)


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


def copy_flags(items: Sequence[Item], work: Mapping[str, AnswerSheet]) -> Iterator[tuple[str, str]]:
    """Yield each student whose wrong answers fit one classmate's numbers beyond chance."""
    students = list(work)
    ids = [work[student].entered_id or student for student in students]
    draws = [np.array([pick(range(len(it.bank)), id_, it.slug) for id_ in ids]) for it in items]
    least = len(students) / FALSE_ALARM
    suspects = []
    for row, fits in _misfits(items, draws, [work[student] for student in students], least):
        # Whoever could not reach the bar with any classmate is not counted among the tests.
        if math.prod(_factor(fit.mean()) for fit in fits.values()) < least:
            continue
        evidence = np.ones(len(students))
        for column, fit in fits.items():
            evidence *= np.where(fit[draws[column]], _factor(fit.mean()), 1 - COPIED)
        source = int(evidence.argmax())
        slugs = [items[column].slug for column, fit in fits.items() if fit[draws[column][source]]]
        suspects.append((evidence[source], students[row], students[source], slugs))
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
    draws: Sequence[NDArray[np.int_]],
    class_work: Sequence[AnswerSheet],
    least: float,
) -> Iterator[tuple[int, dict[int, Fits]]]:
    """Yield each student's row, and the exercises where other draws suit them better."""

    @cache  # A class gives the same answer many times over.
    def right_in(column: int, place: int, answer: str) -> Fits:
        captured = json.loads(answer)
        return np.array([_is_right(draw.parts[place], captured) for draw in items[column].bank])

    for row, work in enumerate(class_work):
        own = [item.bank[draws[column][row]] for column, item in enumerate(items)]
        wrong = [
            column
            for column, question in enumerate(own)
            if any(_is_wrong(part, work.answers.get(part.name)) for part in question.parts)
        ]
        # Trying every draw is the slow step, and most students have too few wrong to matter.
        if math.prod(len(items[column].bank) for column in wrong) < least:
            continue
        fits = {}
        for column in wrong:
            answers = [json.dumps(work.answers.get(name)) for name in items[column].names]
            right = np.sum([right_in(column, *each) for each in enumerate(answers)], axis=0)
            if right.max() > right[draws[column][row]]:
                fits[column] = right == right.max()
        yield row, fits


def _is_right(part: Part, captured: Any) -> bool:
    return part.key.judge_captured(captured).status == "correct"


def _is_wrong(part: Part, captured: Any) -> bool:
    return part.key.judge_captured(captured).status == "wrong"
