import json
import math
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from rest_framework.parsers import BaseParser

from orgs.errors import Invalid, TooLarge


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
        try:
            return json.loads(body.decode("utf-8-sig") or "{}", parse_float=_finite, parse_constant=_finite)
        except UnicodeDecodeError as error:
            problem = f"The body is not UTF-8, from byte {error.start + 1}."
        except RecursionError:
            problem = "The body is nested too deeply."
        except ValueError as error:
            problem = f"The body is not valid JSON: {error}."
        raise Invalid.of("non_field_errors", problem)


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError(f"{literal[:20]} is not a finite number")
    return number
