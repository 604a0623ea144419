"""How an entry changes, with no database: for new work, an amended key, or other points."""

from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from datetime import datetime
from fractions import Fraction
from uuid import uuid4

from polytutor.checking import Key, Verdict
from polytutor.checking.question import Marks, Part, Question
from polytutor_autograder.course.assignment import Assignment, History, Terms
from polytutor_autograder.gradebook.stored import Answer, Entry, Findings, Grade

_ACCEPTED = "Your instructor accepts this answer too."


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


def with_marks_and_flag(entry: Entry, earlier: Findings | None, terms: Terms) -> Entry:
    """The entry with nbgrader's marks and flag made to follow its findings, once `earlier`."""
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


def _regraded(grade: Grade, auto: float | None, commented: bool, changed: bool) -> Grade:
    """A person must look at what has no mark, and again at what they judged before it changed."""
    judged = grade.manual is not None or grade.extra is not None or commented
    look_again = judged and (changed or (grade.pending and grade.given))
    pending = look_again or (auto is None and grade.manual is None)
    return Grade(auto, grade.manual, grade.extra, pending, grade.entered)


class Rejudge:
    """Brings findings up to an assignment's amendments, judging each different answer once."""

    def __init__(self, assignment: Assignment, diagnose: bool = True) -> None:
        self.assignment, self.diagnose = assignment, diagnose
        self._judged: dict[tuple[object, ...], Answer] = {}

    def __call__(self, student: str, findings: Findings) -> Findings:
        """The same findings if they are up to date, and otherwise new ones."""
        fresh = {}
        for item in self.assignment.items:
            answer = findings.answers.get(item.slug)
            version = self.assignment.key_versions[item.slug]
            if answer and answer.captured_json and answer.key_version != version:
                question = item.question_for(findings.entered_id or student)
                judged = self._judge(question, answer, diagnose=False)
                statuses = {verdict.status for verdict in judged.verdicts.values()}
                if self.diagnose and statuses & {"wrong", "wrong-form"}:
                    judged = self._judge(question, answer, diagnose=True)
                fresh[item.slug] = replace(
                    judged, digest=answer.digest, source=answer.source, key_version=version
                )
        return replace(findings, answers={**findings.answers, **fresh}) if fresh else findings

    def _judge(self, question: Question, answer: Answer, diagnose: bool) -> Answer:
        source = answer.source if diagnose else None
        work = (id(question), answer.captured_json, source, *answer.failures.items())
        if work not in self._judged:
            course, name = self.assignment.course, self.assignment.name
            # Following an error through runs the exercise's set-up, which may read a data file.
            with chdir(course.release(name) if course.release(name).is_dir() else course.root):
                marked = Answer.marked(
                    question,
                    answer.captured,
                    digest="",
                    source=answer.source,
                    failures=answer.failures,
                    diagnose=diagnose,
                )
            history = self.assignment.amendments.get(question.slug, ())
            self._judged[work] = _with_accepted(question, marked, history)
        return self._judged[work]


def _with_accepted(question: Question, answer: Answer, history: History) -> Answer:
    """The answer with full marks for each part that `amend --accept` has made right."""
    verdicts, captured = dict(answer.verdicts), answer.captured
    for part in question.parts:
        keys, value = _accepted_keys(question, part, history), captured.get(part.name)
        verdict = verdicts[part.name]
        if verdict.status != "correct" and any(
            key.judge_captured(value).status == "correct" for key in keys
        ):
            verdicts[part.name] = Verdict("correct", _ACCEPTED, verdict.read_as)
    if verdicts == answer.verdicts:
        return answer
    score = sum((part.points * verdicts[part.name].credit for part in question.parts), Fraction())
    status, credit = Marks(verdicts, score).status, float(score / question.points)
    return replace(answer, status=status, credit=credit, verdicts=verdicts)


def _accepted_keys(question: Question, part: Part, history: History) -> Iterator[Key]:
    for amendment in history:
        if amendment.key and amendment.part == part.name:
            yield Key.from_data(amendment.key).asked_by(question.prompt, question.setup)
        elif amendment.mistake:
            yield from (each.key for each in part.mistakes if each.name == amendment.mistake)
