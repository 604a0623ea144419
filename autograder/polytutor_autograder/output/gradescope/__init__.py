"""Grading on Gradescope: `bundle` writes the autograder zip, and `run` is what it runs."""
