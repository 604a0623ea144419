"""The key for a function that the student writes, which is tried on probe inputs."""

import builtins
import dis
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from polytutor.checking.guard import TimeUp, attempt
from polytutor.checking.key import Form, Key, frozen
from polytutor.checking.precision import Precision
from polytutor.checking.slips import EXPLANATIONS, find_slip
from polytutor.checking.snapshot import JSON, snapshot
from polytutor.checking.values import read_values, reading_text, values_text
from polytutor.checking.verdict import CORRECT, Picture, Verdict
from polytutor.errors import InputError
from polytutor.notation import Unreadable

# Two sound ways to fit one model differ by more than two ways to add up a polynomial.
_PRECISION = Precision(relative=1e-6, absolute=1e-9)
_NO_WORK = {"RESUME", "NOP", "LOAD_CONST", "RETURN_VALUE", "RETURN_CONST"}
_CARET = re.compile(r"for \^|bitwise_xor|'xor'|rxor")
STAR_ADVICE = "Python needs a `*` for every product: `2*x` and `3*(x - 1)`, not `2x` or `3(x - 1)`."
_PROBLEMS = {
    "star": f"raises a `TypeError`. {STAR_ADVICE}",
    "caret": f"raises a `TypeError`. {EXPLANATIONS['caret-is-xor']}",
    "time": "runs for too long. Look for a loop that never ends.",
    "nothing": "returns nothing. End every case with `return`, rather than `print`.",
}
_NAMED_PROBLEMS = {_PROBLEMS["star"]: "star-left-out", _PROBLEMS["nothing"]: "nothing-returned"}


@dataclass(frozen=True, eq=False)
class Trial:
    """What a function did on one probe: the numbers it gave, or else what went wrong."""

    call: str
    numbers: np.ndarray | None = None
    problem: str = ""
    detail: str = ""  # the error's own words, which are the student's and so never Markdown

    @property
    def report(self) -> str:
        """The trial in a sentence or two of Markdown."""
        gives = "" if self.numbers is None else f"gives `{reading_text(self.numbers, most=6)}`."
        return f"Given `{self.call}`, your function {self.problem or gives}"


@dataclass(frozen=True, init=False)
class Function(Key):
    """What a function returns on each probe; a probe is one argument, or a tuple of them.

    >>> Function(lambda x: x**2, probes=[-3, 0.5]).judge(lambda x: abs(x) * x).message
    'Given `-3`, your function gives `-9`. Work that case by hand, and compare each step.'
    """

    probes: tuple[tuple[Any, ...], ...]
    outputs: tuple[Any, ...]

    def __init__(self, function: Callable[..., Any], probes: Sequence[Any]) -> None:
        self.settle(probes=tuple(map(_arguments, probes)))
        if not self.probes:
            raise InputError("A function key needs at least one probe to try the function on.")
        outputs = []
        for trial in self.read(self.form, self.form.capture(function)):
            if trial.numbers is None:
                raise InputError(f"That cannot be a function key. {trial.report} {trial.detail}")
            outputs.append(trial.numbers.tolist())
        self.settle(outputs=frozen(outputs))

    @classmethod
    def restore(cls, stored: dict[str, JSON]) -> Self:
        key = cls.__new__(cls)
        key.settle(probes=frozen(stored["probes"]), outputs=frozen(stored["outputs"]))
        return key

    @cached_property
    def right(self) -> list[np.ndarray]:
        """The right output for each probe."""
        return [np.array(output) for output in self.outputs]

    @property
    def form(self) -> Form:
        return Form(self.kind, probes=self.probes)

    @property
    def text(self) -> str:
        pairs = zip(self.probes, self.right, strict=True)
        return "; ".join(f"{_call_text(p)} → {values_text(out, most=6)}" for p, out in pairs)

    @classmethod
    def capture(cls, form: Form, answer: Any) -> JSON:
        if not callable(answer):
            captured = snapshot(answer)
            return None if captured is None else {"other": "object"}
        if attempt(lambda: _has_no_body(answer))[0]:
            return None
        outputs = list(_outputs(answer, form.probes))
        return None if None in outputs else {"outputs": outputs}

    @classmethod
    def read(cls, form: Form, captured: JSON) -> list[Trial]:
        match captured:
            case {"outputs": list(outputs)} if len(outputs) == len(form.probes):
                trials = list(map(_trial, form.probes, outputs))
            case _:
                raise Unreadable("Give the function itself: its name, with no brackets after it.")
        if all(trial.numbers is None for trial in trials):
            raise Unreadable(trials[0].report, trials[0].detail)
        return trials

    @classmethod
    def show(cls, reading: list[Trial]) -> str:
        errors = (trial.detail for trial in reading if trial.detail)
        return next(errors, f"a function, tried on {len(reading)} input{'s' * (len(reading) > 1)}")

    def compare(self, reading: list[Trial]) -> Verdict:
        statuses = self.statuses(reading)
        if "wrong" in statuses:
            verdict = self.explain(reading, statuses.index("wrong"))
            return replace(verdict, picture=self.picture(reading))
        if "wrong-form" in statuses:
            return Verdict("wrong-form", "Your function is right, but it rounds. Leave that out.")
        return CORRECT

    def with_evidence(self, reading: list[Trial], verdict: Verdict) -> Verdict:
        """A diagnosis too is shown with an input on which the answer fails."""
        if verdict.status == "wrong" and not verdict.message.startswith("Given `"):
            report = reading[self.statuses(reading).index("wrong")].report
            return replace(verdict, message=f"{report} {verdict.message}")
        return verdict

    def status_under(self, other: "Function", reading: list[Trial]) -> str:
        statuses = other.statuses(reading) if other.probes == self.probes else ["wrong"]
        return min(statuses, key=["wrong", "wrong-form", "correct"].index)

    def statuses(self, reading: list[Trial]) -> list[str]:
        """The status of the output on each probe."""
        return [
            "wrong" if trial.numbers is None else _PRECISION.worst(trial.numbers, right)[0]
            for trial, right in zip(reading, self.right, strict=True)
        ]

    def explain(self, reading: list[Trial], failed: int) -> Verdict:
        """The verdict on a function that fails on this probe."""
        trial, right = reading[failed], self.right[failed]
        if any(each.problem == _PROBLEMS["caret"] for each in reading):
            trial = next(each for each in reading if each.problem == _PROBLEMS["caret"])
            return Verdict("wrong", trial.report, mistake="caret-is-xor")
        if trial.numbers is None:
            return Verdict("wrong", trial.report, mistake=_NAMED_PROBLEMS.get(trial.problem))
        if (verdict := find_slip(trial.numbers, right, _PRECISION)) and all(
            self.shows(verdict, each, place) for place, each in enumerate(reading)
        ):
            return verdict
        if len(reading) > 1 and len({str(each.numbers) for each in reading}) == 1:
            return Verdict(
                "wrong",
                "It gives that for every input. Use the names in its brackets.",
                mistake="argument-ignored",
            )
        if trial.numbers.shape != right.shape:
            return Verdict("wrong", "That has the wrong shape. Count its values, rows and columns.")
        return Verdict("wrong", "Work that case by hand, and compare each step.")

    def shows(self, verdict: Verdict, trial: Trial, place: int) -> bool:
        """Whether this probe bears the slip out; one probe alone may show it by chance."""
        right = self.right[place]
        if trial.numbers is None:
            return False
        if _PRECISION.agree(trial.numbers, right):
            return not right.any() or verdict.mistake != "wrong-sign"
        return find_slip(trial.numbers, right, _PRECISION) == verdict

    def picture(self, reading: list[Trial]) -> Picture | None:
        """The outputs against the inputs, for a function from one number to one number."""
        points: list[tuple[float, float, float]] = []
        for probe, trial, right in zip(self.probes, reading, self.right, strict=True):
            xs = np.array(probe[0]).squeeze() if len(probe) == 1 else None
            if xs is None or xs.dtype.kind not in "if" or xs.shape != right.shape:
                return None
            yours = trial.numbers
            yours = yours if yours is not None and yours.shape == xs.shape else xs * np.nan
            points += zip(xs.flat, yours.flat, right.flat, strict=True)
        # The same x with two right values, as in centering, is no curve.
        if len({(x, y) for x, _, y in points}) > len({x for x, _, _ in points}):
            return None
        return Picture.of(*np.array(sorted(points)).T, joined=False)


def _arguments(probe: Any) -> tuple[Any, ...]:
    arrays = [np.asarray(each) for each in (probe if isinstance(probe, tuple) else (probe,))]
    arrays = [array.astype(float) if array.dtype.kind == "O" else array for array in arrays]
    if any(
        a.dtype.kind not in "biufU" or (a.dtype.kind == "f" and not np.isfinite(a).all())
        for a in arrays
    ):
        raise InputError(f"A probe holds finite numbers, arrays or text, not {probe!r}.")
    return tuple(frozen(array.tolist()) for array in arrays)


def _call_text(probe: tuple[Any, ...]) -> str:
    arrays = map(np.array, probe)
    return ", ".join(
        values_text(array, most=6) if array.dtype.kind in "if" else repr(array.tolist())
        for array in arrays
    )


def _has_no_body(function: Any) -> bool:
    """Whether a function's body is only `...`, `pass` or a docstring."""
    code = function.__code__
    idle = all(step.opname in _NO_WORK for step in dis.get_instructions(code))
    return idle and function(*[None] * code.co_argcount) is None


def _outputs(function: Callable[..., Any], probes: Sequence[tuple[Any, ...]]) -> Iterator[JSON]:
    """The capture of each call, which is None where a `...` has yet to be filled in."""
    out_of_time = False
    for probe in probes:
        output = {"problem": "time"} if out_of_time else _output(function, probe)
        out_of_time = output == {"problem": "time"}
        yield output


def _output(function: Callable[..., Any], probe: tuple[Any, ...]) -> JSON:
    def call(as_arrays: Sequence[int]) -> Any:
        # Each call gets arrays of its own, which it is free to overwrite.
        return function(
            *(
                np.array(value, ndmin=1) if place in as_arrays or type(value) is tuple else value
                for place, value in enumerate(probe)
            )
        )

    result, error = attempt(lambda: call([]))
    # A function written for arrays alone gets a number as an array of one.
    numbers = [place for place, value in enumerate(probe) if type(value) in (int, float)]
    for as_arrays in [[place] for place in numbers] + [numbers] * (len(numbers) > 1):
        if error is None or type(error) is TimeUp:
            break
        result, again = attempt(lambda: call(as_arrays))  # noqa: B023
        error = error if again is not None and type(again) is not TimeUp else again
    if error is not None:
        failure, worse = attempt(lambda: _failure(error))  # an error's text is student code too
        return failure if worse is None else {"error": "Exception", "words": ""}
    return {"problem": "nothing"} if result is None else _truth_as_numbers(snapshot(result))


def _failure(error: BaseException) -> JSON:
    if type(error) is TimeUp:
        return {"problem": "time"}
    name = next(kind for kind in type(error).__mro__ if kind in vars(builtins).values()).__name__
    words = str.__str__(str(error))[:200]
    if name == "NotImplementedError" or (name == "TypeError" and "ellipsis" in words):
        return None
    if name == "TypeError" and _CARET.search(words):
        return {"problem": "caret"}
    if name == "TypeError" and re.match(
        r"'(numpy\.)?(int|float)\d*' object is not callable", words
    ):
        return {"problem": "star"}
    return {"error": name, "words": words}


def _truth_as_numbers(captured: JSON) -> JSON:
    if isinstance(captured, list):
        return list(map(_truth_as_numbers, captured))
    return int(captured) if isinstance(captured, bool) else captured


def _trial(probe: tuple[Any, ...], output: JSON) -> Trial:
    call = _call_text(probe)
    match output:
        case {"problem": str(name)} if name in _PROBLEMS:
            return Trial(call, problem=_PROBLEMS[name])
        case {"error": str(name), "words": str(words)} if name in vars(builtins):
            problem = f"raises `{name}`. Call it on that input yourself to see where."
            return Trial(call, problem=problem, detail=f"{name}: {words[:200]}")
    try:
        return Trial(call, read_values(output, None, "It should return numbers.").numbers)
    except Unreadable as problem:
        return Trial(call, problem=f"gives something that cannot be marked. {problem}")
