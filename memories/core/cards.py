"""Loading memories for lists, without their whole texts."""

from django.db.models import OuterRef, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce, Concat, Left, NullIf

from memories.models import Memory, Turn

PREVIEW_CHARACTERS = 700


def as_cards(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Annotates each memory with a `preview`, and defers its text, which may be a megabyte."""
    opening = Turn.objects.filter(memory=OuterRef("pk"), number=1).values_list(
        Concat("speaker", Value(": "), Left("text", PREVIEW_CHARACTERS), output_field=TextField())
    )
    preview = Coalesce(NullIf(Left("text", PREVIEW_CHARACTERS), Value("")), Subquery(opening), output_field=TextField())
    return memories.select_related("author").defer("text", "metadata").annotate(preview=preview)
