"""Long columns, worked through a block of rows at a time."""

from collections.abc import Iterable
from functools import reduce
from operator import add

import numpy as np

# A block's temporary arrays stay in the processor's cache. Its products are also too short for
# BLAS to share between threads, which on a busy machine spend most of their time waiting.
BLOCK = 4096


def blocks(stop: int, start: int = 0) -> list[slice]:
    """Slices that cover the rows from `start` to `stop`.

    >>> blocks(5000)
    [slice(0, 4096, None), slice(4096, 5000, None)]
    """
    return [slice(first, min(first + BLOCK, stop)) for first in range(start, stop, BLOCK)]


def total(arrays: Iterable[np.ndarray]) -> np.ndarray:
    """The sum of the blocks' results. Unlike `sum`, it takes no time if there is only one."""
    return reduce(add, arrays)
