"""Mastery, reviews and planning. Every learner here is simulated."""

from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import polytutor as pt
from polytutor import lessons
from polytutor.editions.files import HOME
from polytutor.study import posed as posing
from polytutor.study.overview import as_text
from polytutor.study.places import Place
from polytutor.study.posed import Posed
from polytutor.study.practice import practice_turns
from polytutor.tutor import planning, readiness
from polytutor.tutor.learner import Learner
from polytutor.tutor.record import Event, now
from polytutor.tutor.skills import SKILL_OF, SKILLS, exercises_named
from tests.tutor.simulated import START, answer, day, practise, work_lessons

SLUG = "slope-at-a-score"


@pytest.fixture
def learner():
    return Learner(None)


def levels(learner):
    return {learner.skills[skill].level for skill in SKILLS}


def level_after(events):
    learner = Learner(None)
    for event in events:
        learner.add(event)
    return learner.skills[SKILL_OF[SLUG]].level


def test_each_marked_exercise_belongs_to_one_skill():
    every = [each for slug in lessons.SLUGS for each in lessons.load(slug).exercises]
    marked = sorted(each.slug for each in every if not each.pose().written)
    assert sorted(slug for skill in SKILLS for slug in skill.exercises) == marked
    assert len({each.slug for each in every}) == len(every)
    assert {skill.id for skill in SKILLS}.isdisjoint(lessons.SLUGS)


def test_an_unknown_topic_is_met_with_the_known_ones():
    with pytest.raises(ValueError, match=r"no lesson or skill 'slop'.*effects.*slopes"):
        pt.practice("slop")


def test_mastery_takes_fresh_unaided_first_tries_on_separate_days():
    right = [answer(SLUG, True, day(number)) for number in (0, 0, 1)]
    assert level_after(right) == "mastered"
    assert level_after([*right, answer(SLUG, False, day(2))]) == "learning"
    assert level_after([answer(SLUG, True) for _ in range(30)]) == "learning"
    assert level_after([answer(SLUG, True, day(n), question="") for n in range(30)]) == "learning"
    assert level_after([answer(SLUG, True, day(n), question="q") for n in range(30)]) == "learning"


@given(st.lists(st.tuples(st.sampled_from(["hint", "solution", "answer"]), st.integers(0, 3))))
def test_a_copier_and_anyone_else_who_is_helped_masters_nothing(turns):
    events, today = [], 0
    for number, (first, wait) in enumerate(turns):
        today += wait
        before = replace(answer(SLUG, False, day(today), str(number)), kind=first)
        events += [before, answer(SLUG, True, day(today), str(number))]
    assert level_after(events) != "mastered"


def test_copying_a_solution_into_the_next_question_masters_nothing():
    events = []
    for when in map(day, range(10)):
        events.append(Event("solution", SLUG, f"read on {when}", when))
        events += [answer(SLUG, True, when) for _ in range(5)]
    assert level_after(events) != "mastered"


def test_right_answers_after_reading_a_solution_mend_a_weakness_and_its_mistake(learner):
    learner.add(answer(SLUG, False, question="", mistakes=("level-for-slope",)))
    learner.add(Event("solution", SLUG, "", START))
    for _ in range(3):
        learner.add(answer(SLUG, True))
    standing = learner.skills[SKILL_OF[SLUG]]
    assert (standing.level, standing.evidence) == ("learning", 0)
    assert not learner.exercises[SLUG].open_mistakes


def test_a_solution_read_again_on_a_later_day_is_help_on_that_day_too(learner):
    place, today = Place.of(SLUG), now()
    learner.add(Event("solution", SLUG, "", today - timedelta(3)))
    Posed(learner, place.exercise.pose(), place).solution()
    assert learner.exercises[SLUG].solution_seen_on >= today.date()


def test_practice_begins_with_the_weak_skill_that_the_next_step_names(learner):
    work_lessons(learner, lambda skill: 1, Random(1), now(), exercises_named("features")[1:])
    work_lessons(learner, lambda skill: 0, Random(1), now(), ["square-feature"])
    step = planning.next_step(learner, now().date())
    assert step.words == "Practice “Make a squared column”, which needs work"
    assert "Make a squared column" in next(practice_turns(learner, first=step.skill)).heading


@pytest.mark.parametrize("options", [2, 4, 10])
def test_a_guesser_masters_nothing_in_a_fortnight(learner, options):
    rng = Random(options)
    for turn in range(1400):
        right = rng.randrange(options) == 0
        learner.add(answer(SLUG, right, day(turn // 100), chance=1 / options))
        assert learner.skills[SKILL_OF[SLUG]].level != "mastered"


def test_the_chance_of_a_guess_is_recorded_for_what_was_asked(learner):
    posed = Posed(learner, (place := Place.of("sign-of-the-square")).exercise.pose(), place, "q")
    captured = posed.question.capture({"cost_pattern": "A"})
    posed.remember(captured, posed.question.mark(captured))
    assert posed.history.latest.chance == 1 / 4


@pytest.mark.parametrize("wait", [0, 5], ids=["at once", "when everything is due"])
def test_practice_finds_three_planted_weak_skills_within_twenty_questions(wait):
    found = spent = 0
    for seed in range(20):
        learner, rng = Learner(None), Random(f"planted {seed}")
        planted = set(rng.sample(SKILLS, 3))
        knows = {skill: 0.2 if skill in planted else 0.9 for skill in SKILLS}.get
        work_lessons(learner, knows, rng)
        asked = [SKILL_OF[pick.exercise] for pick in practise(learner, knows, rng, 20, day(wait))]
        found += planted <= set(asked)
        spent += sum(skill in planted for skill in asked)
    assert found >= 18  # a weak learner is sometimes right throughout a lesson, by luck
    assert spent > 0.4 * 20 * 20  # choosing at random would give a tenth


def test_a_forgotten_skill_comes_due_and_a_lapse_brings_it_back_sooner(learner):
    standing, gaps, today = learner.skills[SKILL_OF[SLUG]], [], 0
    for right in (True, True, True, False):
        learner.add(answer(SLUG, right, day(today)))
        assert not standing.is_due(day(today).date())
        gaps.append((standing.review_on - day(today).date()).days)
        today += gaps[-1]
        assert planning.next_step(learner, day(today).date()).words.startswith("Review “Find a")
    assert gaps[0] < gaps[1] < gaps[2] > gaps[3]


def test_practice_keeps_to_what_has_been_taught(learner):
    rng, taught = Random(1), exercises_named("features")
    work_lessons(learner, lambda skill: 0.9, rng, slugs=taught)
    assert {pick.exercise for pick in practise(learner, lambda skill: 0.9, rng, 30)} == {*taught}


def test_practice_comes_back_to_a_mistake_until_it_is_mended(learner, monkeypatch):
    monkeypatch.setattr(posing, "SEARCH_SECONDS", 60)
    monkeypatch.setattr(posing, "MOST_DRAWS", 500)
    work_lessons(learner, lambda skill: 1, Random(1), slugs=exercises_named("effects"))
    for slug in ("one-unit-change", "change-in-dollars"):
        learner.add(answer(slug, False, mistakes=("level-for-change",)))
    home = as_text(learner, START.date())
    assert "in 2 questions" in home
    assert "level-for-change" not in home

    turn = next(practice_turns(learner, exercises_named("changes")))
    assert "You slipped on this before" in turn.heading
    assert "level-for-change" in {m.name for p in turn.posed.question.parts for m in p.mistakes}
    for slug in ("one-unit-change", "change-in-dollars"):
        learner.add(answer(slug, True))
    assert planning.recurring_mistakes(learner) == []


def test_the_next_step_follows_the_course(learner):
    def step():
        return planning.next_step(learner, START.date())

    assert (step().lesson, step().exercise) == ("features", "")
    learner.add(answer("square-feature", True, question=""))
    assert (step().lesson, step().exercise) == ("features", "fitted-mean")
    work_lessons(learner, lambda skill: 1, Random(1), slugs=exercises_named("features"))
    assert (step().lesson, step().exercise) == ("effects", "")
    work_lessons(learner, lambda skill: 1, Random(1))
    assert step().action == "paper"


def test_the_next_step_is_never_an_exercise_that_an_older_notebook_lacks(tmp_path):
    (tmp_path / HOME).touch()
    *older, _added = exercises_named("glm")
    (tmp_path / "12_glm.ipynb").write_text(" ".join(older))
    work_lessons(learner := Learner(tmp_path), lambda skill: 1, Random(1), slugs=older)
    assert planning.next_step(learner, START.date()).lesson == "capstone"


def test_placement_skips_what_is_known_and_blames_nobody_for_the_rest(learner):
    asked = []
    while slug := planning.placement_question(learner):
        asked.append(slug)
        learner.add(answer(slug, len(asked) <= 5, question="placement 1"))
    assert len(asked) == 8
    assert planning.next_step(learner, START.date()).lesson == "shapes"
    assert levels(learner) == {"new", "learning"}


def test_readiness_needs_every_kind_of_evidence_and_that_recent(learner):
    def verdict(number=1):
        return readiness.verdict(readiness.evidence(learner, day(number).date()))

    for skill in SKILLS:
        for number in (0, 0, 1):
            learner.add(answer(skill.exercises[0], True, day(number)))
    learner.add(Event("paper", "", "paper 1", START, score=15, out_of=20))
    assert verdict().startswith("Too early to say: no evidence on 2 of")
    learner.add(Event("paper", "", "case pay 1", START, score=2, out_of=2, written=12))
    learner.add(Event("checklist", "first-task", "case pay 1", START, score=4))
    assert verdict().startswith("Not yet: 3 of")
    learner.add(Event("checklist", "second-task", "case pay 1", START, score=5))
    assert "yes" in verdict()
    assert verdict(45).startswith("Too early")
