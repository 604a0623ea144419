"""Running an exercise's own code, with the modules that a notebook has imported."""

from collections.abc import Mapping
from functools import lru_cache
from importlib import import_module
from types import CodeType
from typing import Any

_MODULES = {
    "plt": "matplotlib.pyplot",
    "np": "numpy",
    "pd": "pandas",
    "sp": "sympy",
    "pt": "polytutor",
}
PRELUDE = "\n".join(f"import {module} as {alias}" for alias, module in _MODULES.items())


def run_source(source: str, names: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The variables left by an exercise's own code (never a student's), run as in a notebook."""
    namespace = dict(names or {})
    namespace |= {a: import_module(m) for a, m in _MODULES.items() if f"{a}." in source}
    exec(_compiled(source), namespace)
    return namespace


@lru_cache(maxsize=1024)
def _compiled(source: str) -> CodeType:
    return compile(source, "<exercise>", "exec")
