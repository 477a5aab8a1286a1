"""The tool that reads one whole memory, over as many replies as it takes."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from korium.mcp.memory_summary import facts_of
from korium.mcp.reply_size import MAX_REPLY_CHARACTERS, Reply, few_tags, most_that_fit
from korium.mcp.tool import MemoryId, tool
from memories.core.drafts import MAX_TEXT_BYTES, MAX_TURNS
from memories.core.selectors import get_memory
from memories.models import Memory
from orgs.access import Actor, Right
from orgs.errors import Invalid
from orgs.inputs import NUMBER, Input
from orgs.models import Workspace
from ranking.brief.quoted_data import QUOTED_DATA, quoted

# More than one reply can hold.
TURNS_AT_ONCE = 600
DETAILS_CHARACTERS = 4000

TurnNumber = Annotated[int, Field(ge=1, le=MAX_TURNS), NUMBER]
Characters = Annotated[int, Field(ge=1, le=MAX_TEXT_BYTES), NUMBER]
Offset = Annotated[int, Field(ge=0, le=MAX_TEXT_BYTES), NUMBER]


class Reconstruct(Input):
    memory_id: MemoryId
    from_turn: TurnNumber | None = Field(None, description="A transcript's first turn to read, counted from 1.")
    to_turn: TurnNumber | None = Field(None, description="Its last turn to read. By default, the end.")
    offset: Offset = Field(0, description="Characters to pass over, in a note or in the first turn read.")
    length: Characters | None = Field(None, description="The most characters of text to read.")


@tool("Read a whole memory", Right.READ)
def korium_reconstruct(actor: Actor, workspace: Workspace, arguments: Reconstruct) -> Reply:
    """Read a whole note or transcript, or a range of it. Use it on a result marked truncated, or to read the turns
    around the one that a search found.
    """
    memory = get_memory(actor, workspace, arguments.memory_id)
    head = {"note": QUOTED_DATA} | few_tags(facts_of(memory)) | _details(memory)
    return head | (_turns if memory.turn_count else _text)(memory, arguments, head)


def _text(note: Memory, asked: Reconstruct, head: Reply) -> Reply:
    if (asked.from_turn or 1) > 1:
        raise Invalid.of("from_turn", "This is a note, which has no turns. Use offset and length.")
    text = _from_offset(note.text, asked)

    def build(count: int) -> Reply:
        rest = _next_call(offset=asked.offset + count) if count < len(text) else {}
        return {"characters": len(note.text), "offset": asked.offset, "text": text[:count]} | rest

    return build(_characters_that_fit(lambda count: head | build(count), len(text), asked))


def _turns(transcript: Memory, asked: Reconstruct, head: Reply) -> Reply:
    first, last = asked.from_turn or 1, min(asked.to_turn or MAX_TURNS, transcript.turn_count)
    if first > last:
        raise Invalid.of("from_turn", f"Choose a range within turns 1 to {transcript.turn_count}, the earlier first.")
    turns = list(transcript.turns.filter(number__range=(first, last))[:TURNS_AT_ONCE])
    texts = [_from_offset(turns[0].text, asked), *(turn.text for turn in turns[1:])]

    def build(count: int) -> Reply:
        shown = []
        for turn, text in zip(turns, texts, strict=True):
            if count:
                shown.append({"turn": turn.number, "speaker": turn.speaker, "text": text[:count]})
            if count < len(text):
                return {"turns": shown} | _next_call(from_turn=turn.number, offset=len(turn.text) - len(text) + count)
            count -= len(text)
        return {"turns": shown} | (
            _next_call(from_turn=turns[-1].number + 1, offset=0) if turns[-1].number < last else {}
        )

    return build(_characters_that_fit(lambda count: head | build(count), sum(map(len, texts)), asked))


def _from_offset(text: str, asked: Reconstruct) -> str:
    if asked.offset >= len(text):
        raise Invalid.of("offset", f"The text has {len(text)} characters. Choose a smaller offset.")
    return text[asked.offset :]


def _characters_that_fit(build: Callable[[int], Reply], available: int, asked: Reconstruct) -> int:
    return most_that_fit(build, min(available, asked.length or available, MAX_REPLY_CHARACTERS))


def _details(memory: Memory) -> Reply:
    details = {name: value for name in ("source", "files", "metadata") if (value := getattr(memory, name))}
    if len(quoted(details)) <= DETAILS_CHARACTERS:
        return details
    return {"details_left_out": "Its source, files and metadata are too long to show. Its page and REST have them."}


def _next_call(**place: int) -> Reply:
    return {"next": place, "left_out": "There is more. Call again with the arguments in next."}
