"""Finding the stored memory that a save repeats. Saves, proposals and imports all decide sameness here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import md5
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.db.models.functions import MD5

from memories.core.unsaved import Unsaved
from memories.models import Memory, Turn
from memories.types import Status
from orgs.models import Workspace


def find_repeats(workspace: Workspace, unsaved: Sequence[Unsaved], *, exact: bool = False) -> dict[UUID, Memory]:
    """Returns the stored memory that each unsaved one repeats, by the unsaved one's id, in at most three queries.

    With a key, only the key's current memory is compared. Without one, so is every memory that has no key, in any
    status. Either way the scope and the title must be the same. A transcript repeats one that opens with all of its
    turns, or carries on a shorter one of its own author. A note without a key also repeats a current one that differs
    by a first capital or closing punctuation, unless `exact` is set.
    """
    holders = key_holders(workspace.id, [item.memory for item in unsaved])
    stored = [*holders.values(), *_keyless_candidates(workspace.id, unsaved, exact)]
    by_digest: dict[tuple[str, str, str], list[Memory]] = defaultdict(list)
    by_wording: dict[tuple[str, str, str], list[Memory]] = defaultdict(list)
    for held in stored:
        by_digest[held.key, held.title, held.digest].append(held)
        if held.status == Status.CURRENT and not (exact or held.key or held.turn_count):
            by_wording[held.key, held.title, held.wording_digest].append(held)
    by_opening: dict[tuple[str, str, str], list[Memory]] = defaultdict(list)
    for opening, held in _opened_by(workspace.id, unsaved):
        by_opening[held.key, held.title, opening].append(held)

    repeats = {}
    for item in unsaved:
        sent = item.memory
        name = (sent.key, sent.title)
        if item.turns:
            shorter = (held for turn in item.turns for held in by_digest.get((*name, turn.opening_digest), []))
            found = [*by_opening[*name, sent.digest], *(held for held in shorter if can_grow(held, sent))]
        else:
            found = by_digest[*name, sent.digest] or by_wording[*name, sent.wording_digest]
        if found:
            repeats[sent.id] = _best_match(found, sent)
    return repeats


def can_grow(transcript: Memory, sent: Memory) -> bool:
    """Whether a save may add turns to a transcript. A person and their agent are two authors."""
    same_author = (transcript.author_id, transcript.by_agent) == (sent.author_id, sent.by_agent)
    # Turns added to one that is not current could not be found.
    return same_author and transcript.status == Status.CURRENT


def key_holders(workspace: Workspace | int, memories: Iterable[Memory]) -> dict[tuple[str, str], Memory]:
    """Returns the current memory of each of these memories' keys, by (scope, key)."""
    wanted = {(memory.scope, memory.key) for memory in memories if memory.key}
    if not wanted:
        return {}
    # By the scope's hash, as the index has it: one key may be used in 100,000 scopes.
    hashes = {md5(scope.encode(), usedforsecurity=False).hexdigest() for scope, _ in wanted}
    keyed = stored_in(workspace).filter(status=Status.CURRENT).exclude(key="").alias(scope_hash=MD5("scope"))
    found = keyed.filter(key__in={key for _, key in wanted}, scope_hash__in=hashes)
    return {(held.scope, held.key): held for held in found if (held.scope, held.key) in wanted}


def current_twin(memory: Memory) -> Memory | None:
    """Returns another current memory with this one's key or, if it has none, with its scope, title and text."""
    if memory.key:
        holder = key_holders(memory.workspace_id, [memory]).get((memory.scope, memory.key))
        return None if holder == memory else holder
    twins = stored_in(memory.workspace_id).filter(digest=memory.digest, key="", title=memory.title)
    return twins.filter(status=Status.CURRENT).exclude(id=memory.id).first()


def exact_copies(workspace: Workspace, unsaved: Unsaved) -> list[Memory]:
    """Returns the memories of any status with this one's key, scope, title and text, character for character."""
    sent = unsaved.memory
    same = stored_in(workspace).filter(digest=sent.digest, key=sent.key, title=sent.title, text=sent.text)
    said = [(turn.speaker, turn.text) for turn in unsaved.turns]
    return [held for held in same if not said or list(held.turns.values_list("speaker", "text")) == said]


def stored_in(workspace: Workspace | int) -> QuerySet[Memory]:
    """Returns the workspace's memories, without their texts, for lookups by digest or key."""
    # `+ 0` hides the workspace from the planner. While its statistics say that the workspace is small, it would
    # otherwise read all of it for each batch, and an import would take quadratic time.
    workspace_id = workspace if isinstance(workspace, int) else workspace.id
    return Memory.objects.alias(place=F("workspace_id") + 0).filter(place=workspace_id).defer("text", "metadata")


def _keyless_candidates(workspace_id: int, unsaved: Sequence[Unsaved], exact: bool) -> QuerySet[Memory]:
    keyless = [item for item in unsaved if not item.memory.key]
    digests = {item.memory.digest for item in keyless} | {t.opening_digest for item in keyless for t in item.turns}
    wordings = set() if exact else {item.memory.wording_digest for item in keyless if not item.turns}
    alike = Q(digest__in=digests) | Q(wording_digest__in=wordings, status=Status.CURRENT)
    return stored_in(workspace_id).filter(alike, key="", title__in={item.memory.title for item in keyless})


def _opened_by(workspace_id: int, unsaved: Sequence[Unsaved]) -> list[tuple[str, Memory]]:
    """Returns each stored transcript that opens with all the turns of an unsaved one, with that one's digest."""
    chats = [item.memory for item in unsaved if item.turns]
    turns = Turn.objects.filter(opening_digest__in={chat.digest for chat in chats}).order_by()
    turns = turns.alias(place=F("memory__workspace_id") + 0).filter(place=workspace_id)
    comparable = Q(memory__key="") | Q(memory__key__in={chat.key for chat in chats}, memory__status=Status.CURRENT)
    found = turns.filter(comparable).select_related("memory").defer("text", "memory__text", "memory__metadata")
    return [(turn.opening_digest, turn.memory) for turn in found]


def _best_match(found: list[Memory], sent: Memory) -> Memory:
    """Prefers the longest overlap, then a current memory, then the latest saved."""
    return max(
        found,
        key=lambda held: (
            min(held.turn_count, sent.turn_count),
            held.status == Status.CURRENT,
            max(held.saved_at, held.saved_again_at),
        ),
    )
