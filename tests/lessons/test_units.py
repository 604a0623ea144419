"""An answer may be typed with the unit that its question speaks of."""

import pytest

from polytutor import lessons

PARTS = {
    part.name: part
    for slug in lessons.SLUGS
    for exercise in lessons.load(slug).exercises
    for part in exercise.pose().parts
}


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("turning_minutes", "20 min, 50 min"),  # 30 − 21x + 3x² = 3(x − 2)(x − 5)
        ("raw_intercept", "77.5 points"),  # 58 + 2·3 + 1.5·9
        ("z_range", "-2 to 4 years"),
        ("surest_age", "42 yrs"),  # 0.84 / 0.02
        ("curve_shift", "$32.4 thousand"),  # 90 · (24 / 40)²
        ("column_count", "3 columns"),
        ("coefficients_saved", "6 coefficients"),
        ("census_forecast", "113.8 million"),
    ],
)
def test_the_right_number_with_its_unit_is_correct(name, typed):
    assert PARTS[name].key.judge(typed).status == "correct"


@pytest.mark.parametrize(("name", "unit"), [("spline_slope", "g/ms"), ("feed_gain", "cm")])
def test_a_unit_may_be_abbreviated(name, unit):
    assert PARTS[name].key.judge(f"123 {unit}").status == "wrong"
