"""The slips in an R formula, found by setting its terms beside those of the right one."""

import re
from collections.abc import Iterator

from polytutor.checking.formula_reading import TRAPS, trap_in
from polytutor.checking.mistake_names import TOGETHER
from polytutor.checking.verdict import Verdict
from polytutor.notation.terms import deparse, expand
from polytutor.notation.tree import ModelFormula

_NUMBER = r"\b[0-9.]+"
# A slip, and what to blank out in a right term and a wrong one to make them read the same.
_MISWRITTEN = [
    ("square-as-double", r"\^2| \* 2|2 \* ", "One term is doubled where it should be squared."),
    ("cube-as-triple", r"\^3| \* 3|3 \* ", "One term is tripled where it should be cubed."),
    ("shift-wrong-way", " [-+] ", "Inside one term, an addition and a subtraction are mixed up."),
    ("bracket-lost", r"[()]", "Inside one term, a pair of brackets is missing or misplaced."),
    ("bracket-lost", r"\bc\(|\)", "Several values for one argument go inside `c(...)`."),
    ("wrong-exponent", r"\^[0-9]+", "One term has the wrong power."),
    ("step-skipped", r"log\(|\)", "One term has a log where it should not, or lacks one."),
    ("wrong-given", rf"{_NUMBER}(, {_NUMBER})*", "The numbers in one term are not the question's."),
    ("wrong-function", r"^\w+", "One term is made by the wrong function."),
    ("wrong-argument", r", .*", "One term has the right function, but other arguments than asked."),
]


def slips_in(given: ModelFormula, right: ModelFormula) -> list[tuple[str, str]]:
    """The one or two slips that account for every difference, each as its name and explanation."""
    slips = list(dict.fromkeys(_differences(given, right)))
    return slips if len(slips) <= 2 and all(name for name, _ in slips) else []


def told_of(slips: list[tuple[str, str]]) -> Verdict:
    """The verdict on a formula with these slips."""
    names, explanations = zip(*slips, strict=True)
    return Verdict("wrong", " Also: ".join(explanations), mistake=TOGETHER.join(names))


def _differences(given: ModelFormula, right: ModelFormula) -> Iterator[tuple[str, str]]:
    """Each difference as a slip, which has no name if it is none that we know."""
    if given.response != right.response:
        if given.response is None:
            yield "no-response", "The response is missing: it goes to the left of `~`."
        else:
            yield "wrong-response", "Look again at the response, to the left of `~`."
    if expand(given).intercept != expand(right).intercept:
        name = "intercept-removed" if expand(right).intercept else ""
        yield name, "`- 1` or `0 +` removes the intercept, which is needed."
    ours, theirs = _labels(given), _labels(right)
    extra = [label for label in ours if label not in theirs]
    missing = []
    for label in (label for label in theirs if label not in ours):
        if miswritten := next(_miswritings(label, extra), None):
            extra.remove(miswritten[0])
            yield miswritten[1:]
        else:
            missing.append(label)
    if missing and (trap := trap_in(given)) and trap != trap_in(right):
        yield trap, TRAPS[trap]
        missing = [label for label in missing if label.startswith("offset(")]
        extra = [] if trap in ("caret-outside-I", "one-I-round-everything") else extra
    if missing and extra:
        yield "", ""  # Other terms may well make some of the same columns.
    elif missing:
        yield "term-dropped", "The model needs more terms than that. Count its columns."
    elif extra:
        yield "extra-term", "A term there does not belong in the model. Count what each one adds."


def _labels(formula: ModelFormula) -> list[str]:
    terms = expand(formula)
    offsets = (re.sub(r"^(?!offset\()(.*)", r"offset(\1)", deparse(o)) for o in terms.offsets)
    return [*(":".join(sorted(product)) for product in terms.products), *offsets]


def _miswritings(right: str, spare: list[str]) -> Iterator[tuple[str, str, str]]:
    for name, pattern, explanation in _MISWRITTEN:
        for label in spare:
            (ours, found), (theirs, wanted) = (re.subn(pattern, "", t) for t in (label, right))
            if found and wanted and ours == theirs != "":
                yield label, name, explanation
