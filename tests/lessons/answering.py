"""Answering one part of an exercise with a line of Python, as a student would."""

import matplotlib.pyplot as plt

from polytutor import lessons
from polytutor.checking.question import PRELUDE, run_source


def outcome(slug, name, code):
    """The mistake named, or else the status, when the variable `name` is set to this code."""
    questions = (exercise.pose() for exercise in lessons.load(slug).exercises)
    question = next(q for q in questions if name in [part.name for part in q.parts])
    answers = run_source(f"{PRELUDE}\n{question.setup}\n{name} = {code}")
    verdict = question.mark(question.capture(answers)).verdicts[name]
    plt.close("all")
    return verdict.mistake or verdict.status
