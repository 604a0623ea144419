"""An assignment's gradebook: storing what grading found, and reading where everyone stands.

Reading first brings nbgrader's own columns up to date with the points, amendments and deadlines,
so that Formgrader agrees with the results and a command that was killed leaves nothing behind.
"""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

from filelock import FileLock, Timeout

from polytutor.errors import InputError
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.ledger import Ledger, group_work, read_ledger
from polytutor_autograder.course.people import Person
from polytutor_autograder.course.submission import read_submission
from polytutor_autograder.gradebook.exercise_result import (
    ExerciseResult,
    dropped_cells,
    exercise_results,
)
from polytutor_autograder.gradebook.handing_in import import_remarks, own_deadline, penalty
from polytutor_autograder.gradebook.judging import Rejudge
from polytutor_autograder.gradebook.result import Result
from polytutor_autograder.gradebook.roster import enrolled
from polytutor_autograder.gradebook.stored import Findings
from polytutor_autograder.gradebook.tables import (
    EnteredTotal,
    Grade,
    HandMark,
    StudentRows,
    Tables,
    open_tables,
)


class Gradebook:
    """The gradebook as far as one assignment goes.

    After an amendment, naming each wrong answer's mistake takes far longer than marking it. A
    reader who needs only the marks passes `diagnose=False`, which leaves that to the next reader.
    """

    def __init__(self, assignment: Assignment, tables: Tables, diagnose: bool = True) -> None:
        self.assignment, self.tables = assignment, tables
        self._rejudge = Rejudge(assignment, diagnose)
        self._people = enrolled(assignment.course)
        self._points: dict[str, float] = {}
        self.due: datetime | None = None
        with self.transaction():
            pass

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all that the block writes or none of it, under the latest points and deadline."""
        with self.tables.transaction():
            self._points, self.due = self.tables.points(), self.tables.due()
            # Generating the release again gives a dropped exercise its points back.
            for cell in filter(self._points.get, dropped_cells(self.assignment)):
                self.tables.set_points(cell, 0)
                self._points[cell] = 0
            yield

    @property
    def points(self) -> dict[str, float]:
        """What each exercise is now worth, by slug."""
        return {item.slug: self._points.get(item.grade_id, 0) for item in self.assignment.items}

    @property
    def max_score(self) -> float:
        """Full marks, with any graded cells that the instructor added."""
        return round(sum(self._points.values()), 9)

    def findings(self) -> dict[str, Findings]:
        """What grading found, for each student whose work it has seen."""
        return {s: found for s, rows in self.tables.read().items() if (found := _findings(rows))}

    def results(self, students: Collection[str] | None = None) -> dict[str, Result]:
        """The results of these ids or else of the class, in which members stand for their group."""
        course, name = self.assignment.course, self.assignment.name
        holders = group_work(self._ledger)
        if students is None:
            submitters, filed = course.submitters(name), None
        else:
            filed = {*students, *(holders[s] for s in students if s in holders)}
            submitters = [s for s in filed if course.submitted(s, name).is_dir()]
        handed_in = {s: read_submission(s, course.submitted(s, name)).digest for s in submitters}
        with self.transaction():
            rows = self.tables.read(filed)
            everyone = {*self._people, *handed_in, *rows, *holders} if filed is None else filed
            found = {
                s: self._settled(s, rows.pop(s, StudentRows()), handed_in.get(s)) for s in everyone
            }
        shared = _shared_in_groups(found, holders)
        if students is None:
            return dict(sorted(shared.items()))
        return {
            s: found[s] if s in handed_in else shared.get(s, found[s]) for s in sorted(students)
        }

    def store(self, graded: Mapping[str, tuple[Findings, datetime | None]]) -> dict[str, Result]:
        """Store each student's findings and time of handing in, keeping manual marks."""
        with self.transaction():
            rows = self.tables.read(graded)
            return {
                student: self._stored(student, rows.get(student) or StudentRows(), *outcome)
                for student, outcome in graded.items()
            }

    def set_class_flags(self, flags: Mapping[str, Sequence[str]]) -> None:
        """Replace the flags that come from comparing the class's work."""
        with self.transaction():
            for student, rows in self.tables.read().items():
                old, new = _findings(rows), tuple(flags.get(student, ()))
                if old and old.class_flags != new:
                    self._save(student, rows, old, replace(old, class_flags=new))

    def mark_by_hand(
        self,
        student: str,
        slug: str,
        score: float | None,
        comment: str | None = None,
        checklist: Sequence[float] = (),
        marker: str = "",
    ) -> None:
        """Enter or clear a person's mark on one exercise; with no `comment`, the old one stays."""
        item = next(item for item in self.assignment.items if item.slug == slug)
        with self.transaction():
            rows, points = self.tables.read([student]).get(student), self._points[item.grade_id]
            if not (rows and rows.notebook_id and item.grade_id in rows.grades):
                raise InputError(f"{student} has no graded work for {self.assignment.name}.")
            if score is not None and not 0 <= score <= points:
                raise InputError(f"A mark for {slug} is from 0 to {points:g}, not {score:g}.")
            comment = rows.comments.get(item.answer_id, "") if comment is None else comment
            share = None if score is None else score / (points or 1)
            mark = HandMark(share, comment, tuple(checklist), marker)
            self.tables.set_manual(rows.notebook_id, item.grade_id, item.answer_id, score, mark)

    def enter_total(self, student: str, score: float | None) -> Result:
        """Put a total in place of the student's marks or, with None, take it out again."""
        with self.transaction():
            if score is not None and not (0 <= score <= self.max_score and self.max_score):
                raise InputError(
                    f"A mark for {self.assignment.name} is from 0 to {self.max_score:g}, "
                    f"not {score:g}."
                )
            self.tables.set_total(student, None)
            if score is not None:
                handed_in = self.results([student])[student].handed_in
                self.tables.set_total(student, EnteredTotal(score / self.max_score, handed_in))
            return self.results([student])[student]

    def set_extension(self, student: str, extension: timedelta) -> Result:
        """Give a student this much longer than the class, in place of any earlier extension."""
        with self.transaction():
            self.tables.set_extension(student, extension)
            return self.results([student])[student]

    def set_terms(self, due: datetime | None) -> None:
        """Move the deadline, if one is given, and bring the penalties up to date.

        Whoever has an extension keeps their date, unless the new deadline is later.
        """
        with self.transaction():
            if due:
                for student, rows in self.tables.read().items():
                    if rows.extension and self.due:
                        left = max(self.due + rows.extension - due, timedelta())
                        self.tables.set_extension(student, left)
                self.tables.set_due(due)
            self.results()

    @cached_property
    def _ledger(self) -> Ledger:
        return read_ledger(self.assignment.course, self.assignment.name)

    def _stored(
        self, student: str, rows: StudentRows, new: Findings, timestamp: datetime | None
    ) -> Result:
        old = _findings(rows)
        if new.problem is None:
            rows.timestamp = timestamp and timestamp.replace(tzinfo=timestamp.tzinfo or UTC)
            rows.notebook_id = self.tables.add_submission(student, rows)
            new = replace(new, class_flags=old.class_flags if old else ())
            self._reset_grades(rows, rows.notebook_id, old, new)
        elif old:
            new = replace(old, content=new.content, settings=new.settings, problem=new.problem)
        new = replace(new, release_version=self.assignment.release_version)
        return self._settled(student, rows, new.content, (old, new))

    def _reset_grades(
        self, rows: StudentRows, notebook_id: str, old: Findings | None, new: Findings
    ) -> None:
        """Write new work's automatic marks; a person looks again where they had judged the old."""
        items = {item.grade_id: item for item in self.assignment.items}
        for cell, points in self._points.items():
            # A cell that the instructor added has no key, and any change may be a change to it.
            item, grade = items.get(cell), rows.grades.get(cell, Grade())
            answer = new.answers[item.slug] if item else None
            earlier = old.answers.get(item.slug) if old and item else None
            if answer and earlier:
                changed = answer.digest != earlier.digest
            else:
                changed = old is None or old.content != new.content
            credit = answer.credit if answer else None
            auto = None if credit is None else round(credit * points, 12)
            commented = (item.answer_id if item else cell) in rows.comments
            judged = grade.manual is not None or grade.extra is not None or commented
            pending = (auto is None and grade.manual is None) or (
                judged and (changed or grade.pending)
            )
            rows.grades[cell] = grade._replace(auto=auto, pending=pending)
        self.tables.set_automatic(notebook_id, rows.grades)
        blank = {i.answer_id for i in items.values() if new.answers[i.slug].status == "blank"}
        self.tables.set_unanswered(notebook_id, blank)

    def _settled(
        self,
        student: str,
        rows: StudentRows,
        handed_in: str | None,
        regraded: tuple[Findings | None, Findings] | None = None,
    ) -> Result:
        """A student's result, once their rows have been brought up to date."""
        assignment = self.assignment
        old, findings = regraded or (stored := _findings(rows), stored)
        attempts = self._ledger.get(student, []) if handed_in or findings else []
        # A group has as long as any of its members.
        members = (
            self.tables.read(attempts[-1].members) if attempts and attempts[-1].members else {}
        )
        extension = max(each.extension for each in (rows, *members.values()))
        due = own_deadline(self.due, extension, attempts)
        flags, notes = import_remarks(assignment, student, attempts, due, rows.timestamp, findings)
        if findings:
            if flags != findings.import_flags:
                findings = replace(findings, import_flags=flags)
            rejudged = self._rejudge(student, findings)
            kept = rejudged if self._rejudge.diagnose else findings
            if kept is not old:
                self._save(student, rows, old, kept)
            findings = rejudged
        elif _holds_only_an_extension(rows):  # as `extend` left it in format 1
            self.tables.remove_submission(student)

        exercises, extras = exercise_results(
            assignment, student, findings, self._points, rows.grades, rows.comments
        )
        exercises |= self._with_current_rows(rows, exercises)
        earned = sum(cell.score for cell in (*exercises.values(), *extras.values()))
        late = max(0, (rows.timestamp - due).total_seconds()) if rows.timestamp and due else 0
        taken = penalty(assignment, student, earned, self.max_score, late)
        if taken != rows.late_penalty:
            rows.late_penalty = taken
            self.tables.set_flag_and_penalty(rows)
        return Result(
            assignment,
            self._people.get(student) or Person(student),
            self.max_score,
            findings,
            exercises,
            extras,
            handed_in,
            flag_raised=rows.flagged,
            seconds_late=late,
            penalty_on_notebook=taken or 0,
            entered_total=rows.total,
            attempts=attempts,
            import_notes=(*(() if rows.flagged and findings else flags), *notes),
            filed_under=student,
        )

    def _with_current_rows(
        self, rows: StudentRows, exercises: Mapping[str, ExerciseResult]
    ) -> dict[str, ExerciseResult]:
        """Correct, and return, those whose row a change of points or an amendment left behind."""
        corrected = {}
        for slug, exercise in exercises.items():
            grade, auto = exercise.grade, exercise.automatic
            if rows.notebook_id and exercise.item and exercise.answer and auto != grade.auto:
                unmarked = grade.manual is None and None in (auto, grade.auto)
                grade = grade._replace(
                    auto=auto, pending=auto is None if unmarked else grade.pending
                )
                self.tables.set_automatic(rows.notebook_id, {exercise.item.grade_id: grade})
                corrected[slug] = replace(exercise, grade=grade)
        return corrected

    def _save(self, student: str, rows: StudentRows, old: Findings | None, new: Findings) -> None:
        """Store findings, and raise or lower Formgrader's flag if its reasons have changed.

        So a flag that the instructor has lowered stays down until there is something new to see.
        """
        self.tables.set_findings(student, new.to_json())
        before = set(old.concerns if old else ())
        seen = before if old and old.content == new.content else set()
        if rows.notebook_id and (set(new.concerns) - seen or (before and not new.concerns)):
            rows.flagged = bool(new.concerns)
            self.tables.set_flag_and_penalty(rows)


@contextmanager
def open_gradebook(assignment: Assignment, diagnose: bool = True) -> Iterator[Gradebook]:
    """Open the course's gradebook at one assignment."""
    with open_tables(assignment.course, assignment.name) as tables:
        yield Gradebook(assignment, tables, diagnose)


def class_results(assignment: Assignment, diagnose: bool = True) -> list[Result]:
    """The result of everyone who is on the roster or has handed in, sorted by student."""
    with open_gradebook(assignment, diagnose) as book:
        return list(book.results().values())


def due_date(assignment: Assignment) -> datetime | None:
    """The class's deadline, in UTC."""
    with open_tables(assignment.course, assignment.name) as tables:
        return tables.due()


@contextmanager
def marks_lock(assignment: Assignment) -> Iterator[None]:
    """Wait until no other run is writing this assignment's marks or feedback."""
    frozen = assignment.course.frozen(assignment.name)
    lock = FileLock(frozen.with_name(f".{assignment.name}.lock"))
    try:
        turn = lock.acquire(blocking=False)
    except Timeout:
        logging.getLogger(__name__).warning("Waiting for another run on %s.", assignment.name)
        turn = lock.acquire()
    with turn:
        yield


def _findings(rows: StudentRows) -> Findings | None:
    return Findings.from_json(rows.findings_json) if rows.findings_json else None


def _holds_only_an_extension(rows: StudentRows) -> bool:
    marked = rows.comments or any(grade.given or grade.extra for grade in rows.grades.values())
    return bool(rows.notebook_id and rows.extension and not rows.timestamp and not marked)


def _shared_in_groups(found: dict[str, Result], holders: Mapping[str, str]) -> dict[str, Result]:
    """The results with each group's given to its members, unless they have one of their own."""
    shared = {}
    for student, own in found.items():
        holds_group_work = bool(own.attempts and own.attempts[-1].members)
        holder = found.get(holders.get(student, ""))
        if own.person.is_group:
            if not holds_group_work and own.status != "missing":  # no members are known
                shared[student] = own
        elif (
            own.entered_total or holder is own or (own.status != "missing" and not holds_group_work)
        ):
            shared[student] = own
        elif holder:
            # A total for the member under whom the work is filed is that member's alone.
            total = holder.entered_total if holder.person.is_group else None
            shared[student] = replace(holder, person=own.person, entered_total=total)
        else:
            shared[student] = Result(own.assignment, own.person, own.max_score, filed_under=student)
    return shared
