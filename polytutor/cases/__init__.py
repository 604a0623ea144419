"""Case papers: one business problem on real data, answered in writing from R output and plots.

Each case is a module whose `draw(rng)` samples the data and writes the tasks for that sample.
"""

from functools import lru_cache
from importlib import import_module
from random import Random
from typing import TYPE_CHECKING

from polytutor.errors import InputError

if TYPE_CHECKING:
    from polytutor.cases.case import Case

TITLES = {
    "pay": "Pay scales for a recruiter",
    "fleet": "Fuel economy for a fleet buyer",
    "smokers": "Smoker rates for a life insurer",
    "forecast": "A population forecast for a pension planner",
}
ATTEMPTS = 2000


@lru_cache(maxsize=8)
def load(name: str, number: int) -> "Case":
    """Draw number `number` of a case, which is always the same paper."""
    from polytutor.cases.case import Inconclusive

    if name not in TITLES:
        raise InputError(f"There is no case paper {name!r}. Choose from: {', '.join(TITLES)}.")
    draw = import_module(f"{__name__}.{name}").draw
    rng = Random(f"{name} {number}")
    for _ in range(ATTEMPTS):
        try:
            return draw(rng)
        except Inconclusive:
            continue
    raise RuntimeError(f"None of {ATTEMPTS} samples for the case {name} was conclusive.")
