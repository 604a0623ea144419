"""When work was handed in, as far as the LMS says; what it leaves open is said, never guessed."""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from dateutil import parser

from polytutor_autograder.course.dates import read_zone, to_utc
from polytutor_autograder.importing.lms.base import HandIn

# A month in words or the year first, since 01/10/2026 is two different days.
_PLAIN_DATE = re.compile(r"([A-Za-z]{3}.*\d{4}|\d{4}-\d\d-\d\d).*\d:\d\d")


def hand_in_time(
    hand_in: HandIn, listed: str, zone: tzinfo | None
) -> tuple[str | None, str | None]:
    """The time in UTC if it is certain, or else whatever the clock said; `listed` is a sheet's."""
    time = hand_in.time or _read_clock(listed)
    if time is None:
        return None, listed or None
    if time.tzinfo is None:
        try:
            time = to_utc(time, zone or read_zone(hand_in.zone))
        except ValueError:  # no zone, one that names two, or the hour when the clocks change
            return None, str(time)
    return str(time.astimezone(UTC).replace(tzinfo=None)), None


def _read_clock(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if _PLAIN_DATE.search(text):
            return parser.parse(text, ignoretz=True)
    return None
