import json
import math
from collections.abc import Mapping
from itertools import accumulate
from typing import IO, Any

from django.conf import settings
from rest_framework.parsers import BaseParser

from orgs.errors import Invalid, TooLarge

# A parsed value takes about 100 bytes, whatever its length in JSON. The longest transcript has under 30,000.
MAX_JSON_VALUES = 200_000


class StrictJsonParser(BaseParser):
    """Refuses NaN, infinity and an oversized body. No body is an empty object."""

    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        body = stream.read(limit + 1)
        if len(body) > limit:
            raise TooLarge(f"The body is larger than the limit of {limit // 1024**2} MB.")
        require_few_values(body)
        try:
            return json.loads(body.decode("utf-8-sig") or "{}", parse_float=_finite, parse_constant=_finite)
        except UnicodeDecodeError as error:
            problem = f"The body is not UTF-8, from byte {error.start + 1}."
        except RecursionError:
            problem = "The body is nested too deeply."
        except ValueError as error:
            problem = f"The body is not valid JSON: {error}."
        raise Invalid.of("non_field_errors", problem)


def require_few_values(body: bytes) -> None:
    """Refuses JSON with more than MAX_JSON_VALUES values, without parsing it."""
    if len(body) <= MAX_JSON_VALUES:
        return
    # With the escapes gone, quotes alternate. A value brings at most two strings: its key and itself.
    most_quotes = 4 * MAX_JSON_VALUES
    pieces = body.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"', most_quotes)
    structure = b"".join(pieces[::2])
    # In steps, which end at the limit and let other threads run between them.
    steps = range(0, len(structure), MAX_JSON_VALUES)
    values = accumulate(structure.count(mark, at, at + MAX_JSON_VALUES) for at in steps for mark in b",[{")
    if len(pieces) > most_quotes or any(count > MAX_JSON_VALUES for count in values):
        raise TooLarge(f"The body holds more than {MAX_JSON_VALUES:,} JSON values. Send less in one request.")


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError(f"{literal[:20]} is not a finite number")
    return number
