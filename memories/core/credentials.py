"""Finds and masks credentials in text, by known formats only. Every pattern runs in linear time."""

import json
import re
from collections.abc import Iterable, Iterator

from detect_secrets.plugins.aws import AWSKeyDetector
from detect_secrets.plugins.azure_storage_key import AzureStorageKeyDetector
from detect_secrets.plugins.discord import DiscordBotTokenDetector
from detect_secrets.plugins.github_token import GitHubTokenDetector
from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
from detect_secrets.plugins.mailchimp import MailchimpDetector
from detect_secrets.plugins.pypi_token import PypiTokenDetector
from detect_secrets.plugins.sendgrid import SendGridDetector
from detect_secrets.plugins.slack import SlackDetector
from detect_secrets.plugins.square_oauth import SquareOAuthDetector
from detect_secrets.plugins.stripe import StripeDetector
from detect_secrets.plugins.telegram_token import TelegramBotTokenDetector

from memories.core.drafts import Draft
from orgs.access import Actor
from orgs.bearer_tokens import SECRET_PREFIX
from orgs.errors import Invalid

MASK = "[masked]"

# Not the entropy and keyword detectors, nor Twilio's and Artifactory's: they match ordinary identifiers.
_DETECTORS = (
    AWSKeyDetector(),
    AzureStorageKeyDetector(),
    DiscordBotTokenDetector(),
    GitHubTokenDetector(),
    GitLabTokenDetector(),
    MailchimpDetector(),
    PypiTokenDetector(),
    SendGridDetector(),
    SlackDetector(),
    SquareOAuthDetector(),
    StripeDetector(),
    TelegramBotTokenDetector(),
)

_PRIVATE_KEY = r"""
    (?:-{4,5}\ ?)? BEGIN\ [A-Z0-9\ ]{0,20}PRIVATE\ KEY (?:\ BLOCK)? (?:\ ?-{4,5})?
    (?: (?:(?!BEGIN\ ).)*? END\ [A-Z0-9\ ]{0,20}PRIVATE\ KEY (?:\ BLOCK)? (?:\ ?-{4,5})?
      | (?: (?:\s|\\[rn])++ (?:[A-Za-z0-9+/=]{16,}+ | (?:Proc-Type|DEK-Info):\ \S+) )*+  # pasted without its end
    )
  | PuTTY-User-Key-File-\d (?: (?:(?!PuTTY-).)*? Private-MAC:\ \w+ )?
"""
_PASSWORD_IN_URL = r"""
    :// (?! (?i:user(?:name)?:pass(?:word)?) @ )
    [^\s:/"'\[]{0,200}+ :
    (?! \d{1,5}[?\#,;)|] )  # a port
    (?! (?: \$[A-Z_]+ | [$%]?[{(<\[][^@]{0,60}[})>\]]s? | %s | %[A-Z_]+% ) @ )  # a variable, or the mask
    (?! (?: [*xX.]+ | [A-Z_]{0,20}PASS[A-Z_]{0,20} ) @ )  # a placeholder
    (?P<secret> [^\s/"'`]{1,200} ) @ (?!sha256:) (?=[\w\[$<{/])
"""
# Formats that detect-secrets 1.5 lacks, or for which its pattern is quadratic or does not span the secret.
_OWN_PATTERNS = {
    "Anthropic API Key": r"sk-ant-[a-z]+\d\d-[\w-]{40}",
    "AWS Access Key": r"(?i:secret_?access_?key) [\"']?\ ?[=:]\ ?[\"']? (?P<secret>[A-Za-z0-9/+]{40})",
    "GitHub Token": r"github_pat_\w{82}",
    "Google API Key": r"AIza[\w-]{35}",
    "JSON Web Token": r"eyJ[\w-]{10,400}+={0,2} \. eyJ[\w-]{4,}={0,2} (?:\.[\w-]+)?",
    "Korium Token": rf"\b{SECRET_PREFIX}(?=[\w-]{{0,42}}[A-Z])[\w-]{{43}}",
    "NPM Token": r"\bnpm_[A-Za-z0-9]{36} | (?<=:_authToken=)[A-Fa-f0-9-]{36}",
    "OpenAI Token": r"sk-(?:proj|svcacct|admin)-[\w-]{60} | sk-[\w-]{20,120}T3BlbkFJ\w{20}",
    "Password in a URL": _PASSWORD_IN_URL,
    "Private Key": _PRIVATE_KEY,
}
_PATTERNS: list[tuple[str, re.Pattern[str]]] = [
    *((detector.secret_type, pattern) for detector in _DETECTORS for pattern in detector.denylist),
    *((kind, re.compile(pattern, re.VERBOSE | re.DOTALL | re.ASCII)) for kind, pattern in _OWN_PATTERNS.items()),
]
# Many patterns match only as much of a token as identifies it.
_REST_OF_TOKEN = re.compile(r"[\w-]*", re.ASCII)


def refuse_credentials(actor: Actor, texts: Iterable[str]) -> None:
    """Raises Invalid if an agent is about to store a credential."""
    if actor.agent and (kind := credential_in(texts)):
        raise Invalid.of("text", f"It holds a credential ({kind}). Nothing was saved. Say where it is kept instead.")


def credential_in(texts: Iterable[str]) -> str | None:
    """Returns the kind of a credential in the texts, such as "GitHub Token", or None."""
    text = "\n".join(texts)
    return next((kind for kind, pattern in _PATTERNS if pattern.search(text)), None)


def mask_credentials(text: str) -> str:
    """Returns the text with each credential replaced by `MASK`, which can be longer than what it replaces."""
    kept, position = [], 0
    for start, end in sorted(span for _, pattern in _PATTERNS for span in _secret_spans(pattern, text)):
        if start >= position:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*kept, text[position:]])


def texts_of(draft: Draft) -> Iterator[str]:
    """Yields every free text of a draft."""
    yield from (draft.text or "", draft.title, draft.key, draft.scope, draft.source, draft.session or "")
    yield from (*draft.tags, *draft.files)
    yield json.dumps(draft.metadata, ensure_ascii=False)
    for turn in draft.turns or []:
        yield from (turn.speaker, turn.text)


def _secret_spans(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while match := pattern.search(text, position):
        start, end = match.span("secret" if "secret" in pattern.groupindex else 0)
        rest = _REST_OF_TOKEN.match(text, end)
        position = rest.end() if rest else end
        yield start, position
