"""Keeping credentials out of what agents save. Only known shapes count: nothing is guessed, and nothing is sent."""

import functools
import json
import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any

from memories.core.drafts import Draft
from orgs.access import Actor
from orgs.bearer_tokens import SECRET_PREFIX
from orgs.errors import Invalid

# Left out: the entropy and keyword detectors, and those whose shapes ordinary identifiers have (Twilio, Artifactory).
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "npm": "NpmDetector",
    "openai": "OpenAIDetector",
    "private_key": "PrivateKeyDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
}
# Shapes that detect-secrets 1.5 does not know.
_MORE_SHAPES = {
    "Anthropic API Key": re.compile(r"sk-ant-[a-z]+\d\d-[\w-]{40}"),
    "GitHub Token": re.compile(r"github_pat_\w{82}"),
    "Google API Key": re.compile(r"AIza[\w-]{35}"),
    "Korium Token": re.compile(rf"\b{SECRET_PREFIX}(?=[\w-]{{0,42}}[A-Z])[\w-]{{43}}"),
    "OpenAI Token": re.compile(r"sk-(?:proj|svcacct|admin)-[\w-]{60}"),
    "Private Key": re.compile("BEGIN ENCRYPTED PRIVATE KEY"),
}
# Some of the library's patterns take quadratic time, so they are given overlapping stretches.
_STRETCH = 1000
_OVERLAP = 300


def refuse_credentials(actor: Actor, texts: Iterable[str]) -> None:
    if actor.agent and (kind := credential_in(texts)):
        raise Invalid.of("text", f"It holds a credential ({kind}). Nothing was saved. Say where it is kept instead.")


def credential_in(texts: Iterable[str]) -> str | None:
    """The kind of the first credential found."""
    text = "\n".join(texts)
    for start in range(0, len(text), _STRETCH - _OVERLAP):
        stretch = text[start : start + _STRETCH]
        for detector in _detectors():
            if any(detector.analyze_string(stretch)):
                return detector.secret_type
    return next((kind for kind, shape in _MORE_SHAPES.items() if shape.search(text)), None)


def texts_of(draft: Draft) -> Iterator[str]:
    yield from (draft.text or "", draft.source, draft.session or "", *draft.tags, *draft.files)
    yield json.dumps(draft.metadata, ensure_ascii=False)
    for turn in draft.turns or []:
        yield from (turn.speaker, turn.text)


@functools.cache
def _detectors() -> list[Any]:
    return [getattr(import_module(f"detect_secrets.plugins.{module}"), name)() for module, name in _DETECTORS.items()]
