from datetime import timedelta

import pytest
from django.utils import timezone

from orgs.models import AuditEntry
from ranking.fade.changes import change_setting
from ranking.models import FadeSetting, SearchRecord

TOP = "/api/v1/orgs/acme/workspaces/acme"


def previewed(api, cast, **trial):
    [question] = api(cast.viewer).post(f"{TOP}/tuning/preview/", trial).json()["questions"]
    return question


@pytest.mark.parametrize("trial", [{"strength": 0.9}, {"enabled": False}, {"model": "half_life"}])
def test_preview_saves_nothing_and_saving_gives_exactly_what_it_showed(api, cast, outdated, trial):
    question, _, _ = outdated()
    cast.secret(cast.viewer)
    entries = AuditEntry.objects.count()
    shown = previewed(api, cast, **trial)
    assert (AuditEntry.objects.count(), SearchRecord.objects.count(), FadeSetting.objects.count()) == (entries, 0, 0)

    def searched():
        return api(cast.viewer).post(f"{TOP}/search/", {"query": question.query}).json()["results"]

    assert searched() == shown["before"] != shown["after"]
    change_setting(cast.admin, cast.top, None, **trial)
    assert searched() == shown["after"]


def test_as_of_ages_the_after_side(api, cast, outdated):
    outdated()
    shown = previewed(api, cast, as_of=str(timezone.now().date() + timedelta(days=88)))
    answer = {side: shown[side][shown[f"rank_{side}"] - 1] for side in ("before", "after")}
    assert (answer["before"]["age_days"], answer["after"]["age_days"]) == (2, 90)
    assert answer["after"]["fade_part"] == pytest.approx(-0.1)


def test_better_matching_older_memory_that_leaves_the_page_is_called_out(api, cast, outdated, set_fade):
    _, old, _ = outdated()
    set_fade(strength=0)
    shown = previewed(api, cast, strength=1, limit=1)
    assert (shown["rank_before"], shown["rank_after"], shown["pushed_out"]) == (None, 1, [str(old.id)])
    assert previewed(api, cast, limit=1)["pushed_out"] == []


def test_preview_past_its_size_is_refused(api, cast, outdated, monkeypatch):
    outdated()
    monkeypatch.setattr("ranking.tuning.preview.MAX_RESULTS", 10)
    assert len(previewed(api, cast)["after"]) == 3
    assert api(cast.member).post(f"{TOP}/tuning/preview/", {"limit": 11}).status_code == 413


@pytest.mark.parametrize(
    "trial",
    [{"strength": 1.5}, {"strength": "nan"}, {"as_of": "2001-01-01"}, {"as_of": 5}, {"model": "x"}, {"limit": 0}],
)
def test_bad_trial_is_refused_by_field(api, cast, trial):
    refused = api(cast.member).post(f"{TOP}/tuning/preview/", trial)
    assert (refused.status_code, refused.json().keys()) == (400, trial.keys())
