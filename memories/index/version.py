"""What built an index. One that was built otherwise than is now configured is rebuilt in the background."""

from memories.index.embedding import model_name, model_revision

# Raise it with any change to terms, pieces, passages or series. Release 0.1.0 built format 0.
FORMAT = 1


def model_version() -> str:
    return f"{model_name()}@{model_revision()}"


def usable_models() -> tuple[str, str]:
    """Returns the values of `IndexState.model` whose vectors can be compared with a query's."""
    # Format 0 recorded no revision.
    return model_version(), model_name()
