"""A self-grading workbook on polynomial features and polynomial regression.

The public names are listed in `__init__.pyi`, and each is loaded on first use.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
