"""What comes first, through the real indexes and models."""

import pytest
from django.core.exceptions import ImproperlyConfigured

from memories.core.drafts import Draft
from memories.index.lookup import Lookup
from memories.save import save_memory
from ranking.queries import Query
from ranking.search.search import retrieve, search

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"


@pytest.fixture
def save(cast):
    def save(*texts, **fields):
        for text in texts:
            body = {"text": text} if isinstance(text, str) else {"turns": [{"speaker": s, "text": t} for s, t in text]}
            save_memory(cast.member, cast.top, Draft(**body, **fields))

    return save


@pytest.fixture
def found(cast):
    return lambda query: [result.text for result in search(cast.member, cast.top, Query(query=query)).results]


@pytest.fixture
def word_scores(cast):
    def word_scores(query):
        lookup = Lookup([cast.top.id], query)
        return {hit.text: hit.word_score for hit in lookup.halves(30).by_words}

    return word_scores


def test_the_rare_word_of_a_question_outweighs_its_frequent_ones(save, found):
    save(*(f"The release schedule for team {n} is fixed." for n in range(12)), "Zanzibar ships on Fridays.")
    assert found("What is the release schedule for Zanzibar?")[0] == "Zanzibar ships on Fridays."


def test_covering_the_query_beats_repeating_one_word_of_it(save, word_scores):
    covering = "Last spring the platform team finally renewed the expired gateway certificate by hand."
    save("Gateway, gateway, gateway.", covering, "The certificate is signed.", "A certificate expired.", "Lunch.")
    scores = word_scores("gateway certificate")
    assert scores[covering] > scores["Gateway, gateway, gateway."]


def test_an_answer_is_found_by_the_words_of_its_question_but_not_of_a_remark(save, word_scores):
    save([("Ada", "Which region hosts billing?"), ("Ben", "Frankfurt.")])
    save([("Ada", "One region hosts billing."), ("Ben", "Understood.")])
    scores = word_scores("billing region")
    assert scores["Frankfurt."] > 1.2 * scores["Understood."] > 0


@pytest.mark.parametrize(("name", "said"), [("Ada", "I prefer tabs, Ben."), ("Ben", "I prefer spaces, Ada.")])
def test_a_named_speaker_comes_before_whoever_spoke_to_them(save, found, name, said):
    save([("Ada Lovelace", "I prefer tabs, Ben."), ("Ben", "I prefer spaces, Ada.")])
    assert found(f"What does {name} prefer?")[0] == said


def test_naming_a_speaker_lowers_only_the_turns_of_their_listeners(save, word_scores):
    save([("Ada", "I own billing."), ("Ben", "I own search.")], "Ada owns the roadmap.")
    named, unnamed = word_scores("what Ada owns"), word_scores("what ada owns")
    assert named == pytest.approx(unnamed | {"I own search.": unnamed["I own search."] / 2})
    assert word_scores("what Ada and Ben own") == word_scores("what ada and ben own")


def test_a_date_counts_only_when_the_query_names_it(save, word_scores, found):
    save("Outage in Oslo.", saved_at="2024-03-09")
    save("Outage in Lima.", saved_at="2024-06-09")
    assert len(set(word_scores("outage").values())) == 1
    assert found("outage in March")[0] == "Outage in Oslo."
    assert found("outage on 2024-06-09")[0] == "Outage in Lima."


def test_the_reranker_raises_an_answer_against_a_text_that_only_echoes_the_question(cast, save, settings):
    answer = "Backups are kept for thirty days, and then the storage service deletes them."
    save("Nobody knows how long we keep backups.", answer, "Lunch is at noon.")
    query = Query(query="How long do we keep backups?")

    def standing():
        scores = {each.hit.text: each.fused_score for each in retrieve(cast.member, cast.top, query).candidates}
        return scores[answer] / max(scores.values())

    before = standing()
    settings.KORIUM_RERANKER_MODEL = CROSS_ENCODER
    assert standing() > before


def test_the_reranker_takes_no_result_and_one_result(save, found, settings):
    settings.KORIUM_RERANKER_MODEL = CROSS_ENCODER
    assert found("backups") == []
    save("Backups run at night.")
    assert found("backups " * 240) == ["Backups run at night."]


def test_an_embedding_model_is_refused_as_a_reranker(found, settings):
    settings.KORIUM_RERANKER_MODEL = settings.KORIUM_EMBEDDING_MODEL
    settings.KORIUM_RERANKER_FILE = settings.KORIUM_EMBEDDING_FILE
    with pytest.raises(ImproperlyConfigured, match="must be a cross-encoder"):
        found("backups")
