"""Judging what came back from the sandbox: no mark is given without a right answer to show."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from polytutor.checking import Verdict
from polytutor.checking.question import Question
from polytutor.study.feedback import CARET_ADVICE
from polytutor_autograder.engine.files import digest, printable
from polytutor_autograder.engine.findings import ExerciseFinding, PartFinding
from polytutor_autograder.engine.plan import Role
from polytutor_autograder.engine.script import Script
from polytutor_autograder.engine.work import Work
from polytutor_autograder.sandbox import Step, StepResult


def steps_of(work: Work, script: Script) -> list[Step]:
    """The script as steps for the sandbox, which learns the form of each answer and no more."""
    parts = {part.name: part for question in work.questions.values() for part in question.parts}
    captures: dict[int, dict[str, object]] = defaultdict(dict)
    for name, step in [*script.answers.items(), *script.second_thoughts.items()]:
        captures[step][name] = parts[name].key.form.to_data()
    return [Step(source, captures[step]) for step, source in enumerate(script.sources)]


@dataclass(frozen=True)
class Run:
    """A submission that has been run."""

    work: Work
    script: Script
    results: Sequence[StepResult]

    def answers(self) -> dict[str, object]:
        """The answers that count, as captured; a second thought counts where the first has none."""
        first, second = map(self._captured, (self.script.answers, self.script.second_thoughts))
        return {name: second.get(name) if found is None else found for name, found in first.items()}

    def _captured(self, steps: Mapping[str, int]) -> dict[str, object]:
        return {name: self.results[step].answers.get(name) for name, step in steps.items()}

    def judge(self) -> dict[str, ExerciseFinding]:
        """How each exercise went."""
        answers = self.answers()
        return {
            slug: self._written(question) if question.written else self._marked(question, answers)
            for slug, question in self.work.questions.items()
        }

    def notes(self) -> list[str]:
        """What was stopped or skipped, and in which exercise."""
        places = {step: block.slug for block, step in self.script.shown.items()}
        notes = []
        for step, slug in sorted(places.items()):
            result, where = self.results[step], f"In {slug}" if slug else "Above the exercises"
            notes += [f"{where}, a cell {result.stopped}."] if result.stopped else []
            notes += [f"{where}: {note}" for note in result.notes]
        for name, step in self.script.answers.items():
            if step not in places and (stopped := self.results[step].stopped):
                notes.append(f"Trying the answer {name} {stopped}.")
        notes += [f"The answer to {slug} was found outside it." for slug in self.script.fetched]
        return list(dict.fromkeys(notes))

    def flags(self, exercises: dict[str, ExerciseFinding]) -> list[str]:
        """Point out a right answer that did not count because a wrong one stands at the check.

        To count either one would give every student two guesses.
        """
        later, questions = self._captured(self.script.second_thoughts), self.work.questions
        return [
            f"In {slug}, {part.name} is wrong, but right in a later cell."
            for slug, question in questions.items()
            for part, found in zip(question.parts, exercises[slug].parts, strict=False)
            if part.name in later
            and found.status != "correct"
            and part.key.judge_captured(later[part.name]).status == "correct"
        ]

    def _marked(self, question: Question, answers: dict[str, object]) -> ExerciseFinding:
        captured = {part.name: answers[part.name] for part in question.parts}
        marks = question.mark(captured)
        parts = tuple(self._part(name, verdict) for name, verdict in marks.verdicts.items())
        failed = marks.status == "blank" and any(part.status != "blank" for part in parts)
        cells = [self.script.given_in.get(name) for name in captured]
        return ExerciseFinding(
            status="unreadable" if failed else marks.status,
            credit=float(marks.score / question.points),
            digest=digest(question.setup, captured, [b and b.cell.source for b in cells]),
            parts=parts,
        )

    def _part(self, name: str, verdict: Verdict) -> PartFinding:
        if verdict.status == "blank" and (failure := self._failure(name)):
            return PartFinding(name, "unreadable", failure)
        message, read_as = printable(verdict.message), printable(verdict.read_as)
        return PartFinding(name, verdict.status, message, read_as, verdict.mistake)

    def _failure(self, name: str) -> str | None:
        """Why an answer that was typed has no value."""
        if (block := self.script.given_in.get(name)) is None:
            return None
        result = self.results[self.script.shown[block]]
        errors = [output["ename"] for output in result.outputs if output["output_type"] == "error"]
        if result.stopped:
            return f"The cell {result.stopped}."
        if errors:
            advice = CARET_ADVICE if "TypeError" in errors and "^" in block.cell.source else ""
            return f"The cell ended in an error before `{name}` had a value. {advice}".strip()
        stopped = self.results[self.script.answers[name]].stopped
        return stopped and f"When it was tried, it {stopped}."

    def _written(self, question: Question) -> ExerciseFinding:
        own = [block for block in self.work.blocks if block.own]
        words = [
            b.cell
            for b in own
            if b.fills and b.place.role is Role.WRITTEN and b.slug == question.slug
        ]
        # Words under another exercise, such as at the very end, may be meant for this one.
        words = words or [b.cell for b in own if b.cell.kind != "code" and not b.fills]
        fingerprint = digest([(cell.source, cell.attachments) for cell in words])
        if words:
            return ExerciseFinding("unmarked", None, fingerprint)
        return ExerciseFinding("blank", 0, fingerprint)
