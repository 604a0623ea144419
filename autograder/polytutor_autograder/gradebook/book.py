"""An assignment's gradebook: storing what grading found, and reading where everyone stands.

Reading first brings nbgrader's own columns up to date with the points, amendments and deadlines,
so that Formgrader agrees with the results and a command that was killed leaves nothing behind.
A class is read a few students at a time, so that memory does not grow with it.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from polytutor.errors import InputError
from polytutor_autograder.course.assignment import Assignment, Terms
from polytutor_autograder.course.ledger import earlier_holder, group_work, read_ledger
from polytutor_autograder.course.people import Person
from polytutor_autograder.gradebook.entries import Entries, open_entries
from polytutor_autograder.gradebook.handing_in import import_remarks, own_deadline, penalty
from polytutor_autograder.gradebook.marker import Marker
from polytutor_autograder.gradebook.result import Result
from polytutor_autograder.gradebook.stored import EnteredTotal, Entry, Findings, HandMark
from polytutor_autograder.gradebook.students import enrolled
from polytutor_autograder.gradebook.updating import taking_over, with_marks_and_flag, with_new_work

_READ_AT_ONCE = 100


class Gradebook:
    """The gradebook as far as one assignment goes.

    A reader who needs only the marks passes `diagnose=False`. Answers whose key was amended are
    then marked, and it is left to the next reader to name their mistakes and store them.
    """

    def __init__(self, assignment: Assignment, entries: Entries, diagnose: bool = True) -> None:
        self.assignment, self._entries = assignment, entries
        self._marker = Marker(diagnose)
        self._people = enrolled(assignment.course)
        self._ledger = read_ledger(assignment.course, assignment.name)
        self.holders = group_work(self._ledger)
        """For each member of a group, the id that the group's work is filed under."""
        self.terms = Terms(assignment, {})
        with self.transaction():  # which reads the terms
            pass

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all that the block writes or none of it, under the latest amendments and terms."""
        # `amend` changes its file within a transaction, and hands its amendments to an inner one.
        is_outermost = not self._entries.in_transaction
        with self._entries.transaction():
            latest = self.assignment.as_now_amended() if is_outermost else self.assignment
            if latest is not self.assignment:
                self.assignment, self._marker = latest, Marker(self._marker.diagnose)
            points = self._entries.points()
            # Generating the release again gives a dropped exercise its points back.
            for cell in filter(points.get, latest.dropped_cells):
                self._entries.set_points(cell, 0)
                points[cell] = 0
            self.terms = Terms(latest, points, self._entries.due())
            yield

    def results(self, but: Set[str] = frozenset()) -> Iterator[Result]:
        """The result of everyone who is on the roster or has handed in, sorted by student."""
        submitters = self.assignment.course.submitters(self.assignment.name)
        for students in _a_few_at_a_time({*self._people, *submitters, *self.holders} - but):
            holders = {self.holders.get(student, student) for student in students}
            filed = {each.student: each for each in self.filed({*students, *holders})}
            for student in students:
                holder = filed.get(self.holders.get(student, ""))
                if result := _own_or_shared(filed[student], holder):
                    yield result

    def counted_folders(self) -> set[str]:
        """The ids whose work counts for someone, which a group's earlier attempt does not."""
        everyone = {*self._people, *self.assignment.course.submitters(self.assignment.name)}
        of_groups = {s for s, attempts in self._ledger.items() if attempts and attempts[-1].members}
        return everyone - of_groups | {*self.holders.values()}

    def result(self, student: str) -> Result:
        """The result of a student's own work or, if they have none, of their group's."""
        (own,) = self.filed([student])
        if student not in self.holders:
            return own
        return _own_or_shared(own, *self.filed([self.holders[student]])) or own

    def filed(self, students: Iterable[str]) -> Iterator[Result]:
        """The results of the work that is filed under these ids, whoever shares its marks."""
        for few in _a_few_at_a_time(students):
            with self.transaction():
                results = [self._settle(entry, entry) for entry in self._entries.read(few).values()]
            yield from results

    def findings(self, students: Iterable[str] | None = None) -> Iterator[tuple[str, Findings]]:
        """What grading found, as it is stored, for these students or for all who have any."""
        everyone = enrolled(self.assignment.course) if students is None else students
        for few in _a_few_at_a_time(everyone):
            entries = self._entries.read(few).values()
            yield from ((each.student, each.findings) for each in entries if each.findings)

    def store(self, graded: Mapping[str, tuple[Findings, datetime | None]]) -> dict[str, Result]:
        """Store each student's findings and time of handing in, keeping manual marks."""
        with self.transaction():
            results = {}
            for student, stored in self._entries.read(graded).items():
                entry = stored if stored.findings else self._with_groups_earlier_marks(stored)
                results[student] = self._settle(entry, with_new_work(entry, *graded[student]))
            return results

    def set_class_flags(self, flags: Mapping[str, Sequence[str]]) -> None:
        """Replace these students' flags that come from comparing the class's work."""
        with self.transaction():
            for student, found in self.findings(flags):
                self._change(student, findings=replace(found, class_flags=tuple(flags[student])))

    def mark_by_hand(self, student: str, slug: str, mark: HandMark) -> None:
        """Enter a person's mark and comment on one exercise, or clear the mark."""
        item = next(item for item in self.assignment.items if item.slug == slug)
        with self.transaction():
            entry, cell = self._entries.read([student])[student], item.grade_id
            if cell not in entry.grades:
                raise InputError(f"{student} has no graded work for {self.assignment.name}.")
            manual = None if mark.share is None else mark.share * self.terms.points[cell]
            grade = entry.grades[cell]
            pending = manual is None and grade.auto is None
            grade = grade._replace(manual=manual, pending=pending, entered=mark)
            comments = {**entry.comments, item.answer_id: mark.comment}
            self._settle(
                entry, replace(entry, grades={**entry.grades, cell: grade}, comments=comments)
            )

    def enter_total(self, student: str, score: float | None) -> Result:
        """Put a total in place of the student's marks or, with None, take it out again."""
        with self.transaction():
            full = self.terms.max_score
            if score is not None and not (0 <= score <= full and full):
                raise InputError(
                    f"A mark for {self.assignment.name} is from 0 to {full:g}, not {score:g}."
                )
            without = self._change(student, total=None)
            if score is None:
                return without
            return self._change(student, total=EnteredTotal(score / full, without.work_digest))

    def set_extension(self, student: str, extension: timedelta) -> Result:
        """Give a student this much longer than the class, in place of any earlier extension."""
        return self._change(student, extension=extension or None)

    def set_deadline(self, due: datetime | None) -> None:
        """Move the deadline, if one is given, and bring the penalties up to date.

        Whoever has an extension keeps their date, which counts while it is the later of the two.
        """
        with self.transaction():
            later = due - self.terms.due if due and self.terms.due else timedelta()
            for few in _a_few_at_a_time(self._people):
                for entry in self._entries.read(few).values():
                    if entry.extension is not None:
                        left = entry.extension - later
                        self._entries.write(entry, replace(entry, extension=left))
            if due:
                self._entries.set_due(due)
            for _ in self.results():
                pass

    def _with_groups_earlier_marks(self, entry: Entry) -> Entry:
        """Carry over the marks of a group's last attempt, if that came under another member."""
        holder = earlier_holder(self._ledger, entry.student)
        if holder is None:
            return entry
        carried = taking_over(entry, self._entries.read([holder])[holder], self.terms)
        self._entries.write(entry, carried)
        return carried

    def _change(self, student: str, **fields: Any) -> Result:
        with self.transaction():
            entry = self._entries.read([student])[student]
            self._settle(entry, replace(entry, **fields))
            return self.result(student)

    def _settle(self, stored: Entry, entry: Entry) -> Result:
        """Bring an entry up to date, put it in place of the `stored` one, and return its result."""
        assignment, student, found = self.assignment, entry.student, entry.findings
        folder = assignment.course.submitted(student, assignment.name)
        has_folder = folder.is_dir()
        attempts = self._ledger.get(student, []) if has_folder or found else []
        # A group has as long as any of its members.
        members = {*(attempts[-1].members if attempts else ())} - {student}
        group = [entry, *(self._entries.read(members).values() if members else ())]
        due = own_deadline(self.terms.due, max(each.extra_time for each in group), attempts)
        if found:
            flags, _ = import_remarks(assignment, entry, attempts, due)
            found = found if flags == found.import_flags else replace(found, import_flags=flags)
            entry = replace(entry, findings=self._marker.amended(assignment, student, found))
            entry = with_marks_and_flag(entry, stored.findings, self.terms)
        elif _holds_only_an_extension(entry):  # as `extend` left it in format 1
            entry = Entry(student, extension=entry.extension, total=entry.total)
        person = self._people.get(student) or Person(student)
        result = Result(self.terms, person, entry, folder if has_folder else None, attempts, due)
        taken = penalty(self.terms, entry, due, result.earned)
        if taken != entry.late_penalty:
            entry = replace(entry, late_penalty=taken)
            result = replace(result, entry=entry)
        kept = entry if self._marker.diagnose else replace(entry, findings=found)
        self._entries.write(stored, kept)
        return result


@contextmanager
def open_gradebook(assignment: Assignment, diagnose: bool = True) -> Iterator[Gradebook]:
    """Open the course's gradebook at one assignment."""
    with open_entries(assignment) as entries:
        yield Gradebook(assignment, entries, diagnose)


def class_results(assignment: Assignment, diagnose: bool = True) -> Iterator[Result]:
    """`Gradebook.results`, for a caller that needs nothing else of the gradebook."""
    with open_gradebook(assignment, diagnose) as book:
        yield from book.results()


def result_alone(assignment: Assignment, student: str, found: Findings) -> Result:
    """The result of one submission, where there is no gradebook."""
    points = assignment.released_points | dict.fromkeys(assignment.dropped_cells, 0.0)
    terms = Terms(assignment, points)
    entry = with_new_work(Entry(student), Marker().amended(assignment, student, found), None)
    return Result(terms, Person(student), with_marks_and_flag(entry, None, terms))


def _a_few_at_a_time(students: Iterable[str]) -> Iterator[Collection[str]]:
    ordered = sorted(students)
    return (ordered[at : at + _READ_AT_ONCE] for at in range(0, len(ordered), _READ_AT_ONCE))


def _holds_only_an_extension(entry: Entry) -> bool:
    marked = entry.comments or any(grade.given or grade.extra for grade in entry.grades.values())
    return bool(entry.notebook_id and entry.extension and not entry.timestamp and not marked)


def _own_or_shared(own: Result, holder: Result | None) -> Result | None:
    """What counts for a student: their own result, or else that of their group's `holder`.

    A group's own id has no result, unless none of its members is known.
    """
    has_own_work = not own.is_group_work and (own.folder or own.exercises)
    if own.person.is_group:
        return own if has_own_work else None
    if has_own_work or (holder and holder.student == own.student):
        return own
    if holder is None:
        return own if own.entered_total else Result(own.terms, own.person, Entry(own.student))
    total = own.entered_total or holder.shared.entered_total
    return replace(holder, person=own.person, entry=replace(holder.entry, total=total))
