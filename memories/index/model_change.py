"""Changing an organization's embedding model.

Each index gains a spare vector for every entry, and a graph of them if it is large, while the old model serves.
Then all of the organization's indexes switch in one transaction, and the old vectors are deleted.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Least
from django.utils import timezone

from memories.index import graph
from memories.index.embedding import Embedder, load, record
from memories.index.entries import lock_index, sync_entries, wanted_passages
from memories.index.rebuild import needing_a_rebuild, rebuild_some
from memories.index.recipes import Recipe, configured
from memories.index.stored_vectors import entries_lacking, packed, store_vectors
from memories.index.transformer import ModelUnavailableError, is_at_hand
from memories.models import Entry, IndexState, Memory
from memories.models.index import Embedding, ModelChoice
from orgs.jobs import sole_runner, wake

JOB = "model change"
ENTRIES_A_STEP = 64
# A long memory is cut into passages anew in each step, so a step goes further in it.
MOST_OF_A_LONG_MEMORY = 256
# The switch embeds this many late entries under its locks, or steady saving could put it off for ever.
LATE_ENTRIES = 16
DELETED_AT_ONCE = 10_000
RETRY_AFTER = timedelta(minutes=1)
# A search that began before the switch still reads the old vectors.
OLD_VECTORS_KEPT = timedelta(seconds=10)

logger = logging.getLogger(__name__)


def unfinished_changes() -> QuerySet[ModelChoice]:
    now = timezone.now()
    ready = Q(wanted=F("serving"), language=F("serving_language"))
    spare = IndexState.objects.filter(workspace__organization=OuterRef("pk"), spare_model__isnull=False)
    return ModelChoice.objects.filter(
        (Q(wanted=None) | ~ready) & ~Q(failed_at__gt=now - RETRY_AFTER)
        | ready & Exists(spare) & ~Q(switched_at__gt=now - OLD_VECTORS_KEPT)
    )


def follow_settings(choices: QuerySet[ModelChoice]) -> None:
    """Makes this process's settings the ones that count. A model that is not at hand is left for the job to fetch.

    Only an operator's command calls this, so processes whose settings differ never undo each other's work.
    """
    for language in set(choices.values_list("language", flat=True)):
        recipe, wanted = configured(language), None
        # The job meets the same error, and shows it to the admins.
        with suppress(ModelUnavailableError):
            wanted = record(load(recipe), renew=True) if is_at_hand(recipe.name, recipe.weights) else None
        choices.filter(language=language).update(wanted=wanted, failure="", failed_at=None)
    for organization_id in unfinished_changes().filter(pk__in=choices).values_list("pk", flat=True):
        wake(organization_id)


def finish_change(organization_id: int) -> Iterator[tuple[int, int]]:
    """Steps the change in this process until the new model serves, and yields its progress. A worker may help."""
    choice = ModelChoice.objects.get(pk=organization_id)
    while not choice.ready:
        with sole_runner(JOB, organization_id) as held:
            moved = held and change_some(ModelChoice.objects.get(pk=organization_id))
        choice.refresh_from_db()
        if held and choice.failure:
            raise ModelUnavailableError(choice.failure)
        yield progress_of(choice)
        if not (moved or choice.ready):
            time.sleep(1)


def progress_of(choice: ModelChoice) -> tuple[int, int]:
    """Returns how many entries have a vector by the wanted model, and how many there are."""
    filled = Q(spare_model=choice.wanted_id, spare_model__isnull=False)
    totals = _indexes(choice).aggregate(
        done=Sum(Least("spare_count", "entry_count"), filter=filled, default=0), total=Sum("entry_count", default=0)
    )
    return totals["total" if choice.ready else "done"], totals["total"]


def change_some(choice: ModelChoice) -> bool:
    """Takes one short step, and returns whether it could. The caller is the job's sole runner."""
    indexes = _indexes(choice)
    if choice.wanted_id is None:
        return _load_wanted(choice) is not None
    if unwanted := indexes.filter(spare_model__isnull=False).exclude(spare_model=choice.wanted_id).first():
        return _delete_spare(unwanted)
    if choice.ready or not (model := _load_wanted(choice)):
        return False
    changing = indexes.exclude(model=choice.wanted_id)
    # An entry of an older format may be no passage of today's.
    if outdated := needing_a_rebuild().filter(pk__in=changing).first():
        rebuild_some(outdated.workspace_id)
        return True
    by_lag = changing.annotate(lag=F("next_number") - F("spare_filled_to")).order_by("-lag")
    if by_lag.aggregate(total=Sum("lag", default=0))["total"] > LATE_ENTRIES:
        _fill_some(by_lag[0], choice.wanted_id, model)
        return True
    if large := changing.filter(entry_count__gt=settings.KORIUM_EXACT_SCAN_LIMIT, spare_graph_dimensions=0).first():
        _fill_some(large, choice.wanted_id, model)
        return graph.build_spare_graph(large.workspace_id)
    try:
        _switch(choice, model)
    except OperationalError:
        logger.info("A long write put off the switch of organization %s's model.", choice.pk)
    return True


def _indexes(choice: ModelChoice) -> QuerySet[IndexState]:
    return IndexState.objects.filter(workspace__organization=choice.pk, model__isnull=False)


def _unchanged(choice: ModelChoice) -> QuerySet[ModelChoice]:
    """Selects the choice, unless someone has chosen otherwise since it was read."""
    return ModelChoice.objects.filter(pk=choice.pk, language=choice.language, wanted=choice.wanted_id)


def _load_wanted(choice: ModelChoice) -> Embedder | None:
    """Loads the wanted model, downloading it if need be, and records the outcome."""
    try:
        recipe = Recipe.of(choice.wanted) if choice.wanted else configured(choice.language)
        # However many organizations want it, one download holds up one worker.
        with sole_runner("download", recipe.name) as sole:
            if not (sole or is_at_hand(recipe.name, recipe.weights)):
                return None
            model = load(recipe)
    except ModelUnavailableError as error:
        logger.warning("The change of organization %s's model waits: %s", choice.pk, error)
        _unchanged(choice).update(failure=str(error), failed_at=timezone.now())
        return None
    if choice.failure or not choice.wanted_id:
        _unchanged(choice).update(wanted=choice.wanted_id or record(model), failure="", failed_at=None)
    return model


def _fill_some(index: IndexState, model_id: int, model: Embedder) -> None:
    """Gives the next entries their spare vectors. Numbers only grow, so whatever is saved meanwhile comes later."""
    unfilled = Entry.objects.filter(
        workspace=index.workspace_id, number__gte=index.spare_filled_to, number__lt=index.next_number
    ).order_by("number")
    batch = dict(unfilled.values_list("number", "memory")[:ENTRIES_A_STEP])
    of_batch = entries_lacking(unfilled.filter(memory__in=set(batch.values())), model_id)
    lacking = dict(of_batch.values_list("number", "meaning_digest")[:MOST_OF_A_LONG_MEMORY])
    memories = Memory.objects.filter(id__in={batch[number] for number in lacking if number in batch})
    passages = {passage.meaning_digest: passage for passage in wanted_passages(list(memories))}
    wanted = {number: passages[digest] for number, digest in lacking.items() if digest in passages}
    vectors = model.embed_all(text for passage in wanted.values() for text in passage.texts)
    with transaction.atomic():
        state = lock_index(index.workspace_id)
        # Some may have been replaced or forgotten while they were embedded.
        present = dict(unfilled.filter(number__in=lacking).values_list("number", "memory"))
        rows = [(number, packed(wanted[number].vector(vectors))) for number in present if number in wanted]
        store_vectors(index.workspace_id, model_id, rows)
        if damaged := {present[number] for number in batch if number in present and number not in wanted}:
            sync_entries(state, list(Memory.objects.filter(id__in=damaged)), {})
        state.spare_model_id, state.spare_count = model_id, state.spare_count + len(batch)
        state.spare_filled_to = max(batch) + 1 if len(batch) == ENTRIES_A_STEP else index.next_number
        state.save(update_fields=["spare_model", "spare_count", "spare_filled_to"])


@transaction.atomic
def _switch(choice: ModelChoice, model: Embedder) -> None:
    assert choice.wanted_id is not None
    with connection.cursor() as cursor:
        # Saves wait for the locks that are held already, so the switch gives up sooner than wait for another.
        cursor.execute("SET LOCAL lock_timeout = '200ms'")
    # A workspace's first save reads the model under a share of this lock, so no index is missed below.
    if not _unchanged(choice).select_for_update().first():
        return
    changing = _indexes(choice).exclude(model=choice.wanted_id)
    indexes = changing.select_for_update(of=["self"]).order_by("pk")
    behind = [index for index in indexes if not index.spare_model_id or index.spare_filled_to < index.next_number]
    if sum(index.next_number - index.spare_filled_to for index in behind) > 2 * LATE_ENTRIES:
        return
    for index in behind:
        _fill_some(index, choice.wanted_id, model)
    if changing.filter(spare_filled_to__lt=F("next_number")).exists():
        return
    changing.update(
        model=F("spare_model"),
        graph_dimensions=F("spare_graph_dimensions"),
        spare_model=F("model"),
        spare_graph_dimensions=F("graph_dimensions"),
        spare_filled_to=0,
        spare_count=0,
        # Whatever is kept of an index in a process or a row is known to be outdated by this number.
        next_number=F("next_number") + 1,
    )
    _unchanged(choice).update(serving=F("wanted"), serving_language=F("language"), switched_at=timezone.now())


def _delete_spare(index: IndexState) -> bool:
    assert index.spare_model_id is not None
    row = IndexState.objects.filter(pk=index.pk)
    # Reset first: if the worker dies here and the model is wanted again, every entry is looked at.
    row.update(spare_filled_to=0, spare_count=0, spare_graph_dimensions=0)
    if not graph.drop_spare_graph(index.workspace_id, index.spare_model_id):
        return False
    spare = Embedding.objects.filter(index=index, model=index.spare_model_id)
    for start in range(index.first_number, index.next_number, DELETED_AT_ONCE):
        with transaction.atomic():
            lock_index(index.workspace_id)
            spare.filter(number__gte=start, number__lt=start + DELETED_AT_ONCE).delete()
    row.update(spare_model=None)
    return True
