"""The key for an answer in words, which a person marks."""

from collections.abc import Sequence
from dataclasses import dataclass

from polytutor.checking.key import Form, Key
from polytutor.checking.snapshot import JSON, refusal, snapshot
from polytutor.checking.verdict import Verdict
from polytutor.notation.limits import MAX_TEXT


@dataclass(frozen=True)
class Written(Key):
    """A model answer, and a checklist of what a good answer says."""

    model_answer: str
    checklist: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.model_answer, str) or not self.model_answer.strip():
            raise ValueError(f"A model answer must be some text, not {self.model_answer!r}.")
        if isinstance(self.checklist, str):
            raise ValueError(f"A checklist is a list of points, not one text: {self.checklist!r}.")
        self.settle(checklist=tuple(self.checklist))

    @property
    def form(self) -> Form:
        return Form(self.kind)

    @property
    def text(self) -> str:
        return self.model_answer

    @classmethod
    def capture(cls, form: Form, answer: object) -> JSON:
        captured = snapshot(answer)
        untouched = isinstance(captured, str) and captured.strip() == "YOUR ANSWER HERE"
        return None if untouched else captured

    @classmethod
    def read(cls, form: Form, captured: JSON) -> str:
        if not isinstance(captured, str) or len(captured) > MAX_TEXT:
            raise refusal(captured, "Write a few sentences, between quotes.")
        return captured

    @classmethod
    def show(cls, reading: str) -> str:
        words = len(reading.split())
        return f"{words:,} word{'s' * (words != 1)}"

    def compare(self, reading: str) -> Verdict:
        return Verdict("unmarked", "An answer in words is not marked automatically.")
