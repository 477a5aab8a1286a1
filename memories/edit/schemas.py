from uuid import UUID

from pydantic import Field

from memories.types import MemoryType
from orgs.inputs import Fraction, Write


class Label(Write):
    type: MemoryType


class Pin(Write):
    trust: Fraction = Field(1.0, description="The trust that it holds while pinned.")


class Other(Write):
    other_id: UUID = Field(description="Another memory in this workspace.")
