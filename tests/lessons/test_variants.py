"""Fresh questions are fair in every setting, and a pasted solution does not answer them."""

import os
from collections import Counter

import pytest

from polytutor import lessons
from polytutor.checking import vetting

# POLYTUTOR_DRAWS=200 makes this the full check.
DRAWS = int(os.environ.get("POLYTUTOR_DRAWS", "1"))
EXERCISES = {
    f"{slug}/{exercise.slug}": exercise
    for slug in lessons.SLUGS
    for exercise in lessons.load(slug).exercises
}
VARIED = {name: exercise for name, exercise in EXERCISES.items() if exercise.variants}


@pytest.mark.parametrize("name", VARIED)
def test_every_variant_is_sound_in_every_setting(name):
    assert vetting.faults(VARIED[name], DRAWS) == []


def test_no_two_exercises_ask_for_the_same_name():
    names = Counter(
        name
        for exercise in EXERCISES.values()
        for name in {*exercise.names}.union(*(each.names for each in exercise.variants.values()))
    )
    assert [name for name, count in names.items() if count > 1] == []
