"""Splitting text into sentences and words. Everything outside the index uses this splitter."""

import re

from memories.index.english import COMMON_WORDS, stem
from memories.index.folding import fold
from memories.index.languages import ENGLISH, language_of
from memories.index.stems import content_words
from memories.sameness import wording_digest

_ABBREVIATIONS = """
    e.g i.e vs cf approx Dr Mr Mrs Ms Prof z.B d.h bzw ca ggf inkl zzgl evtl vgl Nr Hr Fr Str Mme Mlle p.ex Sr Sra Dra
    Sig dott np ul tzw tj godz m.in nr dhr mevr bijv t.ex bl.a f.eks např т.е т.к напр ул им
""".split()  # noqa: SIM905
_MONTHS = "Januar|Jänner|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember"
_NOT_AN_END = [
    *(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS),
    # Spaced abbreviations, such as "z. B." and "т. е.", and the French "M. Dupont".
    r"(?!(?<=\b[^\W\d]\.) [^\W\d]\.)(?<!\b[^\W\d]\. [^\W\d]\.)(?<!(?<![\w$.])M\.)",
    # Ordinals: "am 3. Stock", "bis 3. Mai", "3. května".
    *(
        rf"(?<!\b(?:{words}) {digits}\.)"
        for words in ("[aAiI]m", "vom|zum|zur|de[mnr]|das")
        for digits in (r"\d", r"\d\d")
    ),
    rf"(?!(?:(?<= \d\.)|(?<= \d\d\.)) (?:{_MONTHS}|[a-zäčřúü]+)\b)",
]
# A lone line break may be a wrapped line, and "Do not\nforce push" does not hold the sentence "force push".
_SENTENCE_BREAK = re.compile(
    rf"(?<=[.!?؟।۔։])(?=\s){''.join(_NOT_AN_END)}\s+|(?<=[。！？])|\n[ \t\r]*\n|\n(?=(?:[-*•]|#{{1,6}}) )"
)
_WORD = re.compile(r"(?:(?<![\w-])[-+](?=\d))?\w+(?:[.,:/'-]\w+)*[+#]*|[%$€£¥<>=≠]|!=")


def sentences(text: str) -> list[str]:
    """Splits after closing punctuation, at blank lines, and before list items and headings."""
    return [sentence for part in _SENTENCE_BREAK.split(text) if (sentence := part.strip())]


def sentence_digests(text: str) -> list[str]:
    return [wording_digest(sentence) for sentence in sentences(text)]


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text).lower())


def topic_words(text: str, language: str | None = None) -> list[str]:
    """Returns the stems of the words that are not common. The language is the text's own, unless given."""
    if (language := language or language_of(text)) not in (None, ENGLISH):
        return content_words(text, language)
    return [stem(word.removesuffix("'s")) for word in words(text) if word not in COMMON_WORDS]


def holds(text: str, other: str) -> bool:
    """Whether the text has every sentence of the other, in the same order."""
    remaining = iter(sentence_digests(text))
    return all(sentence in remaining for sentence in sentence_digests(other))
