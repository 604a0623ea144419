"""What a graded notebook calls: it shows a student's numbers, and reads and records answers."""

import io
import json
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from polytutor.checking import Form
from polytutor.checking.question import Question
from polytutor.editions.cells import NEEDS_SETUP
from polytutor.editions.graded import SETUP_CELL, earned
from polytutor.editions.personal import ID_METADATA, ID_VARIABLE, normal_id, pick, unpack
from polytutor.errors import InputError
from polytutor.live import current_shell
from polytutor.records.record import METADATA, Record, asked
from polytutor.records.session import Session
from polytutor.records.statements import bound_in, statements
from polytutor.study import feedback
from polytutor.study.errors import explain_errors
from polytutor.study.givens import GivensKeeper
from polytutor.study.readings import Reading, Readings

NO_ID = (
    f"⚠ **Enter your id first.** Type it between the quotes in the `{ID_VARIABLE}` cell at the "
    "top, then choose **Run > Run All Cells** to get your numbers."
)


class Paper:
    """A graded notebook's variables, and the public side of each exercise's draws."""

    def __init__(self, session: Session, banks: dict[str, list[dict[str, Any]]]) -> None:
        self.banks, self.namespace = banks, session.namespace
        self._session, self._givens = session, GivensKeeper(session)
        self._slug_of = {name: slug for slug, bank in banks.items() for name in bank[0]["forms"]}
        self._shown_for: dict[str, str] = {}
        self._readings = Readings(session)
        self._running: str | None = None
        """The source of the cell that is running, if the kernel tells us of its cells."""
        self._answering: str | None = None
        self._cells_have_ids = False

    @property
    def student_id(self) -> str:
        """The id that the student entered, or else the one that JupyterHub knows them by."""
        if entered := normal_id(self.namespace.get(ID_VARIABLE)):
            return entered
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            # JUPYTERHUB_USER is the instructor now, and the work is in autograded/STUDENT/NAME.
            return normal_id(Path.cwd().parent.name)
        return normal_id(os.environ.get("JUPYTERHUB_USER"))

    def show(self, slug: str) -> None:
        """Pose an exercise with this student's numbers, and bind its givens."""
        if not self.student_id:
            # Stand-in numbers could get worked by mistake, and would earn nothing.
            feedback.show(NO_ID)
            return
        self._shown_for[slug] = self.student_id
        setup = self._setup(slug)
        self._givens.bind(setup)
        givens = f"```python\n{setup}\n```" if setup else ""
        owner = f"*Numbers for* {feedback.code_span(self.student_id)}"
        text = "\n\n".join(filter(None, [self._draw(slug)["prompt"], givens, owner]))
        _display({"text/markdown": text, "text/plain": text}, {ID_METADATA: self.student_id})

    def check(self, slug: str) -> None:
        """Say how each answer to an exercise reads, but not whether it is right."""
        if self._awaits_id(slug):
            feedback.show(NO_ID)
            _fail_validation("No id has been entered.")
            return
        names = list(self._draw(slug)["forms"])
        # Amid other code a value is not yet the cell's last word, and is recorded when that ends.
        alone = self._running is not None and not bound_in(self._running)
        if alone:
            self._return_to(slug)
        records, verdicts = [], {}
        for name in names:
            record, reading = self._read(name)
            records += [vars(record)] if alone else []
            verdicts[name] = reading.verdict
            self._readings.latest[name] = replace(reading, checked=True)
        if alone:
            self._givens.keep_working(slug, names)
            self._givens.put_aside()
        cards = (feedback.card(feedback.verdict_text(v, n), v.status) for n, v in verdicts.items())
        _display(feedback.bundle("\n\n".join(cards)), {METADATA: records})
        if faulty := [name for name, each in verdicts.items() if not each.is_readable]:
            _fail_validation(f"In {slug}, {' and '.join(faulty)}: blank or unreadable.")

    def summary(self) -> None:
        """List each answer as it will be marked, and count those that need attention."""
        if any(map(self._awaits_id, self.banks)):
            feedback.show(NO_ID)
            return
        self._givens.put_aside()
        self._readings.reached_end = True
        rows, ready = [], 0
        for number, slug in enumerate(self.banks, start=1):
            draw = self._draw(slug)
            standings = [self._readings.standing(name, self.student_id) for name in draw["forms"]]
            ready += sum(fine for fine, _ in standings)
            words = " ".join(text for _, text in standings) or "In words: check it yourself."
            rows.append(f"{number}. *{draw['title']}* {words}")
        total = len(self._slug_of)
        heading = (
            "**Every answer below is ready to be marked.**"
            if ready == total
            else f"⚠ **Blank, unreadable or out of date: {total - ready} of {total} answers.**"
        )
        advice = (
            "Cells are marked as they stand, from the top down. If you have edited, moved or "
            "deleted any, or run them in another order, restart the kernel and run all cells. "
            "Then save, and hand in with the outputs."
        )
        feedback.show("\n\n".join([heading, "\n".join(rows), advice]))

    def score(self, grade_id: str, points: float, keys: str) -> float:
        """Return the marks for an exercise, as the builtin float that nbgrader takes for them."""
        bank = unpack(keys)
        question = Question.from_data(pick(bank, self.student_id, bank[0]["slug"]))
        with _quiet():
            marks = question.mark(question.capture(self.namespace))
        return earned(question, marks, _points_of(grade_id, points))

    def _id_for(self, slug: str) -> str:
        """Whose numbers an exercise has on show, even if the id has been retyped since."""
        return self._shown_for.get(slug, self.student_id) if len(self.banks[slug]) > 1 else ""

    def _awaits_id(self, slug: str) -> bool:
        return len(self.banks[slug]) > 1 and not self._id_for(slug)

    def _draw(self, slug: str) -> dict[str, Any]:
        return pick(self.banks[slug], self._id_for(slug), slug)

    def _setup(self, slug: str) -> str:
        # Notebooks that version 0.1 made hold their set-ups here only if they are personal.
        return self._draw(slug).get("setup", "")

    def _return_to(self, slug: str) -> None:
        self._givens.bring_back(self._setup(slug))
        self._givens.bring_back_working(slug)

    def _read(self, name: str) -> tuple[Record, Reading]:
        slug = self._slug_of[name]
        form, student_id = Form.from_data(self._draw(slug)["forms"][name]), self._id_for(slug)
        with _quiet():
            captured = form.capture(self.namespace.get(name))
            verdict = form.read(captured)
        links = self._session.provenance.links(name)
        record = Record.of(name, captured, links, asked(student_id, form.kind, form.probes))
        return record, Reading(verdict, links, student_id)

    # IPython calls these two around every cell.

    def _before_cell(self, info: Any) -> None:
        self._running = source = _source_of(info)
        self._answering = slug = self._answered_by(info)
        if slug and not self._awaits_id(slug):
            self._return_to(slug)
            answers = frozenset(bound_in(source) & self._slug_of.keys())
            self._givens.undo_last_try(source, answers, getattr(info, "cell_id", None))
        elif self._setup_in(source):
            self._givens.put_aside()
        self._session.begin(source)

    def _after_cell(self, result: Any) -> None:
        if result is None or not result.info.raw_cell.strip():
            return
        source, cell_id = _source_of(result.info), getattr(result.info, "cell_id", None)
        error = result.error_before_exec or result.error_in_exec
        self._cells_have_ids |= cell_id == SETUP_CELL
        self._running = None
        setup = self._setup_in(source)
        touched = self._session.end(
            source, error, cell_id or self._readings.likeness(source), setup
        )
        self._readings.note_outcome(touched, failed=bool(error))
        if setup:
            self._givens.in_force = setup
        if not all(each.blank for each in statements(source)):
            self._record([name for name in self._slug_of if name in touched], cell_id)
        if isinstance(error, Exception):
            # The traceback is on show. Run All goes on unless these are set, and so the answers
            # further down are recorded too.
            result.error_before_exec = result.error_in_exec = None

    def _record(self, names: Iterable[str], cell_id: str | None) -> None:
        records = []
        for name in names:
            if not self._awaits_id(slug := self._slug_of[name]):
                record, reading = self._read(name)
                records.append(vars(record))
                if cell_id == f"{slug}-answer" or not self._readings.was_checked(name):
                    self._readings.latest[name] = reading
                elif slug == self._answering:
                    self._readings.set_again(name, reading)
        if records:
            text = f"Recorded: {', '.join(record['name'] for record in records)}"
            _display({"text/plain": text}, {METADATA: records})

    def _answered_by(self, info: Any) -> str | None:
        """The exercise that a cell answers: by its id, or else by the variables that it sets."""
        slug = (getattr(info, "cell_id", None) or "").removesuffix("-answer")
        if slug in self.banks:
            return slug
        parsed = statements(_source_of(info))
        names = {name for each in parsed for name in each.binds | each.changes}
        slugs = {self._slug_of[name] for name in names & self._slug_of.keys()}
        if in_force := self._givens.in_force:
            # Working within an exercise may well borrow the name of another's answer.
            here = {slug for slug in slugs if self._setup(slug) == in_force}
            slugs = here if here or self._cells_have_ids else slugs
        return slugs.pop() if len(slugs) == 1 else None

    def _setup_in(self, source: str) -> str:
        """The set-up that a cell of givens has written out, or "" for any other cell."""
        if bound_in(source) & self._slug_of.keys():
            return ""
        setups = (self._setup(slug) for slug, bank in self.banks.items() if len(bank) == 1)
        found = (setup for setup in setups if f"{source}\n".startswith(f"{setup}\n"))
        return max(found, key=len, default="")


def paper(namespace: dict[str, Any], exercises: str) -> Paper:
    """Start a graded notebook; its set-up cell calls this, with its `globals()`."""
    explain_errors()
    shell = current_shell()
    # nbgrader runs the cells in order and marks them itself, so it needs no records.
    if not shell or "NBGRADER_EXECUTION" in os.environ:
        return Paper(Session(namespace), unpack(exercises))
    session = None
    for event in ("pre_run_cell", "post_run_cell"):
        for callback in list(shell.events.callbacks[event]):
            if isinstance(earlier := getattr(callback, "__self__", None), Paper):
                shell.events.unregister(event, callback)
                session = earlier._session if earlier.namespace is namespace else None
    cells_so_far = shell.history_manager.input_hist_raw[:-1]
    started = Paper(session or Session(namespace, cells_so_far), unpack(exercises))
    shell.events.register("pre_run_cell", started._before_cell)
    shell.events.register("post_run_cell", started._after_cell)
    return started


def _source_of(info: Any) -> str:
    return info.raw_cell.replace("\r\n", "\n").removeprefix(NEEDS_SETUP)


def _display(data: dict[str, str], metadata: dict[str, Any]) -> None:
    from IPython.display import display

    display(data, metadata=metadata, raw=True)


def _fail_validation(reason: str) -> None:
    """Have nbgrader's Validate report the cell, which it does only for an error."""
    if os.environ.get("NBGRADER_EXECUTION") == "validate":
        raise InputError(reason)


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep a student's function off stderr, where nbgrader takes any word for a failed test."""
    with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
        yield


def _points_of(grade_id: str, assigned: float) -> float:
    """Return what a cell is worth now, since its points can be changed after it is assigned.

    nbgrader runs a notebook beside a saved copy, into which it has put the gradebook's points.
    """
    for path in sorted(Path.cwd().glob("*.ipynb")):
        with suppress(OSError, ValueError, LookupError, TypeError):
            for cell in json.loads(path.read_bytes())["cells"]:
                grading = cell["metadata"].get("nbgrader", {})
                if grading.get("grade_id") == grade_id:
                    return float(grading["points"])
    return assigned
