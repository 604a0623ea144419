"""Judging what came back from the sandbox: no mark is given without a right answer to show."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from polytutor.checking import Verdict
from polytutor.checking.question import Question
from polytutor.study.feedback import CARET_ADVICE
from polytutor_autograder.course.files import digest, printable
from polytutor_autograder.gradebook.findings import ExerciseFinding, PartFinding
from polytutor_autograder.grading.plan import Role
from polytutor_autograder.grading.script import Script
from polytutor_autograder.grading.statements import statements
from polytutor_autograder.grading.work import Work
from polytutor_autograder.sandbox import Step, StepResult

_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
_FILE_ERRORS = {"FileNotFoundError", "PermissionError"}


def steps_of(work: Work, script: Script) -> list[Step]:
    """The script as steps for the sandbox, which learns the form of each answer and no more."""
    captures: dict[int, dict[str, object]] = defaultdict(dict)
    for name, step in [*script.answers.items(), *script.runners_up.items()]:
        captures[step][name] = work.parts[name].key.form.to_data()
    return [Step(source, captures[step]) for step, source in enumerate(script.sources)]


@dataclass(frozen=True)
class Run:
    """A submission that has been run."""

    work: Work
    script: Script
    results: Sequence[StepResult]
    hindered: Sequence[int] = ()
    """The `failed_imports` of an earlier run, which this one went past."""

    @cached_property
    def answers(self) -> dict[str, object]:
        """The answers that count, as captured; a runner-up stands in for an unreadable one."""
        answers = self._captured(self.script.answers)
        for name, other in self._captured(self.script.runners_up).items():
            if other is not None and not self._readable(name, answers[name]):
                answers[name] = other
        return answers

    def _readable(self, name: str, captured: object) -> bool:
        return self.work.parts[name].key.form.read(captured).status == "unmarked"

    def _unread(self) -> list[str]:
        """The answers that were typed, and yet have no value that can be marked."""
        return [n for n in self.script.given_in if not self._readable(n, self.answers[n])]

    def failed_imports(self) -> list[int]:
        """The steps that lacked a library, if some answer has gone without a value."""
        steps = self._raising(_IMPORT_ERRORS)
        return steps if steps and self._unread() else []

    def _raising(self, errors: Set[str]) -> list[int]:
        return [step for step in range(len(self.results)) if errors & {*self._errors(step)}]

    def _errors(self, step: int) -> list[str]:
        return [o["ename"] for o in self.results[step].outputs if o["output_type"] == "error"]

    def _captured(self, steps: Mapping[str, int]) -> dict[str, object]:
        return {name: self.results[step].answers.get(name) for name, step in steps.items()}

    def judge(self) -> dict[str, ExerciseFinding]:
        """How each exercise went."""
        return {
            slug: self._written(question) if question.written else self._marked(question)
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
            if step in self.hindered:
                notes.append(f"{where}, lines that need a missing library were skipped.")
        for name, step in self.script.answers.items():
            if step not in places and (stopped := self.results[step].stopped):
                notes.append(f"Trying the answer {name} {stopped}.")
        notes += [f"The answer to {slug} was found outside it." for slug in self.script.fetched]
        answers = [b for b in self.work.blocks if b.own and b.place.role is Role.ANSWER]
        worked = {b.slug for b in answers if not all(s.blank for s in statements(b.cell.source))}
        for slug, question in self.work.questions.items():
            names = [part.name for part in question.parts]
            if slug in worked and all(self._never_set(name) for name in names):
                notes.append(f"In {slug}, there is working, but nothing sets {names[0]}.")
        return list(dict.fromkeys(notes))

    def _never_set(self, name: str) -> bool:
        return name not in self.script.given_in and self.answers[name] is None

    def flags(self, exercises: dict[str, ExerciseFinding]) -> list[str]:
        """Point out answers that may deserve more than they got."""
        # A missing file may be the student's own or the keys, so that is for a person to judge.
        unread = self._unread() if self.hindered or self._raising(_FILE_ERRORS) else []
        needy = [f"{name} may need a library or a file that is not here." for name in unread]
        others = self._captured(self.script.runners_up)
        return needy + [
            f"In {slug}, {found.name} is wrong, but right in {self._runner_up_cell(found.name)}."
            for slug, exercise in exercises.items()
            for found in exercise.parts
            if found.name in others
            and found.status != "correct"
            and self.work.parts[found.name].key.judge_captured(others[found.name]).credit == 1
        ]

    def _runner_up_cell(self, name: str) -> str:
        later = self.script.runners_up[name] > self.script.answers[name]
        return "a later cell" if later else "an earlier cell"

    def _marked(self, question: Question) -> ExerciseFinding:
        captured = {part.name: self.answers[part.name] for part in question.parts}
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
        errors = self._errors(self.script.shown[block])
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
