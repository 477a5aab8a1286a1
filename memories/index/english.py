"""English stop words, stems and questions."""

import re
import threading
from functools import lru_cache

import Stemmer

COMMON_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but by can could
    did do does doing during each for from had has have having he her here hers herself him himself his how
    i if in into is it its itself just me more most my myself no nor not of on or other our ours ourselves
    she should so some such than that the their theirs them themselves then there these they this those
    through to too us very was we were what when where which while who whom whose why will with would
    you your yours yourself yourselves
    aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't wasn't weren't won't wouldn't
    """.split()  # noqa: SIM905
)

# Irregular forms, which the stemmer misses. Those that are also common nouns ("left", "bit") are left out.
_IRREGULAR = {
    form: forms.split()[0]
    for forms in """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    choose chose chosen, come came, draw drew drawn, drink drank, drive drove driven, eat ate eaten, fall fell fallen,
    feel felt, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
    give gave given, go went gone goes, grow grew grown, hear heard, hide hid hidden, hold held, keep kept,
    know knew known, lead led, learn learnt, lose lost, make made, mean meant, meet met, pay paid, ride rode ridden,
    run ran, say said, see saw seen, sell sold, send sent, show shown, sing sang sung, sleep slept, speak spoke spoken,
    spend spent, stand stood, steal stole stolen, swim swam, take took taken, teach taught, tell told, think thought,
    throw threw thrown, understand understood, wear wore worn, win won, write wrote written,
    child children, foot feet, index indices, man men, mouse mice, woman women
    """.split(",")  # noqa: SIM905
    for form in forms.split()
}
# What many English words look like, and few of other languages. The verbs are those that open short work notes.
ENGLISH_SHAPES = (
    r"^wh|^th|th$|ght|ould|[aeo]w[ns]?$|[ao]ys?$|ea[dkmnrst]|oo[dkl]|sh$|tch|..(?:ed|ing|ings|ly|ness|ful|less|ity|ies)$"
    r"|^(?:add|allow|avoid|bump|call|change|check|drop|fix|get|make|merge|move|remove|run|set|update|upgrade|use)e?s?$"
)
SENTENCE_BREAK = re.compile(r"(?<=[.!?؟।])\s+|(?<=[。！？\n])")
_WORD = re.compile(r"[\w'-]+")

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()  # A Snowball stemmer is not thread-safe.


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    if word in COMMON_WORDS:
        return word
    with _stemmer_lock:
        stemmed = _stemmer.stemWord(_IRREGULAR.get(word, word))
    return word if stemmed in COMMON_WORDS else stemmed  # "Willing" is not "will".


def first_sentence(text: str) -> str:
    return SENTENCE_BREAK.split(text.lstrip(), maxsplit=1)[0]


def questions_in(text: str) -> list[str]:
    return [sentence for sentence in SENTENCE_BREAK.split(text) if sentence.rstrip().endswith(("?", "？", "؟"))]


def question_frame(query: str) -> set[tuple[int, int]]:
    """Returns the spans of a question's stop words: "Which", "did" and "we" in "Which host did we pick?"."""
    words = list(_WORD.finditer(query)) if questions_in(query) else []
    frame = {
        word.span()
        for word in words
        if word[0] in COMMON_WORDS or (word is words[0] and word[0].istitle() and word[0].lower() in COMMON_WORDS)
    }
    return frame if len(frame) < len(words) else set()
