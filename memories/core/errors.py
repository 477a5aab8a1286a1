from uuid import UUID

from orgs.errors import Conflict


class ConflictWith(Conflict):
    """A conflict that another memory causes. Programs are told its id, and pages are not.

    `{other}` in the words stands for that memory. The keyword is its field in a JSON reply.
    """

    def __init__(self, words: str, **other: UUID) -> None:
        [(field, memory_id)] = other.items()
        super().__init__(words.format(other=f"memory {memory_id}"), **{field: str(memory_id)})
        self._words = words

    @property
    def readable(self) -> str:
        return self._words.format(other="another memory")
