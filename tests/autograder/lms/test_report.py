"""The class report, read as a browser shows it."""

from collections import Counter

import pytest

from polytutor_autograder.commands.simulation import simulate, simulated_course
from polytutor_autograder.course.people import Person
from polytutor_autograder.gradebook.roster import enrol
from tests.autograder.helpers import command, hand_in, worked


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


def test_keys_show_only_when_asked_for_and_names_stay_text(course):
    hw1 = course.assignment("hw1")
    enrol(course, [Person("ana", "<script>alert(1)</script>", "García")], roster=True)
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
