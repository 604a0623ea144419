"""All that is stored of one student's work on one assignment: an `Entry`.

Its `Findings` are what grading found: each answer as captured, and its verdicts. They hold shares
and no points, so that points, deadlines and keys can change with no code run. The rest is what
people have entered, and nbgrader's own columns.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self

from polytutor.checking import Verdict
from polytutor.errors import InputError
from polytutor_autograder.course.files import FORMAT, printable

_SENTENCES = ("notes", "flags", "class_flags", "import_flags")


@dataclass(frozen=True, slots=True)
class Answer:
    """One student's work on one exercise, and how it was judged."""

    status: str
    credit: float | None
    """The share of the exercise's points that it earns, or None if a person has to mark it."""
    digest: str
    """Changes when the student's work on the exercise does."""
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    source: str = ""
    """The student's code, or the Markdown of a written answer."""
    captured_json: str = ""
    """Kept as text, since few readers need it. Format 1 did not keep it at all."""
    failures: Mapping[str, str] = field(default_factory=dict)
    """For each variable that was typed and yet has no value, why."""
    not_run_because: str = ""
    key_version: str = ""
    """The amendments that the verdicts allow for, as in `Assignment.key_versions`."""

    @classmethod
    def unjudged(
        cls, captured: Mapping[str, Any], source: str, failures: Mapping[str, str], digest: str
    ) -> Self:
        """The values that a student's variables held, ready for a `Marker`."""
        return cls("unmarked", None, digest, {}, printable(source), _json(captured), failures)

    @classmethod
    def written(cls, text: str, digest: str) -> Self:
        """An answer in words, which awaits a person unless it is blank."""
        if not text:
            return cls("blank", 0, digest)
        return cls("unmarked", None, digest, source=printable(text))

    @classmethod
    def not_run(cls, why: str, digest: str) -> Self:
        """Code that could not be run here, which awaits another run or a person."""
        return cls("unmarked", None, digest, not_run_because=why)

    @property
    def captured(self) -> dict[str, Any]:
        """The value of each variable, as plain data."""
        return json.loads(self.captured_json or "{}")


@dataclass(frozen=True)
class Findings:
    """All that grading keeps about one submission."""

    content: str
    """A digest of the files that were graded."""
    settings: str
    """A digest of the assignment and limits they were graded under; empty to have them retried."""
    problem: str | None = None
    """Why the files could not be graded. Any answers are then those of an earlier attempt."""
    notebook: str = ""
    """A checksum of the notebook that was written to autograded/."""
    answers: Mapping[str, Answer] = field(default_factory=dict)
    """By slug."""
    entered_id: str = ""
    notes: tuple[str, ...] = ()
    """For the student and the instructor."""
    flags: tuple[str, ...] = ()
    """For the instructor alone, who should look at the submission."""
    class_flags: tuple[str, ...] = ()
    """Flags that come from comparing it with the rest of the class."""
    import_flags: tuple[str, ...] = ()
    """Flags that come from how it was handed in."""
    release_version: str = ""
    """The assignment's `release_version` when it was graded. Format 1 did not keep it."""

    @property
    def captured(self) -> dict[str, Any]:
        """The value of every variable in the notebook that was asked for."""
        return {k: v for answer in self.answers.values() for k, v in answer.captured.items()}

    @property
    def concerns(self) -> tuple[str, ...]:
        """Every reason to raise Formgrader's flag."""
        flags = self.flags + self.class_flags + self.import_flags
        if self.problem:
            kept = "The marks are an earlier attempt's: the latest could not be graded."
            return (f"{kept} {self.problem}", *flags)
        return flags

    def to_json(self) -> str:
        """The findings as text for the gradebook."""
        answers = {slug: _answer_data(answer) for slug, answer in self.answers.items()}
        return _json(vars(self) | {"format": FORMAT, "answers": answers})

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The findings that `to_json` wrote, in this format or an earlier one."""
        data = json.loads(text)
        version = data.pop("format")
        if version > FORMAT:
            raise InputError("A newer polytutor graded this assignment. Upgrade polytutor.")
        if version == 1:
            data = _from_format_1(data)
        answers = {slug: _answer(raw) for slug, raw in data["answers"].items()}
        sentences = {name: tuple(data.get(name, ())) for name in _SENTENCES}
        return cls(**data | sentences | {"answers": answers})


class HandMark(NamedTuple):
    """A mark as it was entered from a marker's sheet."""

    share: float | None
    """Of the exercise's points."""
    comment: str = ""
    checklist: tuple[float, ...] = ()
    """The share earned of each point of the checklist."""
    marker: str = ""


class Grade(NamedTuple):
    """nbgrader's row for one student and one cell."""

    auto: float | None = None
    manual: float | None = None
    extra: float | None = None
    pending: bool = False
    """Formgrader's "needs manual grade"."""
    entered: HandMark | None = None

    @property
    def given(self) -> bool:
        """Whether the row holds a mark."""
        return self.auto is not None or self.manual is not None


class EnteredTotal(NamedTuple):
    """A total from `mark`, as a share of full marks, and a digest of any work handed in by then."""

    share: float
    work_digest: str | None


@dataclass(frozen=True)
class Entry:
    """All that the gradebook holds on one student for one assignment; cells go by grade id."""

    student: str
    findings: Findings | None = None
    notebook_id: str | None = None
    """That of the submission in Formgrader, if there is one."""
    timestamp: datetime | None = None
    """When the work was handed in, if that is known for certain."""
    extension: timedelta | None = None
    """From the class's deadline to the date given with `extend`, which that may since have passed.

    `Result.due` also allows for a group's extension, and for one in the LMS.
    """
    flagged: bool = False
    """The flag in Formgrader, which the instructor lowers once they have had a look."""
    late_penalty: float | None = None
    grades: Mapping[str, Grade] = field(default_factory=dict)
    comments: Mapping[str, str] = field(default_factory=dict)
    total: EnteredTotal | None = None

    @property
    def extra_time(self) -> timedelta:
        """How much longer than the class the extension gives."""
        return max(self.extension or timedelta(), timedelta())

    @property
    def answers(self) -> Mapping[str, Answer]:
        """By slug; empty unless polytutor has graded the work."""
        return self.findings.answers if self.findings else {}


def _json(data: object) -> str:
    return json.dumps(data, separators=(",", ":"))


def _verdict_data(verdict: Verdict) -> dict[str, Any]:
    return {name: value for name, value in vars(verdict).items() if value}


def _answer_data(answer: Answer) -> dict[str, Any]:
    verdicts = {name: _verdict_data(verdict) for name, verdict in answer.verdicts.items()}
    filled = {name: value for name in Answer.__slots__ if (value := getattr(answer, name))}
    return filled | {"credit": answer.credit, "digest": answer.digest, "verdicts": verdicts}


def _answer(data: dict[str, Any]) -> Answer:
    data["verdicts"] = {name: Verdict(**raw) for name, raw in data["verdicts"].items()}
    return Answer(**data)


def _from_format_1(data: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had verdicts by exercise, and captured values only where numbers were personal."""
    captured, answers = data["answers"], data.pop("exercises")
    for answer in answers.values():
        answer["verdicts"] = {part.pop("name"): part for part in answer.pop("parts")}
        if captured and answer["verdicts"]:
            answer["captured_json"] = _json({name: captured[name] for name in answer["verdicts"]})
    return data | {"answers": answers}
