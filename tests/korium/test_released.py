"""What users depend on. After a deliberate change to an unreleased version:

bin/test tests/korium/test_released.py --record
"""

import json
from pathlib import Path

import pytest
from django.core.management import BaseCommand, get_commands, load_command_class

from korium import __version__
from korium.api_docs.urls import openapi_document
from korium.cli import parser
from korium.mcp.server import TOOLS
from tests.support.installations import WORKSPACE, found, save, workspace_client

RELEASED = Path(__file__).parent / "released"
PROSE = {"description", "summary", "title"}


def without_prose(value):
    """Wording may improve without anyone's client breaking."""
    if isinstance(value, dict):
        return {key: without_prose(item) for key, item in value.items() if not (key in PROSE and isinstance(item, str))}
    return list(map(without_prose, value)) if isinstance(value, list) else value


def tools():
    return {
        name: tool.definition.model_dump(mode="json", by_alias=True, exclude_none=True) for name, tool in TOOLS.items()
    }


def commands():
    parsers = parser()[1] | {
        name: load_command_class(app, name).create_parser("korium", name)
        for name, app in get_commands().items()
        if app in {"korium", "orgs", "memories", "ranking"}
    }
    djangos = {action.dest for action in BaseCommand().create_parser("korium", "any")._actions}
    return {
        name: [
            {
                "names": action.option_strings or [action.dest],
                "required": action.required,
                "choices": action.choices and list(action.choices),
            }
            for action in command._actions
            if action.dest not in djangos
        ]
        for name, command in parsers.items()
    }


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False) + "\n")


SURFACES = {"openapi": openapi_document, "mcp": tools, "commands": commands}


def current(name):
    return without_prose(json.loads(json.dumps(SURFACES[name]())))


@pytest.mark.parametrize("name", SURFACES)
def test_the_public_surface_changes_only_on_purpose(request, name):
    recorded = RELEASED / __version__ / f"{name}.json"
    if request.config.getoption("record"):
        write_json(recorded, current(name))
    assert current(name) == json.loads(recorded.read_text()), __doc__


def schema_names(schema, document, place, depth=0):
    """Yields the path of each field and allowed value in a JSON Schema, and marks the required fields."""
    if depth > 8:
        return
    if reference := schema.get("$ref"):
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
        yield from schema_names(target, document, place, depth + 1)
    if " input" in place:
        yield from (f"{place} = {value}" for value in schema.get("enum", []))
    yield from (f"{place}.{field} is required" for field in schema.get("required", []))
    for field, inner in schema.get("properties", {}).items():
        yield f"{place}.{field}"
        yield from schema_names(inner, document, f"{place}.{field}", depth + 1)
    for inner in [*schema.get("anyOf", []), *schema.get("allOf", []), *filter(None, [schema.get("items")])]:
        yield from schema_names(inner, document, place, depth + 1)


def route_names(document):
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method} {path}"
            for parameter in operation.get("parameters", []):
                yield f"{route} input {parameter['name']}"
                yield from [f"{route} input {parameter['name']} is required"] * parameter.get("required", False)
            replies = {f"reply {status}": reply for status, reply in operation["responses"].items()}
            for side, body in ({"input": operation.get("requestBody", {})} | replies).items():
                yield f"{route} {side}"
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                yield from schema_names(schema, document, f"{route} {side}")


def tool_names(document):
    for name, tool in document.items():
        yield name
        yield from schema_names(tool["inputSchema"], tool["inputSchema"], f"{name} input")


def command_names(document):
    for name, arguments in document.items():
        yield name
        for argument in arguments:
            for flag in argument["names"]:
                yield f"{name} input {flag}"
                yield from (f"{name} input {flag} = {choice}" for choice in argument["choices"] or [])
                yield from [f"{name} input {flag} is required"] * argument["required"]


NAMES = {"openapi": route_names, "mcp": tool_names, "commands": command_names}


# The first release's files lie at the top of the folder.
@pytest.mark.parametrize(
    "file",
    sorted(file for name in SURFACES for file in RELEASED.rglob(f"{name}.json")),
    ids=lambda file: str(file.relative_to(RELEASED)),
)
def test_no_name_of_a_release_is_gone_and_no_input_has_become_required(file):
    before, now = (set(NAMES[file.stem](document)) for document in (json.loads(file.read_text()), current(file.stem)))

    def is_demand(name):
        return " input" in name and name.endswith(" is required")

    callers = {name.partition(" input")[0] for name in before}
    assert before and not {name for name in before - now if not is_demand(name)}
    assert not {name for name in now - before if is_demand(name) and name.partition(" input")[0] in callers}


def contents(client):
    memories = [
        memory
        for status in ("current", "replaced", "archived")
        for memory in client.get("memories/", params={"status": status}).raise_for_status().json()["results"]
    ]
    texts = {memory["id"]: memory["text"] or "the transcript" for memory in memories}
    return {
        texts[memory["id"]]: {field: memory[field] for field in ("status", "type", "importance", "tags", "saved_at")}
        | {field: memory[field] for field in ("title", "key", "scope") if memory[field]}
        | {"replaces": texts.get(memory["replaces"]), "links": sorted(texts[link] for link in memory["links"])}
        for memory in memories
    }


def record_release(korium, folder):
    folder.mkdir(exist_ok=True)
    for name in ("workspace.json", "installation.zip"):
        (folder / name).unlink(missing_ok=True)
    token = korium.up().create_organization()
    with workspace_client(korium.url, token) as client:
        old = save(client, "Deploys go out on Fridays.", type="decision", saved_at="2024-01-05T09:00:00Z")
        why = save(client, "Nobody was on call for the weekend outage.", type="lesson", tags=["ops"], importance=0.8)
        save(client, "Deploys go out on Tuesdays.", type="decision", replaces=old["id"], links=[why["id"]])
        shelved = save(client, "Le café ferme à 18 h. 東京の倉庫は月曜休み。")
        client.post(f"memories/{shelved['id']}/archive/", json={}).raise_for_status()
        turns = [{"speaker": "user", "text": "Where are the runbooks?"}, {"speaker": "agent", "text": "In the wiki."}]
        save(client, None, turns=turns)
        save(client, "The gate code rotates monthly.", title="Gate", key="docs/gate.md", scope="office")
        client.patch("fade/", json={"strength": 0.35}).raise_for_status()
        assert found(client, "deploys")
        # The token opens nothing but this dump.
        write_json(folder / "expected.json", {"token": token, "memories": contents(client)})
    korium.command("export", "acme/acme", "--output", folder / "workspace.json")
    korium.command("backup", folder / "installation.zip")
    korium.stop()


@pytest.mark.parametrize("version", sorted({__version__, *(path.parent.name for path in RELEASED.glob("*/*.zip"))}))
def test_every_releases_backups_still_open(request, install, version):
    folder = RELEASED / version
    if request.config.getoption("record") and version == __version__:
        record_release(install(KORIUM_SECRET_KEY="not-a-secret"), folder)
    expected = json.loads((folder / "expected.json").read_text())

    korium = install()
    korium.command("restore", folder / "installation.zip")
    korium.up()
    with workspace_client(korium.url, expected["token"]) as restored:
        assert restored.get("fade/").json()["strength"] == 0.35
        workspaces = WORKSPACE.removesuffix("acme/")
        restored.post(korium.url + workspaces, json={"slug": "copy", "name": "Copy"}).raise_for_status()
        korium.command("import", "acme/copy", folder / "workspace.json")
        with workspace_client(korium.url, expected["token"], f"{workspaces}copy/") as imported:
            for client in (restored, imported):
                assert contents(client) == expected["memories"]
                assert found(client, "Which day do deploys go out?")[0] == "Deploys go out on Tuesdays."
                assert "In the wiki." in found(client, "wiki")
                save(client, "It still takes new memories.")
