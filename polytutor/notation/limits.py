"""How much typed text may ask for, and the error for text that cannot be read."""

from polytutor.errors import InputError

MAX_LENGTH = 2000  # characters in one number, expression or formula
MAX_NESTING = 20  # brackets within brackets
MAX_DEPTH = 120  # operations within operations; a sum of n terms is n deep
MAX_DIGITS = 500  # digits in a number, typed or computed
MAX_DEGREE = 30  # power of a symbol
MAX_TERMS = 300  # terms of a formula once its operators are applied
MAX_STEPS = 3000  # products and sums of terms in multiplying an expression out
MAX_VALUES = 20_000  # numbers in one list or table
MAX_TEXT = 500_000  # characters in a list of plain numbers, or in a written answer

TOO_LONG = f"That is too long to read: keep it within {MAX_LENGTH:,} characters."
TOO_MANY = f"That is too many numbers: the limit is {MAX_VALUES:,}."


class Unreadable(InputError):
    """An answer or a formula that cannot be read; the message says what to type."""

    def __init__(self, message: str, seen: str = "") -> None:
        super().__init__(message)
        self.seen = seen  # the student's own words, which are kept out of the message


def check_size(text: str) -> None:
    """Refuse text that is too long or too deeply bracketed, before any work is done on it."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(TOO_LONG)
    depth = 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if depth > MAX_NESTING:
            raise Unreadable(f"Brackets can be nested at most {MAX_NESTING} deep. Use fewer.")
