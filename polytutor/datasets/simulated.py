"""Simulated feeding trials. They are made here so that no exercise has to show its true curve."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

# The legacy generator is used because numpy promises never to change its numbers.


def seedlings(number: int) -> pd.DataFrame:
    """Trial number `number`: 60 seedlings on two feeds, each measured once, in weeks 1 to 10."""
    import numpy as np
    import pandas as pd

    trial = pd.DataFrame({"week": np.repeat(np.arange(1, 11), 6), "feed": ["old", "new"] * 30})
    noise = np.random.RandomState(number).normal(0, 1, 60)
    return trial.assign(height=_mean_height(trial, boost=1.3) + noise)


def followed_seedlings(number: int, boost: float = 1.3) -> pd.DataFrame:
    """Trial number `number`: 12 plants on two feeds, each measured every week for 10 weeks.

    Plants differ in vigor. The new feed multiplies height by `boost`, so at 1 it does nothing.
    """
    import numpy as np
    import pandas as pd

    random, plant = np.random.RandomState(number), np.repeat(np.arange(12), 10)
    feed, week = np.where(plant < 6, "old", "new"), np.tile(np.arange(1, 11), 12)
    trial = pd.DataFrame({"plant": plant + 1, "feed": feed, "week": week})
    vigor = random.normal(1, 0.12, 12)[plant]
    return trial.assign(height=vigor * _mean_height(trial, boost) + random.normal(0, 0.5, 120))


def _mean_height(trial: pd.DataFrame, boost: float) -> np.ndarray:
    growth = 3 + 4 * trial["week"] - 0.2 * trial["week"] ** 2
    return growth.where(trial["feed"] == "old", growth * boost).to_numpy()
