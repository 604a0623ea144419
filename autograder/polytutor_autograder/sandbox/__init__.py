"""Runs a student's cells in isolation, and hands back only plain data.

The modules here run in the grader; those in `inside/` run in the processes that it starts.
"""

from .isolation import IsolationError, isolation_problem
from .runner import Runner
from .steps import Limits, Step, StepResult

__all__ = ["IsolationError", "Limits", "Runner", "Step", "StepResult", "isolation_problem"]
