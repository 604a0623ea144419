"""Running the statsmodels and scikit-learn lines that a lesson shows but does not run."""

import re

import matplotlib.pyplot as plt

from polytutor import lessons
from polytutor.checking.question import PRELUDE, run_source


def run_shown(slug):
    """The variables left by a lesson's code cells and shown Python, run in reading order."""
    text = (lessons.load(slug).folder / "lesson.md").read_text(encoding="utf-8")
    # Fences that start with >>> belong to afterwords, which test_prose.py runs.
    fences = re.findall(r"(?ms)^```py(?:thon)?\n(?!>>>)(.*?)^```$", text)
    variables = run_source("\n".join([PRELUDE, f"wb = pt.workbook({slug!r})", *fences]))
    plt.close("all")
    return variables
