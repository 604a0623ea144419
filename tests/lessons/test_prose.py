"""What the lessons keep back, and what each must say."""

import ast
import contextlib
import doctest
import io
import re
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from polytutor import lessons
from polytutor.checking.question import PRELUDE

# For each exercise, the ways in which a later cell could print its answer.
ANSWERS = {
    "features": {"square-feature": ["25"], "fitted-means": ["2.55", "3.35", "3.75"]},
    "effects": {
        "one-unit-change": ["0.35", "350"],
        "unit-change-formula": ["2x + 1", "b1 + b2 +"],
        "slope-at-a-score": ["0.4"],
        "matching-slope": ["middle", "3.5"],
        "turning-point": ["point: 6", "at 6", "3.8"],
    },
    "centering": {
        "center-the-cubic": ["0.4z", "0.4 z", "0.4", "1,400"],
        "predict-from-centered": ["14.848"],
        "keep-lower-terms": ["must turn"],
    },
    "ranges": {
        "raw-ranges": ["196", "2,744", "2744"],
        "centered-ranges": ["16", "64"],
        "centered-columns": ["16", "64"],
        "raw-or-centered-cube": ["512", "hundreds cannot"],
    },
    "review": {
        "review-squares": ["49"],
        "review-change": ["change of zero"],
        "review-centering": ["30"],
        "review-formula": ["I(x^2)"],
        "review-centered-model": ["2.8", "z^2 = 4"],
    },
    "shapes": {"steepest-fall": ["3\\beta_3)", "3*b3"]},
}


def run_cell(source, variables):
    """What a code cell prints or shows as text, an explorer's caption included."""
    *steps, last = ast.parse(source).body
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(ast.Module(steps, []), "cell", "exec"), variables)
        exec(compile(ast.Interactive([last]), "cell", "single"), variables)
    plt.close("all")
    value = variables["__builtins__"].pop("_", None)
    return re.sub("<.*>", "", printed.getvalue()) + getattr(value, "caption", "")


@cache
def read_through(slug):
    """The text that each block shows before the recap, and the variables that the cells leave."""
    lesson, variables = lessons.load(slug), {}
    exec(PRELUDE, variables)
    questions = {exercise.slug: exercise.pose() for exercise in lesson.exercises}
    shown = []
    for block in lesson.blocks:
        if block.section == "Recap":
            break
        if block.kind == "exercise":
            text = questions[block.text].prompt + questions[block.text].setup
        else:
            text = run_cell(block.text, variables) if block.kind == "code" else block.text
        shown.append((block, text))
    return shown, variables


@pytest.mark.parametrize(("slug", "exercise"), [(s, e) for s in ANSWERS for e in ANSWERS[s]])
def test_no_answer_is_shown_below_its_exercise(slug, exercise):
    shown, _ = read_through(slug)
    place = [block.text for block, _ in shown].index(exercise)
    below = "\n".join(text for block, text in shown[place + 1 :] if block.spoils != exercise)
    whole = r"(?<![\d.]){}(?!\.?\d)"
    found = [a for a in ANSWERS[slug][exercise] if re.search(whole.format(re.escape(a)), below)]
    assert found == []


@pytest.mark.parametrize("slug", ANSWERS)
def test_the_code_in_afterwords_gives_what_they_show(slug):
    lesson, (_, variables) = lessons.load(slug), read_through(slug)
    text = "\n".join(map(lesson.afterword, lesson.exercise_slugs)).replace("```", "\n")
    examples = doctest.DocTestParser().get_doctest(text, variables, slug, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


@pytest.mark.parametrize("slug", lessons.SLUGS)
def test_a_lesson_opens_with_what_it_teaches_and_how_long_it_takes(slug):
    opening = " ".join(lessons.load(slug).blocks[0].text.split("\n\n")[1].replace(">", "").split())
    assert re.fullmatch(r"\*\*You will learn to\*\* .+ \*\*Time:\*\* about \d+ minutes\.", opening)


@pytest.mark.parametrize("slug", lessons.SLUGS)
def test_r_code_reads_the_table_that_it_uses(slug):
    text = (lessons.load(slug).folder / "lesson.md").read_text(encoding="utf-8")
    r_code = "".join(re.findall(r"(?ms)^```r\n(.*?)^```$", text))
    tables = re.findall(r"(?m)^(\w+) = pt.datasets.load", text)
    used = [name for name in tables if re.search(rf"[(,=] ?{name}[,)]", r_code)]
    assert [name for name in used if f'{name} <- read.csv("{name}.csv")' not in r_code] == []
    assert "cars" not in tables  # R has a data set of its own by that name.


def test_the_summary_fits_a_page_and_warns_of_high_degrees():
    summary = (Path(lessons.__file__).parent / "summary.md").read_text(encoding="utf-8")
    assert len(re.findall("[A-Za-z]{2,}", summary)) < 450
    recap = next(block.text for block in lessons.load("degree").blocks if block.section == "Recap")
    for text in summary, recap:
        assert "Degrees above 4 or 5 are rarely justified" in text
