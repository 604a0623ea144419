"""A mistake's name, which reports count and store, in the words that a student is shown."""

import re
import tomllib
from functools import cache
from importlib.resources import files

TOGETHER = "+"  # joins the names of two slips made in one answer


def in_words(name: str) -> str:
    """The mistake as a short phrase in plain text; a name we do not know is spelled out.

    >>> in_words("intercept-dropped+minus-dropped")
    'Left out the intercept, and lost a minus sign'
    >>> in_words("speed-in-mph")
    'Speed in mph'
    """
    phrases = (_phrases().get(each) or re.sub("[-_]", " ", each) for each in name.split(TOGETHER))
    words = ", and ".join(phrases).strip()
    return words[:1].upper() + words[1:]


@cache
def _phrases() -> dict[str, str]:
    return tomllib.loads(files(__package__).joinpath("mistake_names.toml").read_text("utf-8"))
