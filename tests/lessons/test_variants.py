"""Fresh questions are fair in every setting, and a pasted solution does not answer them."""

import os
import re
from collections import Counter
from contextlib import suppress
from functools import cache
from random import Random
from statistics import mean

import matplotlib.pyplot as plt
import pytest

from polytutor import lessons
from polytutor.checking import Choice, vetting
from polytutor.checking.question import PRELUDE, run_source
from polytutor.checking.templates import literal
from polytutor.editions.graded import RESERVED_NAMES

# POLYTUTOR_DRAWS=200 makes this the full check.
DRAWS = int(os.environ.get("POLYTUTOR_DRAWS", "1"))
EXERCISES = {
    f"{slug}/{exercise.slug}": exercise
    for slug in lessons.SLUGS
    for exercise in lessons.load(slug).exercises
}
VARIANTS = {name: each for e in EXERCISES.values() for name, each in e.variants.items()}
AUTOMATIC = [exercise for exercise in EXERCISES.values() if not exercise.pose().written]


@cache
def in_each_setting(name):
    """One question of the variant for each of its settings, with its givens."""
    variant, rng = VARIANTS[name], Random(name)
    return [vetting.draw_variant(variant, setting, rng) for setting in variant.settings]


@cache
def assignment(seed):
    return [vetting.draw(exercise, seed) for exercise in AUTOMATIC]


@pytest.mark.parametrize("name", EXERCISES)
def test_every_variant_is_sound_in_every_setting(name):
    assert EXERCISES[name].variants
    assert vetting.variant_faults(EXERCISES[name], DRAWS) == []


@pytest.mark.parametrize("name", VARIANTS)
def test_stored_givens_pose_the_same_question_and_its_draws_can_share_an_answer_cell(name):
    drawn = in_each_setting(name)
    assert len({(question.title, question.stub, question.points) for question, _ in drawn}) == 1
    question, givens = drawn[0]
    exercise = next(each for each in EXERCISES.values() if name in each.variants)
    stored = run_source(f"stored = {literal(givens)}")["stored"]
    assert exercise.pose(stored).to_data() == question.to_data()


@pytest.mark.parametrize("name", VARIANTS)
def test_words_name_each_answer_and_keep_to_their_setting(name):
    for question, givens in in_each_setting(name):
        if len(question.parts) > 1 or question.parts[0].key.kind not in ("choice", "written"):
            assert all(f"`{part.name}" in question.prompt for part in question.parts)
        words = [question.title, *question.hints, *(part.working for part in question.parts)]
        words += [mistake.explanation for part in question.parts for mistake in part.mistakes]
        of_the_lessons = r"\b(pump|van|student|seedling|score|wage|helmet|lecture)s?\b"
        for word in re.findall(of_the_lessons, " ".join(words)):
            assert word in question.prompt, givens
        assert not re.search(r"\d\.\d*(0{6}|9{6})\d|\\\$", " ".join([question.prompt, *words]))


def test_any_fresh_questions_can_share_a_notebook():
    answers = Counter(
        name
        for exercise in EXERCISES.values()
        for name in {*exercise.names}.union(*(each.names for each in exercise.variants.values()))
    )
    assert [name for name, count in answers.items() if count > 1] == []
    for name in VARIANTS:
        question, _ = in_each_setting(name)[0]
        bound = run_source(f"{question.setup}\n{question.stated}").keys()
        assert not answers.keys() & {*bound, *RESERVED_NAMES, "wb"}


def test_only_data_and_symbols_are_bound():
    for name in VARIANTS:
        bound = run_source(in_each_setting(name)[0][0].setup)
        assert not [each for each, value in bound.items() if isinstance(value, int | float | str)]


@pytest.mark.parametrize(
    ("name", "answer", "drawn_as"),
    [
        ("missing_coefficient", "missing_coefficient", "b2"),
        ("b1_from_step", "b1_from_step", "b1"),
        ("b1_from_stretch", "b1_from_stretch", "b1"),
        ("x_with_slope", "x_with_slope", "x"),
        ("b1_from_turn", "b1_from_turn", "b1"),
        ("b1_from_turn", "b0_from_turn", "b0"),
        ("vertex_move", "vertex_move", "move"),
        ("lower_pair", "upper_pair", "[b2, b3]"),
        ("middle_terms", "middle_terms", "[b1, b2]"),
        ("peak_and_dip", "sorted(peak_and_dip)", "turns"),
        ("error_floor", "bias_size", "bias"),
        ("implied_leverage", "se_at_point", "se"),
        ("implied_dispersion", "implied_pearson", "pearson"),
        ("implied_vif", "implied_r_squared", "r_squared"),
    ],
)
def test_working_backward_recovers_what_the_question_was_made_from(name, answer, drawn_as):
    for question, givens in in_each_setting(name):
        found = run_source(f"{question.solution}\nfound = {answer}")["found"]
        assert found == pytest.approx(run_source(f"drawn = {drawn_as}", givens)["drawn"])


def caution(option):
    """1 for a hedged statement, -1 for a sweeping one, and otherwise 0."""
    hedged = re.search(r"\b(can|could|may|might|generally|usually|need not|likely)\b", option)
    sweeping = re.search(r"\b(must|never|always|only|cannot|every|any|sure|shows|proves)\b", option)
    return bool(hedged) - bool(sweeping)


@cache
def dealt_choices():
    """Forty hands of every pool: the key, and whether the true statements are sought."""
    pools = [name for name in VARIANTS if "Which" in in_each_setting(name)[0][0].prompt]
    hands = []
    for name in pools:
        variant, rng = VARIANTS[name], Random(name)
        for _ in range(40):
            question, _ = vetting.draw_variant(variant, rng.choice([*variant.settings]), rng)
            hands.append((question.parts[-1].key, "**true**" in question.prompt))
    return hands


@pytest.mark.parametrize("looks_true", [len, caution])
def test_the_style_of_a_claim_does_not_tell_whether_it_is_true(looks_true):
    gains = []
    for key, true_sought in dealt_choices():
        is_right = [chr(ord("A") + place) in key.letters for place in range(len(key.options))]
        looks = [looks_true(option) for option in key.options]
        best = max(looks) if true_sought else min(looks)
        picked = [right for right, look in zip(is_right, looks, strict=True) if look == best]
        gains.append(mean(picked) - mean(is_right))
    assert abs(mean(gains)) < 0.04


def pasted_share(questions, sources, with_set_up=False, by_letter=False):
    """The share of the marks earned by pasting each source's solution under its question.

    Every pasted answer is tried under every name, and the best try counts.
    """
    notebook, score = run_source(PRELUDE), 0
    for question, source in zip(questions, sources, strict=True):
        notebook = run_source(question.setup, notebook)
        codes = [source.setup if with_set_up else "", source.stated]
        for code in [*codes, *(part.code for part in source.parts)]:
            with suppress(Exception):
                notebook = run_source(code, notebook)
        for part in question.parts:
            tries = [
                by_text(part.key, pasted.key)
                if isinstance(pasted.key, Choice) and not by_letter
                else notebook.get(pasted.name)
                for pasted in source.parts
            ]
            score += part.points * max(part.key.judge(answer).credit for answer in tries)
        plt.close("all")
    return score / sum(question.points for question in questions)


def by_text(key, practiced):
    """The letters of the options that read the same as the right ones in practice."""
    right = [practiced.options[ord(letter) - ord("A")] for letter in practiced.letters]
    offered = key.options if isinstance(key, Choice) else ()
    return [chr(ord("A") + place) for place, text in enumerate(offered) if text in right]


def test_the_pasting_itself_works():
    questions = assignment("class")
    assert pasted_share(questions, questions) == 1


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # pasted code meets the wrong data
@pytest.mark.parametrize("with_set_up", [False, True])
def test_the_lessons_solutions_earn_little_in_an_assignment_of_all_lessons(with_set_up):
    own = [exercise.pose() for exercise in AUTOMATIC]
    assert pasted_share(assignment("class"), own, with_set_up) <= 0.1


def test_the_solutions_of_fresh_practice_earn_little():
    assert pasted_share(assignment("class"), assignment("practice")) <= 0.15


def test_a_classmates_personal_paper_earns_little():
    mine = assignment("class")
    theirs = [vetting.draw(e, "classmate", like) for e, like in zip(AUTOMATIC, mine, strict=True)]
    assert [question.stub for question in theirs] == [question.stub for question in mine]
    assert pasted_share(mine, theirs, by_letter=True) <= 0.15
