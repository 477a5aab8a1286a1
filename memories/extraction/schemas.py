from pydantic import BaseModel, Field

from memories.models.extraction import Entity, EntityKind


class EntityReply(BaseModel):
    id: int
    name: str
    kind: EntityKind
    merged_into: int | None = Field(description="Set on a spelling that now stands for another entity.")

    @classmethod
    def of(cls, entity: Entity) -> "EntityReply":
        return cls(id=entity.id, name=entity.name, kind=EntityKind(entity.kind), merged_into=entity.merged_into_id)
