"""The value of each answer: from a current record if there is one, or else from a run."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from polytutor.checking.question import PRELUDE
from polytutor.editions.graded import setup_source
from polytutor.records.provenance import ANSWER, Provenance
from polytutor.records.record import Record, asked, current_record, untrusted_json
from polytutor.records.statements import joined, statements, words_in
from polytutor_autograder.grading.plan import PlacedCell
from polytutor_autograder.grading.rebuild import Rebuilt
from polytutor_autograder.grading.script import Script, ValueAt
from polytutor_autograder.sandbox import IsolationError, Step, StepResult

_SETS_UNNAMED = re.compile(r"%run|import \*|\b(?:exec|globals|locals|vars)\(")

RunSteps = Callable[[Sequence[Step]], Sequence[StepResult]]


class Values:
    """What the variables of one submission held, as their forms capture them."""

    def __init__(self, rebuilt: Rebuilt, script: Script, run: RunSteps) -> None:
        plan = self._plan = rebuilt.plan
        self._rebuilt, self._script = rebuilt, script
        self.results: Sequence[StepResult] = ()
        """One for each step of the script, if that was run."""
        self.not_run_because = ""
        self._records: dict[str, list[Record]] = defaultdict(list)
        """For each variable, the newest first."""
        for record in sorted(rebuilt.saved.records, key=lambda each: each.made_at, reverse=True):
            self._records[record.name].append(record)
        self._captured = self._from_records()
        self._recorded = {plan.slug_of[reading.name] for reading in self._captured}
        self._captured |= dict.fromkeys(self._untouched())
        self.unrecorded = {reading.name for reading in self._wanted()}
        """The variables that only a run can tell us of."""
        self._recorded -= {plan.slug_of[name] for name in self.unrecorded}
        if self.unrecorded:
            self._run(run)

    def answer(self, name: str) -> Any:
        """The value that counts; a runner-up stands in for one that cannot be read."""
        counted, other = self._captured.get(self._script.counted[name]), self.runner_up(name)
        return counted if other is None or self._readable(name, counted) else other

    def runner_up(self, name: str) -> Any:
        """The other value of a variable that was set twice, or None."""
        reading = self._script.runners_up.get(name)
        return reading and self._captured.get(reading)

    def last_seen(self, name: str) -> Any:
        """Another value that the student last saw, if the cell that set it is still as it was."""
        try:
            newest = self._records[name][0]
            seen = untrusted_json(newest.answer)
        except (IndexError, ValueError):
            return None
        if seen == self.answer(name):
            return None
        setters = {link.giver for link in newest.links(self._asked(name)) if link.reader == ANSWER}
        return seen if any(step.fingerprint in setters for step in self._script.steps) else None

    def awaits_run(self, name: str) -> bool:
        """Whether the value that counts is unknown, because nothing could be run."""
        if not self.not_run_because or name not in self.unrecorded:
            return False
        counted = self._script.counted[name]
        return counted not in self._captured or not self._readable(name, self._captured[counted])

    def was_run(self, slug: str) -> bool:
        """Whether our run of an exercise is the one to show, and not the student's own."""
        return bool(self.results) and slug not in self._recorded

    def result_of(self, placed: PlacedCell) -> StepResult:
        """What a cell showed, in whichever run gave the values."""
        step = self._script.step_of.get(placed)
        if step is not None and self.was_run(placed.slug):
            return self.results[step]
        return StepResult([*map(dict, placed.cell.outputs)])

    def _readable(self, name: str, captured: Any) -> bool:
        return self._rebuilt.parts[name].key.form.read(captured).is_readable

    def _readings(self) -> dict[int, list[ValueAt]]:
        by_step = defaultdict(list)
        for reading in (*self._script.counted.values(), *self._script.runners_up.values()):
            by_step[reading.step].append(reading)
        return by_step

    def _from_records(self) -> dict[ValueAt, Any]:
        """Follow the script without running it, and take each reading's latest current record."""
        found, readings, records = {}, self._readings(), self._records
        provenance, places = Provenance(), defaultdict(list)
        for position, step in enumerate(self._script.steps if records else ()):
            if step.source:
                places[provenance.add(step.fingerprint, step.source).cell].append(position)
            for reading in readings.get(position, ()):
                question, needed = self._asked(reading.name), provenance.links(reading.name)
                if current := current_record(records[reading.name], question, needed, places):
                    with suppress(ValueError):
                        found[reading] = untrusted_json(current.answer)
        if empty := [reading for reading, value in found.items() if value is None]:
            # A line such as a star import may set a name that the student's kernel lacked.
            steps = enumerate(self._script.steps)
            first = next((n for n, step in steps if _SETS_UNNAMED.search(step.source)), math.inf)
            for reading in empty:
                if reading.step >= first:
                    del found[reading]
        return found

    def _asked(self, name: str) -> str:
        form = self._rebuilt.parts[name].key.form
        personal = self._plan.slug_of[name] in self._plan.varying
        return asked(self._rebuilt.paper_id if personal else "", form.kind, form.probes)

    def _untouched(self) -> Iterable[ValueAt]:
        """The readings of answers that no code of the student's could have set."""
        for name in self._script.counted.keys() - self._script.given_in.keys():
            slug = self._plan.slug_of[name]
            own = (p for p in self._rebuilt.cells if p.slug == slug and p.own and p.runs)
            code = joined(s for p in own for s in statements(p.cell.source) if not s.blank)
            if name not in words_in(code) and not _SETS_UNNAMED.search(code):
                yield self._script.counted[name]

    def _wanted(self) -> Iterable[ValueAt]:
        """The readings that are still unknown, and that could make a difference."""
        for name, counted in self._script.counted.items():
            other = self._script.runners_up.get(name)
            if counted not in self._captured:
                yield counted
            elif other and other not in self._captured:
                # Beside a right answer, a runner-up would be neither marked nor flagged.
                key = self._rebuilt.parts[name].key
                if key.judge_captured(self._captured[counted]).status != "correct":
                    yield other

    def _run(self, run: RunSteps) -> None:
        """Run the whole script, since any cell may bear on a later one. Records keep their say."""
        unknown = {
            position: [reading for reading in readings if reading not in self._captured]
            for position, readings in self._readings().items()
        }
        set_up, parts = self._set_up(), self._rebuilt.parts
        steps = [
            Step(
                set_up if step.source is PRELUDE else step.source,
                {name: parts[name].key.form.to_data() for name, _ in unknown.get(position, ())},
                forgiving=True,
            )
            for position, step in enumerate(self._script.steps)
        ]
        try:
            self.results = run(steps)
        except IsolationError as error:
            self.not_run_because = str(error)
            return
        for reading in (reading for readings in unknown.values() for reading in readings):
            self._captured[reading] = self.results[reading.step].answers.get(reading.name)

    def _set_up(self) -> str:
        """The set-up cell, with a `paper` of this student's numbers if their code may call it."""
        if not any("paper" in text for text in self._rebuilt.own_text):
            return PRELUDE
        banks = [[question] for question in self._rebuilt.questions.values()]
        return setup_source(banks, bool(self._plan.varying))


def errors_in(result: StepResult) -> list[Mapping[str, Any]]:
    """The outputs that report an error."""
    return [output for output in result.outputs if output.get("output_type") == "error"]
