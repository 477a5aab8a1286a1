"""What forgetting a memory would erase, what it offers to erase too, and what stays."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Left
from pydantic import Field

from memories.core.selectors import get_memory
from memories.forget import copies
from memories.forget.forgotten import Forgotten
from memories.forget.traces import TRACES
from memories.llm.grounding import grounded
from memories.models import Memory
from memories.models.review import Kind, Origin
from memories.sameness import short_digest
from orgs.access import Actor, Right, limited_to_own_work, readable_workspaces, require
from orgs.errors import Forbidden, Invalid
from orgs.inputs import Write
from orgs.models import User, Workspace

OPENING_CHARACTERS = 400


class Choice(Write):
    """Which of the memory's versions and near copies go with it."""

    this_version_only: bool = Field(False, description="Keep its other versions, unless one has the very same text.")
    keep: list[UUID] = Field(default_factory=list, description="Versions to keep, from `versions` in `copies`.")
    also: list[UUID] = Field(default_factory=list, description="More to forget, from `near_copies` in `copies`.")


EVERY_VERSION = Choice()


@dataclass(frozen=True, slots=True)
class Relatives:
    """Everything that forgetting a memory can take with it."""

    memory: Memory
    versions: list[Memory]
    near_copies: list[Memory]
    """Those that Review paired with it or that have its words under another title or key, and their versions."""
    derived: list[Memory]
    """The facts, digests and merges made from any of the above."""

    @property
    def fingerprint(self) -> str:
        listed = [self.memory, *self.versions, *self.near_copies, *self.derived]
        return str(short_digest(*sorted(str(memory.id) for memory in listed)))


@dataclass(frozen=True, slots=True)
class Forgetting:
    """What one choice erases and leaves."""

    relatives: Relatives
    versions: list[Memory]
    near_copies: list[Memory]
    derived: list[Memory]

    @property
    def memories(self) -> list[Memory]:
        return [self.relatives.memory, *self.versions, *self.near_copies, *self.derived]

    @property
    def ids(self) -> set[UUID]:
        return {memory.id for memory in self.memories}

    @property
    def kept_versions(self) -> list[Memory]:
        ids = self.ids
        return [version for version in self.relatives.versions if version.id not in ids]


@dataclass(frozen=True, slots=True)
class Preview:
    plan: Forgetting
    traces: dict[str, int]
    """How many rows of each other kind are erased."""
    sources: list[Memory]
    """What it was made from, such as a fact's transcript. They stay."""
    elsewhere: list[Memory]
    """Copies in the other workspaces that the actor can read. They stay."""


def relatives_of(actor: Actor, workspace: Workspace, memory_id: UUID) -> Relatives:
    require(actor, workspace, Right.CURATE)
    memory = get_memory(actor, workspace, memory_id)
    versions = copies.versions_of(workspace, {memory.id})
    derived = copies.derived_from(workspace, versions, apart_from=set())
    paired = copies.paired_with(versions, [Kind.DUPLICATE, Kind.OVERLAP, Kind.CONFLICT, Kind.PENDING])
    near = copies.versions_of(workspace, (paired | _same_words(workspace, versions)) - versions - derived)
    near = near - versions - derived
    derived = copies.derived_from(workspace, versions | near, apart_from=set())
    return Relatives(memory, list(_rows(versions - {memory.id})), list(_rows(near)), list(_rows(derived)))


def plan_forgetting(actor: Actor, workspace: Workspace, relatives: Relatives, choice: Choice) -> Forgetting:
    """Applies the choice. Raises Forbidden if it would erase something that the actor may not."""
    _require_among("keep", choice.keep, relatives.versions, "another version of this memory")
    _require_among("also", choice.also, relatives.near_copies, "a near copy of this memory")
    versions = [each for each in relatives.versions if each.id not in choice.keep]
    if choice.this_version_only:
        # The fuller note of a merge has the very same text, and so has a version that the history went back to.
        memory = relatives.memory
        same = Memory.objects.filter(workspace=workspace, digest=memory.digest, title=memory.title, text=memory.text)
        same_ids = set(same.values_list("id", flat=True))
        versions = [each for each in versions if each.id in same_ids]
    near_copies = [each for each in relatives.near_copies if each.id in choice.also]
    chosen = {memory.id for memory in (relatives.memory, *versions, *near_copies)}
    kept = {memory.id for memory in relatives.versions + relatives.near_copies} - chosen
    derived = copies.derived_from(workspace, chosen, apart_from=kept)
    plan = Forgetting(relatives, versions, near_copies, [each for each in relatives.derived if each.id in derived])
    if user := limited_to_own_work(actor, workspace):
        _require_own(user, plan)
    return plan


def preview_forgetting(actor: Actor, workspace: Workspace, relatives: Relatives, choice: Choice) -> Preview:
    plan = plan_forgetting(actor, workspace, relatives, choice)
    forgotten = Forgotten(workspace, plan.memories, actor.user)
    traces = {trace.name: count for trace in TRACES if (count := trace.find(forgotten).count())}
    listed = {memory.id for memory in relatives.versions + relatives.near_copies}
    others = readable_workspaces(actor, workspace.organization).exclude(pk=workspace.pk)
    elsewhere = _listed(copies.with_same_words(others, plan.ids)).select_related("workspace__organization")
    return Preview(plan, traces, list(_rows(copies.sources_of(plan.ids) - listed)), list(elsewhere))


def suggested_choice(actor: Actor, workspace: Workspace, relatives: Relatives, this_version_only: bool) -> Choice:
    """Returns what the page ticks: every version, and the near copies that say the same, as far as the actor may."""
    user = limited_to_own_work(actor, workspace)
    keep = [version.id for version in relatives.versions if not may_forget(user, version)]
    ids = {relatives.memory.id, *(version.id for version in relatives.versions if not this_version_only)} - set(keep)
    alike = copies.paired_with(ids, [Kind.DUPLICATE, Kind.OVERLAP]) | _same_words(workspace, ids)
    # The other side of a conflict may be the true fact, so it is ticked only if it has this one's numbers and words.
    others = Memory.objects.filter(id__in={near.id for near in relatives.near_copies} - alike).values_list("id", "text")
    alike |= {near_id for near_id, text in others.iterator(20) if grounded(relatives.memory.text, text)}
    also = [near.id for near in relatives.near_copies if near.id in alike and may_forget(user, near)]
    return Choice(this_version_only=this_version_only, keep=keep, also=also)


def may_forget(limited_to: User | None, memory: Memory) -> bool:
    """Takes what `limited_to_own_work` returned."""
    return limited_to is None or (memory.author_id == limited_to.id and not memory.pinned)


def _same_words(workspace: Workspace, ids: copies.Ids) -> copies.Ids:
    return set(copies.with_same_words([workspace], ids).values_list("id", flat=True))


def _rows(ids: copies.Ids) -> QuerySet[Memory]:
    return _listed(Memory.objects.filter(id__in=ids))


def _listed(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Selects each one's `opening` in place of its text: a history may hold hundreds of long documents."""
    opened = memories.defer("text").annotate(opening=Left("text", OPENING_CHARACTERS))
    return opened.select_related("author").order_by("saved_at", "id")


def _require_among(field: str, ids: list[UUID], listed: list[Memory], what: str) -> None:
    if unknown := set(ids) - {memory.id for memory in listed}:
        raise Invalid.of(field, f"{min(unknown)} is not {what}. Nothing was forgotten.")


def _require_own(user: User, plan: Forgetting) -> None:
    if plan.relatives.memory.author_id != user.id:
        raise Forbidden("Someone else wrote this memory. An admin can forget it.")
    if any(memory.pinned for memory in plan.memories):
        raise Forbidden("This memory, or a copy of it, is pinned. An admin can forget it.")
    if not all(may_forget(user, memory) for memory in plan.versions + plan.near_copies):
        raise Forbidden("Someone else wrote another version or copy of it. Forget only your own, or ask an admin.")
    proposed = set(Origin.objects.filter(memory__in=plan.derived).values_list("memory", flat=True))
    if any(memory.id not in proposed and memory.author_id != user.id for memory in plan.derived):
        raise Forbidden("Someone else has edited a fact or digest that was made from it. An admin can forget it.")
