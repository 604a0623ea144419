"""How a simulated student answers one question, and what that answer is meant to earn."""

from dataclasses import dataclass
from fractions import Fraction
from random import Random

from polytutor.checking import Choice, Function, Key, Mistake, Number, Numbers, Plot, Range
from polytutor.checking.question import Part, Question

# Of the parts that a student does not get right.
LEFT_BLANK = 0.2


@dataclass(frozen=True)
class Attempt:
    """The source of an answer cell, the share of the marks it deserves, and its mistakes."""

    source: str
    share: Fraction
    mistakes: tuple[str, ...] = ()


def attempt(question: Question, skill: float, rng: Random) -> Attempt:
    """Answer each part rightly with chance `skill`, and otherwise with a mistake or not at all."""
    lines: list[str] = []
    mistakes: dict[str, str] = {}
    computed: set[str] = set()
    points = 0
    for part in question.parts:
        typed = not isinstance(part.key, Function | Plot)
        if rng.random() < skill:
            points += part.points
            # Code can build only on code: a typed answer may be text, or wrong.
            earlier = {each.name for each in question.parts[: len(lines)]}
            if not typed or (earlier <= computed and rng.random() < 0.4):
                lines.append(part.code)
                computed.add(part.name)
            else:
                lines.append(f"{part.name} = {_spelling(part.key, rng)}")
        elif mistakes.keys() & part.uses:
            # A second mistake might follow from the first, and so earn marks after all.
            lines.append(part.stub)
        elif typed and (possible := _possible(part)) and rng.random() > LEFT_BLANK:
            # As in a real class, a few mistakes are much commoner than the rest.
            (mistake,) = rng.choices(possible, [2.0**-rank for rank in range(len(possible))])
            lines.append(f"{part.name} = {_spelling(_mistaken(part, mistake), rng)}")
            mistakes[part.name] = mistake.name
        else:
            lines.append(part.stub)
    return Attempt("\n".join(lines), Fraction(points, question.points), tuple(mistakes.values()))


def copied(theirs: Question, own: Question) -> Attempt:
    """Copy a classmate's right answers, which only the key can say are right here too."""
    lines, captured = [], {}
    for their_part, part in zip(theirs.parts, own.parts, strict=True):
        if isinstance(part.key, Function | Plot):
            lines.append(part.stub)
        else:
            lines.append(f"{part.name} = {their_part.key.text!r}")
            captured[part.name] = part.key.form.capture(their_part.key.text)
    marks = own.mark(captured)
    mistakes = tuple(verdict.mistake for verdict in marks.verdicts.values() if verdict.mistake)
    return Attempt("\n".join(lines), marks.score / own.points, mistakes)


def _possible(part: Part) -> list[Mistake]:
    """Leaving out the only right option of a pick-all is a blank, and so no mistake to plant."""
    return [mistake for mistake in part.mistakes if mistake.key.text != part.key.text]


def _mistaken(part: Part, mistake: Mistake) -> Key:
    if isinstance(part.key, Choice) and part.key.form.several:
        return Choice(sorted({*part.key.letters} ^ {mistake.key.text}), part.key.options)
    return mistake.key


def _spelling(key: Key, rng: Random) -> str:
    """Return one of the ways in which a student might write this key's answer in Python."""
    ways = [repr(key.text)]
    match key:
        case Number(value=value):
            ratio = Fraction(str(value)).limit_denominator(10_000)
            ways = [repr(value), repr(value), f"np.float64({value!r})", f'"{value!r}"']
            if float(ratio) == value:
                ways += [str(ratio), f'"{ratio}"', f'sp.Rational("{ratio}")']
        case Numbers():
            values = key.right.tolist()
            ways = [f"{values}", f"{tuple(values)}", f"np.array({values})"]
        case Range(low=low, high=high):
            ways = [f"({low}, {high})", f"[{low}, {high}]", f'"{low} to {high}"']
        case Choice():
            ways += [repr(key.text.lower()), repr([*key.letters])]
    return rng.choice(ways)
