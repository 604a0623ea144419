"""Reading dates, times and zones; whatever could mean two instants is refused.

`read_deadline` takes what an instructor types, `read_clock` what an LMS writes, and
`read_timestamp` what nbgrader does. dateutil parses the words and numbers, but not the zone:
it takes EDT or a typo for UTC.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from pathlib import Path, PurePath
from zoneinfo import ZoneInfo, available_timezones

from polytutor.errors import InputError

EXAMPLE = '"2027-03-05 23:59 America/New_York"'

# Spellings in a deadline that dateutil does not read, and what each is first rewritten as.
_RESPELLINGS = {
    "−": "-",
    r"\b(due|by)\b": "",
    r"\s+": " ",
    r"\b(tue|thu|wed)(s|rs?)\b": r"\1",
    r"\b(12 ?)?noon\b": "12:00",
    r"([ap])\.m\b\.?": r"\1m",
    r"(?<![\d.])(\d\d?)\.(\d\d ?[ap]m)": r"\1:\2",
}
# Each abbreviation's hours from UTC, under a place that keeps it for all or part of the year.
_PLACES = {
    "America/New_York": {"EST": -5, "EDT": -4},
    "America/Chicago": {"CDT": -5},
    "America/Denver": {"MST": -7, "MDT": -6},
    "America/Los_Angeles": {"PST": -8, "PDT": -7},
    "America/Anchorage": {"AKST": -9, "AKDT": -8},
    "Pacific/Honolulu": {"HST": -10},
    "Europe/Lisbon": {"WET": 0, "WEST": 1},
    "Europe/Paris": {"CET": 1, "CEST": 2},
    "Europe/Athens": {"EET": 2, "EEST": 3},
    "Africa/Lagos": {"WAT": 1},
    "Africa/Johannesburg": {"SAST": 2},
    "Africa/Nairobi": {"EAT": 3},
    "Asia/Hong_Kong": {"HKT": 8},
    "Asia/Singapore": {"SGT": 8},
    "Asia/Tokyo": {"JST": 9},
    "Asia/Seoul": {"KST": 9},
    "Australia/Perth": {"AWST": 8},
    "Australia/Sydney": {"AEST": 10, "AEDT": 11},
    "Pacific/Auckland": {"NZST": 12, "NZDT": 13},
    "Etc/GMT+12": {"AOE": -12},
}
_HOMES = {short: place for place, shorts in _PLACES.items() for short in shorts}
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
_DAY_OR_MONTH_FIRST = re.compile(r"(?<![\d/.-])(\d\d?)[/. -]+(\d\d?)[/. -]+\d{4}")
# A month in words or the year first, since 01/10/2026 is two different days.
_PLAIN_DATE = re.compile(r"([A-Za-z]{3}.*\d{4}|\d{4}-\d\d-\d\d).*\d:\d\d")
_TIMESTAMP = re.compile(r"\s*(\d{4}-\d\d-\d\d[T ][\d:.]+)(.*)", re.DOTALL)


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
    if home := _HOMES.get(text.upper()):
        return timezone(timedelta(hours=_PLACES[home][text.upper()]), text.upper())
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
    if home := _HOMES.get(str(zone)):
        # People write EST all year, and in summer most of them mean an hour earlier than it says.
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
    return _HOMES.get(str(moment.tzinfo), "")


def read_deadline(text: str) -> datetime:
    """Read a date, a time and a zone, and return that time in that zone.

    >>> read_deadline("Fri 5 March 2027 at 11:59 pm EST").astimezone(UTC).isoformat()
    '2027-03-06T04:59:00+00:00'
    """
    plain = text
    for pattern, replacement in _RESPELLINGS.items():
        plain = re.sub(pattern, replacement, plain, flags=re.IGNORECASE).strip()
    if re.search(r"(?i)midnight|(?<![\d:])(24:00|12(:00)? ?am)", plain):
        raise InputError(
            f"In {text!r}, midnight could start the day or end it. Write 23:59 or 00:00."
        )
    time = _TIME.search(plain)
    if not time:
        raise InputError(f"{text!r} has no time of day. Write it as in {EXAMPLE}.")
    before, after = plain[: time.start()].removesuffix("T"), plain[time.end() :]
    date, zone_text = (before, after) if before else _date_and_zone(after)
    clock = _checked_clock(date, time[0], text)
    if not zone_text.strip():
        raise InputError(f"{text!r} has no time zone. Add one, as in {EXAMPLE}.")
    zone = read_zone(zone_text)
    return to_utc(clock, zone).astimezone(zone)


def _date_and_zone(rest: str) -> tuple[str, str]:
    """Tell the date from the zone when the time came first, as in "5pm ET on 5 March 2027"."""
    from dateutil import parser  # slow to load, and most commands read no date

    names, words = parser.parserinfo(), rest.replace(",", " ").split()
    date = [
        w for w in words if re.match(r"\d|on$", w) or names.month(w) or names.weekday(w) is not None
    ]
    return " ".join(date), " ".join(word for word in words if word not in date)


def _checked_clock(date: str, time: str, text: str) -> datetime:
    """The date and time that these parts of a deadline's `text` give, if nothing is in doubt."""
    from dateutil import parser

    names, words = parser.parserinfo(), re.findall(r"[A-Za-z]+", date)
    order = _DAY_OR_MONTH_FIRST.search(date)
    if order and int(order[1]) != int(order[2]) and max(int(order[1]), int(order[2])) <= 12:
        raise InputError(
            f"In {text!r}, either number could be the month. Name the month, or write {EXAMPLE}."
        )
    if len(re.findall(r"\d+", date)) + any(map(names.month, words)) > 3:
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
        if names.weekday(word) not in (None, clock.weekday()):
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


def read_clock(text: str) -> datetime | None:
    """A date and time as an LMS writes it in English, with no zone; None if it is open to doubt."""
    if _PLAIN_DATE.search(text):
        from dateutil import parser

        with suppress(ValueError, OverflowError):
            return parser.parse(text, ignoretz=True)
    return None


def utc_text(clock: str, zone: str | None) -> str | None:
    """An LMS's time in UTC; None if it or its zone is in doubt, or the clocks were changing.

    >>> utc_text("Oct 1, 2026 2:22 PM", "EDT"), utc_text("Oct 1, 2026 2:22 PM", "CST")
    ('2026-10-01 18:22:00', None)
    """
    with suppress(ValueError):
        if zone and (time := read_clock(clock)):
            return str(to_utc(time, read_zone(zone)).replace(tzinfo=None))
    return None


def read_utc(text: str) -> datetime:
    """A time as the ledger and nbgrader's gradebook keep it: in UTC, without saying so."""
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def read_timestamp(file: Path, shown: PurePath) -> datetime:
    """The time in one of nbgrader's timestamp files, which is UTC unless it says otherwise."""
    try:
        parts = _TIMESTAMP.fullmatch(file.read_text(encoding="utf-8-sig"))
        clock, zone = (parts[1], parts[2].strip()) if parts else ("", "")
        return to_utc(datetime.fromisoformat(clock), read_zone(zone) if zone else UTC)
    except ValueError:
        raise InputError(
            f"{shown} does not hold a time such as 2026-10-01 14:22:05 UTC. "
            "Correct it or remove it."
        ) from None
