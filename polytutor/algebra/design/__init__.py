"""The columns that an R formula makes, by R's rules and with no R installed."""

from polytutor.algebra.design.matrix import Design, backticked, columns_used, design, model_matrix

__all__ = ["Design", "backticked", "columns_used", "design", "model_matrix"]
