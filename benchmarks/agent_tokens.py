"""What an agent pays, in GPT-2's tokens, for the tool list and for one recall or search.

python -m benchmarks.agent_tokens notes.jsonl.gz [--first 1000]
"""

import json
from statistics import median

from benchmarks import harness

# isort: split
from tokenizers import Tokenizer

from korium.mcp.server import TOOLS
from orgs import bearer_tokens
from orgs.models import Token, Workspace

QUERIES = 50


def replies(workspace: Workspace, tool: str, queries: list[str]) -> list[str]:
    owner = harness.admin().user
    limits = {"organization": workspace.organization, "default_workspace": workspace}
    agent = bearer_tokens.authenticate(bearer_tokens.mint(owner, Token.Kind.AGENT, "Benchmark", **limits).secret)
    return [TOOLS[tool].call(agent, {"query": query}) for query in queries]


def main() -> None:
    arguments = harness.arguments(__doc__).parse_args()
    notes = harness.read_notes(arguments.notes, arguments.first)
    workspace, queries = harness.loaded(notes), harness.sample_queries(notes, QUERIES)
    definitions = [tool.definition.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in TOOLS.values()]
    texts = {"the tool list": [json.dumps(definitions, separators=(",", ":"))]}
    texts |= {tool: replies(workspace, tool, queries) for tool in ("korium_recall", "agent_search")}
    tokenizer = Tokenizer.from_pretrained("openai-community/gpt2")
    for name, samples in texts.items():
        tokens = median(len(tokenizer.encode(text).ids) for text in samples)
        print(f"{name}: median {median(map(len, samples)):,.0f} characters, {tokens:,.0f} tokens")


if __name__ == "__main__":
    main()
