"""What the memory table needs from PostgreSQL that Django has no class for."""

from typing import Any

from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import ArrayField
from django.db.models import Func, TextField


class FoldedTags(Func):
    """Tags in lower case and without a leading `#`. A migration creates the SQL function."""

    function = "memories_folded_tags"
    output_field = ArrayField(TextField())


class BTreeExclusionConstraint(ExclusionConstraint):
    """Acts as a unique constraint that is both partial and deferred, which `UniqueConstraint` cannot be."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.index_type = "btree"

    def deconstruct(self) -> Any:
        path, args, kwargs = super().deconstruct()
        del kwargs["index_type"]
        return path, args, kwargs
