"""A save of what the workspace already holds."""

from django.db.models import QuerySet

from memories.core.changes import Change
from memories.core.drafts import MAX_FILES, MAX_TAGS, Draft
from memories.core.unsaved import Unsaved
from memories.models import Memory, Turn
from memories.types import Status, outranks
from orgs.errors import Invalid


def find_existing(among: QuerySet[Memory], unsaved: Unsaved) -> Memory | None:
    """The memory that this would be a repeat of: the longest overlap, then a current one, then the latest saved."""
    sent = unsaved.memory
    if unsaved.turns:
        holding_all = Turn.objects.filter(opening_digest=sent.digest).values_list("memory_id", flat=True)
        openings = [turn.opening_digest for turn in unsaved.turns]
        # Only a current transcript can grow: new turns added to any other could not be found.
        found = [*among.filter(id__in=list(holding_all)), *among.filter(digest__in=openings, status=Status.CURRENT)]
    else:
        duplicates = among.filter(wording_digest=sent.wording_digest, status=Status.CURRENT)
        found = list(among.filter(digest=sent.digest) or duplicates)
    return max(
        found,
        key=lambda held: (
            min(held.turn_count, sent.turn_count),
            held.status == Status.CURRENT,
            max(held.saved_at, held.saved_again_at),
        ),
        default=None,
    )


def save_again(change: Change, held: Memory, unsaved: Unsaved, draft: Draft) -> None:
    moment = unsaved.memory.saved_at
    label = str(draft.type or held.type)
    if not outranks(held.type, label):
        # Every turn counts its freshness from the label too, so this freshens a whole transcript.
        change.update(held, type=label, labelled_at=max(held.labelled_at, moment))
    given = {
        "given_importance": draft.importance,
        "given_durability": draft.durability and str(draft.durability),
        "cognitive_type": draft.cognitive_type and str(draft.cognitive_type),
        "open": draft.open or None,
    }
    change.update(
        held,
        saved_again_at=max(held.saved_again_at, moment),
        tags=_joined("tags", held.tags, draft.tags, MAX_TAGS),
        files=_joined("files", held.files, draft.files, MAX_FILES),
        **{name: value for name, value in given.items() if value is not None},
    )
    if unsaved.turns:
        change.freshen_turns(held, len(unsaved.turns), moment)
    if added := unsaved.turns[held.turn_count :]:
        change.grow(held, added)


def _joined(field: str, stored: list[str], sent: list[str], limit: int) -> list[str]:
    joined = list(dict.fromkeys(stored + sent))
    if len(joined) > limit:
        raise Invalid.of(field, f"The memory is already saved, and these would take it past {limit} {field}.")
    return joined
