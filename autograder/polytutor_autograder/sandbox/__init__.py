"""Runs a student's cells in isolation, and hands back only plain data.

The modules here run in the grader; those in `inside/` run in the processes that it starts.
"""

from .isolation import IsolationError, isolation_problem
from .journal import Step, StepResult
from .limits import Limits
from .runner import Runner

__all__ = ["IsolationError", "Limits", "Runner", "Step", "StepResult", "isolation_problem"]
