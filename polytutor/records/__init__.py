"""Answers saved in a notebook's outputs, with what is needed to tell that they are up to date.

The student's kernel writes them and the grader reads them, so both sides share this package.
"""
