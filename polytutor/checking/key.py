"""What every kind of key shares: its public form, and the order in which an answer is judged.

A kind is a frozen dataclass under `Key` whose fields are its constructor's arguments, held as
JSON values (tuples for lists). It supplies `form`, `text`, `read`, `show` and `compare`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

from polytutor.checking.snapshot import JSON, is_blank, snapshot
from polytutor.checking.verdict import Verdict
from polytutor.errors import InputError
from polytutor.notation import Unreadable

BLANK = Verdict("blank", "No answer yet.")
_KINDS: dict[str, type["Key"]] = {}


@dataclass(frozen=True)
class Form:
    """What kind of answer is asked for, with nothing of its value: safe to show a student."""

    kind: str
    unit: str | None = None
    decimals: int | None = None
    symbols: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    probes: tuple[tuple[Any, ...], ...] = ()
    several: bool = False  # a choice of all that apply; for numbers, a table of several columns
    givens: tuple[tuple[str, float], ...] = ()  # numbers that typed algebra may use by name

    def capture(self, answer: object) -> JSON:
        """The answer as plain data of limited size, which is all that judging looks at."""
        return _KINDS[self.kind].capture(self, answer)

    def read(self, captured: JSON) -> Verdict:
        """Whether a captured answer is "blank", "unreadable", or readable and so "unmarked"."""
        return self.reading(captured)[0]

    def reading(self, captured: JSON) -> tuple[Verdict, Any]:
        """The verdict of `read`, and the answer as its kind reads it, or else None."""
        if is_blank(captured):
            return BLANK, None
        kind = _KINDS[self.kind]
        try:
            reading = kind.read(self, captured)
        except Unreadable as problem:
            return Verdict("unreadable", str(problem), _shortened(problem.seen)), None
        return Verdict("unmarked", read_as=_shortened(kind.show(reading))), reading

    def to_data(self) -> dict[str, JSON]:
        """The form as JSON, without the fields that its kind does not use."""
        unused = _fields_of(Form(""))
        return {name: value for name, value in _fields_of(self).items() if value != unused[name]}

    @classmethod
    def from_data(cls, data: dict[str, JSON]) -> Self:
        """The form that `to_data` described."""
        _kind_named(data["kind"])
        return cls(**{name: frozen(value) for name, value in data.items()})


@dataclass(frozen=True)
class Mistake:
    """A named misconception, with a key that holds the wrong answer it leads to."""

    name: str
    explanation: str
    key: "Key"


class Key(ABC):
    """A right answer, and the rules for recognising it in any spelling."""

    kind: ClassVar[str]  # the class's name in lower case
    prompt = setup = ""  # of the question that asks for it, if any

    def __init_subclass__(cls) -> None:
        cls.kind = cls.__name__.lower()
        _KINDS[cls.kind] = cls

    @classmethod
    def of(cls, value: Any, **options: Any) -> Self:
        """The key for whatever a solution or a misconception returned."""
        return cls(value, **options)  # type: ignore[call-arg]

    @property
    @abstractmethod
    def form(self) -> Form:
        """The public side of the key."""

    @property
    @abstractmethod
    def text(self) -> str:
        """The right answer as it is displayed."""

    def judge(self, answer: object, mistakes: Iterable[Mistake] = ()) -> Verdict:
        """The verdict on any object at all."""
        return self.judge_captured(self.form.capture(answer), mistakes)

    def judge_captured(self, captured: JSON, mistakes: Iterable[Mistake] = ()) -> Verdict:
        """The verdict on a captured answer, which may be any JSON at all."""
        readable, reading = self.form.reading(captured)
        if reading is None:
            return readable
        verdict = self.compare(reading)
        if verdict.status != "correct":
            alike = [mistake for mistake in mistakes if mistake.key.kind == self.kind]
            if shown := self.mistakes_shown(reading, verdict, alike):
                verdict = replace(verdict, message=shown[0].explanation, mistake=shown[0].name)
            verdict = self.with_evidence(reading, verdict)
        return replace(verdict, read_as=verdict.read_as or readable.read_as)

    def asked_by(self, prompt: str, setup: str) -> Self:
        """The key, knowing the names and the mathematics that its question shows the student."""
        asked = copy(self)
        vars(asked).pop("form", None)  # a kind may have cached it
        asked.settle(prompt=prompt, setup=setup)
        return asked

    def with_value(self, value: Any) -> Self:
        """A key with the same rules and another answer, for the kinds that follow through."""
        raise NotImplementedError

    def value_of(self, captured: JSON) -> Any:
        """A readable answer as a value that a later part can compute with, or else None."""
        reading = self.form.reading(captured)[1]
        return None if reading is None else self.plain_value(reading)

    def to_data(self) -> dict[str, JSON]:
        """The key as JSON."""
        stored = _fields_of(self).items()
        return {"kind": self.kind, **{name: value for name, value in stored if value is not None}}

    @staticmethod
    def from_data(data: dict[str, JSON]) -> "Key":
        """The key that `to_data` described."""
        stored = {name: value for name, value in data.items() if name != "kind"}
        return _kind_named(data["kind"]).restore(stored)

    # What each kind supplies or adapts.

    @classmethod
    def capture(cls, form: Form, answer: object) -> JSON:
        """The answer as plain data; never raises."""
        return snapshot(answer)

    @classmethod
    @abstractmethod
    def read(cls, form: Form, captured: JSON) -> Any:
        """The meaning of untrusted JSON that is not blank; raises only `Unreadable`."""

    @classmethod
    @abstractmethod
    def show(cls, reading: Any) -> str:
        """How an answer was read, in plain text."""

    @abstractmethod
    def compare(self, reading: Any) -> Verdict:
        """Whether an answer is "correct", "wrong-form" or "wrong", naming any general slip."""

    def mistakes_shown(
        self, reading: Any, verdict: Verdict, mistakes: Sequence[Mistake]
    ) -> list[Mistake]:
        """The misconceptions that give this answer exactly or, if it is wrong, in another form."""
        statuses = [(self.status_under(mistake.key, reading), mistake) for mistake in mistakes]
        exact = [mistake for status, mistake in statuses if status == "correct"]
        if exact or verdict.status != "wrong":
            return exact
        return [mistake for status, mistake in statuses if status == "wrong-form"]

    def with_evidence(self, reading: Any, verdict: Verdict) -> Verdict:
        """The verdict, with whatever this kind shows ahead of any diagnosis."""
        return verdict

    def status_under(self, other: Any, reading: Any) -> str:
        """The answer's status if another key of this kind were right, by this key's rules."""
        return str(other.compare(reading).status)

    def plain_value(self, reading: Any) -> Any:
        """The reading as an ordinary Python value, for the kinds that have one."""
        return None

    @classmethod
    def restore(cls, stored: dict[str, JSON]) -> Self:
        """The key that has these fields."""
        return cls(**stored)

    def settle(self, **values: Any) -> None:
        """Replace arguments by their settled values, while a frozen key is being made."""
        for name, value in values.items():
            object.__setattr__(self, name, value)


def frozen(value: Any) -> Any:
    """The value with its lists turned into tuples, all the way down."""
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def _thawed(value: Any) -> JSON:
    return list(map(_thawed, value)) if isinstance(value, tuple) else value


def _fields_of(record: Any) -> dict[str, JSON]:
    return {
        field.name: _thawed(getattr(record, field.name)) for field in fields(record) if field.init
    }


def _kind_named(name: str) -> type[Key]:
    if name not in _KINDS:
        raise InputError(f"This version of polytutor has no answers of kind {name!r}. Upgrade it.")
    return _KINDS[name]


def _shortened(text: str, limit: int = 300) -> str:
    # A lone surrogate is valid in JSON, but no page or file could hold it.
    return text[:limit].encode(errors="replace").decode() + "…" * (len(text) > limit)
