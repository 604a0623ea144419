"""Figures with sliders, listed in `__init__.pyi`. With no arguments each shows a stock example."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
