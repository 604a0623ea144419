"""Dealing written answers out to markers, and entering the marks that they send back.

A row's reference says whose answer it is, which version of it, and how it was marked when the
sheet was written. So rows may be sorted or deleted, and no mark replaces one that its marker
never saw.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from polytutor.errors import InputError
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.files import digest
from polytutor_autograder.course.people import Person, portable_name
from polytutor_autograder.gradebook.book import Gradebook, open_gradebook
from polytutor_autograder.gradebook.result import ExerciseResult
from polytutor_autograder.gradebook.stored import HandMark
from polytutor_autograder.gradebook.students import enrolled
from polytutor_autograder.output.workbook import AnswerRow, MarkedRow, read_workbook, write_workbook


class WrittenAnswer(NamedTuple):
    """One answer in words. A group's is one answer, held under one id."""

    holder: str
    slug: str
    work: ExerciseResult


class Reference(NamedTuple):
    """What ties a row to the gradebook."""

    answer: str
    version: str
    marks: str
    points: str
    marker: str

    @classmethod
    def of(cls, name: str, answer: WrittenAnswer, marker: str = "") -> "Reference":
        """The reference that a sheet written now would have."""
        holder, slug, work = answer
        return cls(
            digest(name, holder, slug)[:12],
            digest(work.answer and work.answer.source)[:8],
            digest(work.grade.manual, work.comment)[:8],
            f"{work.max_score:g}",
            marker,
        )

    @classmethod
    def read(cls, text: str) -> "Reference":
        """The reference in a cell."""
        fields = text.split(":")
        if len(fields) != len(cls._fields):
            raise InputError("Its Reference is missing or changed. Copy it from the first sheet.")
        return cls(*fields)


@dataclass
class ReadBack:
    """What reading the sheets did."""

    entered: int = 0
    unchanged: int = 0
    refused: list[str] = field(default_factory=list)  # each row, with why and what to do


def sheets_folder(assignment: Assignment) -> Path:
    """Where an assignment's sheets are written, and looked for."""
    return assignment.course.root / "marking" / assignment.name


def saved_sheets(assignment: Assignment) -> list[Path]:
    """The sheets in that folder, without the lock files of open ones."""
    files = sheets_folder(assignment).glob("[!.~]*")
    return sorted(file for file in files if file.suffix.lower() in (".xlsx", ".csv"))


def awaiting_marks(assignment: Assignment) -> list[WrittenAnswer]:
    """The written answers that a person has yet to mark, question by question."""
    with open_gradebook(assignment) as book:
        return [answer for answer in _written_answers(book) if answer.work.pending]


def write_sheets(assignment: Assignment, markers: Sequence[str]) -> dict[Path, int]:
    """Deal out the answers that await a mark and are in no sheet yet; return each sheet's count.

    They are dealt in order of question, so that each question has as few markers as it can.
    """
    name, folder = assignment.name, sheets_folder(assignment)
    rows = (row for path in saved_sheets(assignment) for row in read_workbook(path))
    dealt = {tuple(row.reference.split(":")[:2]) for row in rows}
    people = enrolled(assignment.course)
    answers = [
        one
        for one in awaiting_marks(assignment)
        if dealt.isdisjoint(known[:2] for known in _references(name, one, people))
    ]
    if any(map(_lacks_its_text, answers)):
        raise InputError(
            "The gradebook does not have the text of these answers. "
            f"Run: polytutor-course grade {name} --force"
        )
    counts = {}
    for turn, marker in enumerate(map(portable_name, markers)):
        start, end = (math.ceil(len(answers) * n / len(markers)) for n in (turn, turn + 1))
        if share := answers[start:end]:
            paths = (folder / f"{marker}{f'-{n}' if n > 1 else ''}.xlsx" for n in count(1))
            path = next(path for path in paths if not path.exists())
            references = {":".join(Reference.of(name, one, marker)): one for one in share}
            write_workbook(
                path, name, [AnswerRow(a.holder, a.work, r) for r, a in references.items()]
            )
            counts[path] = len(share)
    return counts


def read_sheets(assignment: Assignment, paths: Sequence[Path], force: bool = False) -> ReadBack:
    """Enter the marks in these sheets; with `force`, even in place of someone else's."""
    newest_first = sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True)
    rows = [row for path in newest_first for row in read_workbook(path) if row.is_filled]
    done, first_rows = ReadBack(), dict[str, MarkedRow]()
    with open_gradebook(assignment) as book, book.transaction():
        people = enrolled(assignment.course)
        answers = {
            known.answer: one
            for one in _written_answers(book)
            for known in _references(assignment.name, one, people)
        }
        for row in rows:
            try:
                then = Reference.read(row.reference)
                if then.answer not in answers:
                    raise InputError(f"It is for no answer that {assignment.name} now has.")
                holder, slug, work = answer = answers[then.answer]
                now = Reference.of(assignment.name, answer)
                if then.version != now.version:
                    if work.pending:
                        raise InputError("The answer has changed since. Deal it out again.")
                    continue
                mark = row.hand_mark(work, float(then.points), then.marker)
                first = first_rows.setdefault(now.answer, row)
                if first.entries != row.entries:
                    raise InputError(f"{first.place}, which was saved later, marks it otherwise.")
                if first is not row or not _is_news(mark, work, force):
                    done.unchanged += 1
                    continue
                if not (force or then.marks == now.marks or _is_own(mark, work)):
                    raise InputError(_marked_since(work))
            except InputError as problem:
                done.refused.append(f"{row.place} ({row.student}): {problem}")
            else:
                book.mark_by_hand(holder, slug, mark)
                done.entered += 1
    return done


def _written_answers(book: Gradebook) -> list[WrittenAnswer]:
    """Those that count towards someone's mark, question by question."""
    slugs = [item.slug for item in book.assignment.items if item.written]
    answers = {
        (place, result.filed_under): WrittenAnswer(result.filed_under, slug, result.exercises[slug])
        for result in book.results()
        if result.exercises and not result.entered_total
        for place, slug in enumerate(slugs)
    }
    return [answers[each] for each in sorted(answers)]


def _references(name: str, answer: WrittenAnswer, people: Mapping[str, Person]) -> list[Reference]:
    """Its reference, and those that it had under ids which have since been merged away."""
    former = people[answer.holder].former
    holders = [answer.holder, *(old for old in former if old not in people)]
    return [Reference.of(name, answer._replace(holder=holder)) for holder in holders]


def _lacks_its_text(answer: WrittenAnswer) -> bool:
    """Whether it was graded by plain nbgrader, or in format 1."""
    stored = answer.work.answer
    return stored is None or (stored.status != "blank" and not stored.source)


def _is_news(mark: HandMark, work: ExerciseResult, force: bool) -> bool:
    """Whether a row has not been read before. Reading it again must not undo a later change."""
    if mark.share is None and mark.comment == work.comment:
        return False
    last = work.grade.entered
    if not last or _rounded(mark) != _rounded(last) or (work.pending and mark.share is not None):
        return True
    return force and not _is_own(mark, work)


def _rounded(mark: HandMark) -> HandMark:
    return mark._replace(share=mark.share and round(mark.share, 9))


def _is_own(mark: HandMark, work: ExerciseResult) -> bool:
    """Whether the mark and comment in the gradebook are this same marker's."""
    last = work.hand_mark
    return last is not None and (last.marker, last.comment) == (mark.marker, work.comment)


def _marked_since(work: ExerciseResult) -> str:
    last = work.hand_mark
    by = f"by {last.marker}" if last and last.comment == work.comment else "in Formgrader"
    what = f"given {work.score:g}" if work.by_hand else "commented on"
    return f"It has since been {what} {by}. To replace that, read this sheet with --force."
