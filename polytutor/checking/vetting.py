"""Fresh questions for an exercise, kept only if they are fair."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import numpy as np

from polytutor.checking import Choice, Function, Number, Numbers, Plot, Range
from polytutor.checking.exercise import Exercise, Givens, Worked
from polytutor.checking.question import Question, run_source
from polytutor.checking.variant import Variant
from polytutor.errors import InputError

ATTEMPTS = 200
FRIENDLY_FIGURES = 7
MOST_FAULTS = 10


def draw(exercise: Exercise, seed: str, like: Question | None = None) -> Question:
    """A fresh question on the exercise's skill, always the same one for a seed.

    With `like`, a fresh question drawn earlier, it has the same title, blank and points.
    """
    return draw_with_givens(exercise, seed, like)[0]


def draw_with_givens(
    exercise: Exercise, seed: str, like: Question | None = None
) -> tuple[Question, Givens]:
    """A fresh question, as from `draw`, and the givens that pose it again."""
    if not exercise.variants:
        return renumber(exercise, seed)
    rng = Random(f"{seed} {exercise.slug}")
    variant = exercise.variants[like.parts[0].name if like else rng.choice([*exercise.variants])]
    return draw_variant(variant, rng.choice([*variant.settings]), rng)


def renumber(exercise: Exercise, seed: str) -> tuple[Question, Givens]:
    """The lesson's own wording with new numbers, and the givens that pose it again."""
    rng = Random(f"{seed} {exercise.slug}")

    def new_givens() -> Givens | None:
        givens = exercise.draw(rng)
        own = (np.array_equal(v, exercise.givens.get(k, ())) for k, v in givens.items())
        return None if givens and all(own) else givens

    return _first_fair(exercise, new_givens, rng)


def draw_variant(variant: Variant, setting: str, rng: Random) -> tuple[Question, Givens]:
    """A fair question of one variant in one of its settings, and its givens."""
    return _first_fair(variant, lambda: variant.new_givens(rng, setting), rng)


def faults(exercise: Exercise, draws: int, seed: str = "vet") -> list[str]:
    """What is wrong with an exercise, on its own numbers and on so many draws, or its variants."""
    return _first_few(_own_faults(exercise, draws, seed)) or variant_faults(exercise, draws, seed)


def variant_faults(exercise: Exercise, draws: int, seed: str = "vet") -> list[str]:
    """What is wrong with an exercise's variants, on so many draws in each setting."""
    own = exercise.pose()
    found = []
    for name, variant in exercise.variants.items():
        for setting in variant.settings:
            place = f"variant `{name}` in {setting}" if setting else f"variant `{name}`"
            texts = _setting_faults(variant, setting, own, draws, Random(f"{seed} {place}"))
            found += [f"{place}: {text}" for text in _first_few(texts)]
    return found[:MOST_FAULTS]


def _own_faults(exercise: Exercise, draws: int, seed: str) -> Iterator[str]:
    own, worked = exercise.work({})
    found = [*_omissions(own), *_solution_faults(own)]
    found += [text for done in worked for text in _unfriendly(done)]
    yield from found
    for number in range(0 if found else draws):
        yield from _solution_faults(renumber(exercise, f"{seed} {number}")[0])


def _setting_faults(
    variant: Variant, setting: str, own: Question, draws: int, rng: Random
) -> Iterator[str]:
    for _ in range(draws):
        question = draw_variant(variant, setting, rng)[0]
        yield from _omissions(question)
        if question.points != own.points:
            yield f"its points add up to {question.points}, and the exercise's to {own.points}"
        if question.written != own.written:
            yield "it must be written if, and only if, the exercise is"
        yield from _solution_faults(question)


def _first_few(found: Iterator[str]) -> list[str]:
    """The first faults without repeats, or else the error that ended the search for them."""
    try:
        return list(dict.fromkeys(found))[:MOST_FAULTS]
    except Exception as error:  # The author's code may raise anything.
        return [f"{type(error).__name__}: {error}"]


def _first_fair(
    task: Exercise | Variant, new_givens: Callable[[], Givens | None], rng: Random
) -> tuple[Question, Givens]:
    """The first question to which there is no objection; `new_givens` may pass, with None."""
    objections: Counter[str] = Counter()
    for _ in range(ATTEMPTS):
        if (givens := new_givens()) is None:
            continue
        givens = {**givens, "_shuffle": rng.getrandbits(32)}
        try:
            question, worked = task.work(givens)
        except InputError as refusal:  # A rare sample may not allow the fit that is asked for.
            objections[str(refusal).removesuffix(".")] += 1
            continue
        objection = next((text for done in worked for text in _objections(done)), None)
        if objection is None:
            return question, givens
        objections[objection] += 1
    cause = objections.most_common(1)[0][0] if objections else "they are the lesson's own"
    raise InputError(f"None of {ATTEMPTS} draws of {task.slug} was fair: {cause}.")


def _objections(done: Worked) -> Iterator[str]:
    """Why the right answer and the misconceptions cannot all be told apart, or worked by hand."""
    part = done.part
    yield from done.objections
    yield from _unfriendly(done)
    for mistake, answer in zip(part.mistakes, done.wrong, strict=True):
        verdict = part.key.judge(answer, part.mistakes)
        if isinstance(part.key, Choice) and not answer:
            continue  # Leaving out the only right option of a pick-all is a blank.
        if verdict.status != "wrong":
            yield f"`{part.name}` finds {mistake.name} {verdict.status}"
        elif verdict.mistake != mistake.name:
            yield f"`{part.name}` takes {mistake.name} for {verdict.mistake}"


def _unfriendly(done: Worked) -> Iterator[str]:
    key = done.part.key
    if isinstance(key, Number | Numbers | Range) and key.decimals is None:
        values = np.asarray(done.right, dtype=float).ravel()
        rounded = [float(f"{value:.{FRIENDLY_FIGURES}g}") for value in values]
        if not np.allclose(values, rounded, rtol=1e-12, atol=1e-12):
            yield f"`{done.part.name}` has over {FRIENDLY_FIGURES} figures and no `decimals`"


def _omissions(question: Question) -> Iterator[str]:
    if not question.parts:
        yield "it asks for no answer"
        return
    if question.written:
        if len(question.parts) > 1:
            yield "a written answer must be its only part"
        return
    for part in question.parts:
        if not part.working:
            yield f"`{part.name}` has no working (the solution's docstring)"
        if not all(m.name and m.explanation for m in part.mistakes):
            yield f"a misconception of `{part.name}` needs both a name and an explanation"


def _solution_faults(question: Question) -> Iterator[str]:
    """Where the solution as shown, or the answer as displayed, fails the frozen question."""
    if question.written:
        return
    frozen = Question.from_data(json.loads(json.dumps(question.to_data())))
    answers = run_source(f"{question.setup}\n{question.solution}")
    typed: dict[str, Any] = {
        part.name: answers[part.name] if isinstance(part.key, Function | Plot) else part.key.text
        for part in question.parts
    }
    for route, given in [("the solution shown", answers), ("the answer typed back", typed)]:
        for name, verdict in frozen.judge(frozen.capture(given)).verdicts.items():
            if verdict.status != "correct":
                yield f"{route} for `{name}` is {verdict.status}"
    for part in question.parts:
        if isinstance(part.key, Plot):
            run_source("plt.close(drawn.figure)", {"drawn": answers[part.name]})
