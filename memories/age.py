from datetime import UTC, date, datetime


def age_days(since: datetime, today: date) -> int:
    """Counts whole UTC calendar days, never negative."""
    return max(0, (today - since.astimezone(UTC).date()).days)
