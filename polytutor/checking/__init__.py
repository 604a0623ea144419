"""Keys that recognise a right answer in any spelling, and name the mistake in a wrong one."""

from .choice import Choice
from .key import Form, Key, Mistake
from .numeric import Number, Numbers, Range
from .verdict import Picture, Verdict
from .written import Written

__all__ = [
    "Choice",
    "Form",
    "Key",
    "Mistake",
    "Number",
    "Numbers",
    "Picture",
    "Range",
    "Verdict",
    "Written",
]
