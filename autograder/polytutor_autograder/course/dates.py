"""Dates, times and zones as people write them; whatever could mean two instants is refused."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from polytutor.errors import InputError

EXAMPLE = '"2027-03-05 23:59 America/New_York"'

# Each abbreviation's hours from UTC, and a place that keeps it for part of the year or all of it.
_ABBREVIATIONS = {
    "EST": (-5, "America/New_York"),
    "EDT": (-4, "America/New_York"),
    "CDT": (-5, "America/Chicago"),
    "MST": (-7, "America/Denver"),
    "MDT": (-6, "America/Denver"),
    "PST": (-8, "America/Los_Angeles"),
    "PDT": (-7, "America/Los_Angeles"),
    "AKST": (-9, "America/Anchorage"),
    "AKDT": (-8, "America/Anchorage"),
    "HST": (-10, "Pacific/Honolulu"),
    "WET": (0, "Europe/Lisbon"),
    "WEST": (1, "Europe/Lisbon"),
    "CET": (1, "Europe/Paris"),
    "CEST": (2, "Europe/Paris"),
    "EET": (2, "Europe/Athens"),
    "EEST": (3, "Europe/Athens"),
    "WAT": (1, "Africa/Lagos"),
    "SAST": (2, "Africa/Johannesburg"),
    "EAT": (3, "Africa/Nairobi"),
    "HKT": (8, "Asia/Hong_Kong"),
    "SGT": (8, "Asia/Singapore"),
    "JST": (9, "Asia/Tokyo"),
    "KST": (9, "Asia/Seoul"),
    "AWST": (8, "Australia/Perth"),
    "AEST": (10, "Australia/Sydney"),
    "AEDT": (11, "Australia/Sydney"),
    "NZST": (12, "Pacific/Auckland"),
    "NZDT": (13, "Pacific/Auckland"),
    "AOE": (-12, "Etc/GMT+12"),
}
_AMBIGUOUS = {
    "CST": "America/Chicago or Asia/Shanghai",
    "IST": "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
    "BST": "Europe/London or Asia/Dhaka",
    "AST": "America/Halifax or Asia/Riyadh",
}
_US_ZONES = {"et": "eastern", "ct": "central", "mt": "mountain", "pt": "pacific"}
_US_TIME = re.compile(rf"({'|'.join(_US_ZONES.values())}) (standard|daylight) time", re.IGNORECASE)
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])([01]?\d)(?::?([0-5]\d))?", re.IGNORECASE)
_TIME = re.compile(
    r"(?<![\d:+-])(?:\d\d?[:h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?|\d\d? ?[ap]m\b)", re.IGNORECASE
)
_WORDS = parser.parserinfo()
_DAY_OR_MONTH_FIRST = re.compile(r"(?<![\d/.-])(\d\d?)[/. -]+(\d\d?)[/. -]+\d{4}")


def read_zone(text: str) -> tzinfo:
    """Read a zone's name or city, an offset from UTC, or an abbreviation with only one meaning.

    >>> read_zone("new york").key, str(read_zone("-0400"))
    ('America/New_York', 'UTC-04:00')
    """
    text = text.replace("−", "-").strip(" (),[]")
    if spelt := _US_TIME.fullmatch(text):
        text = f"{spelt[1][0]}{spelt[2][0]}T".upper()
    if text.upper() in ("UTC", "GMT", "Z"):
        return UTC
    if offset := _OFFSET.fullmatch(text):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        if size <= timedelta(hours=14):
            return timezone(-size if offset[1] == "-" else size)
    if text.upper() in _AMBIGUOUS:
        raise InputError(
            f"{text} names more than one time zone. Write {_AMBIGUOUS[text.upper()]}, "
            "or an offset such as -0600."
        )
    if text.upper() in _ABBREVIATIONS:
        return timezone(timedelta(hours=_ABBREVIATIONS[text.upper()][0]), text.upper())
    name = text.lower().removesuffix(" time").replace(" ", "_")
    if zone := _zone_names().get(_US_ZONES.get(name, name)):
        return ZoneInfo(zone)
    raise InputError(
        f"{text!r} is no time zone that I know. Write a name such as America/New_York, "
        "or an offset such as -0400."
    )


@cache
def _zone_names() -> dict[str, str]:
    """Zones by their name in lower case, and by their city where only one zone has it."""
    zones = [zone for zone in available_timezones() if "/" in zone]
    cities: dict[str, list[str]] = {}
    for zone in zones:
        cities.setdefault(zone.rpartition("/")[2].lower(), []).append(zone)
    names = {city: found[0] for city, found in cities.items() if len(found) == 1}
    names |= {name: f"US/{name.title()}" for name in _US_ZONES.values()}
    return names | {zone.lower(): zone for zone in zones}


def to_utc(clock: datetime, zone: tzinfo) -> datetime:
    """Return the instant at which clocks in `zone` show this time, if there is just one."""
    first, second = (clock.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    when = f"{clock:%Y-%m-%d %H:%M}"
    if first.astimezone(UTC) > second.astimezone(UTC):
        raise InputError(f"In {zone} the clocks skip {when}. Choose a time outside that hour.")
    if first.astimezone(UTC) < second.astimezone(UTC):
        raise InputError(
            f"In {zone} the clocks show {when} twice. "
            f"Write the zone as {first:%z} for the first time or {second:%z} for the second."
        )
    if str(zone) in _ABBREVIATIONS:
        # People write EST all year, and in summer most of them mean an hour earlier than it says.
        home = _ABBREVIATIONS[str(zone)][1]
        there = first.astimezone(ZoneInfo(home))
        if there.utcoffset() != first.utcoffset():
            raise InputError(
                f"On {clock:%Y-%m-%d}, {home} is on {there:%Z} and not {zone}. "
                f"Write {home}, or {first:%z} if you do mean {zone}."
            )
    return first.astimezone(UTC)


def place_of(moment: datetime) -> str:
    """The name of a zone that keeps this time's clocks, or nothing if it has only an offset."""
    if isinstance(moment.tzinfo, ZoneInfo):
        return moment.tzinfo.key
    return _ABBREVIATIONS.get(str(moment.tzinfo), (0, ""))[1]


def read_deadline(text: str) -> datetime:
    """Read a date, a time and a zone, and return that time in that zone.

    >>> read_deadline("Fri 5 March 2027 at 11:59 pm EST").astimezone(UTC).isoformat()
    '2027-03-06T04:59:00+00:00'
    """
    plain = " ".join(re.sub(r"(?i)\b(due|by)\b", "", text).replace("−", "-").split())
    plain = re.sub(r"(?i)\b(tue|thu|wed)(s|rs?)\b", r"\1", plain)
    plain = re.sub(r"(?i)([ap])\.m\b\.?", r"\1m", re.sub(r"(?i)\b(12 ?)?noon\b", "12:00", plain))
    plain = re.sub(r"(?i)(?<![\d.])(\d\d?)\.(\d\d ?[ap]m)", r"\1:\2", plain)
    if re.search(r"(?i)midnight|(?<![\d:])(24:00|12(:00)? ?am)", plain):
        raise InputError(
            f"In {text!r}, midnight could start the day or end it. Write 23:59 or 00:00."
        )
    time = _TIME.search(plain)
    if not time:
        raise InputError(f"{text!r} has no time of day. Write it as in {EXAMPLE}.")
    before, after = plain[: time.start()].removesuffix("T"), plain[time.end() :]
    date, zone_text = (before, after) if before else _split_after_time(after)
    clock = _read_clock(date, time[0], text)
    if not zone_text.strip():
        raise InputError(f"{text!r} has no time zone. Add one, as in {EXAMPLE}.")
    zone = read_zone(zone_text)
    return to_utc(clock, zone).astimezone(zone)


def _split_after_time(rest: str) -> tuple[str, str]:
    """Tell the date from the zone when the time came first, as in "5pm ET on 5 March 2027"."""
    words = rest.replace(",", " ").split()
    dated = [
        word[0].isdigit() or _WORDS.month(word) or _WORDS.weekday(word) is not None or word == "on"
        for word in words
    ]
    date = [word for word, is_date in zip(words, dated, strict=True) if is_date]
    return " ".join(date), " ".join(word for word in words if word not in date)


def _read_clock(date: str, time: str, text: str) -> datetime:
    words = re.findall(r"[A-Za-z]+", date)
    order = _DAY_OR_MONTH_FIRST.search(date)
    if order and int(order[1]) != int(order[2]) and max(int(order[1]), int(order[2])) <= 12:
        raise InputError(
            f"In {text!r}, either number could be the month. Name the month, or write {EXAMPLE}."
        )
    if len(re.findall(r"\d+", date)) + any(map(_WORDS.month, words)) > 3:
        raise InputError(f"{text!r} has a number too many. Write it as in {EXAMPLE}.")
    try:
        # Whatever the text leaves out comes from the default, so two defaults show it up.
        clock, other = (
            parser.parse(f"{date} {time}", default=default, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        raise InputError(f"{text!r} is no date and time. Write it as in {EXAMPLE}.") from None
    if clock != other or str(clock.year) not in date or not 1970 < clock.year < 3000:
        raise InputError(f"{text!r} needs a day, a month and a four-digit year, as in {EXAMPLE}.")
    for word in words:
        if _WORDS.weekday(word) not in (None, clock.weekday()):
            raise InputError(f"{clock:%Y-%m-%d} is a {clock:%A}, but {text!r} says {word}.")
    return clock


def deadline_text(deadline: datetime) -> str:
    """Write a deadline out so that it cannot be misread.

    >>> deadline_text(read_deadline("2027-03-05 23:59 ET"))
    'Friday 5 March 2027, 23:59 (11:59 pm) US/Eastern, which is 2027-03-06 04:59 UTC'
    """
    twelve = f"{deadline.hour % 12 or 12}:{deadline:%M} {'am' if deadline.hour < 12 else 'pm'}"
    local = f"{deadline:%A} {deadline.day} {deadline:%B %Y, %H:%M} ({twelve}) {deadline.tzinfo}"
    if deadline.tzinfo is UTC:
        return local
    return f"{local}, which is {deadline.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
