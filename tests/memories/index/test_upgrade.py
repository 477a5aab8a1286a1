import json

from tests.support.installations import CHECKOUT, workspace_client
from tests.support.services import wait_until

FIRST_RELEASE = CHECKOUT / "tests/korium/released/0.1.0"


def test_first_releases_vectors_serve_before_any_rebuild_and_until_another_model_does(install):
    def nearest(query):
        reply = client.post("search/", json={"query": query, "explain": True}).raise_for_status().json()
        return [each["text"] for each in reply["candidates"] if each["meaning_rank"] == 1]

    def is_ready():
        assert nearest("shipping software to production, Tuesday") == ["Deploys go out on Tuesdays."]
        return client.get("language/").json()["ready"]

    # Without beat, nothing wakes the worker to rebuild the index.
    korium = install(KORIUM_BEAT_SECONDS="3600")
    korium.command("restore", FIRST_RELEASE / "installation.zip")
    korium.up()
    with workspace_client(korium.url, json.loads((FIRST_RELEASE / "expected.json").read_text())["token"]) as client:
        assert is_ready()
        assert client.patch("language/", json={"language": "many"}).json()["language"] == "many"
        wait_until(is_ready, 300)
        assert nearest("Am Wochenende hatte niemand Bereitschaft") == ["Nobody was on call for the weekend outage."]
        assert korium.health()["parts"]["model"] == "up"
