from ranking.models import tuning, upkeep, usage
from ranking.models.fade import FadeSetting
from ranking.models.records import SearchRecord

__all__ = ["FadeSetting", "SearchRecord", "tuning", "upkeep", "usage"]
