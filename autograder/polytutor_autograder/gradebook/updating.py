"""How an entry changes, with no database: for new work, and for other keys or points."""

from dataclasses import replace
from datetime import datetime
from uuid import uuid4

from polytutor_autograder.course.assignment import Terms
from polytutor_autograder.gradebook.stored import Entry, Findings, Grade


def with_new_work(entry: Entry, found: Findings, timestamp: datetime | None) -> Entry:
    """The entry with what grading has found; work that is ungradable leaves the earlier marks."""
    old = entry.findings
    if found.problem is None:
        found = replace(found, class_flags=old.class_flags if old else ())
        notebook_id = entry.notebook_id or uuid4().hex
        return replace(entry, findings=found, timestamp=timestamp, notebook_id=notebook_id)
    tried = ("content", "settings", "problem", "release_version")
    kept = replace(old, **{name: getattr(found, name) for name in tried}) if old else found
    return replace(entry, findings=kept)


def taking_over(entry: Entry, earlier: Entry, terms: Terms) -> Entry:
    """The entry, had its work been a resubmission of what is in an entry under another id.

    So a person's marks on the earlier work carry over, wherever the later has none of its own.
    """
    if not earlier.answers:
        return entry
    moved = replace(
        earlier,
        student=entry.student,
        notebook_id=entry.notebook_id or uuid4().hex,
        extension=entry.extension,
        total=entry.total,
    )
    if entry.findings:
        moved = with_new_work(moved, entry.findings, entry.timestamp)
        moved = with_marks_and_flag(moved, earlier.findings, terms)
    own = {cell: grade for cell, grade in entry.grades.items() if _is_by_hand(grade)}
    comments = {**moved.comments, **entry.comments}
    return replace(moved, grades={**moved.grades, **own}, comments=comments)


def with_marks_and_flag(entry: Entry, earlier: Findings | None, terms: Terms) -> Entry:
    """The entry with nbgrader's marks and flag set from its findings.

    `earlier` are the findings that it held before, which show what a person has already seen.
    """
    found = entry.findings
    if not (found and entry.notebook_id):
        return entry
    grades = dict(entry.grades)
    same_files = earlier is not None and earlier.content == found.content
    for cell, points in terms.points.items() if found.answers else ():
        if item := terms.assignment.graded_in.get(cell):
            answer, before = found.answers[item.slug], earlier and earlier.answers.get(item.slug)
            credit = 1 if item.slug in terms.assignment.waived else answer.credit
            changed = not before or before.digest != answer.digest
        else:  # A cell that the instructor added has no key, and any change may be a change to it.
            credit, changed = None, not (same_files or found.problem)
        auto = None if credit is None else round(credit * points, 12)
        commented = (item.answer_id if item else cell) in entry.comments
        grades[cell] = _regraded(grades.get(cell, Grade()), auto, commented, changed)
    # A flag that the instructor has lowered stays down until there is something new to see.
    concerns, known = set(found.concerns), set(earlier.concerns if earlier else ())
    is_news = concerns - known if same_files else concerns
    flagged = bool(concerns) if is_news or (known and not concerns) else entry.flagged
    return replace(entry, grades=grades, flagged=flagged)


def _is_by_hand(grade: Grade) -> bool:
    return grade.manual is not None or grade.extra is not None


def _regraded(grade: Grade, auto: float | None, commented: bool, changed: bool) -> Grade:
    """A person must look at what has no mark, and again at what they judged before it changed."""
    judged = _is_by_hand(grade) or commented
    look_again = judged and (changed or (grade.pending and grade.given))
    pending = look_again or (auto is None and grade.manual is None)
    return Grade(auto, grade.manual, grade.extra, pending, grade.entered)
