"""A solution function's body, as the code that a student would have written."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from functools import cache
from typing import Any

from polytutor.errors import InputError


@cache
def listing(solution: Callable[..., Any]) -> tuple[str, str]:
    """The blank and the worked source of an answer; `return` becomes an assignment to its name.

    Where the solution defines and returns a function of its own name, the blank is its heading.
    """
    name = solution.__name__
    source = textwrap.dedent(inspect.getsource(solution))
    tree = ast.parse(source).body[0]
    assert isinstance(tree, ast.FunctionDef)
    *steps, last = tree.body
    if not isinstance(last, ast.Return) or last.value is None:
        raise InputError(f"The solution `{name}` must end by returning the answer.")

    lines = source.splitlines()
    stub = f"{name} = ..."
    if ast.unparse(last.value) == name:
        del lines[last.lineno - 1 :]
    else:
        lines[last.lineno - 1] = lines[last.lineno - 1].replace("return ", f"{name} = ", 1)
    for step in reversed(steps):
        if isinstance(step, ast.FunctionDef):
            # Annotations are dropped: they name types that a notebook has not imported.
            heading = f"def {step.name}({', '.join(arg.arg for arg in step.args.args)}):"
            lines[step.lineno - 1 : step.body[0].lineno - 1] = [" " * step.col_offset + heading]
            if step.name == name:
                stub = f"{heading}\n    return ..."
    first = tree.body[0]
    start = first.end_lineno if ast.get_docstring(tree) else first.lineno - 1
    return stub, textwrap.dedent("\n".join(lines[start:])).strip()
