"""Judging a submission's values, and saying where a mark may be less than the work deserves."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from polytutor.checking.question import Question
from polytutor.records.provenance import Provenance
from polytutor.records.statements import statements
from polytutor.study.feedback import CARET_ADVICE
from polytutor_autograder.course.files import digest
from polytutor_autograder.gradebook.marker import Marker
from polytutor_autograder.gradebook.stored import Answer
from polytutor_autograder.grading.plan import Role
from polytutor_autograder.grading.rebuild import Rebuilt
from polytutor_autograder.grading.script import Script
from polytutor_autograder.grading.values import Values, errors_in
from polytutor_autograder.sandbox.runner import EXITED

_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
# These are not flagged, unless they tell of another version of Python or a library. Any other
# error is, and so is a cell that the sandbox stopped for exceeding its time or memory.
_ERRORS_ON_ANY_COMPUTER = {
    *("NameError", "UnboundLocalError", "SyntaxError", "IndentationError", "TabError"),
    *("TypeError", "ValueError", "InputError", "IndexError", "KeyError", "AssertionError"),
    *("ZeroDivisionError", "OverflowError", "RecursionError", "LinAlgError", "SystemExit"),
}
# Lines that the sandbox passes over, and that could have set a variable or fetched a file.
_SKIPPED_LINE = re.compile(
    r"(?m)^ *(?:%%?(?:run|cd|load|store|bash|sh|R)\b|!(?! *pip)|.*input\().*"
)
_OTHER_VERSION = re.compile(
    r"unexpected keyword|f-string|outside (?:async )?function|asynchronous"
    r"|: (?:type \w+|(?:def|class) \w+\[|except \w+,)|\b[rR]?[fFtT][rR]?[\"'].*\nSyntaxError"
)


@dataclass(frozen=True)
class Judge:
    """Turns the values of one submission into answers, notes and flags."""

    rebuilt: Rebuilt
    script: Script
    values: Values
    marker: Marker

    def answers(self) -> dict[str, Answer]:
        """How each exercise went."""
        return {
            slug: self._written(question) if question.written else self._marked(question)
            for slug, question in self.rebuilt.questions.items()
        }

    def _marked(self, question: Question) -> Answer:
        names = [part.name for part in question.parts]
        captured = {name: self.values.answer(name) for name in names}
        cells = [self.script.given_in.get(name) for name in names]
        sources = [placed.cell.source if placed else None for placed in cells]
        version = digest(question.setup, captured, sources)
        if any(map(self.values.awaits_run, names)):
            return Answer.not_run(self.values.not_run_because, version)
        failures = {n: why for n in names if captured[n] is None and (why := self._failure(n))}
        source = "\n".join(dict.fromkeys(filter(None, sources)))
        return self.marker.judged(question, Answer.unjudged(captured, source, failures, version))

    def _failure(self, name: str) -> str | None:
        """Why an answer that was typed has no value."""
        if (placed := self.script.given_in.get(name)) is None:
            return None
        result = self.values.result_of(placed)
        if result.stopped:
            return f"The cell {result.stopped}."
        if errors := [error.get("ename") for error in errors_in(result)]:
            advice = CARET_ADVICE if "TypeError" in errors and "^" in placed.cell.source else ""
            return f"The cell ended in an error before `{name}` had a value. {advice}".strip()
        results = self.values.results
        stopped = results[self.script.counted[name].step].stopped if results else None
        return stopped and f"When it was tried, it {stopped}."

    def _written(self, question: Question) -> Answer:
        own = [placed for placed in self.rebuilt.cells if placed.own]
        words = [
            each.cell
            for each in own
            if each.fills_place and each.place.role is Role.WRITTEN and each.slug == question.slug
        ]
        # Words under another exercise, such as at the very end, may be meant for this one.
        words = words or [
            each.cell for each in own if each.cell.kind != "code" and not each.fills_place
        ]
        version = digest([(cell.source, cell.attachments) for cell in words])
        return Answer.written("\n\n".join(cell.source for cell in words), version)

    def notes(self) -> list[str]:
        """For the student: what was stopped, skipped or looked for, and in which exercise."""
        notes = [*self._notes_on_run()]
        notes += [f"The answer to {slug} was found outside it." for slug in self.script.fetched]
        for placed in self.rebuilt.cells:
            if placed.own and placed.place.role is Role.ANSWER:
                names = [part.name for part in self.rebuilt.questions[placed.slug].parts]
                blank = all(each.blank for each in statements(placed.cell.source))
                if not blank and all(map(self._never_set, names)):
                    notes.append(
                        f"In {placed.slug}, there is working, but nothing sets {names[0]}."
                    )
        return list(dict.fromkeys(notes))

    def _notes_on_run(self) -> Iterator[str]:
        shown = {*self.script.step_of.values()}
        for position, result in enumerate(self.values.results):
            slug = self.script.steps[position].slug
            if not self.values.was_run(slug):
                continue
            where = f"In {slug}" if slug else "Above the exercises"
            errors = {error["ename"] for error in errors_in(result)}
            if result.stopped:
                what = "a cell" if position in shown else "trying the answer"
                yield f"{where}, {what} {result.stopped}."
            if "SystemExit" in errors:
                yield f"{where}, a cell called exit()."
            if errors.intersection(_IMPORT_ERRORS):
                yield f"{where}, lines that need a missing library were skipped."
            yield from (f"{where}: {note}" for note in result.notes)

    def _never_set(self, name: str) -> bool:
        if name in self.script.given_in or self.values.awaits_run(name):
            return False
        return self.values.answer(name) is None

    def flags(self, answers: Mapping[str, Answer]) -> list[str]:
        """For the instructor: answers that may deserve more than they got."""
        not_correct = [
            name
            for answer in answers.values()
            for name, verdict in answer.verdicts.items()
            if verdict.status != "correct"
        ]
        return list(
            dict.fromkeys([*self._hindered(not_correct), *self._right_elsewhere(not_correct)])
        )

    def _right_elsewhere(self, not_correct: Collection[str]) -> Iterator[str]:
        for name in not_correct:
            wrong = f"In {self.rebuilt.plan.slug_of[name]}, {name} is wrong"
            if self._is_right(name, self.values.runner_up(name)):
                later = self.script.runners_up[name].step > self.script.counted[name].step
                yield f"{wrong}, but right in {'a later' if later else 'an earlier'} cell."
            elif self._is_right(name, self.values.last_seen(name)):
                yield f"{wrong} as the cells were saved, but was right as the student ran them."

    def _is_right(self, name: str, captured: Any) -> bool:
        key = self.rebuilt.parts[name].key
        return captured is not None and key.judge_captured(captured).status == "correct"

    def _hindered(self, not_correct: Collection[str]) -> Iterator[str]:
        """The answers that fell short after a failure which may be this computer's doing."""
        steps = self.script.steps
        hindrances = {
            n: why for n in range(len(self.values.results)) if (why := self._hindrance(n))
        }
        read_at = {
            self.script.counted[name] for name in not_correct if name in self.values.unrecorded
        }
        provenance = Provenance()
        for position, step in enumerate(steps if hindrances else ()):
            provenance.add(step.fingerprint, step.source)
            for name in sorted(name for name, at in read_at if at == position):
                slug, placed = self.rebuilt.plan.slug_of[name], self.script.given_in.get(name)
                used = {link.giver for link in provenance.links(name)}
                causes = [n for n in hindrances if n <= position]
                near = [n for n in causes if steps[n].slug == slug or steps[n].fingerprint in used]
                # A line such as `%run` sets variables without naming them, so an answer that ends
                # in an error may owe that to any earlier failure.
                failed = placed and errors_in(self.values.result_of(placed))
                for n in (near or (causes if failed else []))[:1]:
                    yield f"{slug} may work on the student's computer. Here, {hindrances[n]}"

    def _hindrance(self, position: int) -> str | None:
        """What went wrong in a step that might have gone right elsewhere, with the line."""
        result, source = self.values.results[position], self.script.steps[position].source
        if result.stopped and result.stopped != EXITED:
            first_line = source.strip().partition("\n")[0][:100]
            what = f"the cell that starts `{first_line}`" if first_line else "trying the answer"
            return f"{what} {result.stopped}."
        for error in errors_in(result):
            report = "\n".join(error["traceback"])
            if error["ename"] not in _ERRORS_ON_ANY_COMPUTER or _OTHER_VERSION.search(report):
                line = [*re.findall(r"(?m)^Cell .*?line \d+: (.*)", report)[-1:], "a line"][0]
                return f"`{line}` gave {error['ename']}: {' '.join(error['evalue'].split())[:200]}"
        skipped = _SKIPPED_LINE.search(source) if result.notes else None
        return skipped and f"`{skipped[0].strip()[:100]}` was skipped."
