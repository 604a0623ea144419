"""Plain advice after the Python errors that beginners make, shown below the traceback."""

import re
from traceback import walk_tb
from types import TracebackType
from typing import Any

from polytutor.checking.function import STAR_ADVICE
from polytutor.errors import InputError
from polytutor.live import current_shell
from polytutor.study.feedback import CARET_ADVICE, show

_SET_UP = (
    "The set-up cell has not run yet. Go to the cell of imports at the top, and press "
    "Shift+Enter. After reopening a notebook, *Run > Run All Cells* catches up with everything."
)
_UNKNOWN_NAME = (
    "Python does not know that name. Check its spelling, put `*` between things that are "
    "multiplied, and run any earlier cell that sets it. An answer in words needs quotes."
)
_FORMULA = 'An R formula is not Python, so it goes in quotes: `"response ~ terms"`.'
_TYPESET = (
    "That holds a typeset sign, perhaps from pasting. Retype it with the keyboard's own "
    '`-`, `*`, `**` and `"`, or put the whole answer in quotes.'
)
_NOT_PYTHON = (
    "Python cannot read that line. Remove any `...`, pair up brackets and quotes, and put commas "
    "between the entries of a list. An answer with words or units goes in quotes."
)
# The first row whose patterns are found in the error and in the code gives the advice.
_ADVICE = [
    (r"NameError: name '(np|pd|plt|sp|pt|wb|paper)'", "", _SET_UP),
    ("NameError", r"(?m)=[ \[(]*[A-Fa-f]\b.*# in quotes", 'A letter needs quotes: `"A"`.'),
    ("NameError", "", _UNKNOWN_NAME),
    (r"TypeError.*(for \^|xor)", "", CARET_ADVICE),
    ("TypeError.*'list' object is not callable", "", "A list takes square brackets: `g[0]`."),
    ("TypeError.*not callable|SyntaxError: invalid decimal literal", "", STAR_ADVICE),
    (
        r"TypeError.*(pow\(\): 'list'|for -: 'list'|multiply sequence)",
        "",
        "A list does no arithmetic. Make it an array first: `np.array([1, 2, 3])`.",
    ),
    # sympy's own error need not name the operator.
    ("TypeError", r"(?m)^[^#\n]*[\w)] *\^", CARET_ADVICE),
    ("TypeError.*'ellipsis'", "", "A `...` is still there. Replace it with your answer."),
    (
        "AttributeError: 'tuple'",
        r"subplots\(",
        "`plt.subplots()` gives two things, so name both: `fig, ax = plt.subplots()`.",
    ),
    ("IndentationError", "", "Indent a function's body by four spaces, and other lines by none."),
    ("SyntaxError: invalid character", "", _TYPESET),
    ("SyntaxError", r"""(?m)^[^'"#\n]*\w *~""", _FORMULA),
    ("SyntaxError", "", _NOT_PYTHON),
]


def advice_for(error: BaseException, code: str) -> str:
    """What to do about an error in this code, or "" if it is none of the usual ones.

    >>> advice_for(NameError("name 'C' is not defined"), "claim = C  # in quotes")
    'A letter needs quotes: `"A"`.'
    """
    report = f"{type(error).__name__}: {error}"
    fitting = (
        advice
        for in_error, in_code, advice in _ADVICE
        if re.match(in_error, report) and re.search(in_code, code)
    )
    return next(fitting, "")


def explain_errors() -> None:
    """From now on, keep a cell's error short, and follow it with any advice that there is."""
    shell = current_shell()
    if shell and _explain not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _explain)
        shell.set_custom_exc((InputError,), _show_briefly)


def _show_briefly(shell: Any, kind: type, error: Exception, trace: Any, **options: Any) -> None:
    """Show only the student's own lines above an error in which polytutor refuses their input."""
    in_library = [
        frame.f_globals.get("__name__", "").startswith("polytutor.") for frame, _ in walk_tb(trace)
    ]
    if in_library[-1]:
        last: TracebackType = trace
        for _ in range(in_library.index(True) - 1):
            last = last.tb_next or last
        last.tb_next = error.__cause__ = None  # which also hides the error's context
    shell.showtraceback((kind, error, trace), **options)


def _explain(result: Any) -> None:
    error = result and (result.error_before_exec or result.error_in_exec)
    if error and (advice := advice_for(error, result.info.raw_cell)):
        show(advice)
