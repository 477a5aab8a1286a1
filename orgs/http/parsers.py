import json
import math
from typing import Any

from django.conf import settings
from rest_framework.request import Request

from orgs.errors import Invalid, TooLarge


def read_json(request: Request) -> Any:
    """The body, whatever its Content-Type says. No body is an empty object."""
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    body = request.read(limit + 1)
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
