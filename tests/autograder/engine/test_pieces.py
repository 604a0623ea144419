"""Properties of the pure steps, on any text or JSON."""

import json
import re
from html.parser import HTMLParser

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polytutor.markup import clean, markdown_html
from polytutor.records.record import METADATA, untrusted_json
from polytutor_autograder.course.submission import Submission, Ungradable
from polytutor_autograder.grading.find import find_notebook
from polytutor_autograder.grading.job import Grader
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.grading.script import Script
from polytutor_autograder.grading.workers import in_parcels

JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["nbgrader", "grade_id", "id", "metadata"]), inner)
    ),
    max_leaves=5,
)
LINES = [
    *["t_square = ...", "t_square = a", "t_shift = t_span = 1", "t_area = t_shift; b = 2"],
    *["def t_curve(x):", "    return helper", "helper = t_curve", "del t_square", "a = 1", "("],
    *["%time t_span = 1", "!ls", "```", "# three plain words", "from math import *", "\0", "\f"],
]
MARKUP = ["<script>", "<img src=x onerror=a>", "[a](javascript:a)", "$", r"\text{", "}", "`", "\n"]
MARKUP += ["<svg>", "<math>", "<mtext>", "<style>", "</", "<!--", '"', ">", r"\href{javascript:a}"]


@pytest.fixture(scope="module")
def plan(course_template):
    return Plan.of(course_template.assignment("hw1"))


@settings(max_examples=300)
@given(st.data())
def test_any_notebook_is_refused_or_rebuilt_with_each_released_cell_once(plan, data):
    source = st.lists(st.sampled_from(LINES), max_size=4).map("\n".join)
    cell = st.fixed_dictionaries(
        {
            "cell_type": st.sampled_from(["code", "code", "markdown", None]),
            "id": st.sampled_from([None, None, *(slot.cell.id for slot in plan.slots)]),
            "source": source,
        },
        optional={"metadata": JSON, "attachments": JSON, "outputs": JSON},
    )
    cells = data.draw(st.lists(cell | cell | JSON, max_size=8))
    submission = Submission("ada", {"hw1.ipynb": json.dumps({"cells": cells}).encode()})
    try:
        work = find_notebook(plan, submission).rebuilt
    except Ungradable:
        return
    script = Script(work)
    assert [block.place for block in work.cells if block.fills_place] == list(plan.slots)
    assert script.counted.keys() == plan.slug_of.keys()


@given(st.lists(st.sampled_from(MARKUP), max_size=12).map("".join))
def test_no_markup_stays_active(text):
    class Checker(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("script", "svg", "style")
            assert not {"onerror", "href", "src"} & {name for name, _ in attributes}

    Checker().feed(markdown_html(text) + clean(text))


def test_a_macro_that_would_expand_without_end_is_shown_as_typed():
    assert "<code>" in markdown_html(r"$\newcommand{\a}{\a\a}\a$")


@pytest.mark.parametrize(
    "text",
    [
        "<p>" + "".join(f"<b a={n}>" for n in range(1000)) + "</p><p>x" * 1000,
        "<p>" + "".join(f"<b a={n}>" for n in range(200)) + "</p><p>x" * 200,
        f"[a]: http://{'a' * 5000}\n\n" + "[a] " * 2000,
    ],
    ids=["many unclosed tags", "some unclosed tags", "references"],
)
def test_markup_does_not_swell(text):
    assert len(markdown_html(text)) < 5 * len(text)


ANY = st.recursive(
    st.none() | st.integers() | st.sampled_from([*MARKUP, "\ud800", "AAAA"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("name"), inner),
    max_leaves=4,
)
MIMES = [
    "text/plain",
    "text/html",
    "text/markdown",
    "image/png",
    "image/svg+xml",
    "text/javascript",
]
RECORD = st.fixed_dictionaries(dict.fromkeys(["name", "answer", "made_by", "made_at", "seal"], ANY))
OUTPUT = st.fixed_dictionaries(
    {"output_type": st.sampled_from(["stream", "error", "display_data"]) | ANY},
    optional={
        **dict.fromkeys(["name", "text", "ename", "evalue", "traceback"], ANY),
        "data": st.dictionaries(st.sampled_from(MIMES), ANY) | ANY,
        "metadata": st.fixed_dictionaries({METADATA: st.lists(RECORD | ANY) | ANY}) | ANY,
    },
)


@given(st.lists(OUTPUT | ANY, max_size=4))
def test_any_saved_outputs_earn_nothing_and_are_shown_clean(plan, outputs):
    cell = {"cell_type": "code", "id": "t-number-answer", "source": "print()", "outputs": outputs}
    submission = Submission("ada", {"hw1.ipynb": json.dumps({"cells": [cell]}).encode()})
    with Grader(plan) as grader:
        outcome = grader.grade(submission)
    assert {answer.credit for answer in outcome.findings.answers.values()} == {0}
    assert nbformat.validator.isvalid(nbformat.from_dict(json.loads(outcome.notebook)))
    assert not re.search("<(script|svg|style)|<[^>]* onerror", outcome.html["t-number"])


@pytest.mark.parametrize("text", ["[" * 41 + "1" + "]" * 41, "[" * 100_000, '"\\ud800"', "{"])
def test_a_recorded_answer_must_be_shallow_and_fit_to_store(text):
    with pytest.raises(ValueError, match=r"deeply|surrogate|Expecting"):
        untrusted_json(text)


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("From $420, or 9% of the mean, down to $240.", 0),
        ("Between $5-$10, or 5$ and 6$, in dollars ($) or US$.", 0),
        ("R's d$x + d$y", 0),
        ("$x^2$ costs $5, and $ y_1 $ has an R$^2$ of $0.5$", 4),
    ],
)
def test_money_is_not_taken_for_maths(text, formulas):
    html = markdown_html(text)
    assert (html.count("<math"), html.count("$")) == (formulas, text.count("$") - 2 * formulas)


@given(st.integers(0, 700), st.lists(st.sampled_from([0, 40_000, 600_000]), min_size=1))
def test_parcels_hold_everyone_once_and_little_memory(count, sizes):
    files = [{"hw1.ipynb": bytes(size)} for size in sizes]
    everyone = [Submission(str(n), files[n % len(files)]) for n in range(count)]
    parcels = [*in_parcels(everyone, count)]
    assert [each.student for parcel in parcels for each in parcel] == [*map(str, range(count))]
    assert all(sum(len(s.files["hw1.ipynb"]) for s in parcel[:-1]) < 1e6 for parcel in parcels)
    assert all(len(parcel) == 1 for parcel in parcels[-16:])
