import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytutor.editions.personal import entered_id, normal_id, pick


@pytest.mark.parametrize(
    "spelling",
    ["JOSÉ42", " jo sé\u00a042\u200b", unicodedata.normalize("NFD", "José42"), "ｊｏｓé４２"],
)
def test_an_id_is_the_same_in_any_case_spacing_or_unicode_form(spelling):
    assert normal_id(spelling) == "josé42"


@given(st.text())
def test_a_normal_id_stays_as_it_is(text):
    assert normal_id(normal_id(text)) == normal_id(text)


def test_a_space_before_an_accent_makes_no_difference():
    assert normal_id("e \u0301") == normal_id("é")


def test_the_rule_for_picking_never_changes():
    # From: printf 'ada\nslope' | sha256sum
    assert pick(range(16**6), "Ada", "slope") == 0xE4A1DB


def test_draws_are_picked_evenly():
    counts = Counter(pick("abcd", f"s{number}", "slope") for number in range(4000))
    assert all(900 < count < 1100 for count in counts.values())


@pytest.mark.parametrize(
    ("sources", "shown", "found"),
    [
        (["student_id = 4711"], [], "4711"),
        (["student_id='a'", 'student_id = "B"\r\n'], ["c"], "b"),
        (['student_id = "Ada";'], [], "ada"),
        (['  student_id: str = "Ada"'], [], "ada"),
        (['student_id = ""\nstudent_id = input()'], [None, "hub-user"], "hub-user"),
        (["# student_id = 'a'", "student_id == 'a'", "student_id = ..."], [{}], ""),
        (["student_id = " + "(" * 300, "student_id = '\0'", "student_id = {[]: 1}"], [], ""),
    ],
)
def test_the_id_is_found_without_running_the_notebook(sources, shown, found):
    assert entered_id(sources, shown) == found
