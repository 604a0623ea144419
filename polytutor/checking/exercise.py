"""An exercise as its author writes it: a prompt, givens, and functions of the givens."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random
from string import ascii_uppercase as LETTERS
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from polytutor.checking import Choice, Expression, Key, Mistake, Number, Numbers, Range, Written
from polytutor.checking.listing import listing
from polytutor.checking.question import Part, Question, run_source
from polytutor.checking.quoted import Expected, figures_in
from polytutor.checking.templates import assignments, fill
from polytutor.errors import InputError

if TYPE_CHECKING:
    from polytutor.checking.variant import Variant

Solution = Callable[..., Any]
Givens = Mapping[str, Any]
Item = TypeVar("Item")

_FOLLOWS_THROUGH = (Number, Numbers, Range, Expression)
_LEADS = {True: "You have left one out. ", False: "One of your picks does not belong. "}
_REMINDERS = {
    "numbers": "  # a list or an array",
    "range": "  # (lower end, upper end)",
    "formula": "  # in quotes",
    "plot": "  # the axes that you drew on",
}


@dataclass(frozen=True)
class Misconception:
    """A named way to go wrong; `answer` computes its result, or None where it cannot arise."""

    name: str
    answer: Solution
    explanation: str


@dataclass(frozen=True)
class Option:
    """A choice on offer, and the mistake made by picking it wrongly or wrongly leaving it out."""

    text: str
    mistake: str = ""
    explanation: str = ""

    def filled(self, values: Givens) -> "Option":
        """The option with these values written into its templates."""
        return Option(fill(self.text, values), self.mistake, fill(self.explanation, values))


@dataclass(frozen=True)
class Worked:
    """A posed part, with the answers that its key and its mistakes were made from."""

    part: Part
    right: Any
    wrong: Sequence[Any] = ()
    listed: str = ""
    """What the prompt must show for this part: the options of a choice."""
    inputs: Sequence[str] = ()
    """The names that the part's code needs to have bound."""
    objections: Sequence[str] = ()
    """Why these givens make an unfair question, where only the part itself can tell."""


class Asked(NamedTuple):
    """One answer that a task asks for: what it is worth, and how to work it from the givens."""

    points: int
    work: Callable[[Givens], Worked]


@dataclass(frozen=True)
class Task:
    """A prompt and the answers that it asks for: what an exercise and its variants both have."""

    slug: str
    title: str
    prompt: str
    hints: Sequence[str] = ()
    _parts: dict[str, Asked] = field(default_factory=dict, repr=False, kw_only=True)

    @property
    def names(self) -> tuple[str, ...]:
        """The variables that the student sets."""
        return tuple(self._parts)

    @property
    def points(self) -> int:
        """Full marks, whatever the givens."""
        return sum(asked.points for asked in self._parts.values())

    def part(
        self,
        kind: type[Key],
        *misconceptions: Misconception,
        points: int = 1,
        **options: Any,
    ) -> Callable[[Solution], Solution]:
        """Ask for a variable named as the decorated solution, to be judged by a key of this kind.

        The solution's docstring is its working. It, its misconceptions and any option that is a
        function take givens and earlier parts by name.
        """

        def work(solution: Solution, values: Givens) -> Worked:
            settings = {k: _call(v, values) if callable(v) else v for k, v in options.items()}
            right = _call(solution, values)
            wrong = [(m, _call(m.answer, values)) for m in misconceptions]
            wrong = [(m, answer) for m, answer in wrong if answer is not None]
            mistakes = tuple(
                Mistake(m.name, fill(m.explanation, values), kind.of(answer, **settings))
                for m, answer in wrong
            )
            earlier = values["_earlier"] if issubclass(kind, _FOLLOWS_THROUGH) else ()
            uses = tuple(name for name in _parameters(solution) if name in earlier)
            stub, code = listing(solution)
            part = Part(
                solution.__name__,
                kind.of(right, **settings),
                mistakes,
                points,
                stub + _REMINDERS.get(kind.kind, ""),
                code,
                fill(solution.__doc__ or "", {**values, solution.__name__: right}),
                uses,
            )
            return Worked(
                part, right, [answer for _, answer in wrong], inputs=_parameters(solution)
            )

        return self._adding(work, points)

    def choice(self, *options: Option, points: int = 1) -> Callable[[Solution], Solution]:
        """Ask for a choice; the decorated solution returns a letter, or a list for pick-all.

        Its letters follow the order written here, whatever order a draw shows the options in.
        """

        def work(solution: Solution, values: Givens) -> Worked:
            name, picked = solution.__name__, _call(solution, values)
            shown = list(zip(LETTERS, options, strict=False))
            if "_shuffle" in values:
                shown = shuffled(shown, Random(f"{values['_shuffle']} {name}"))
            letters = [LETTERS[i] for i, (written, _) in enumerate(shown) if written in picked]
            right = letters[0] if isinstance(picked, str) else letters
            working = fill(solution.__doc__ or "", values)
            options_shown = [option.filled(values) for _, option in shown]
            return worked_choice(name, options_shown, right, working, points)

        return self._adding(work, points)

    def written(
        self,
        name: str,
        model: str,
        checklist: Sequence[str],
        points: int = 2,
        figures: Callable[..., Sequence[Expected]] = lambda: (),
    ) -> None:
        """Ask for a few sentences, to be compared with a model answer or marked by a person.

        `figures` takes givens by name, and returns the figures that a full answer quotes.
        """

        def work(values: Givens) -> Worked:
            text = fill(model, values)
            key = Written(
                text,
                checklist=[fill(item, values) for item in checklist],
                figures=_call(figures, values),
                given=[figure.value for figure in figures_in(values["_shown"])],
            )
            stub, code = (f'{name} = """\n{words}\n"""' for words in ("...", text))
            code = code.replace('"""', 'r"""', 1) if "\\" in text else code
            return Worked(Part(name, key, (), points, stub, code, "", ()), text)

        self._parts[name] = Asked(points, work)

    def _posed(self, setup: str, values: Givens) -> tuple[Question, list[Worked]]:
        """The question, from the code that a student is given and every value known after it."""
        prompt = fill(self.prompt, values)
        values = {**values, "_earlier": [], "_shown": f"{prompt} {setup}"}
        worked = []
        for name, asked in self._parts.items():
            worked.append(done := asked.work(values))
            values[name] = done.right
            values["_earlier"].append(name)
        for done in worked:
            if done.listed:
                label = f"For `{done.part.name}`:\n\n" if len(worked) > 1 else ""
                prompt += f"\n\n{label}{done.listed}"
        hints = tuple(fill(hint, values) for hint in self.hints)
        parts = tuple(done.part for done in worked)
        return Question(self.slug, self.title, prompt, setup, hints, parts), worked

    def _adding(
        self, work: Callable[[Solution, Givens], Worked], points: int
    ) -> Callable[[Solution], Solution]:
        def add(solution: Solution) -> Solution:
            self._parts[solution.__name__] = Asked(points, partial(work, solution))
            return solution

        return add


@dataclass(frozen=True)
class Exercise(Task):
    """One exercise; givens whose names start with `_` are kept out of the student's code."""

    givens: Givens = field(default_factory=dict)
    draw: Callable[[Random], Givens] = lambda rng: {}
    setup: str = ""
    variants: Mapping[str, "Variant"] = field(default_factory=dict, repr=False)
    """The other ways to ask it, each under the name of its first answer."""

    def pose(self, givens: Givens | None = None) -> Question:
        """The question for the lesson's own numbers, or for these in their place."""
        return self.work(givens or {})[0]

    def work(self, givens: Givens) -> tuple[Question, list[Worked]]:
        """The question for these givens, and the answers that each part was made from."""
        if "_variant" in givens:
            if (name := givens["_variant"]) not in self.variants:
                raise InputError(f"{self.slug} has no variant that asks for `{name}`.")
            return self.variants[name].work(givens)
        givens = {**self.givens, **givens}
        visible = {name: value for name, value in givens.items() if not name.startswith("_")}
        setup = f"{assignments(visible)}\n{inspect.cleandoc(self.setup)}".strip()
        return self._posed(setup, run_source(setup, givens))


def shuffled(items: Iterable[Item], rng: Random) -> list[Item]:
    """The items in a random order that, unlike `Random.shuffle`'s, no new Python may change."""
    return sorted(items, key=lambda _: rng.random())


def worked_choice(
    name: str, options: Sequence[Option], right: str | list[str], working: str, points: int
) -> Worked:
    """A choice among options in the order shown; `right` is a letter, or a list for pick-all."""
    pick_all = not isinstance(right, str)
    texts = [option.text for option in options]
    slips = {
        letter: option
        for letter, option in zip(LETTERS, options, strict=False)
        if option.mistake and (pick_all or letter != right)
    }
    mistakes = tuple(
        Mistake(
            option.mistake,
            (_LEADS[letter in right] if pick_all else "") + option.explanation,
            Choice(letter, options=texts),
        )
        for letter, option in slips.items()
    )
    wrong = [sorted({*right} ^ {letter}) if pick_all else letter for letter in slips]
    example = '["A", "B"]' if pick_all else '"A"'
    stub = f"{name} = ...  # in quotes, such as {example}"
    code = f"{name} = {right!r}".replace("'", '"')
    listed = "\n".join(f"- **{LETTERS[i]}.** {text}" for i, text in enumerate(texts))
    part = Part(name, Choice(right, options=texts), mistakes, points, stub, code, working, ())
    return Worked(part, right, wrong, listed)


def _parameters(function: Solution) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount]


def _call(function: Solution, values: Givens) -> Any:
    """The function's result on the values that its parameters name."""
    if unknown := [name for name in _parameters(function) if name not in values]:
        raise InputError(
            f"`{function.__name__}` takes `{unknown[0]}`, which is no given or earlier part."
        )
    result = function(*(values[name] for name in _parameters(function)))
    if hasattr(result, "figure"):
        # An open figure would show in the student's notebook, and give the answer away.
        import matplotlib.pyplot as plt

        plt.close(result.figure)
    return result
