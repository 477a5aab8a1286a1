"""Reading further in the documents that a search found, since a result holds only one passage of each."""

from collections.abc import Sequence

from pgvector import HalfVector
from pgvector.django import MaxInnerProduct

from memories.index.embedding import Embedder
from memories.index.entries import entry_vector
from memories.models import Entry
from ranking.search.schemas import Result

DOCUMENTS_READ = 5
PASSAGES_READ = 24


def with_other_passages(results: Sequence[Result], question: str, model: Embedder) -> list[Result]:
    """Returns the results, then a copy of a long note's result for each further passage that is near the question."""
    documents = {each.memory_id: each for each in results[:DOCUMENTS_READ] if each.truncated and each.turn is None}
    if not documents:
        return list(results)
    nearest = (
        Entry.objects.filter(memory__in=documents, text__isnull=False)
        .alias(vector=entry_vector())
        .filter(vector__isnull=False)
        .order_by(MaxInnerProduct("vector", HalfVector(model.embed_query(question))), "start")
        .values_list("memory", "text", "heading")[:PASSAGES_READ]
    )
    others = (
        documents[memory_id].model_copy(update={"text": text, "heading": heading})
        for memory_id, text, heading in nearest
        if text != documents[memory_id].text
    )
    return [*results, *others]
