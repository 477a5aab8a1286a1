from collections.abc import Callable, Sequence
from types import UnionType
from typing import Annotated, Any, Generic, TypeVar, Union, get_args, get_origin

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from orgs.access import Actor, find_workspace
from orgs.http.authentication import BearerAuthentication
from orgs.http.paging import Page, PageQuery, RowT, paginate
from orgs.inputs import InputT, parse
from orgs.models import Workspace

PAGING: list[Any] = [PageQuery]

ItemT = TypeVar("ItemT", bound=BaseModel)


class Paged(BaseModel, Generic[ItemT]):
    results: list[ItemT]
    next: str | None = Field(description="The next page's URL, or null on the last.")


class ChunkedRequest(Request):
    @property
    def stream(self) -> Any:
        # DRF takes a body with no Content-Length for an empty one, and would silently drop a chunked body.
        return self._request


class ApiView(APIView):
    """A route that needs a token. It only parses and renders: the service that it calls checks the rights."""

    authentication_classes = [BearerAuthentication]
    permission_classes = []
    actor: Actor

    def initialize_request(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Request:
        negotiator, context = self.get_content_negotiator(), self.get_parser_context(request)
        return ChunkedRequest(request, self.get_parsers(), self.get_authenticators(), negotiator, context)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        assert isinstance(request.auth, Actor)
        self.actor = request.auth

    def body(self, shape: type[InputT]) -> InputT:
        return self._in_session(parse(shape, self.request.data))

    def query(self, shape: type[InputT]) -> InputT:
        """Validates the query string. A list field takes a repeated parameter, and an empty one is ignored."""
        lists = {field.alias or name for name, field in shape.model_fields.items() if _is_list(field.annotation)}
        given = {
            name: filled if name in lists else filled[-1]
            for name, values in self.request.query_params.lists()
            if (filled := [value for value in values if value])
        }
        return self._in_session(parse(shape, given))

    def paged(
        self, rows: QuerySet[RowT], ordering: Sequence[str], present: Callable[[RowT], BaseModel], query: PageQuery
    ) -> Response:
        """Replies with `{results, next}`. Declare it as `Paged[Item]`."""
        return self.page_reply(paginate(rows, ordering, query.cursor, query.limit), present)

    def page_reply(self, page: Page[RowT], present: Callable[[RowT], BaseModel]) -> Response:
        return Response(Paged[Any](results=list(map(present, page.results)), next=self.next_url(page.next_cursor)))

    def next_url(self, cursor: str | None) -> str | None:
        if cursor is None:
            return None
        parameters = self.request.query_params.copy()
        parameters["cursor"] = cursor
        return f"{settings.KORIUM_PUBLIC_URL}{self.request.path}?{parameters.urlencode()}"

    def _in_session(self, given: InputT) -> InputT:
        self.actor = self.actor.in_session(getattr(given, "session", None))
        return given


class WorkspaceView(ApiView):
    """A route under one workspace. An outsider gets 404 before any handler runs."""

    workspace: Workspace

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.workspace = find_workspace(self.actor, kwargs["org"], kwargs["workspace"])


def _is_list(annotation: Any) -> bool:
    origin = get_origin(annotation)
    if origin in (Union, UnionType, Annotated):
        return any(map(_is_list, get_args(annotation)))
    return origin in (list, tuple, set, frozenset)
