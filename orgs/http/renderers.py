from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from rest_framework.renderers import JSONRenderer


class PydanticRenderer(JSONRenderer):
    """Lets a view reply with `Response(model)`."""

    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Mapping[str, Any] | None = None
    ) -> bytes:
        if isinstance(data, BaseModel):
            return data.model_dump_json(by_alias=True).encode()
        return super().render(data, accepted_media_type, renderer_context)
