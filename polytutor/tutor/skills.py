"""The skills that the course teaches, and the exercises that test each."""

from dataclasses import dataclass
from functools import cache

from polytutor import lessons
from polytutor.errors import InputError


@dataclass(frozen=True)
class Skill:
    """Something a student can do; the first of its exercises is where it is taught."""

    id: str
    name: str
    exercises: tuple[str, ...]

    @property
    def lesson(self) -> lessons.Lesson:
        """The lesson that teaches it."""
        return lesson_of(self.exercises[0])


_TABLE = {
    "power-columns": ("Make a squared column", "square-feature review-squares"),
    "fitted-means": (
        "Work out fitted means",
        "fitted-mean fitted-means mean-function draw-the-curve",
    ),
    "linear-models": (
        "See why a curve is a linear model",
        "linear-in-coefficients count-coefficients what-a-fit-shows",
    ),
    "changes": (
        "Find the change between two points",
        "one-unit-change change-in-dollars unit-change-formula review-change trap-constant-effect",
    ),
    "slopes": ("Find a slope", "slope-at-a-score cubic-slope matching-slope"),
    "turning-points": ("Find where a parabola turns", "sign-of-the-square turning-point"),
    "centered-powers": (
        "Center first, then take powers",
        "center-the-ages centered-columns raw-or-centered-cube review-centering",
    ),
    "expanding": ("Multiply out a power", "expand-the-square expand-the-cube"),
    "recentering": (
        "Rewrite a model about a center",
        "center-a-quadratic center-the-cubic what-centering-changes keep-lower-terms",
    ),
    "centered-predictions": (
        "Predict from a centered model",
        "predict-from-centered centered-function centered-prediction review-centered-model "
        "trap-mixed-powers",
    ),
    "power-ranges": (
        "Find the range of a power",
        "raw-ranges centered-ranges square-range-function observed-range trap-endpoints",
    ),
    "extrapolation": (
        "Spot an extrapolation",
        "inside-the-data backtest-a-forecast where-groups-overlap",
    ),
    "r-formulas": (
        "Write an R formula",
        "quadratic-formula count-the-columns centered-formula poly-or-raw review-formula "
        "trap-formula-operator",
    ),
    "reading-code": ("Read R and Python code", "read-r-range repair-the-python polyfit-order"),
    "curve-shapes": (
        "Shape a curve with its coefficients",
        "find-the-intercept move-the-vertex draw-a-valley read-the-shape",
    ),
    "cubics": (
        "Find a cubic's turns and bends",
        "find-both-turns count-the-turns steepest-fall check-the-tutorial",
    ),
    "least-squares": ("Fit by least squares", "build-the-matrix score-a-guess solve-least-squares"),
    "residuals": ("Read the residuals", "plot-the-residuals diagnose-the-residuals"),
    "summaries": ("Read a summary table", "read-the-summary test-the-slope review-the-analysis"),
    "overfitting": ("Recognize overfitting", "highest-degree split-the-error trap-more-powers"),
    "cross-validation": (
        "Cross-validate",
        "write-k-fold plot-leave-one-out read-the-validation audit-the-validation",
    ),
    "comparing-fits": ("Compare fits by F and AIC", "test-one-more-power forward-and-backward"),
    "standard-errors": (
        "Say how sure a fitted value is",
        "variance-of-a-line standard-error-anywhere one-mans-pull",
    ),
    "bands": ("Choose the right band", "draw-the-band mean-or-man pick-the-band audit-the-bands"),
    "hinges": ("Read steps and hinges", "step-by-hand past-the-knot read-the-hinges"),
    "cubic-splines": (
        "Build a cubic spline",
        "build-a-spline draw-a-spline specify-a-spline audit-the-spline",
    ),
    "chances": ("Turn log odds into chances", "logit-to-chance map-the-limits draw-a-logit-band"),
    "counts": (
        "Model counts and rates",
        "offset-formula read-the-poisson rate-ratio-formula audit-the-glm allow-for-overdispersion",
    ),
    "interactions": (
        "Give each group its own curve",
        "read-the-interaction parallel-or-separate audit-the-groups test-the-groups",
    ),
    "whole-analysis": (
        "Analyze a trial from start to end",
        "analyze-the-trial draw-growth-curves repeated-measures",
    ),
    "ridge": ("Steady a fit with a penalty", "inflated-variance ridge-by-hand what-ridge-does"),
    "smoothers": (
        "Weigh a polynomial against a smoother",
        "weigh-the-neighbors one-local-fit race-the-curves pick-the-tool",
    ),
}


@cache
def _lessons_by_exercise() -> dict[str, lessons.Lesson]:
    loaded = map(lessons.load, lessons.SLUGS)
    return {slug: lesson for lesson in loaded for slug in lesson.exercise_slugs}


def lesson_of(slug: str) -> lessons.Lesson:
    """The lesson that holds an exercise."""
    return _lessons_by_exercise()[slug]


SKILLS = tuple(Skill(key, name, tuple(slugs.split())) for key, (name, slugs) in _TABLE.items())
SKILL_OF = {slug: skill for skill in SKILLS for slug in skill.exercises}


def exercises_named(topic: str | int) -> list[str]:
    """The automatically marked exercises of a skill (by id or name) or of a lesson.

    >>> exercises_named("Find a slope")
    ['slope-at-a-score', 'cubic-slope', 'matching-slope']
    """
    spelled = str(topic).strip().lower()
    for skill in SKILLS:
        if spelled in (skill.id, skill.name.lower()):
            return list(skill.exercises)
    try:
        return [slug for slug in lessons.load(topic).exercise_slugs if slug in SKILL_OF]
    except InputError:
        raise InputError(
            f"There is no lesson or skill {topic!r}. The lessons are: {', '.join(lessons.SLUGS)}. "
            f"The skills are: {', '.join(skill.id for skill in SKILLS)}."
        ) from None
