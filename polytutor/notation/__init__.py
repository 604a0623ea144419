"""One grammar for typed numbers, algebra and R formulas."""

from .limits import Unreadable
from .parser import parse_formula

__all__ = ["Unreadable", "parse_formula"]
