"""Reading the start of each memory's text, which may be a megabyte, and no more."""

from django.contrib.postgres.aggregates import StringAgg
from django.db.models import OuterRef, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce, Concat, Left, NullIf

from memories.models import Memory, Turn

OPENING_TURNS = 20


def with_openings(memories: QuerySet[Memory], width: int) -> QuerySet[Memory]:
    """Loads memories for `opening_of`, with their authors and without their texts."""
    line = Concat("speaker", Value(": "), Left("text", width + 1), output_field=TextField())
    turns = Turn.objects.filter(memory=OuterRef("pk"), number__lte=OPENING_TURNS).order_by().values("memory")
    said = Subquery(turns.values_list(Left(StringAgg(line, "\n", order_by="number"), width + 1)))
    opening = Coalesce(NullIf(Left("text", width + 1), Value("")), said, Value(""), output_field=TextField())
    return memories.select_related("author").defer("text", "metadata", "files").annotate(opening=opening)


def opening_of(memory: Memory, width: int) -> tuple[str, bool]:
    """Returns the start of a note or a transcript, and whether that is all of it."""
    text: str = memory.opening  # type: ignore[attr-defined]
    return text[:width], len(text) <= width and memory.turn_count <= OPENING_TURNS
