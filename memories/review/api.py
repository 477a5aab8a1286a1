from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.core.schemas import ItemReply, MemoryReply
from memories.review import duplicate_scan, queue, reconciliation
from memories.review.schemas import Bulk, BulkReply, Reconciling, ReconcilingReply, ScanReply, SettledReply, Wording
from memories.review.stale import ChangedFiles, report_changed_files
from memories.review.verdicts import Verdict, settle_item, settle_items
from orgs.errors import NotFound
from orgs.http.api_views import Paged, WorkspaceView
from orgs.inputs import Write

_VERDICT_SUMMARIES = {
    Verdict.CONFIRM: "Make a pending memory current, apply a correction or merge, or confirm a stale memory.",
    Verdict.EDIT: "Confirm it with better wording.",
    Verdict.REJECT: "Drop the newcomer. It is not proposed again.",
    Verdict.KEEP_BOTH: "Close the item and keep both. The pair is not raised again.",
    Verdict.CONFLICT: "Record a conflict between the two, and leave both current.",
    Verdict.ARCHIVE: "Archive a stale memory.",
}


def verdict_view(verdict: Verdict) -> type[WorkspaceView]:
    shape = Wording if verdict == Verdict.EDIT else Write

    class VerdictView(WorkspaceView):
        @extend_schema(
            operation_id=f"review_{verdict}",
            description=_VERDICT_SUMMARIES[verdict],
            request=shape,
            responses=SettledReply,
        )
        def post(self, request: Request, item_id: UUID, **kwargs: str) -> Response:
            text = getattr(self.body(shape), "text", None)
            settled = settle_item(self.actor, self.workspace, item_id, verdict, text)
            return Response(SettledReply(item=ItemReply.of(settled.item), memory=MemoryReply.of(settled.memory)))

    return VerdictView


class ReviewView(WorkspaceView):
    @extend_schema(operation_id="list_review", parameters=[queue.QueueQuery], responses=Paged[ItemReply])
    def get(self, request: Request, **kwargs: str) -> Response:
        """List the items that wait, those whose memories search returns most first."""
        return self.page_reply(queue.list_items(self.actor, self.workspace, self.query(queue.QueueQuery)), ItemReply.of)

    @extend_schema(operation_id="review_in_bulk", request=Bulk, responses=BulkReply)
    def post(self, request: Request, **kwargs: str) -> Response:
        """Give several items the same answer."""
        bulk = self.body(Bulk)
        refused = settle_items(self.actor, self.workspace, bulk.ids, Verdict(bulk.action))
        settled = [item_id for item_id in dict.fromkeys(bulk.ids) if item_id not in refused]
        return Response(BulkReply(settled=settled, refused={str(key): error.message for key, error in refused.items()}))


class ReconcilingView(WorkspaceView):
    @extend_schema(operation_id="get_review_settings", responses=ReconcilingReply)
    def get(self, request: Request, **kwargs: str) -> Response:
        """Read whether the workspace reconciles automatically."""
        automatically = reconciliation.read_reconciling(self.actor, self.workspace)
        return Response(ReconcilingReply(reconcile_automatically=automatically))

    @extend_schema(operation_id="change_review_settings", request=Reconciling, responses=ReconcilingReply)
    def patch(self, request: Request, **kwargs: str) -> Response:
        """Switch automatic reconciling on or off. It takes a workspace admin."""
        automatically = self.body(Reconciling).reconcile_automatically
        reconciliation.set_reconciling(self.actor, self.workspace, automatically)
        return Response(ReconcilingReply(reconcile_automatically=automatically))


class ScanView(WorkspaceView):
    @extend_schema(operation_id="get_scan", responses=ScanReply)
    def get(self, request: Request, **kwargs: str) -> Response:
        """Read how far the latest scan for duplicates has got."""
        if (scan := duplicate_scan.latest_scan(self.actor, self.workspace)) is None:
            raise NotFound("This workspace has not been scanned.")
        return Response(ScanReply.model_validate(scan))

    @extend_schema(operation_id="start_scan", request=Write, responses={202: ScanReply})
    def post(self, request: Request, **kwargs: str) -> Response:
        """Start a scan for duplicates."""
        self.body(Write)
        return Response(ScanReply.model_validate(duplicate_scan.start_scan(self.actor, self.workspace)), 202)


class ChangedFilesView(WorkspaceView):
    @extend_schema(operation_id="report_changed_files", request=ChangedFiles, responses=Paged[ItemReply])
    def post(self, request: Request, **kwargs: str) -> Response:
        """Report files that have changed or gone. The reply lists the review items that this raised."""
        raised = report_changed_files(self.actor, self.workspace, self.body(ChangedFiles))
        return Response(Paged[ItemReply](results=list(map(ItemReply.of, raised)), next=None))
