"""Properties of the pure steps, on any text or JSON."""

import json
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polytutor.markup import clean, markdown_html
from polytutor_autograder.course.submission import Submission, Ungradable
from polytutor_autograder.grading.find import find_notebook
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.grading.script import Script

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
    script = Script(plan, work)
    assert [block.place for block in work.cells if block.fills] == list(plan.slots)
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
