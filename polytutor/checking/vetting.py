"""New numbers for an exercise, kept only if they make a fair question."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import Any

import numpy as np

from polytutor.checking import Choice, Function, Number, Numbers, Plot, Range
from polytutor.checking.exercise import Exercise, Givens, Worked
from polytutor.checking.question import Question, run_source

ATTEMPTS = 200
FRIENDLY_FIGURES = 7


def draw(exercise: Exercise, seed: str) -> Question:
    """The exercise with new numbers, always the same ones for a seed."""
    return draw_with_givens(exercise, seed)[0]


def draw_with_givens(exercise: Exercise, seed: str) -> tuple[Question, Givens]:
    """The exercise with new numbers, and the givens that pose it again."""
    rng = Random(f"{seed} {exercise.slug}")
    objections: Counter[str] = Counter()
    for _ in range(ATTEMPTS):
        givens = dict(exercise.draw(rng))
        if givens and all(np.array_equal(v, exercise.givens.get(k, ())) for k, v in givens.items()):
            continue
        givens["_shuffle"] = rng.getrandbits(32)
        question, worked = exercise.work(givens)
        objection = next((text for done in worked for text in _objections(done)), None)
        if objection is None:
            return question, givens
        objections[objection] += 1
    cause = objections.most_common(1)[0][0] if objections else "they are the lesson's own"
    raise ValueError(f"None of {ATTEMPTS} draws of {exercise.slug} was fair: {cause}.")


def faults(exercise: Exercise, draws: int, seed: str = "vet") -> list[str]:
    """What is wrong with an exercise, on the lesson's own numbers and on so many draws."""
    try:
        own, worked = exercise.work({})
        found = [*_omissions(own), *_solution_faults(own)]
        found += [text for done in worked for text in _unfriendly(done)]
        for number in range(0 if found else draws):
            found += _solution_faults(draw(exercise, f"{seed} {number}"))
    except Exception as error:  # The author's code may raise anything.
        return [f"{type(error).__name__}: {error}"]
    return list(islice(dict.fromkeys(found), 10))


def _objections(done: Worked) -> Iterator[str]:
    """Why the right answer and the misconceptions cannot all be told apart, or worked by hand."""
    part = done.part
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
    if not question.hints:
        yield "it has no hint"
    if question.written:
        if len(question.parts) > 1:
            yield "a written answer must be its only part"
        return
    for part in question.parts:
        if not part.working:
            yield f"`{part.name}` has no working (the solution's docstring)"
        if not part.mistakes or not all(m.name and m.explanation for m in part.mistakes):
            yield f"`{part.name}` needs named and explained misconceptions"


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
        for name, verdict in frozen.mark(frozen.capture(given)).verdicts.items():
            if verdict.status != "correct":
                yield f"{route} for `{name}` is {verdict.status}"
    for part in question.parts:
        if isinstance(part.key, Plot):
            run_source("plt.close(drawn.figure)", {"drawn": answers[part.name]})
