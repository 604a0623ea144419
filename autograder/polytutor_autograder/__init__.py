"""Assigning and grading polytutor lessons in an nbgrader course."""
