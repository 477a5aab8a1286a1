"""A memory's freshness, in words."""

from dataclasses import dataclass
from datetime import date, datetime

from django.template.defaultfilters import pluralize

from memories.age import age_days
from memories.types import HALF_LIFE_DAYS
from ranking.fade.setting import Setting
from ranking.score import fade_part, freshness


@dataclass(frozen=True, slots=True)
class Freshness:
    value: float
    explanation: str


def freshness_in_words(label: str, fresh_from: datetime, setting: Setting, today: date) -> Freshness:
    age = age_days(fresh_from, today)
    value = freshness(label, age)
    if label in HALF_LIFE_DAYS:
        since = f"Last fresh {age:,} day{pluralize(age)} ago" if age else "Fresh today"
        fact = f"{since}. Its type, {label}, halves in freshness every {HALF_LIFE_DAYS[label]} days."
    else:
        fact = f"Its type, {label}, never fades."
    return Freshness(value, f"{fact} {_cost(value, setting)}".strip())


def _cost(value: float, setting: Setting) -> str:
    if not setting.enabled:
        return "Memories Fade is off, so age costs it nothing."
    if setting.model != "fade":
        return "Your organization ranks by another model, which counts age in its own way."
    if value == 1:
        return ""
    return f"At strength {setting.strength:g}, that takes {abs(fade_part(setting.strength, value)):.2f} off its score."
