"""Grading: read a submission, rebuild it, run it in the sandbox, judge it and record the marks."""
