"""Memory: converting the model for many languages, and a web process that serves organizations of both languages."""

import json
import os
import random
import resource
import socket
import sys
import tempfile
from pathlib import Path
from subprocess import run
from urllib.request import Request, urlopen

from benchmarks import harness

# isort: split
import psutil

from korium.launcher.programs import Program
from korium.launcher.up import KORIUM, Address
from memories.core.drafts import Draft
from memories.index import conversion
from memories.index.model_change import finish_change
from memories.index.rebuild import embed_memory
from memories.index.recipes import configured
from memories.index.transformer import fetch_model
from memories.language.choice import LanguageChange, change_language
from memories.models.index import Language
from memories.save import save_memory
from orgs import bearer_tokens
from orgs.models import Organization, Token, Workspace
from orgs.workspaces.organizations import create_organization

# Of 100 random tokens each, which brings nearly every page of the table of word vectors into memory.
SEARCHES = 150


def workspace_in(language: Language) -> Workspace:
    admin, slug = harness.admin(), f"memory-{language}"
    found = Organization.objects.filter(slug=slug).first()
    top = (found or create_organization(slug=slug, admin_email=harness.ADMIN)).top_workspace
    change_language(admin, top, LanguageChange(language=language))
    list(finish_change(top.organization_id))
    embed_memory(save_memory(admin, top, Draft(text="Invoices are sent on the first working day.")).memory.id)
    return top


def search(address: Address, secret: str, workspace: Workspace, query: str) -> None:
    url = f"{address.url}/api/v1/orgs/{workspace.slug}/workspaces/{workspace.slug}/search/"
    headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
    with urlopen(Request(url, json.dumps({"query": query}).encode(), headers)) as reply:
        if notice := json.load(reply).get("notice"):
            sys.exit(notice)


def main() -> None:
    recipe = configured(Language.MANY)
    folder = fetch_model(recipe.name, recipe.weights)
    with tempfile.TemporaryDirectory() as scratch, socket.create_server(("127.0.0.1", 0)) as spare:
        run(
            [sys.executable, "-P", conversion.__file__, folder / recipe.weights, folder, f"{scratch}/model"], check=True
        )
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        harness.report("converting, MB", peak / 1e6, at_most=1500)

        workspaces = {language: workspace_in(language) for language in Language}
        secret = bearer_tokens.mint(harness.admin().user, Token.Kind.PERSONAL, "Memory benchmark").secret
        vocabulary = [piece for piece, _ in json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]]
        chance, address = random.Random(0), Address(*spare.getsockname())
        spare.close()
        web = Program("web", [*KORIUM, "web", f"--port={address.port}"], address.is_healthy)
        variables = os.environ | {"KORIUM_WEB_PROCESSES": "1", "KORIUM_PUBLIC_URL": address.url}
        with web.running(Path(scratch), variables) as started:
            for workspace in workspaces.values():
                for _ in range(SEARCHES):
                    search(address, secret, workspace, "".join(chance.sample(vocabulary, 100)).replace("▁", " "))
            parent = psutil.Process(started.pid)
            largest = max(process.memory_info().rss for process in (parent, *parent.children(recursive=True)))
            harness.report("web process with both models, MB", largest / 1e6, at_most=600)


if __name__ == "__main__":
    main()
