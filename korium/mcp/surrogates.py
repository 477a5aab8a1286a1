"""Gets half an emoji past the SDK's JSON parser, so that a tool can name it as REST does.

The SDK answers a body with a lone surrogate with a bare "Parse error".
"""

import json
import re
from typing import Any

# An escaped backslash and a whole pair are matched too, so that no part of either is taken for a lone half.
_ESCAPES = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)
_ANY_HALF = re.compile(rb"\\u[dD][89a-fA-F]")


def without_lone_surrogates(body: bytes) -> tuple[bytes, dict[str, Any] | None]:
    """Returns a body that the SDK can parse and, if that meant changing a tool call, its arguments as they were."""
    if not _ANY_HALF.search(body):
        return body, None
    cleaned = _ESCAPES.sub(lambda found: rb"\ufffd" if found[1] else found[0], body)
    if cleaned == body:
        return body, None
    try:
        return cleaned, dict(json.loads(body)["params"]["arguments"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return body, None
