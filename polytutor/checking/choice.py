"""The key for a choice of one option, or of all that apply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from polytutor.checking.key import Form, Key, Mistake
from polytutor.checking.snapshot import JSON, refusal, snapshot
from polytutor.checking.verdict import CORRECT, Verdict
from polytutor.errors import InputError
from polytutor.notation import Unreadable
from polytutor.notation.limits import MAX_LENGTH
from polytutor.notation.spelling import tidy

_FILLER = re.compile(
    r"\b(options?|answers?|choices?|and|both|the|is|are)\b|[\s,;&+.:=*`()\[\]{}'\"]", re.I
)
_LETTER_THEN_TEXT = re.compile(r"\(?([A-Za-z])\s*[).:-]\s*(.+)", re.S)


@dataclass(frozen=True)
class Choice(Key):
    """A letter among `options`, or a list of letters where all that apply must be picked.

    >>> Choice(["A", "C"], options=["one", "two", "three"]).judge("c and a").status
    'correct'
    """

    letters: Any
    options: Sequence[str]

    def __post_init__(self) -> None:
        options = tuple(map(str, self.options))
        if not 2 <= len(set(options)) == len(options) <= len(ascii_uppercase):
            raise InputError(f"A choice needs 2 to 26 different options, not {options!r}.")
        try:
            picked = self.read(
                Form(self.kind, options=options, several=True), snapshot(self.letters)
            )
        except Unreadable as problem:
            raise InputError(f"{self.letters!r} cannot be a choice key. {problem}") from None
        just_one = isinstance(self.letters, str) and len(picked) == 1
        self.settle(options=options, letters=picked[0] if just_one else picked)

    @property
    def form(self) -> Form:
        return Form(self.kind, options=tuple(self.options), several=isinstance(self.letters, tuple))

    @property
    def text(self) -> str:
        return ", ".join(self.letters)

    @classmethod
    def read(cls, form: Form, captured: JSON) -> tuple[str, ...]:
        wanted = "a list of the letters that apply" if form.several else "one letter"
        advice = f"Give {wanted}, from A to {ascii_uppercase[len(form.options) - 1]}, in quotes."
        match captured:
            case list(entries) | {"set": list(entries)}:
                if not 0 < len(entries) <= len(ascii_uppercase):
                    raise Unreadable(advice)
            case _:
                entries = [captured]
        picked: set[str] = set()
        for entry in entries:
            if not (letters := _letters_in(entry, form.options)):
                raise refusal(entry, advice)
            picked.update(letters)
        if len(picked) > 1 and not form.several:
            raise Unreadable(f"Only one option can be picked here. {advice}")
        return tuple(sorted(picked))

    @classmethod
    def show(cls, reading: tuple[str, ...]) -> str:
        return ", ".join(reading)

    def compare(self, reading: tuple[str, ...]) -> Verdict:
        if reading == tuple(self.letters):
            return CORRECT
        if self.form.several:
            return Verdict("wrong", "That is not the right set. Test each option on its own.")
        return Verdict("wrong", "That is not the one. Try it on a small example to see why.")

    def mistakes_shown(
        self, reading: tuple[str, ...], verdict: Verdict, mistakes: Sequence[Mistake]
    ) -> list[Mistake]:
        """Among all that apply, a mistake of one letter is that option wrongly picked or left."""
        by_letters = {mistake.key.text: mistake for mistake in reversed(mistakes)}
        texts = [self.show(reading)] if len(reading) > 1 or not self.form.several else []
        if self.form.several:
            texts += sorted(set(reading) ^ set(self.letters))
        return [by_letters[text] for text in texts if text in by_letters]

    def plain_value(self, reading: tuple[str, ...]) -> str | list[str]:
        return list(reading) if self.form.several else reading[0]


def _letters_in(entry: JSON, options: Sequence[str]) -> str:
    """The letters of the options that one entry picks; empty if it cannot be read."""
    if isinstance(entry, bool):
        return _letter_of(str(entry), options)
    if not isinstance(entry, str) or len(entry) > MAX_LENGTH:
        return ""
    letters = _FILLER.sub("", tidy(entry)).upper()
    known = set(letters) <= set(ascii_uppercase[: len(options)])
    # Letters as a key displays them come before an option that happens to read the same.
    if known and re.fullmatch(r"[A-Za-z](, [A-Z])*", entry.strip()):
        return letters
    if letter := _letter_of(entry, options):
        return letter
    both = _LETTER_THEN_TEXT.fullmatch(entry.strip())
    if both and _letter_of(both[2], options) == both[1].upper():
        return both[1].upper()
    if known:
        return letters
    listed = [_letter_of(piece, options) for piece in re.split(r"[,;]|\band\b", entry, maxsplit=26)]
    return "".join(listed) if all(listed) else ""


def _letter_of(text: str, options: Sequence[str]) -> str:
    """The letter of the one option with this text; case counts only if it tells options apart."""
    for simplified in (str, _bare, lambda text: _bare(text).casefold()):
        target = simplified(text)
        places = [place for place, option in enumerate(options) if simplified(option) == target]
        if len(places) == 1:
            return ascii_uppercase[places[0]]
    return ""


def _bare(text: str) -> str:
    return re.sub(r"[\s`$\\]", "", tidy(text)).removesuffix(".")
