import logging
import subprocess
import sys
import time

import httpx
import psycopg
import pytest
import time_machine
from prometheus_client.parser import text_string_to_metric_families

from korium.monitoring import health, heartbeats
from korium.monitoring.logs import DiscreetFormatter
from orgs.redis_client import redis_client
from ranking.search.tasks import drop_old_searches
from tests.support.installations import CHECKOUT

PRIVATE = "quartz-marmalade"


def samples(text, name):
    families = text_string_to_metric_families(text)
    return [sample for family in families for sample in family.samples if sample.name == name]


def test_metrics_are_off_without_a_token_and_need_it_when_on(client, settings):
    assert client.get("/metrics").status_code == 404
    settings.KORIUM_METRICS_TOKEN = "scraper"
    assert client.get("/metrics").status_code == 401
    assert client.get("/metrics", headers={"Authorization": "Bearer other"}).status_code == 401


def test_metrics_add_up_every_web_process_and_name_no_organization(processes):
    url = processes.web(KORIUM_WEB_PROCESSES="2", KORIUM_METRICS_TOKEN="scraper").url
    for _ in range(12):
        httpx.get(f"{url}/api/v1/orgs/{PRIVATE}/workspaces/")
    text = httpx.get(f"{url}/metrics", headers={"Authorization": "Bearer scraper"}).text

    [counted] = samples(text, "korium_request_seconds_count")
    assert counted.labels == {"route": "/api/v1/orgs/<slug:org>/workspaces/", "method": "GET", "status": "401"}
    assert counted.value == 12
    up = {sample.labels["part"] for sample in samples(text, "korium_part_up") if sample.value}
    assert up == {"database", "model", "redis"}
    assert [sample.value for sample in samples(text, "korium_jobs_waiting")] == [0, 0]
    assert PRIVATE not in text


@pytest.fixture
def discreet_log(caplog):
    caplog.handler.setFormatter(DiscreetFormatter())
    return caplog


def fail(*_, **__):
    try:
        int(PRIVATE)
    except ValueError as error:
        raise KeyError(PRIVATE) from error


def test_a_crashed_request_is_logged_without_its_path_or_its_errors_message(db, client, monkeypatch, discreet_log):
    monkeypatch.setattr("orgs.http.api_views.ApiView.dispatch", fail)
    client.raise_request_exception = False
    assert client.get(f"/api/v1/orgs/{PRIVATE}/workspaces/?q={PRIVATE}").status_code == 500
    for expected in ("Internal Server Error: /api/v1/orgs/<slug:org>/workspaces/", "in fail", "ValueError", "KeyError"):
        assert expected in discreet_log.text
    assert PRIVATE not in discreet_log.text


def test_a_crashed_job_is_logged_without_its_arguments_or_its_errors_message(discreet_log):
    from korium.celery import app

    app.task(fail, name="tests.fail").apply([PRIVATE])
    assert "tests.fail" in discreet_log.text
    assert "KeyError" in discreet_log.text
    assert PRIVATE not in discreet_log.text


def test_an_error_about_the_machine_keeps_its_message(discreet_log):
    logging.getLogger(__name__).error("Failed.", exc_info=ConnectionRefusedError("port 5432 is closed"))
    assert "port 5432 is closed" in discreet_log.text


def test_the_deployment_check_is_clean_behind_tls(monkeypatch):
    monkeypatch.setenv("KORIUM_PUBLIC_URL", "https://korium.example.com")
    command = [sys.executable, CHECKOUT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_many_health_checks_open_one_connection(db, client, monkeypatch):
    opened, connect = [], psycopg.connect
    monkeypatch.setattr(psycopg, "connect", lambda **options: opened.append(1) or connect(**options))
    monkeypatch.setattr(health, "_checked", {})
    monkeypatch.setattr(health, "RECHECK_SECONDS", 600)
    assert {client.get("/healthz").json()["parts"]["database"] for _ in range(5)} == {"up"}
    assert len(opened) == 1


def test_a_worker_that_starts_none_of_its_waiting_jobs_is_down_until_it_does(db):
    def is_up():
        redis_client().delete("korium:alive:worker")
        heartbeats.beat("worker")
        return "worker" in heartbeats.alive_parts()

    redis_client().flushdb()
    redis_client().lpush("jobs", "a message")
    assert is_up()
    with time_machine.travel(time.time() + heartbeats.STUCK_AFTER_SECONDS + 1):
        assert not is_up()
        drop_old_searches.apply(routing_key="jobs")
        assert is_up()
    redis_client().flushdb()
