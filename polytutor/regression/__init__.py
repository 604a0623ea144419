"""Least squares, generalised linear models, intervals and the choice of degree."""
