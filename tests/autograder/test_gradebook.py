"""Storing entries, and reading a class a few students at a time."""

import gc
import weakref
from dataclasses import replace
from datetime import UTC, timedelta

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from polytutor_autograder.course.ledger import Attempt, editing_ledger
from polytutor_autograder.gradebook import book as books
from polytutor_autograder.gradebook.book import class_results, open_gradebook
from polytutor_autograder.gradebook.entries import open_entries
from polytutor_autograder.gradebook.stored import Answer, EnteredTotal, Entry, Findings, Grade
from polytutor_autograder.grading.feedback import update_page

SLUG, CELL, COMMENTED = "t-number", "t-number-test", "t-number-answer"


def findings(assignment, credit):
    """Work that earns this share of t-number, which has 2 points, and leaves the rest blank."""
    answers = {item.slug: Answer("blank", 0, "") for item in assignment.items}
    return Findings("", "", answers=answers | {SLUG: Answer("wrong", credit, "")})


marks = st.none() | st.integers(0, 8).map(lambda quarters: quarters / 4)
without_work = st.builds(
    Entry,
    st.just("ada"),
    findings=st.none(),
    extension=st.none() | st.timedeltas(timedelta(days=-1000), timedelta(days=1000)),
    total=st.none() | st.builds(EnteredTotal, st.floats(0, 1), st.none() | st.just("files")),
)
submissions = st.fixed_dictionaries(
    {
        "notebook_id": st.just("0" * 32),
        "timestamp": st.none() | st.datetimes(timezones=st.just(UTC)),
        "flagged": st.booleans(),
        "late_penalty": marks,
        "grades": st.fixed_dictionaries(
            {CELL: st.builds(Grade, marks, marks, marks, st.booleans(), st.none())}
        ),
        "comments": st.dictionaries(st.just(COMMENTED), st.text("'\"; -é\n", min_size=1)),
    }
)
entries = without_work | st.builds(lambda e, work: replace(e, **work), without_work, submissions)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(entries, max_size=4))
def test_an_entry_is_read_as_it_was_written_whatever_stood_before(course, versions):
    with open_entries(course.assignment("hw1")) as stored, stored.transaction(keep=False):
        for entry in versions:
            stored.write(stored.read(["ada"])["ada"], entry)
            assert stored.read(["ada", "bo"]) == {"ada": entry, "bo": Entry("bo")}


def test_a_groups_mark_reaches_members_who_are_read_at_another_time(course, monkeypatch):
    monkeypatch.setattr(books, "_READ_AT_ONCE", 2)
    assignment = course.assignment("hw1")
    with editing_ledger(course, "hw1") as ledger:
        ledger["c"] = [Attempt(members=["a", "c", "e"])]
    with open_gradebook(assignment) as book:
        credits = {"b": 0.25, "c": 0.5, "d": 0.75}
        book.store({s: (findings(assignment, credit), None) for s, credit in credits.items()})
    scores = [(result.student, result.score) for result in class_results(assignment)]
    assert scores == [("a", 1), ("b", 0.5), ("c", 1), ("d", 1.5), ("e", 1)]


def test_a_total_for_one_member_is_neither_the_groups_mark_nor_on_its_page(course):
    assignment = course.assignment("hw1")
    with editing_ledger(course, "hw1") as ledger:
        ledger["a"] = [Attempt(members=["a", "b"])]
    with open_gradebook(assignment) as book:
        book.store({"a": (findings(assignment, 0.5), None)})
        page = update_page(book.enter_total("a", 13)).read_text(encoding="utf-8")
    assert [result.score for result in class_results(assignment)] == [13, 1]
    assert "<b>1</b> / 14" in page


def test_reading_a_class_holds_only_a_few_results_at_a_time(course, monkeypatch):
    monkeypatch.setattr(books, "_READ_AT_ONCE", 5)
    assignment = course.assignment("hw1")
    with open_gradebook(assignment) as book:
        book.store({f"s{number}": (findings(assignment, 1), None) for number in range(50)})
    seen = []
    for result in class_results(assignment):
        seen.append(weakref.ref(result.findings))
        if len(seen) == 48:
            gc.collect()
            held = sum(each() is not None for each in seen)
    assert (len(seen), held) == (50, 3)
