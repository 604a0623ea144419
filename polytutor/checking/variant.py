"""Other ways to ask an exercise: in other settings, and from other directions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from string import ascii_uppercase as LETTERS
from typing import Any, NamedTuple

from polytutor.checking.exercise import (
    Asked,
    Exercise,
    Givens,
    Option,
    Task,
    Worked,
    shuffled,
    worked_choice,
)
from polytutor.checking.question import Question, run_source
from polytutor.checking.templates import as_shown, assignments, fill
from polytutor.errors import InputError


class Claim(NamedTuple):
    """One point worded truly and falsely, the mistake of confusing the two, and the reason."""

    true: str
    false: str
    mistake: str
    reason: str


@dataclass(frozen=True)
class Variant(Task):
    """A fresh question on the skill of the exercise that has the same slug.

    Its givens stand in the prompt alone: the student's cell binds only what the template `setup`
    does. Its templates and functions know the setting as `s`. With no parts of its own, it takes
    the exercise's, and whatever else it leaves out.
    """

    title: str = ""
    prompt: str = ""
    draw: Callable[[Random, Any], Givens] = lambda rng, s: {}
    settings: Mapping[str, Any] = field(default_factory=lambda: {"": None})
    setup: str = ""

    def pool(
        self, name: str, claims: Sequence[Claim], pick_all: bool = True, points: int = 1
    ) -> None:
        """Ask which statements are true, or which false, among some dealt from these claims."""

        def work(values: Givens) -> Worked:
            rng = Random(f"{values['_shuffle']} {name}")
            dealt = shuffled(claims, rng)[: 5 if pick_all else 4]
            sought = rng.random() < 0.5  # whether the true ones are asked for
            count = 1 + int(rng.random() * (len(dealt) - 1)) if pick_all else 1
            right = sorted(shuffled(LETTERS[: len(dealt)], rng)[:count])
            options, reasons, objections = [], [], []
            for letter, claim in zip(LETTERS, dealt, strict=False):
                holds = (letter in right) == sought
                true, false, reason = (
                    fill(text, values) for text in (claim.true, claim.false, claim.reason)
                )
                options.append(Option(true if holds else false, claim.mistake, reason))
                reasons.append(f"**{letter}** is {_truth(holds)}. {reason}")
                if true == false:
                    objections.append(f"`{name}` words {claim.mistake} the same, true or false")
            asked = (
                f"Which of these are **{_truth(sought)}**? Pick all that apply."
                if pick_all
                else f"Which one of these is **{_truth(sought)}**?"
            )
            working = "\n\n".join(reasons)
            done = worked_choice(name, options, right if pick_all else right[0], working, points)
            return replace(done, listed=f"{asked}\n\n{done.listed}", objections=objections)

        self._parts[name] = Asked(points, work)

    def new_givens(self, rng: Random, setting: str) -> Givens:
        """Givens drawn for a setting, which say whose they are."""
        drawn = self.draw(rng, self.settings[setting])
        return {"_variant": self.names[0], "_setting": setting, **as_shown(dict(drawn))}

    def work(self, givens: Givens) -> tuple[Question, list[Worked]]:
        """The question for these givens, and the answers that each part was made from."""
        if givens["_setting"] not in self.settings:
            raise InputError(f"`{self.names[0]}` has no setting {givens['_setting']!r}.")
        known = {**givens, "s": self.settings[givens["_setting"]]}
        setup = fill(self.setup, known)
        bound = run_source(setup)
        question, worked = self._posed(setup, known | bound)
        needed = {name for done in worked for name in done.inputs} - bound.keys()
        stated = {name: value for name, value in givens.items() if name in needed}
        return replace(question, stated=assignments(stated)), worked


def with_variants(exercises: Sequence[Exercise], defined: Iterable[object]) -> tuple[Exercise, ...]:
    """The exercises, each with those of the things `defined` that are variants of it."""
    by_slug = {exercise.slug: exercise for exercise in exercises}
    for variant in (each for each in defined if isinstance(each, Variant)):
        if (own := by_slug.get(variant.slug)) is None:
            raise InputError(f"There is a variant of {variant.slug!r}, but no such exercise.")
        if not variant.names:
            variant = _completed(variant, own)
        if (name := variant.names[0]) in own.variants:
            raise InputError(f"Two variants of {own.slug!r} ask first for `{name}`. Rename one.")
        by_slug[own.slug] = replace(own, variants={**own.variants, name: variant})
    return tuple(by_slug.values())


def _completed(variant: Variant, own: Exercise) -> Variant:
    """The variant, with the exercise's parts, and its words and givens where it has none."""
    return Variant(
        own.slug,
        variant.title or own.title,
        variant.prompt or own.prompt,
        variant.hints or own.hints,
        lambda rng, s: {**own.givens, **own.draw(rng), **variant.draw(rng, s)},
        variant.settings,
        variant.setup or own.setup,
        _parts=own._parts,
    )


def _truth(holds: bool) -> str:
    return "true" if holds else "false"
