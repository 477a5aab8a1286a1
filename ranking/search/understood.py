"""What was read into a query, as replies and search records show it."""

from datetime import date, datetime, timedelta

from pydantic import BaseModel, ConfigDict, Field


class Understood(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)

    since: datetime | None = Field(default=None, description="The start of the period that the query names.")
    until: datetime | None = Field(default=None, description="Its end, which is exclusive.")
    latest: bool = Field(default=False, description="The query asks for the newest.")
    corrections: dict[str, str] = Field(default_factory=dict, description="Each word as typed, and as it was searched.")

    def in_words(self) -> list[str]:
        """One phrase for each reading, such as "1 to 30 November 2026". Empty if the query was searched as typed."""
        period = [self.period_in_words()] if self.since or self.until else []
        latest = ["the latest"] if self.latest else []
        return [*period, *latest, *(f"“{meant}” for “{typed}”" for typed, meant in self.corrections.items())]

    def period_in_words(self) -> str:
        """In the asker's time zone, which `since` and `until` carry."""
        first = self.since and self.since.date()
        last = self.until and (self.until - timedelta(microseconds=1)).date()
        if first and last:
            return _day(last) if first == last else f"{_day(first, leave_out_of=last)} to {_day(last)}"
        return f"since {_day(first)}" if first else f"until {_day(last)}" if last else ""


def _day(day: date, leave_out_of: date | None = None) -> str:
    """Writes a day, without the year and month that it shares with `leave_out_of`."""
    if leave_out_of and leave_out_of.year == day.year:
        return f"{day.day}" if leave_out_of.month == day.month else f"{day.day} {day:%B}"
    return f"{day.day} {day:%B} {day.year}"
