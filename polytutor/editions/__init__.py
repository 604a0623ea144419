"""Notebooks made from lessons; the same lessons and seed always give the same notebook."""
