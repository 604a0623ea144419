"""Printed papers hold their maths and figures, and no answers; their keys hold the answers."""

import re

import matplotlib.pyplot as plt
import pytest

from polytutor import lessons
from polytutor.editions.printed import (
    case_paper,
    key_html,
    paper_html,
    question_paper,
    write_versions,
)
from polytutor.errors import InputError


def lesson_paper(slug):
    return question_paper("Quiz", [(each.pose(), 2) for each in lessons.load(slug).exercises])


def test_the_key_alone_holds_the_answers():
    paper = lesson_paper("effects")
    questions, key = paper_html(paper, "A"), key_html(paper, "A")
    assert "<math" in questions
    assert "$" not in questions
    for answer in ("<code>0.35</code>", "There is no single cost per point"):
        assert answer in key
        assert answer not in questions


@pytest.mark.parametrize("slug", lessons.SLUGS)
def test_every_lesson_prints_with_no_raw_markup_and_a_picture_of_each_plot(slug):
    paper = lesson_paper(slug)
    plt.figure()  # which is nothing to do with the paper
    key = key_html(paper, "A")
    kinds = [{part.key.kind for part in each.question.parts} for each in paper.questions]
    assert key.count('<img src="data:image/png') == sum("plot" in each for each in kinds)
    assert "```" not in key + paper_html(paper, "A")


def test_a_case_prints_its_plots_and_fetches_nothing():
    page = paper_html(case_paper("pay", 1), "A")
    assert re.findall(r'src="([^,"]*)', page) == ["data:image/png;base64"] * 2
    assert "not past exam questions" in page


def test_a_title_stays_text():
    paper = question_paper("<script>alert(1)</script>", [])
    assert "<script>" not in paper_html(paper, "A")


def test_versions_differ_and_are_never_written_over(tmp_path):
    write_versions(tmp_path, 2, lambda number: case_paper("forecast", number))
    pages = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert sorted(pages) == ["key-A.html", "key-B.html", "paper-A.html", "paper-B.html"]
    assert pages["key-A.html"].replace("version A", "version B") != pages["key-B.html"]
    with pytest.raises(InputError, match="in use"):
        write_versions(tmp_path, 1, lambda number: case_paper("forecast", number))
