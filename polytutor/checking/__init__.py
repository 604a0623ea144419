"""Keys that recognise a right answer in any spelling, and name the mistake in a wrong one."""

from .choice import Choice
from .expression import Expression
from .formula import Formula
from .function import Function
from .key import Form, Key, Mistake
from .numeric import Number, Numbers, Range
from .plot import Plot
from .verdict import Picture, Verdict
from .written import Written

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
