from pydantic import BaseModel, Field

from memories.models.index import Language


class LanguageReply(BaseModel):
    language: Language
    ready: bool = Field(description="False while the memories are embedded anew. Search uses the old model until then.")
