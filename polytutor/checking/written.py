"""The key for an answer in words, which a person marks."""

from collections.abc import Sequence
from dataclasses import dataclass

from polytutor.checking.key import Form, Key
from polytutor.checking.quoted import Expected, Misreading, figures_in, remarks
from polytutor.checking.snapshot import JSON, refusal, snapshot
from polytutor.checking.verdict import Verdict
from polytutor.errors import InputError
from polytutor.notation.limits import MAX_TEXT

FEWEST_WORDS_A_POINT = 4


@dataclass(frozen=True)
class Written(Key):
    """A model answer, a checklist of what a good answer says, and the figures that it quotes.

    `given` holds the numbers in the question, which an answer may repeat.
    """

    model_answer: str
    checklist: Sequence[str] = ()
    figures: Sequence[Expected] = ()
    given: Sequence[float] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.model_answer, str) or not self.model_answer.strip():
            raise InputError(f"A model answer must be some text, not {self.model_answer!r}.")
        if isinstance(self.checklist, str):
            raise InputError(f"A checklist is a list of points, not one text: {self.checklist!r}.")
        figures = tuple(
            Expected(
                meaning,
                tuple(map(float, values)),
                tuple(Misreading(name, float(value), what) for name, value, what in wrong),
                scale,
            )
            for meaning, values, wrong, scale in self.figures
        )
        self.settle(checklist=tuple(self.checklist), figures=figures, given=tuple(self.given))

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
        known = [*self.given, *(figure.value for figure in figures_in(self.model_answer))]
        found = remarks(reading, self.figures, known)
        lines = [remark.text for remark in found]
        if len(reading.split()) < FEWEST_WORDS_A_POINT * len(self.checklist):
            lines.insert(0, "○ That is too short to make every point of a full answer.")
        mistake = next((remark.mistake for remark in found if remark.mistake), None)
        # Two spaces end a line in Markdown.
        message = "  \n".join(["An answer in words is not marked automatically.", *lines])
        return Verdict("unmarked", message, mistake=mistake)
