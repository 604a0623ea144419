"""The class report: `summary` does the counting, and `page` the drawing."""
