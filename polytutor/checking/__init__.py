"""Keys that recognise a right answer in any spelling, and name the mistake in a wrong one."""

from typing import TYPE_CHECKING, Any

from polytutor.checking.choice import Choice
from polytutor.checking.expression import Expression
from polytutor.checking.formula import Formula
from polytutor.checking.function import Function
from polytutor.checking.key import Form, Key, Mistake
from polytutor.checking.numeric import Number, Numbers, Range
from polytutor.checking.plot import Plot
from polytutor.checking.verdict import Picture, Verdict
from polytutor.checking.written import Written

if TYPE_CHECKING:
    from polytutor.checking.exercise import Exercise, Misconception, Option

__all__ = [
    "Choice",
    "Exercise",
    "Expression",
    "Form",
    "Formula",
    "Function",
    "Key",
    "Misconception",
    "Mistake",
    "Number",
    "Numbers",
    "Option",
    "Picture",
    "Plot",
    "Range",
    "Verdict",
    "Written",
]


def __getattr__(name: str) -> Any:
    """What authors use is loaded on first use, since judging an answer needs none of it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from polytutor.checking import exercise

    return getattr(exercise, name)
