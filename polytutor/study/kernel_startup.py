"""Run by each kernel of `polytutor start`, so that a cell run too early gets advice."""

from polytutor.study.errors import explain_errors

explain_errors()
