"""What the indexes hold for a memory: a passage for each note, turn, or piece of a long one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import PurePosixPath

from memories.index.embedding import Vector, unit_length
from memories.index.english import questions_in
from memories.index.facets import PIECE_TERM, microseconds, saved_term, scope_term, tag_term, type_term
from memories.index.matching import index_terms
from memories.index.pieces import Piece, cut_into_pieces
from memories.index.series import series_of
from memories.index.terms import implied_terms, listener_term, speaker_term, spelling_terms, text_length, text_terms
from memories.models import Memory, Turn
from memories.sameness import short_digest

# A word counts this many times in its own passage, and once in each neighbour.
OWN_WORDS = 3
# A word of the title, the file's name or an alias.
NAME_WORDS = 2 * OWN_WORDS
# The first passage holds all terms of the names and tags. The others hold this many, which bounds a long text's cost.
SHARED_TERMS = 100
# By distance from the turn, its neighbours and how much their meaning counts.
NEIGHBOURS = {-1: 0.5, 1: 0.3, -2: 0.15, 2: 0.15}
CHAT_TITLE_WEIGHT = 0.3
# A chat's language is told from the start of its first turns.
OPENING_TURNS, OPENING_CHARACTERS = 6, 300
# What release 0.1.0 put into each meaning digest by default. Keeping it lets the upgrade reuse those vectors.
_MEANING_SALT = "Xenova/all-MiniLM-L6-v2:onnx/model_quantized.onnx"


@dataclass(frozen=True, slots=True)
class Passage:
    memory: Memory
    turn: int | None
    piece: Piece
    text: str
    truncated: bool
    saved_at: datetime
    terms: Mapping[str, int]
    """Each term's count, or the value of a VALUED term."""
    length: int
    blend: tuple[tuple[str, float], ...]
    """The texts whose vectors make this one's, with their weights."""
    tiebreak: int
    series: int | None = None

    @property
    def heading(self) -> str | None:
        return self.piece.headings[-1] if self.piece.headings else None

    @property
    def words_digest(self) -> int:
        return short_digest(repr((self.turn, self.piece, self.tiebreak, self.series, self.terms)))

    @property
    def meaning_digest(self) -> int:
        """Equal for passages that have the same vector by any one model, wherever and in whichever memory they are."""
        return short_digest(_MEANING_SALT, repr(self.blend))

    @property
    def texts(self) -> list[str]:
        return [text for text, _ in self.blend]

    def vector(self, vectors: Mapping[str, Vector]) -> Vector:
        (own, _), *context = self.blend
        if not context:
            return vectors[own]
        return unit_length(sum((weight * vectors[text] for text, weight in context), vectors[own]))


def passages_of(memory: Memory, turns: Sequence[Turn]) -> list[Passage]:
    return _turn_passages(memory, turns) if turns else _note_passages(memory)


def opening_of(memory: Memory) -> tuple[str, str]:
    """Returns a note's first piece, and the text that is embedded for it."""
    piece = cut_into_pieces(memory.text)[0]
    text = memory.text[piece.start : piece.stop]
    return text, _with_context(memory.title, piece, text)


def _note_passages(memory: Memory) -> list[Passage]:
    pieces, labels = cut_into_pieces(memory.text), _Labels(memory, memory.text)
    passages: list[Passage] = []
    for piece in pieces:
        text = memory.text[piece.start : piece.stop]
        whole = len(text) == len(memory.text)
        # A whole note holds its heading already.
        headings = () if whole else piece.headings
        own = " ".join([*headings[-1:], text])
        words = Counter(_as_own(index_terms(own, memory.text)))
        words.update(index_terms(" ".join(headings[:-1]), text))
        words.update(labels.words(first=not passages))
        terms = _unweighted(own) | words | _facets(memory, None, memory.saved_at, len(pieces))
        length = OWN_WORDS * (text_length(own) + labels.length)
        blend = ((_with_context(memory.title, piece, text), 1.0),)
        series = series_of(text, memory.title, memory.scope) if whole else None
        tiebreak = short_digest(memory.digest)
        passages.append(
            Passage(memory, None, piece, text, not whole, memory.saved_at, terms, length, blend, tiebreak, series)
        )
    return passages


def _with_context(title: str, piece: Piece, text: str) -> str:
    heading = piece.headings[-1:] if piece.start else ()
    context = ": ".join(name for name in dict.fromkeys([title, *heading]) if name)
    return f"{context}\n{text}" if context else text


class _Labels:
    """The words of a memory's title, file name, aliases and tags, which are searched with each of its passages."""

    def __init__(self, memory: Memory, context: str) -> None:
        file, aliases = memory.metadata.get("file"), memory.metadata.get("aliases")
        stem = PurePosixPath(file).stem if isinstance(file, str) else ""
        others = [alias for alias in (aliases if isinstance(aliases, list) else [aliases]) if isinstance(alias, str)]
        names, tags = " ".join([memory.title, stem, *others]), " ".join(memory.tags)
        self._words = dict.fromkeys(index_terms(names, context), NAME_WORDS)
        self._words |= {term: OWN_WORDS for term in index_terms(tags, context) if term not in self._words}
        self._spellings = dict.fromkeys(spelling_terms(f"{names} {tags}"), 1)
        self.length = text_length(memory.title)

    def words(self, *, first: bool) -> dict[str, int]:
        return self._words | self._spellings if first else dict(islice(self._words.items(), SHARED_TERMS))


class _Said:
    """A turn, or a piece of a long one."""

    def __init__(self, turn: Turn, piece: Piece, piece_count: int, context: str) -> None:
        self.turn, self.piece, self.piece_count = turn, piece, piece_count
        self.text = turn.text[piece.start : piece.stop]
        self.truncated = len(self.text) < len(turn.text)
        headed = " ".join([*piece.headings[-1:], self.text]) if self.truncated else self.text
        self.line = f"{turn.speaker}: {headed}"
        self.names = text_terms(turn.speaker)
        self.words = index_terms(headed, context)
        self.asked = index_terms(" ".join(questions_in(self.text)), context)
        self.length = text_length(headed)


def _turn_passages(memory: Memory, turns: Sequence[Turn]) -> list[Passage]:
    # The pieces of a long turn are each other's neighbours, so context never exceeds a piece.
    cut = ((turn, cut_into_pieces(turn.text)) for turn in turns)
    opening = " ".join(turn.text[:OPENING_CHARACTERS] for turn in turns[:OPENING_TURNS])
    spoken = [_Said(turn, piece, len(pieces), opening) for turn, pieces in cut for piece in pieces]
    labels, title = _Labels(memory, opening), [(memory.title, CHAT_TITLE_WEIGHT)] if memory.title else []
    passages = []
    for place, said in enumerate(spoken):
        turn = said.turn
        around = {distance: spoken[place + distance] for distance in NEIGHBOURS if 0 <= place + distance < len(spoken)}
        words = _turn_words(said, around)
        words.update(labels.words(first=not place))
        facets = _facets(memory, turn.number, turn.saved_at, said.piece_count)
        terms = _unweighted(said.line) | words | _speakers(said, around) | facets
        length = OWN_WORDS * (said.length + 1) + sum(other.length for other in around.values())
        blend = ((said.line, 1.0), *((other.line, NEIGHBOURS[distance]) for distance, other in around.items()), *title)
        tiebreak = short_digest(turn.opening_digest, repr(blend))
        passages.append(
            Passage(
                memory,
                turn.number,
                said.piece,
                said.text,
                said.truncated,
                turn.saved_at,
                terms,
                length,
                blend,
                tiebreak,
            )
        )
    return passages


def _turn_words(said: _Said, around: Mapping[int, _Said]) -> Counter[str]:
    words = Counter(_as_own(said.words + said.names))
    for other in around.values():
        words.update(other.words)
    if previous := around.get(-1):
        # An answer seldom repeats the question, so the question's words count as its own.
        words.update({term: count * (OWN_WORDS - 1) for term, count in previous.asked.items()})
    return words


def _speakers(said: _Said, around: Mapping[int, _Said]) -> dict[str, int]:
    listeners = [name for other in around.values() for name in other.names if name not in said.names]
    return dict.fromkeys([*map(speaker_term, said.names), *map(listener_term, listeners)], 1)


def _as_own(words: Mapping[str, int]) -> dict[str, int]:
    return {term: count * OWN_WORDS for term, count in words.items()}


def _unweighted(text: str) -> dict[str, int]:
    """Returns the terms that add nothing to a passage's length."""
    return dict.fromkeys([*spelling_terms(text), *implied_terms(text)], OWN_WORDS)


def _facets(memory: Memory, turn: int | None, saved_at: datetime, piece_count: int) -> dict[str, int]:
    facets = dict.fromkeys([type_term(memory.type), scope_term(memory.scope), *map(tag_term, memory.tags)], 1)
    facets[saved_term(saved_at)] = microseconds(saved_at)
    if piece_count > 1:
        facets[PIECE_TERM] = short_digest(str(memory.id), str(turn))
    return facets
