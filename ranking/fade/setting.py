"""The setting's values, as stored."""

from dataclasses import dataclass

from ranking.fade.model_titles import MODEL_TITLES
from ranking.models import FadeSetting


@dataclass(frozen=True, slots=True)
class Setting:
    enabled: bool
    strength: float
    model: str
    version: int

    @classmethod
    def of(cls, row: FadeSetting) -> "Setting":
        return cls(row.enabled, row.strength, row.model, row.version)

    @property
    def strength_in_force(self) -> float:
        return self.strength if self.enabled else 0.0

    def __str__(self) -> str:
        values = f"on at {self.strength:g}" if self.enabled else f"off (strength {self.strength:g})"
        return values if self.model == "fade" else f"{values}, with the {MODEL_TITLES[self.model]} model"


def stored_setting(organization_id: int) -> Setting:
    return Setting.of(FadeSetting.objects.filter(organization_id=organization_id).first() or FadeSetting())
