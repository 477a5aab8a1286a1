from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.core.schemas import MemoryReply
from memories.core.selectors import NEWEST_FIRST, page_of_memories
from memories.extraction import entities
from memories.extraction.entities import EntityQuery, Merging, Renaming
from memories.extraction.extraction import Chat, ExtractionReply, get_extraction, start_extraction
from memories.extraction.schemas import EntityReply
from orgs.http.api_views import Paged, WorkspaceView
from orgs.http.paging import PageQuery


class ExtractView(WorkspaceView):
    @extend_schema(operation_id="extract", request=Chat, responses={202: ExtractionReply})
    def post(self, request: Request, **kwargs: str) -> Response:
        """Propose facts from a chat or a task's outcome. They wait in Review."""
        chat = self.body(Chat)
        return Response(ExtractionReply.of(start_extraction(self.actor, self.workspace, chat)), 202)


class ExtractionView(WorkspaceView):
    @extend_schema(operation_id="get_extraction", responses=ExtractionReply)
    def get(self, request: Request, extraction_id: UUID, **kwargs: str) -> Response:
        """Read an extraction's progress and facts."""
        return Response(ExtractionReply.of(get_extraction(self.actor, self.workspace, extraction_id)))


class EntitiesView(WorkspaceView):
    @extend_schema(operation_id="list_entities", parameters=[EntityQuery], responses=Paged[EntityReply])
    def get(self, request: Request, **kwargs: str) -> Response:
        """List the entities that current memories mention, by name."""
        page = entities.list_entities(self.actor, self.workspace, self.query(EntityQuery))
        return self.page_reply(page, EntityReply.of)


class EntityView(WorkspaceView):
    @extend_schema(operation_id="rename_entity", request=Renaming, responses=EntityReply)
    def patch(self, request: Request, entity_id: int, **kwargs: str) -> Response:
        """Change an entity's name or kind."""
        renaming = self.body(Renaming)
        return Response(EntityReply.of(entities.rename_entity(self.actor, self.workspace, entity_id, renaming)))


class MergeView(WorkspaceView):
    @extend_schema(operation_id="merge_entity", request=Merging, responses=EntityReply)
    def post(self, request: Request, entity_id: int, **kwargs: str) -> Response:
        """Merge an entity into another."""
        merging = self.body(Merging)
        return Response(EntityReply.of(entities.merge_entity(self.actor, self.workspace, entity_id, merging)))


class MentionsView(WorkspaceView):
    @extend_schema(operation_id="list_entity_memories", parameters=[PageQuery], responses=Paged[MemoryReply])
    def get(self, request: Request, entity_id: int, **kwargs: str) -> Response:
        """List the current memories that mention an entity, newest first."""
        memories = entities.memories_mentioning(entities.get_entity(self.actor, self.workspace, entity_id))
        return self.page_reply(page_of_memories(memories, NEWEST_FIRST, self.query(PageQuery)), MemoryReply.of)
