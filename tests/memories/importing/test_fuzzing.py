"""Whatever a file holds, a reader gives rows, or a report that can be stored. FUZZ_ROUNDS makes a longer run."""

import json
import os
import random
from pathlib import Path

import pytest

from memories.importing.rows import Unreadable
from orgs.errors import TooLarge
from orgs.inputs import storable
from tests.memories.importing.findings import read, zipped

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 60))
SAMPLES = Path(__file__).with_name("samples")
NOTE = b"---\ntitle: A\ncreated: 2024-03-12\ntags: [a, b]\nup: '[[B]]'\n---\n"
NOTE += b"# A\nDate: 3/4/2024\n## Status\nAccepted #x [b](b.md)"
SEEDS = {path.name: path.read_bytes() for path in sorted(SAMPLES.glob("*.*"))} | {
    "note.md": NOTE,
    "logseq.md": b"alias:: [[A]], b\ncreated:: 202403121504\n\n- Text [[a|b]]",
    "hugo.md": b'+++\ntitle = "A"\ndate = 2024-03-12\ntags = ["a"]\n+++\nText',
    "page.mdx": b"import A from 'a'\n\n<A title=\"b\">\n{/* c */}\n```\nd\n```",
    "page.adoc": b"= A\nv1, 2024-03-12\n:tags: a\n\n----\nb\n----\nxref:c.adoc[d] <<e.adoc#f,g>>",
    "plain.txt": b"Date: 12 March 2024\nText",
    f"{'a' * 32}.md": b"A\n\nText\n\nid: " + b"a" * 32 + b"\nuser_created_time: 2024-03-12\ntype_: 1",
    "nested.zip": zipped({"a/b.md": NOTE, "c.zip": zipped({"d.csv": "text\nOne"})}),
}
PIECES = [
    *(b"\x00", b"\xff", b"\xed\xa0\xbd", b"\\ud83d", b"\\U99999999", b"\r", b"\n", b"\n---\n", b"\t", b"\xef\xbb\xbf"),
    *(b'"', b"'", b",", b": ", b"[[", b"]]", b"{", b"}", b"*", b"&a ", b"!!", b"? ", b"|", b"```", b"../", b"%"),
    *(b"null", b"-1", b"1e999", b"NaN", b"9" * 30, b"0000-00-00", b"9999-12-31T23:59:59-23:00", b"[" * 300),
]
ODD_VALUES = [None, True, -1, 1e300, 10**30, "", "\x00", "\ud800", "\udc00", [], [[1]], [None], {}, {"\x00": {}}]


def check(path):
    """Return how many rows were refused or mended."""
    try:
        found = read(path)
    except (Unreadable, TooLarge) as error:
        storable(error.message)
        return 1
    columns = [name for table in found.tables for name in table.names]
    storable(" ".join([*found.notices, *found.refusals, *found.passed_over, *columns]))
    storable(" ".join(row.place + row.path + row.record_id for row in found.rows))
    return len(found.refusals) + len(found.notices)


def mutated(content, chance):
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice([0, 0, 1, 1, 4, 30])
        piece = chance.choice([*PIECES, b"", content[start:end] * 3, chance.randbytes(1)])
        content = content[:start] + piece + content[end:]
    return content


@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_never_crashes_its_reader(written, name):
    chance = random.Random(name)
    assert sum(check(written(name, mutated(SEEDS[name], chance))) for _ in range(ROUNDS))


def with_one_odd_value(value):
    yield from ODD_VALUES
    if isinstance(value, dict):
        for name, item in value.items():
            yield from ({**value, name: odd} for odd in with_one_odd_value(item))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from ([*value[:at], odd, *value[at + 1 :]] for odd in with_one_odd_value(item))


@pytest.mark.parametrize("name", [name for name in SEEDS if ".json" in name])
def test_a_value_of_the_wrong_kind_anywhere_gets_a_report_that_can_be_stored(written, name):
    is_lines = name.endswith(".jsonl")
    whole = [json.loads(line) for line in SEEDS[name].splitlines()] if is_lines else json.loads(SEEDS[name])
    reported = 0
    for odd in with_one_odd_value(whole):
        lines = map(json.dumps, odd if is_lines and isinstance(odd, list) else [odd])
        reported += check(written(name, "\n".join(lines)))
    assert reported
