"""What each type loses over two years."""

from itertools import groupby

from memories.types import HALF_LIFE_DAYS
from ranking.fade.charts import Chart, Line, Mark
from ranking.score import fade_part, freshness

MONTHS = range(0, 25, 2)
_TICKS = [Mark(str(month), month / MONTHS[-1]) for month in MONTHS[::3]]


def loss_chart(strength: float) -> Chart:
    lines = []
    for _, alike in groupby(HALF_LIFE_DAYS, key=HALF_LIFE_DAYS.get):
        types = list(alike)
        lost = [abs(fade_part(strength, freshness(types[0], round(month * 365 / 12)))) for month in MONTHS]
        lines.append(Line(", ".join(types), lost))
    lines.append(Line("other types never fade", [0.0] * len(MONTHS)))
    title = f"What each type loses at {strength:g}"
    return Chart(title, "Age in months", "Score lost", [str(month) for month in MONTHS], lines, _TICKS)
