"""Variants: unbound givens, settings, directions and pools of claims."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polytutor.checking import Number, vetting
from polytutor.checking.exercise import Exercise
from polytutor.checking.question import run_source
from polytutor.checking.variant import Claim, Variant, with_variants
from polytutor.errors import InputError

SHAPES = {"tiles": {"thing": "tile"}, "fields": {"thing": "field"}}
CLAIMS = [Claim(f"True {n}.", f"False {n}.", f"slip-{n}", f"Reason {n}.") for n in range(7)]

area = Exercise(
    "area", "Area", "Square <<side>>.", ["Multiply."], {"side": 5}, lambda rng: {"side": 7}
)


@area.part(Number)
def square(side):
    """It is <<square>>."""
    return side**2


def backward(points=1):
    variant = Variant(
        "area",
        "Side",
        "A <<s.thing>> covers <<covered>>.",
        draw=lambda rng, s: {"answer": (side := rng.randint(3, 30)), "covered": side**2},
        settings=SHAPES,
    )

    @variant.part(Number, points=points)
    def root(covered):
        """Take the root."""
        return covered**0.5

    return variant


def pooled(claims=CLAIMS, **options):
    variant = Variant("area", "Claims", "About squares.")
    variant.pool("picks", claims, **options)
    return with_variants([area], [variant])[0]


def test_givens_stand_in_the_prompt_and_the_solution_binds_those_that_it_needs():
    [exercise] = with_variants([area], [backward()])
    question = exercise.pose({"_variant": "root", "_setting": "tiles", "answer": 4, "covered": 16})
    assert (question.slug, question.prompt, question.setup) == ("area", "A tile covers 16.", "")
    assert question.solution == "covered = 16\nroot = covered**0.5"


def test_the_lessons_own_question_and_released_givens_ignore_variants():
    [exercise] = with_variants([area], [backward()])
    assert exercise.pose() == area.pose()
    assert exercise.pose({"side": 3, "_shuffle": 1}).setup == "side = 3"
    assert vetting.renumber(exercise, "seed")[0].setup == "side = 7"


def test_a_variant_without_parts_is_the_exercise_with_its_givens_unbound():
    question = vetting.draw(with_variants([area], [Variant("area")])[0], "seed")
    assert (question.prompt, question.setup, question.hints) == ("Square 7.", "", ("Multiply.",))
    assert run_source(question.solution)["square"] == 49


def test_draws_reach_every_direction_and_setting_unless_told_to_be_alike():
    [exercise] = with_variants([area], [backward(), Variant("area")])
    drawn = [vetting.draw_with_givens(exercise, str(seed)) for seed in range(30)]
    reached = {(givens["_variant"], givens["_setting"]) for _, givens in drawn}
    assert reached == {("root", "tiles"), ("root", "fields"), ("square", "")}
    first = drawn[0][0]
    assert {vetting.draw(exercise, str(n), like=first).stub for n in range(20)} == {first.stub}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.booleans())
def test_a_pools_key_is_exactly_the_statements_that_it_asks_for(seed, pick_all):
    question = vetting.draw(pooled(pick_all=pick_all), str(seed))
    [part] = question.parts
    sought = "True" if "**true**" in question.prompt else "False"
    offered = dict(zip("ABCDE", part.key.options, strict=False))
    wanted = [letter for letter, text in offered.items() if text.startswith(sought)]
    assert [*part.key.letters] == wanted
    assert len(offered) == len({text[-2] for text in offered.values()}) == (5 if pick_all else 4)
    assert 1 <= len(wanted) <= (4 if pick_all else 1)
    stray = next(letter for letter in offered if letter not in wanted)
    verdict = part.key.judge([*wanted, stray] if pick_all else stray, part.mistakes)
    assert verdict.mistake == f"slip-{offered[stray][-2]}"


def test_vetting_names_the_variant_and_the_setting():
    [exercise] = with_variants([area], [backward(points=2)])
    assert vetting.faults(exercise, draws=1)[0] == (
        "variant `root` in tiles: its points add up to 2, and the exercise's to 1"
    )
    twofaced = [Claim("Same.", "Same.", "unclear", "Why."), CLAIMS[0]]
    assert "words unclear the same" in vetting.faults(pooled(twofaced), draws=1)[0]


@pytest.mark.parametrize(
    ("variants", "givens", "words"),
    [
        ([Variant("aera")], {}, "no such exercise"),
        ([backward(), backward()], {}, "Two variants"),
        ([backward()], {"_variant": "renamed"}, "no variant that asks for `renamed`"),
        ([backward()], {"_variant": "root", "_setting": "lawns"}, "no setting 'lawns'"),
    ],
)
def test_a_misplaced_variant_is_named(variants, givens, words):
    with pytest.raises(InputError, match=words):
        with_variants([area], variants)[0].pose(givens)
