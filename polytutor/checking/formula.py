"""The key for an R formula: the same columns are correct, and the same span is the wrong form."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from polytutor.algebra.design import Design, design
from polytutor.algebra.design.bases import Polynomials
from polytutor.checking.formula_data import ROWS, Where, constants, example, is_column
from polytutor.checking.formula_reading import TRAPS, fits_family, offsets, read_formula, trap_in
from polytutor.checking.formula_slips import slips_in, told_of
from polytutor.checking.key import Form, Key, Mistake, frozen
from polytutor.checking.snapshot import JSON, refusal
from polytutor.checking.verdict import CORRECT, Verdict
from polytutor.errors import InputError
from polytutor.notation import Unreadable
from polytutor.notation.terms import deparse, expand, names_in
from polytutor.notation.tree import ModelFormula

MAX_KEY_COLUMNS = ROWS // 4
_TOLERANCE = 1e-9
_WRONG_RESPONSE = "Look again at the response, to the left of `~`."
_NAMES = "Check each name, with its capitals. R supplies the intercept and coefficients itself."
_WRONG_FAMILY = (
    "The formula is right, but the call around it fits another family or link. "
    "`lm`, and `glm` with no `family`, fit a Gaussian model."
)
_TOO_MANY = "That makes more columns than the model has. Count what each term adds."

Pair = tuple[Design, Design]  # the answer's design and the key's, on the same rows


@dataclass(frozen=True, init=False)
class Formula(Key):
    """An R formula, judged by the columns it makes.

    `where` defines a column from others, or lists the values of a factor. With a `family`, an
    answer that is a whole call of `lm` or `glm` must fit that family.

    >>> key = Formula("y ~ z + I(z^2) + g", where={"z": "x - 6", "g": ["a", "b", "c"]})
    >>> key.judge("y ~ factor(g) + poly(x - 6, 2, raw = TRUE)").status
    'correct'
    >>> key.judge("y ~ poly(x, 2) + g").status, key.judge("y ~ z + z^2 + g").mistake
    ('wrong-form', 'formula-caret')
    """

    formula: str
    where: Where
    family: str | None

    def __init__(
        self,
        text: str,
        where: Mapping[str, str | Sequence] | None = None,
        family: str | None = None,
    ) -> None:
        if not isinstance(text, str):
            raise InputError(f"A Formula is text such as 'y ~ x', not {text!r:.60}.")
        rules = tuple(
            (name, rule if isinstance(rule, str) else frozen(np.asarray(rule).tolist()))
            for name, rule in dict(where or {}).items()
        )
        self.settle(formula=_written(read_formula(text)), where=rules, family=family)
        if (count := len(example(self.formula, rules)[1].names)) > MAX_KEY_COLUMNS:
            raise InputError(f"{text!r} makes {count} columns; a key can have {MAX_KEY_COLUMNS}.")

    @classmethod
    def restore(cls, stored: dict[str, JSON]) -> "Formula":
        return cls(stored["formula"], stored["where"], stored.get("family"))

    @cached_property
    def form(self) -> Form:
        if not self.prompt:
            return Form(self.kind)
        # Which columns belong in the model is often the very question, so every word may be one.
        words = re.findall(r"[^\W\d]\w*", f"{self.prompt} {self.setup}")
        columns = example(self.formula, self.where)[0]
        return Form(self.kind, symbols=tuple(sorted({*words, *columns})))

    @property
    def text(self) -> str:
        return self.formula

    @cached_property
    def trap(self) -> str | None:
        """The trap that this formula itself falls into, as a misconception's may."""
        return trap_in(read_formula(self.formula))

    @classmethod
    def read(cls, form: Form, captured: JSON) -> ModelFormula:
        match captured:
            case str(text) | [str(text)]:
                formula = read_formula(text)
                columns = set(filter(is_column, names_in(*expand(formula).nodes)))
                if form.symbols and columns - {*form.symbols, "T", "F"}:
                    raise Unreadable(f"That names a column that the question does not. {_NAMES}")
                return formula
        raise refusal(captured, 'Give an R formula as text, in quotes: `"response ~ terms"`.')

    @classmethod
    def show(cls, reading: ModelFormula) -> str:
        return _written(reading)

    def plain_value(self, reading: ModelFormula) -> str:
        return _written(reading)

    @np.errstate(all="ignore")
    def compare(self, reading: ModelFormula) -> Verdict:
        data, right = example(self.formula, self.where)
        nodes = expand(reading).nodes
        if any(name not in data and is_column(name) for name in names_in(*nodes)):
            message = f"That uses a column which this model has no place for. {_NAMES}"
            return _wrong(message, "wrong-column")
        examples = [(data, right)]
        # A far center or threshold in the answer shows only on data that reaches it.
        reach = max(constants(nodes), default=0.0)
        if reach > max([4, *constants(right.terms.nodes)]):
            with suppress(ValueError):  # the key may have no value that far out
                examples.append(example(self.formula, self.where, reach))
        bare = replace(reading, options=offsets(reading))
        try:
            pairs = [(design(bare, rows), settled) for rows, settled in examples]
        except ValueError:
            if slips := slips_in(reading, read_formula(self.formula)):
                return told_of(slips)
            if reading.response != read_formula(self.formula).response:
                return _wrong(_WRONG_RESPONSE, "wrong-response")
            return _wrong(
                "That cannot be computed for every value the data may hold. Check its logarithms, "
                "breaks, knots and degrees, and whether each column is numbers or categories."
            )
        trap = trap_in(reading)
        verdict = _beside_columns(pairs) or _by_columns(pairs, None if trap == self.trap else trap)
        if verdict.status == "wrong" and (slips := slips_in(reading, read_formula(self.formula))):
            return told_of(slips)
        if verdict.status != "wrong" and self.family and not fits_family(reading, self.family):
            return _wrong(_WRONG_FAMILY, "wrong-family")
        return verdict

    def mistakes_shown(
        self, reading: ModelFormula, verdict: Verdict, mistakes: Sequence[Mistake]
    ) -> list[Mistake]:
        # `y ~ x`, `y ~ x^2` and `y ~ x*x` make the same columns, yet are three different mistakes.
        text, trap = _written(reading), trap_in(reading)
        alike = [m for m in mistakes if isinstance(m.key, Formula) and m.key.trap == trap]
        exact = [mistake for mistake in alike if mistake.key.text == text]
        return exact or super().mistakes_shown(reading, verdict, alike)


def _written(formula: ModelFormula) -> str:
    return deparse(formula) + "".join(f" + offset({deparse(o.value)})" for o in offsets(formula))


def _wrong(message: str, mistake: str | None = None) -> Verdict:
    return Verdict("wrong", message, mistake=mistake)


def _beside_columns(pairs: list[Pair]) -> Verdict | None:
    """What is wrong with the response or the offset, if anything."""
    for given, right in pairs:
        if given.response is None and right.response is not None:
            return _wrong("The response is missing: it goes to the left of `~`.", "no-response")
        if given.response is not None:
            if right.response is None:
                return _wrong("This formula needs no response: start it with `~`.")
            if not _equal(given.response, right.response):
                return _wrong(_WRONG_RESPONSE, "wrong-response")
        if not _equal(given.offset, right.offset):
            if not given.terms.offsets:
                return _wrong(
                    "One part of this model has a known coefficient, which is not fitted."
                )
            return _wrong("Look again at the offset: it is added just as it stands, unfitted.")
    return None


def _by_columns(pairs: list[Pair], trap: str | None) -> Verdict:
    if all(_equal(_sorted(given.matrix), _sorted(right.matrix)) for given, right in pairs):
        if trap is None or trap == "one-I-round-everything":
            return CORRECT
        return Verdict(
            "correct", f"The columns are right, but one part does nothing. {TRAPS[trap]}"
        )
    given, right = pairs[0]
    if len(given.names) > 2 * MAX_KEY_COLUMNS:  # too many for the rows to tell anything more
        return _wrong(_TOO_MANY, "extra-term")
    # Rounding can only hide a column, so the highest rank on any rows is the true one.
    ranks = [[_rank(g.matrix), _rank(r.matrix), _rank(g.matrix, r.matrix)] for g, r in pairs]
    given_rank, right_rank, joint_rank = np.max(ranks, axis=0)
    is_lacking, has_extra = joint_rank > given_rank, joint_rank > right_rank
    if not is_lacking and not has_extra:
        name, difference = _difference(given, right)
        return Verdict("wrong-form", f"That fits the same model, but {difference}", mistake=name)
    if is_lacking and trap:
        return _wrong(TRAPS[trap], trap)
    if is_lacking and right.terms.intercept and not given.terms.intercept:
        return _wrong("`- 1` or `0 +` removes the intercept, which is needed.", "intercept-removed")
    if has_extra and given.terms.intercept and not right.terms.intercept:
        return _wrong("R adds an intercept unless it is told not to, and this model has none.")
    if not has_extra:
        return _wrong("Those columns all belong in the model, but it needs more.", "term-dropped")
    if not is_lacking:
        return _wrong(_TOO_MANY, "extra-term")
    return _wrong("That is a different model. Work out which columns each term makes.")


def _difference(given: Design, right: Design) -> tuple[str, str]:
    """The slip in an answer that has the right span and other columns, and what to change."""
    if len(given.names) > len(right.names):
        return "extra-term", (
            "some of its columns repeat what others say, and R would drop them. Take those out."
        )
    if given.terms.intercept != right.terms.intercept:
        return "other-columns", "its coefficients mean something else. Look again at the intercept."
    if _is_orthogonal(given) and not _is_orthogonal(right):
        return "orthogonal-for-raw", (
            "`poly()` makes orthogonal columns unless told otherwise. Use the powers themselves."
        )
    if _is_orthogonal(right) and not _is_orthogonal(given):
        return "other-columns", (
            "its columns are not the orthogonal polynomials that were asked for."
        )
    return "other-columns", (
        "with other columns, so its coefficients mean something else. "
        "Use the center, scale, basis and baseline that the question asks for."
    )


def _is_orthogonal(settled: Design) -> bool:
    transforms = (learned.transform for learned in settled.memory.values())
    return any(isinstance(basis, Polynomials) and basis.orthogonal for basis in transforms)


def _equal(given: np.ndarray, right: np.ndarray) -> bool:
    if given.shape != right.shape:
        return False
    size = np.abs(right)
    return bool(np.all(np.abs(given - right) <= _TOLERANCE * (size + 1e-3 * size.max(axis=0))))


def _sorted(matrix: np.ndarray) -> np.ndarray:
    """The columns in an order that depends on their values alone."""
    return matrix[:, np.argsort(np.sqrt(np.arange(2, len(matrix) + 2)) @ matrix)]


def _rank(*matrices: np.ndarray) -> int:
    matrix = np.hstack(matrices)
    sizes = np.abs(matrix).max(axis=0)
    scaled = matrix[:, sizes > 0] / sizes[sizes > 0]
    return int(np.linalg.matrix_rank(scaled, rtol=_TOLERANCE)) if scaled.size else 0
