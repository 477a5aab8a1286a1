from datetime import UTC, datetime

import pytest

from memories.importing.dates import DateReader
from memories.importing.rows import BadValue


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-28T14:30:00Z",
        "2024-03-28t14:30:00z",
        " 2024-03-28 14:30 ",
        "2024-03-28T20:00:00+0530",
        "2024-03-28 14:30:00 UTC",
        "2024/03/28 14:30",
        "28.03.2024 14:30",
        "28/03/24 14:30",
        "3/28/2024 2:30 PM",
        "28 March 2024 14:30",
        "28-Mar-24 14:30",
        "March 28th, 2024 at 2:30pm",
        "Thu, 28 Mar 2024 14:30:00 GMT",
        "Thu Mar 28 2024 15:30:00 GMT+0100 (Central European Standard Time)",
        "２０２４-０３-２８T14:30:00",
        "202403281430",
        20240328143000,
        "20240328-1430",
        "28/Mar/24 2:30 PM",
        "2024年3月28日 14:30",
        1711636200,
        1711636200000,
        "1711636200.0",
    ],
)
def test_every_spelling_of_a_moment_is_that_moment(spelling):
    assert DateReader().read(spelling) == datetime(2024, 3, 28, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("March 2024", "lacks a day"),
        ("28 March", "lacks a day"),
        ("14:30", "lacks a day"),
        ("45379", "bare number"),
        ("2024-03-28 14:30 CST", "time zone CST"),
        ("2024-02-30", "cannot be read"),
        ("2024-28-03", "cannot be read"),
        ("last week", "cannot be read"),
        ("0001-01-01T00:00:00+05:00", "cannot be read"),
        (True, "cannot be read"),
        (float("inf"), "cannot be read"),
    ],
)
def test_an_incomplete_or_impossible_date_is_refused_and_never_filled_in(spelling, cause):
    with pytest.raises(BadValue, match=cause):
        DateReader().read(spelling)


def test_a_chosen_order_is_kept_even_for_a_date_that_only_fits_the_other():
    dates = DateReader("month-first")
    assert dates.read("03/04/2024") == datetime(2024, 3, 4, tzinfo=UTC)
    with pytest.raises(BadValue, match="no month 28"):
        dates.read("28/03/2024")
