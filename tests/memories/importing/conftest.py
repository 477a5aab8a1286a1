import json
import shutil
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from memories.index.embedding import Embedder


@pytest.fixture
def samples(tmp_path):
    """A copy of one small file in each format, which a test may change."""
    return shutil.copytree(Path(__file__).with_name("samples"), tmp_path / "samples")


@pytest.fixture
def written(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def lines(written):
    return lambda *rows: written("notes.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def run(cast):
    """Runs the command on Platform, and returns its standard output's lines. `run.notes` is its standard error."""

    def command(path, *options, fails=False):
        output, errors, failure = StringIO(), StringIO(), []
        try:
            call_command("import", cast.inner.path, path, *options, stdout=output, stderr=errors)
        except CommandError as error:
            failure = [str(error)]
        assert bool(failure) == fails, (failure, output.getvalue())
        command.notes = errors.getvalue()
        return output.getvalue().splitlines() + failure

    return command


@pytest.fixture
def watch_embedding(monkeypatch):
    """Call it to get a list that gathers every text embedded from then on."""

    def watch():
        texts, embed_all = [], Embedder.embed_all

        def noting(self, given):
            texts.extend(given := list(given))
            return embed_all(self, given)

        monkeypatch.setattr(Embedder, "embed_all", noting)
        return texts

    return watch
