"""Judging stored answers again once their key has been amended, with no student code run."""

from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from fractions import Fraction

from polytutor.checking import Key, Verdict
from polytutor.checking.question import Marks, Part, Question
from polytutor_autograder.course.amendments import History
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.gradebook.stored import Answer, Findings

_ACCEPTED = "Your instructor accepts this answer too."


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
