"""One grammar for typed numbers, algebra and R formulas."""

from polytutor.notation.limits import Unreadable
from polytutor.notation.parser import parse_formula

__all__ = ["Unreadable", "parse_formula"]
