"""The class report, read as a browser shows it."""

from collections import Counter

import pytest

from polytutor_autograder.commands.simulation import simulate, simulated_course
from polytutor_autograder.course.people import Person
from polytutor_autograder.gradebook.students import enrol
from tests.autograder.helpers import command, hand_in, worked

BROKEN_NUMBERS = """() => {
    const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const number = /\\d[\\d.,]*%?/g;
    while (texts.nextNode()) for (const found of texts.currentNode.data.matchAll(number)) {
        const range = document.createRange();
        range.setStart(texts.currentNode, found.index);
        range.setEnd(texts.currentNode, found.index + found[0].length);
        if (range.getClientRects().length > 1) broken.push(found[0]);
    }
    return broken;
}"""


def test_the_counts_are_those_that_were_planted(tmp_path, monkeypatch, page):
    assignment = simulated_course(tmp_path / "demo", ["effects"])
    planted = simulate(assignment, 60)
    monkeypatch.chdir(assignment.course.root)
    command("grade", "hw1", "--jobs", "1")
    command("report", "hw1")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((assignment.course.root / "reports/hw1.html").as_uri())

    shown = {
        row.locator("td b").nth(0).get_attribute("id"): int(
            row.locator("td b").nth(1).text_content()
        )
        for row in page.locator(".mistakes tbody tr").all()
    }
    made = Counter(name for one in planted for name in set().union(*one.mistakes.values()))
    assert shown == made and len(made) > 3
    assert list(shown.values()) == sorted(made.values(), reverse=True)
    bars = map(int, page.locator(".spread .value:not(:empty)").all_text_contents())
    assert sum(bars) == sum(one.score is not None for one in planted)
    text = page.locator("body").text_content()
    assert "Simulated class" in text
    assert all(one.student in text for one in planted if one.score is None)
    sections = {item.slug: item.section for item in assignment.items}
    reteach = page.locator(".mistakes").all_text_contents()
    assert all(sections[slug] in "".join(reteach) for one in planted for slug in one.mistakes)
    assert len(requests) == 1
    assert not any(name in text for name in made if "-" in name)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate(BROKEN_NUMBERS) == []


def test_keys_show_only_when_asked_for_and_names_stay_text(course):
    hw1 = course.assignment("hw1")
    enrol(course, [Person("ana", "<script>alert(1)</script>", "García")])
    hand_in(hw1, "ana", worked(hw1, [], answers={"t-number": "t_square = a * 2 / 4"}))
    command("grade", "hw1", "--jobs", "1")
    command("report", "hw1", "-o", "plain.html")
    command("report", "hw1", "-o", "revealed.html", "--reveal")
    plain, revealed = (
        (course.root / f"{n}.html").read_text("utf-8") for n in ("plain", "revealed")
    )
    assert ">Doubled i" in plain and "Simulated" not in plain
    assert "&lt;script&gt;" in plain and "<script" not in plain
    for secret in ["SECRET", hw1.items[0].bank[0].parts[0].key.text, "I(x^2)"]:
        assert secret in revealed and secret not in plain


def test_a_class_with_no_work_gets_a_page_that_says_so(course):
    command("report", "hw1")
    assert "No work has been graded yet" in (course.root / "reports/hw1.html").read_text("utf-8")
    with pytest.raises(ValueError, match="no feedback yet"):
        command("export", "hw1", "-o", "feedback.zip")


def test_unnamed_answers_are_listed_and_a_doubtful_key_is_pointed_out(course, page):
    hw1 = course.assignment("hw1")
    for number, square in enumerate(["123.456", "123.46", "123.456", "123.4", "77", "77", "5"]):
        span = "t_span = (-70, 70)" if number < 2 else hw1.items[1].bank[0].solution
        answers = {"t-number": f"t_square = {square}", hw1.items[1].slug: span}
        hand_in(hw1, f"a-student-with-a-long-id-{number}", worked(hw1, [], answers=answers))
    command("grade", "hw1", "--jobs", "1")
    assert command("report", "hw1").endswith("disagree with (1):\n  t-number\n")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((course.root / "reports/hw1.html").as_uri())
    [doubt] = page.locator(".doubt").all_inner_texts()
    assert "4 of the 7 who answered agree on 123.456" in doubt and "amend hw1 t-number" in doubt
    listed = page.locator(".unnamed .lead, .unnamed .number b").all_inner_texts()
    assert listed[:4] == ["123.456", "4", "77", "2"] and "5" not in listed
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(BROKEN_NUMBERS) == []


def test_with_personal_numbers_agreement_is_a_ratio_to_each_key(personal_course):
    own = personal_course.assignment("own")
    for student in ["ana", "bo", "cy", "di"]:
        answer = f"t_square = {1.37 * own.items[0].question_for(student).parts[0].key.right.item()}"
        hand_in(own, student, worked(own, [], student, {"t-number": answer}))
    command("grade", "own", "--jobs", "1")
    command("report", "own")
    page = (personal_course.root / "reports/own.html").read_text("utf-8")
    assert "agree on <code>1.37 times the key" in page
