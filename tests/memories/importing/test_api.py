"""Imports over REST."""

import os

import httpx
import pytest

from memories.importing import tasks
from memories.models import Memory
from memories.models.imports import ImportJob, UploadChunk
from orgs.models import AuditEntry
from tests.memories.importing.uploading import NOTES, zipped
from tests.support.jobs import finish_jobs

IMPORTS = "/api/v1/orgs/acme/workspaces/platform/imports/"
COUNTS = ("finished", "added", "changed", "removed", "unchanged", "refused")


@pytest.fixture
def post(cast, api):
    # The type that curl sends with --data-binary.
    return lambda body, query, actor=cast.member, content_type="application/x-www-form-urlencoded": api(actor).generic(
        "POST", f"{IMPORTS}?{query}", body, content_type
    )


@pytest.fixture
def finished(cast, api, post):
    def send(body, query):
        reply = post(body, query)
        assert (reply.status_code, reply.json()["finished"]) == (202, False), reply.content
        finish_jobs(tasks.IMPORT)
        return api(cast.member).get(reply.json()["url"]).json()

    return send


def test_one_request_syncs_a_zip_and_its_url_reports(cast, api, finished):
    finished(zipped({"a.md": "One.", "b.md": "Two.", "c.md": "Three."}), "name=docs.zip&sync=docs&tag=x&tag=y")
    files = {"a.md": "One.", "b.md": "Second.", "d.md": "Four.", "logo.png": "x"}
    preview = finished(zipped(files), "name=docs.zip&sync=docs&tag=x&tag=y&preview=true")
    assert (preview["state"], Memory.objects.count()) == ("previewed", 3)
    report = finished(zipped(files), "name=docs.zip&sync=docs&tag=x&tag=y&session=build-7")
    assert [report[name] for name in COUNTS] == [preview[name] for name in COUNTS] == [True, 1, 1, 1, 1, 0]
    assert (report["state"], report["error"], report["session"]) == ("done", None, "build-7")
    assert [notice["paths"] for notice in report["notices"] if notice["passed_over"]] == [["logo.png"]]
    assert Memory.objects.get(key="docs/d.md").tags == ["x", "y"]
    assert not AuditEntry.objects.filter(session="build-7", token=None).exists()
    assert api(cast.admin).get(report["url"]).status_code == 404 and not UploadChunk.objects.exists()


def test_what_the_page_would_ask_fails_with_the_parameter_to_send(finished):
    table = b"text,date\nFirst,03/04/2024\n"
    report = finished(table, "name=notes.csv")
    assert (report["finished"], report["state"]) == (True, "failed") and "date_order=day-first" in report["error"]
    assert finished(table, "name=notes.csv&date_order=day-first")["added"] == 1


def test_a_request_that_cannot_be_an_import_is_refused_and_nothing_is_kept(cast, post):
    for actor in (cast.agent, cast.viewer, cast.with_token(cast.member, read_only=True)):
        assert post(NOTES, "name=notes.csv", actor).status_code == 403
    for query, field in [("", "name"), ("name=a.csv&sync=", "sync"), ("name=a.csv&type=odd", "type")]:
        assert list(post(NOTES, query).json()) == [field]
    assert "empty" in post(b"", "name=notes.csv").json()["file"][0]
    assert (
        "--data-binary" in post(NOTES, "name=a.csv", content_type="multipart/form-data; boundary=x").json()["file"][0]
    )
    assert not ImportJob.objects.exists()


def test_only_a_personal_token_may_send_more_than_a_usual_request(cast, processes):
    web, body = processes.web(), os.urandom(9 * 1024**2)

    def send(secret, content):
        headers = {"Authorization": f"Bearer {secret}"}
        return httpx.post(f"{web.url}{IMPORTS}?name=large", content=content, headers=headers, timeout=60)

    for secret in ("unknown", cast.secret(cast.agent)):
        refusal = send(secret, body)
        assert refusal.status_code == 413 and "personal token" in refusal.text
    chunked = iter([body[:1000], body[1000:]])
    assert send(cast.secret(cast.member), chunked).status_code == 202
    assert b"".join(UploadChunk.objects.order_by("number").values_list("content", flat=True)) == body
