"""Long columns, worked through a block of rows at a time."""

from collections.abc import Iterable
from functools import reduce
from operator import add

import numpy as np

# A block's temporary arrays stay in the processor's cache. Its products are also too short for
# BLAS to share between threads, which on a busy machine spend most of their time waiting.
BLOCK = 4096
# Fewer and longer blocks save time, where their temporary arrays are as nothing to the column.
LONG_BLOCK, LONG_COLUMN = 6144, 200_000


def blocks(stop: int, start: int = 0) -> list[slice]:
    """Slices that cover the rows from `start` to `stop`.

    >>> blocks(5000)
    [slice(0, 4096, None), slice(4096, 5000, None)]
    """
    size = BLOCK if stop - start < LONG_COLUMN else LONG_BLOCK
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]


def total(arrays: Iterable[np.ndarray]) -> np.ndarray:
    """The sum of the blocks' results. Unlike `sum`, it takes no time if there is only one."""
    return reduce(add, arrays)
