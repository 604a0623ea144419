"""One grammar for typed numbers, algebra and R formulas."""
