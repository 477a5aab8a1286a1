from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from orgs.access import OPERATOR, Right, access_path
from orgs.members.members import remove_member
from ranking.fade.setting import stored_setting
from ranking.models.tuning import Sweep
from ranking.score import Origin, at_each_strength
from ranking.tuning import jobs, tasks
from ranking.tuning.retrievals import PAGE, STRENGTHS, ask, faded
from ranking.tuning.sweep import Findings, Outcome
from tests.ranking.test_score import candidate, scores
from tests.support.jobs import finish_jobs
from tests.support.services import wait_until

TOP = "/api/v1/orgs/acme/workspaces/acme"


def outcome(rank_at, today=0.2):
    return Outcome(None, {strength: rank_at(strength) for strength in [*STRENGTHS, today]})


@pytest.mark.parametrize(
    ("today", "recommended", "diagnosis"),
    [(0.2, 0.4, "too_low"), (0.9, 0.6, "too_high"), (0.5, 0.5, "about_right"), (0.53, 0.53, "about_right")],
)
def test_best_value_nearest_todays_is_recommended(today, recommended, diagnosis):
    findings = Findings.of([outcome(lambda s: 1 if 0.4 <= s <= 0.6 else 2, today)], today)
    assert (findings.recommended, findings.diagnosis, len(findings.points)) == (recommended, diagnosis, 21)


def test_findings_count_better_and_worse_and_an_answer_off_the_page_counts_nothing():
    rising, falling = outcome(lambda s: 1 if s >= 0.5 else None), outcome(lambda s: 4 if s >= 0.5 else 2)
    findings = Findings.of([rising, rising, falling, outcome(lambda s: 1)], 0.2)
    assert (findings.recommended, findings.better, findings.worse, findings.too_few) == (0.5, 2, 1, True)
    assert (findings.curve[0.2].mrr, findings.curve[0.2].hit_at_1) == (1.5 / 4, 1 / 4)


# Few distinct values, so that ties are common.
tying = st.builds(
    candidate,
    st.sampled_from([0.2, 0.6, 1]),
    st.sampled_from(["drift", "lesson", "decision"]),
    st.sampled_from([0, 0.5, 1]),
    st.sampled_from([0, 90, 365]),
    st.sampled_from(Origin),
)


@given(st.lists(tying, max_size=12), st.sampled_from(STRENGTHS))
def test_reordering_gives_the_order_that_scoring_anew_would(found, scored_at):
    found = [each._replace(hit=each.hit._replace(tiebreak=number)) for number, each in enumerate(found)]
    for strength, ordered in zip(STRENGTHS, at_each_strength(scores(found, scored_at), STRENGTHS), strict=True):
        assert [each.candidate for each in ordered] == [each.candidate for each in scores(found, strength)]


def test_demo_has_a_peak_and_each_swept_rank_is_that_of_the_real_score(db, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    call_command("demo", stdout=StringIO())
    findings = jobs.sweep(OPERATOR, access_path(OPERATOR, "demo/demo", Right.READ))
    peak = findings.curve[findings.recommended].mrr
    assert findings.diagnosis == "too_low"
    assert peak > max(findings.curve[0].mrr, findings.curve[1].mrr) + 0.1
    for swept in findings.outcomes:
        retrieval = ask(OPERATOR, swept.question)
        for strength, rank in swept.ranks.items():
            page = faded(retrieval, strength, timezone.now().date())[:PAGE]
            assert swept.question.rank_on(scored.candidate for scored in page) == rank


def test_admins_sweep_has_each_workspaces_curve_and_changes_nothing(
    api, cast, outdated, save_aged, expect_first, set_fade
):
    set_fade(strength=0)
    question, _, _ = outdated(cast.inner)
    expect_first("lunch", save_aged("Lunch is at noon."))
    swept = api(cast.admin).post(f"{TOP}/tuning/sweep/", {}).json()
    assert (swept["diagnosis"], swept["points"][0]["mrr"], swept["points"][-1]["mrr"]) == ("too_low", 0.75, 1)
    own = {each["workspace"]: (each["points"][0]["mrr"], each["missed"]) for each in swept["workspaces"]}
    assert own == {"platform": (0.5, [question.id]), "acme": (1, [])}
    assert stored_setting(cast.organization.id).strength == 0


def test_switch_off_counts_as_a_strength_of_zero(api, cast, outdated, set_fade):
    outdated()
    set_fade(enabled=False, strength=1)
    swept = api(cast.member).post(f"{TOP}/tuning/sweep/", {}).json()
    assert (swept["today"], swept["diagnosis"]) == (0, "too_low")


def test_more_than_200_questions_run_in_the_worker(api, cast, outdated, expect_first, celery_worker):
    _, _, answer = outdated()
    for number in range(199):
        expect_first(f"How long do we keep logs of service {number}?", answer)
    assert api(cast.member).post(f"{TOP}/tuning/sweep/", {}).json()["questions"] == 200
    expect_first("And the logs of one more?", answer)
    started = api(cast.member).post(f"{TOP}/tuning/sweep/", {})
    assert (started.status_code, started.json()["total"]) == (202, 201)
    path = f"{TOP}/tuning/sweep/{started.json()['id']}/"
    assert api(cast.admin).get(path).status_code == 404
    wait_until(lambda: api(cast.member).get(path).status_code == 200)
    assert api(cast.member).get(path).json()["questions"] == 201


@pytest.fixture
def interrupted(cast, outdated, expect_first, monkeypatch):
    """A job whose worker died after one of its three questions, and the findings that it should end with."""
    _, old, new = outdated()
    expect_first("log retention", old)
    expect_first("security review", new)
    whole = jobs.sweep(cast.member, cast.top)
    monkeypatch.setattr(jobs, "MOST_AT_ONCE", 2)
    monkeypatch.setattr(tasks, "QUESTIONS_A_STEP", 1)
    job = jobs.sweep(cast.member, cast.top)
    tasks.SWEEP.step(Sweep.objects.get())
    return job, whole


def test_interrupted_job_shows_progress_and_is_resumed_to_the_same_findings(client, cast, interrupted):
    job, whole = interrupted
    client.force_login(cast.member.user)
    assert "1 of 3 questions asked" in client.get("/w/acme/acme/settings/?tuning=on").text
    assert jobs.sweep(cast.member, cast.top).id == job.id
    finish_jobs(tasks.SWEEP)
    assert jobs.get_job(cast.member, cast.top, job.id).findings.curve == whole.curve
    assert "Sweep again" in client.get("/w/acme/acme/settings/?tuning=on").text


def test_job_ends_when_its_owner_loses_the_workspace(cast, interrupted):
    remove_member(cast.admin, cast.top, cast.member.user.id)
    finish_jobs(tasks.SWEEP)
    assert not Sweep.objects.exists()
