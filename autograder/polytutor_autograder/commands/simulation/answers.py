"""How a simulated student answers one question, and what that answer is meant to earn."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from polytutor.checking import Choice, Function, Key, Mistake, Number, Numbers, Plot, Range
from polytutor.checking.question import Part, Question, run_source

# Of the parts that a student does not get right.
LEFT_BLANK = 0.2
SLIPS = (("**2", "*2"), (" ** 2", " * 2"), ("**2", ""), (" + ", " - "), (" - ", " + "))
_FAULTY: dict[tuple[str, str], list[tuple[str, str | None]]] = {}


@dataclass(frozen=True)
class Response:
    """The source of an answer cell, the share of the marks it deserves, and its mistakes."""

    source: str
    share: Fraction
    mistakes: tuple[str, ...] = ()


def respond(question: Question, skill: float, rng: Random) -> Response:
    """Answer each part rightly with chance `skill`, and otherwise with a mistake or not at all."""
    lines: list[str] = []
    mistakes: list[str | None] = []
    computed: set[str] = set()
    points = 0
    for part in question.parts:
        typed = not isinstance(part.key, Function | Plot)
        # Code can build only on code: a typed answer may be text, or wrong.
        earlier = {each.name for each in question.parts[: len(lines)]}
        can_compute = earlier & set(re.findall(r"\w+", part.code)) <= computed
        right, line = rng.random() < skill, part.stub
        # A second mistake might follow from the first, and so earn marks after all.
        slips = not (right or mistakes) and rng.random() > LEFT_BLANK
        if right and can_compute and (not typed or rng.random() < 0.4):
            line, points = part.code, points + part.points
            computed.add(part.name)
        elif right and typed:
            line, points = f"{part.name} = {_spelling(part.key, rng)}", points + part.points
        elif slips and typed and (possible := _possible(part)):
            # As in a real class, a few mistakes are much commoner than the rest.
            (mistake,) = rng.choices(possible, [2.0**-rank for rank in range(len(possible))])
            line = f"{part.name} = {_spelling(_mistaken(part, mistake), rng)}"
            mistakes.append(mistake.name)
        elif slips and not typed and can_compute and (faulty := _faulty_code(question, part)):
            line, name = rng.choice(faulty)
            mistakes.append(name)
        lines.append(line)
    source = "\n".join([question.stated, *lines]).lstrip()
    return Response(source, Fraction(points, question.points), tuple(filter(None, mistakes)))


def _faulty_code(question: Question, part: Part) -> list[tuple[str, str | None]]:
    """The part's code with each typing slip that makes it wrong, and any name for that mistake."""
    earlier = [each.code for each in question.parts[: question.parts.index(part)]]
    above = "\n".join([question.setup, question.stated, *earlier])
    if (above, part.code) not in _FAULTY:
        found = _FAULTY[above, part.code] = []
        for code in sorted({part.code.replace(*slip, 1) for slip in SLIPS} - {part.code}):
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                captured = question.capture(run_source(f"{above}\n{code}"))
                verdict = question.mark(captured, code).verdicts[part.name]
                found += [(code, verdict.mistake)] if verdict.status == "wrong" else []
        if isinstance(part.key, Plot):
            run_source('plt.close("all")')
    return _FAULTY[above, part.code]


def copied(theirs: Question, own: Question) -> Response:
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
    return Response("\n".join(lines), marks.score / own.points, mistakes)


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
