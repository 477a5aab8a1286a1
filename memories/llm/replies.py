"""Reads what an OpenAI-compatible endpoint sent back: the JSON in a completion, or the reason for an error."""

import json
from contextlib import suppress
from typing import Any, TypeVar

from django.conf import settings
from pydantic import BaseModel, ValidationError

from memories.core.credentials import MASK, mask_credentials

MAX_REASON_CHARACTERS = 300
# A reason that shares a run of this length with the prompt's data quotes it.
QUOTED_CHARACTERS = 16

ReplyT = TypeVar("ReplyT", bound=BaseModel)


class ModelFailed(Exception):
    """A call to the model failed. The message is shown to people, so it never quotes a prompt or a reply."""


class _Block(BaseModel):
    text: str = ""


class _Message(BaseModel):
    # Mistral's reasoning models send a list, in which only the answer's block has a `text`.
    content: str | list[_Block] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    """Validates the reply, which the openai library does not."""

    choices: list[_Choice] = []
    error: Any = None


def read_completion(body: bytes, shape: type[ReplyT], sent: str) -> ReplyT:
    """Returns the model's JSON as that shape, or raises ModelFailed with the cause."""
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        completion = _Completion()
    if not completion.choices:
        reason = provider_reason(completion.error, sent)
        raise ModelFailed(f"The language model's endpoint did not send a chat completion.{reason}")
    choice = completion.choices[0]
    content = choice.message.content or ""
    text = content if isinstance(content, str) else "".join(block.text for block in content)
    answer = _without_reasoning(text)
    # The second candidate drops a code fence, or a sentence around the JSON.
    for candidate in (text, answer[answer.find("{") : answer.rfind("}") + 1]):
        with suppress(ValidationError):
            return shape.model_validate_json(candidate)
    raise ModelFailed(_cause(choice, answer))


def provider_reason(error: Any, sent: str) -> str:
    """Returns a sentence with the provider's own message, to append to a failure, or "" if it gave none."""
    while isinstance(error, list | dict) and (inner := _inner_error(error)):
        error = inner
    reason = " ".join((error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)).split())
    # A proxy's HTML page is no reason.
    if not error or reason.startswith("<"):
        return ""
    if key := settings.KORIUM_LLM_API_KEY:
        reason = reason.replace(key, MASK)
    reason = "".join(filter(str.isprintable, mask_credentials(reason)[:MAX_REASON_CHARACTERS]))
    if any(reason[start : start + QUOTED_CHARACTERS] in sent for start in range(len(reason) - QUOTED_CHARACTERS + 1)):
        return " Its reason quotes memory text, so it is not shown."
    return f" It said: “{reason}”"


def _inner_error(error: list[Any] | dict[str, Any]) -> Any:
    if isinstance(error, list):
        return error[0] if error else None
    return error.get("error") or error.get("message") or error.get("detail")


def _without_reasoning(text: str) -> str:
    # Some servers put the opening tag in the prompt, so that only the closing one is in the reply.
    _, closing, answer = text.partition("</think>")
    return answer if closing else "" if text.lstrip().startswith("<think>") else text


def _cause(choice: _Choice, answer: str) -> str:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return "The language model declined to answer."
    if choice.finish_reason == "length":
        if answer.strip():
            return "The language model's reply was cut off."
        return "The language model spent its whole token budget on reasoning, and gave no answer."
    if not answer.strip():
        return "The language model's reply was empty."
    return "The language model's reply was not the JSON that it was asked for."
