"""Questions by their printed numbers, and a student's cell marked as a notebook would mark it."""

import json
import warnings
from functools import cache
from pathlib import Path

from polytutor import lessons
from polytutor.checking.question import run_source

SLIPS = Path(__file__).with_name("slips.jsonl")  # model-labelled, from the notebooks alone


@cache
def questions():
    """Every lesson's own questions, by printed number and by slug."""
    found = {}
    for number, slug in enumerate(lessons.SLUGS, 1):
        for place, exercise in enumerate(lessons.load(slug).exercises, 1):
            found[f"{number}.{place}"] = found[exercise.slug] = exercise.pose()
    return found


def captured_from(question, code):
    with warnings.catch_warnings(action="ignore"):
        captured = question.capture(run_source(f"{question.setup}\n{code}"))
    if "plt." in code:
        run_source("plt.close('all')")
    return captured


def first_fault(question, code, with_source=True):
    """The verdict on the first part that the code gets wrong, or else on its last part."""
    source = f"{question.setup}\n{code}" if with_source else ""
    verdicts = list(question.mark(captured_from(question, code), source).verdicts.values())
    return next((v for v in verdicts if v.status not in ("correct", "blank")), verdicts[-1])


def slips_in(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
