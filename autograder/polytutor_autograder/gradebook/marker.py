"""Judging captured answers by their keys: when they are graded, and again after an amendment."""

from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from fractions import Fraction

from polytutor.checking import Key, Verdict
from polytutor.checking.question import Marks, Part, Question
from polytutor_autograder.course.assignment import Assignment, History
from polytutor_autograder.course.files import printable
from polytutor_autograder.gradebook.stored import Answer, Findings

_ACCEPTED = "Your instructor accepts this answer too."
_MOST_REMEMBERED = 2_000


class Marker:
    """Judges each different answer once, since a class gives the same ones many times over.

    Naming a wrong answer's mistake takes far longer than marking it, and needs `diagnose`.
    """

    def __init__(self, diagnose: bool = True) -> None:
        self.diagnose = diagnose
        self._remembered: dict[tuple[object, ...], Marks] = {}

    def judged(self, question: Question, answer: Answer) -> Answer:
        """The answer with its verdicts. This may open the exercise's data files by their names."""
        marks = self._marks(question, answer, code=None)
        statuses = {verdict.status for verdict in marks.verdicts.values()}
        if self.diagnose and statuses & {"wrong", "wrong-form"}:
            marks = self._marks(question, answer, code=answer.source)
        verdicts = dict(marks.verdicts) | {
            name: Verdict("unreadable", why)
            for name, why in answer.failures.items()
            if marks.verdicts[name].status == "blank"
        }
        status = Marks(verdicts, marks.score).status if marks.status == "blank" else marks.status
        credit = float(marks.score / question.points)
        return replace(answer, status=status, credit=credit, verdicts=verdicts)

    def _marks(self, question: Question, answer: Answer, code: str | None) -> Marks:
        """The marks alone or, given the student's code, with the names of their mistakes."""
        work = id(question), answer.captured_json, code
        if work not in self._remembered:
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered.clear()
            if code is None:
                marks = question.judge(answer.captured)
            else:
                marks = question.diagnosed(
                    self._marks(question, answer, None), answer.captured, code
                )
            verdicts = {name: _storable(verdict) for name, verdict in marks.verdicts.items()}
            self._remembered[work] = replace(marks, verdicts=verdicts)
        return self._remembered[work]

    def amended(self, assignment: Assignment, student: str, found: Findings) -> Findings:
        """The same findings if they allow for every amendment, and otherwise new ones."""
        fresh = {}
        for item in assignment.items:
            answer, version = found.answers.get(item.slug), assignment.key_versions[item.slug]
            if answer and answer.captured_json and answer.key_version != version:
                question = item.question_for(found.entered_id or student)
                released = assignment.course.release(assignment.name)
                with chdir(released if released.is_dir() else assignment.course.root):
                    answer = self.judged(question, replace(answer, key_version=version))
                history = assignment.amendments.get(item.slug, ())
                fresh[item.slug] = _with_accepted(question, answer, history)
        return replace(found, answers={**found.answers, **fresh}) if fresh else found


def _storable(verdict: Verdict) -> Verdict:
    message, read_as = printable(verdict.message), printable(verdict.read_as)
    return replace(verdict, message=message, read_as=read_as, picture=None)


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
