"""The error replies, described once and attached to every route that can give them."""

from typing import Any

_SHAPES = {
    "InvalidInput": {
        "type": "object",
        "description": "Messages by field. Those about the whole input are under `non_field_errors`.",
        "additionalProperties": {"type": "array", "items": {"type": "string"}},
        "examples": [{"importance": ["Input should be less than or equal to 1."]}],
    },
    "Refusal": {
        "type": "object",
        "description": "Other fields may stand beside `detail`, such as `replaced_by`.",
        "properties": {"detail": {"type": "string", "description": "What happened, and what to do."}},
        "required": ["detail"],
    },
}
_ANY_ROUTE = {
    "400": ("Invalid", "The input is invalid, and nothing was saved."),
    "401": ("Unauthorized", "The token is missing, unknown or revoked."),
    "403": ("Forbidden", "Your role, or the token's limits, do not allow it."),
    "404": ("NotFound", "It does not exist, or you do not belong to its organization."),
    "429": ("RateLimited", "The token has made its requests for this minute."),
    "503": ("Unavailable", "A part of Korium is not answering. Try again."),
}
_WRITING = {
    "409": ("Conflict", "It contradicts what is stored, which may have changed since you read it."),
    "413": ("TooLarge", "The request is past a size limit."),
}
_RETRY_AFTER = {"description": "Seconds to wait.", "required": True, "schema": {"type": "integer"}}


def describe_refusals(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    components = result["components"]
    components["schemas"] |= _SHAPES
    components["responses"] = {
        name: {"description": description, "content": _json("InvalidInput" if status == "400" else "Refusal")}
        for status, (name, description) in (_ANY_ROUTE | _WRITING).items()
    }
    components["responses"]["RateLimited"]["headers"] = {"Retry-After": _RETRY_AFTER}
    for operations in result["paths"].values():
        for method, operation in operations.items():
            refusals = _ANY_ROUTE if method == "get" else _ANY_ROUTE | _WRITING
            shared = {status: {"$ref": f"#/components/responses/{name}"} for status, (name, _) in refusals.items()}
            operation["responses"] = dict(sorted((shared | operation["responses"]).items()))
    return result


def _json(shape: str) -> dict[str, Any]:
    return {"application/json": {"schema": {"$ref": f"#/components/schemas/{shape}"}}}
