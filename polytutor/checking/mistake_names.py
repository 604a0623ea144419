"""A mistake's name, which reports count and store, in the words that a student is shown."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

TOGETHER = "+"  # joins the names of two slips made in one answer


def in_words(name: str) -> str:
    """The mistake as a short phrase in plain text; a name we do not know is spelled out.

    >>> in_words("intercept-dropped+minus-dropped")
    'Left out the intercept, and lost a minus sign'
    >>> in_words("speed-in-mph")
    'Speed in mph'
    """
    phrases = (
        _listed()["words"].get(each) or re.sub("[-_]", " ", each) for each in name.split(TOGETHER)
    )
    words = ", and ".join(phrases).strip()
    return words[:1].upper() + words[1:]


def is_case_of(particular: str, general: str) -> bool:
    """Whether one mistake is a particular case of another, as losing a slope's 2 loses a factor."""
    return particular == general or particular in _listed()["cases"].get(general, ())


@cache
def _listed() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("mistake_names.toml").read_text("utf-8"))
