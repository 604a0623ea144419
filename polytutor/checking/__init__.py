"""Keys that recognise a right answer in any spelling, and name the mistake in a wrong one."""

from polytutor.checking.choice import Choice
from polytutor.checking.expression import Expression
from polytutor.checking.formula import Formula
from polytutor.checking.function import Function
from polytutor.checking.key import Form, Key, Mistake
from polytutor.checking.numeric import Number, Numbers, Range
from polytutor.checking.plot import Plot
from polytutor.checking.verdict import Picture, Verdict
from polytutor.checking.written import Written

__all__ = [
    "Choice",
    "Expression",
    "Form",
    "Formula",
    "Function",
    "Key",
    "Mistake",
    "Number",
    "Numbers",
    "Picture",
    "Plot",
    "Range",
    "Verdict",
    "Written",
]
