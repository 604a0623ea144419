"""Exact polynomials, their features and ranges, and the columns of R formulas."""
