from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytutor_autograder.course.dates import deadline_text, read_deadline


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2027-03-05 23:59 America/New_York", "2027-03-06 04:59"),
        ("2027-07-05 23:59 america/new_york", "2027-07-06 03:59"),
        ("2026-10-01 23:59:00 -0400", "2026-10-02 03:59"),
        ("2026-10-01T23:59:00-04:00", "2026-10-02 03:59"),
        ("2026-10-01 23:59 −04:00", "2026-10-02 03:59"),
        ("2026-10-01T23:59Z", "2026-10-01 23:59"),
        ("2026-10-01 23:59 EDT", "2026-10-02 03:59"),
        ("2027-03-04 17:00 UTC+5:30", "2027-03-04 11:30"),
        ("2027-03-04 17:00 GMT-5", "2027-03-04 22:00"),
        ("Friday, March 5th, 2027 at 11:59 p.m. (ET)", "2027-03-06 04:59"),
        ("Mar 5 2027 11:59PM Pacific Time", "2027-03-06 07:59"),
        ("5 March 2027 5pm London", "2027-03-05 17:00"),
        ("5pm CET on Fri 5 March 2027", "2027-03-05 16:00"),
        ("11:59 pm, 5 March 2027, New York", "2027-03-06 04:59"),
        ("5 March 2027 5.10pm UTC", "2027-03-05 17:10"),
        ("5 March 2027 noon Asia/Tokyo", "2027-03-05 03:00"),
        ("25/03/2027 23h59 Europe/Paris", "2027-03-25 22:59"),
        ("03/25/2027 23:59 pdt", "2027-03-26 06:59"),
        ("04.04.2027 09:00 Berlin", "2027-04-04 07:00"),
        ("2027/03/04 00:00 AoE", "2027-03-04 12:00"),
        ("due Tues 2 March 2027 by 11:59pm Eastern Standard Time", "2027-03-03 04:59"),
        ("Thurs 1 July 2027 5pm Pacific Daylight Time", "2027-07-02 00:00"),
        ("2027-11-07 01:30 EDT", "2027-11-07 05:30"),
        ("2027-11-07 01:30 EST", "2027-11-07 06:30"),
    ],
)
def test_reads_deadlines_as_people_write_them(text, utc):
    assert f"{read_deadline(text).astimezone(UTC):%Y-%m-%d %H:%M}" == utc


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2027 23:59 UTC", "either number could be the month"),
        ("3.4.2027 23:59 UTC", "either number could be the month"),
        ("23:59 UTC 3-4-2027", "either number could be the month"),
        ("03/04/27 23:59 UTC", "four-digit year"),
        ("5 March 23:59 UTC", "four-digit year"),
        ("March 2027 23:59 UTC", "needs a day"),
        ("Friday 5pm UTC", "needs a day"),
        ("2027-03-05", "no time of day"),
        ("2027-03-05 +05:30", "no time of day"),
        ("2027-03-05 23:59", "no time zone"),
        ("2027-03-05 23:59 CST", "more than one time zone"),
        ("2027-03-05 23:59 IST", "more than one time zone"),
        ("2027-03-05 23:59 America/New_Yrok", "no time zone that I know"),
        ("2027-03-05 23:59 +1900", "no time zone that I know"),
        ("2027-03-05 EST 23:59 UTC", "no date and time"),
        ("2027-07-05 23:59 EST", "is on EDT and not EST"),
        ("2027-03-14 02:30 America/New_York", "clocks skip"),
        ("2027-11-07 01:30 America/New_York", "twice"),
        ("2027-03-05 midnight UTC", "start the day or end it"),
        ("2027-03-05 12am UTC", "start the day or end it"),
        ("Monday 5 March 2027 23:59 UTC", "is a Friday"),
        ("2027-02-30 23:59 UTC", "no date and time"),
        ("2027-13-05 23:59 UTC", "no date and time"),
        ("2027-03-05 25:00 UTC", "no date and time"),
        ("5 March 2027 5 10pm UTC", "a number too many"),
        ("", "no time of day"),
    ],
)
def test_refuses_what_is_not_one_instant(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_deadline(text)


def test_prints_both_clocks_and_utc():
    assert deadline_text(read_deadline("2027-03-05 11:59 Europe/Berlin")) == (
        "Friday 5 March 2027, 11:59 (11:59 am) Europe/Berlin, which is 2027-03-05 10:59 UTC"
    )


@given(
    st.integers(0, 5_000_000),
    st.sampled_from(["America/St_Johns", "Asia/Kathmandu", "Australia/Lord_Howe", "Europe/Dublin"]),
    st.sampled_from(["%Y-%m-%d %H:%M %z", "%a %d %B %Y %H:%M UTC%z", "%H:%M %z, %b %d, %Y"]),
)
def test_any_instant_survives_being_written_down(minutes, zone, layout):
    instant = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=minutes)
    assert read_deadline(instant.astimezone(ZoneInfo(zone)).strftime(layout)) == instant


@given(st.lists(st.sampled_from([*"0123/-:., +T", "2027", "23:59", "pm", "May", "Fri", "UTC"])))
def test_any_text_is_read_or_refused(pieces):
    try:
        assert read_deadline("".join(pieces)).utcoffset() is not None
    except ValueError as error:
        assert "\n" not in str(error)
