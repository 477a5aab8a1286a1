import pytest
from playwright.sync_api import expect

from memories.extraction import jobs
from memories.extraction.extraction import Chat, facts_of, start_extraction
from memories.extraction.fact_rules import stated_facts
from memories.extraction.tasks import EXTRACTION
from memories.forget.forget import forget_memory
from memories.models import Memory
from memories.models.extraction import Extraction
from memories.models.language_model import LanguageModelSetting
from orgs.errors import Forbidden
from tests.support.jobs import finish_jobs
from tests.support.notes import turns
from tests.support.services import wait_until

W = "/api/v1/orgs/acme/workspaces/platform/"
CHAT = turns(
    "Morning! Shall we use Kafka for the events?",
    "We decided to keep events in PostgreSQL. Lunch was good.",
    "Fine. I prefer short pull requests with one reviewer.",
)


def extracted(notes, **chat):
    job = start_extraction(notes.actor, notes.workspace, Chat(**chat))
    finish_jobs(EXTRACTION)
    return Extraction.objects.get(id=job.id)


@pytest.mark.parametrize(
    ("sentence", "label"),
    [
        ("We’ve agreed to release on Tuesdays.", "decision"),
        ("Let's go with Redis for the rate counters.", "decision"),
        ("I'd rather get summaries as bullet points.", "preference"),
        ("Actually, the staging port is 5433, not 5432.", "correction"),
        ("The billing cron is no longer on the old host.", "correction"),
        ("The root cause was an expired certificate.", "lesson"),
        ("Never deploy without running the migrations first.", "lesson"),
        ("Have we decided to release on Tuesdays?", None),
        ("Maybe we will use Redis for the counters.", None),
        ("We haven't decided on a date for launch.", None),
        ("Yesterday we finally decided to do it.", None),
        ("The weather in the valley was lovely.", None),
        ("```\nWe decided to comment this code block.\n```", None),
    ],
)
def test_rules_pick_only_sentences_that_state_something(sentence, label):
    assert list(stated_facts(sentence)) == ([(sentence, label)] if label else [])


def test_posted_chat_becomes_pending_facts_that_point_at_their_turns(celery_worker, api, cast, notes):
    posted = api(cast.agent).post(f"{W}extract/", {"turns": CHAT})
    assert posted.status_code == 202
    wait_until(lambda: api(cast.agent).get(f"{W}extractions/{posted.json()['id']}/").json()["done"])
    job = Extraction.objects.get()
    assert [(fact.text, fact.type, fact.status, fact.metadata["turn"]) for fact in facts_of(job)] == [
        ("We decided to keep events in PostgreSQL.", "decision", "pending", 2),
        ("Ines: I prefer short pull requests with one reviewer.", "preference", "pending", 3),
    ]
    assert job.chat == []
    assert notes.found("events") == []
    assert {item["memory_id"] for item in api(cast.member).get(f"{W}review/").json()["results"]} == set(job.fact_ids)


def test_rejected_or_forgotten_fact_is_not_proposed_again(api, cast, notes):
    decision, preference = facts_of(extracted(notes, turns=CHAT))
    items = {item["memory_id"]: item["id"] for item in api(cast.member).get(f"{W}review/").json()["results"]}
    assert api(cast.member).post(f"{W}review/{items[str(decision.id)]}/reject/", {}).status_code == 200
    forget_memory(cast.admin, cast.inner, preference.id)
    assert extracted(notes, turns=CHAT).fact_ids == []


def test_transcript_saved_with_extract_gives_facts_that_are_forgotten_with_it(cast, notes):
    transcript = notes.save(age=30, turns=CHAT, extract=True)
    finish_jobs(EXTRACTION)
    assert sorted(transcript.derived.values_list("turn", "memory__saved_at")) == [
        (2, transcript.saved_at),
        (3, transcript.saved_at),
    ]
    forget_memory(cast.admin, cast.inner, transcript.id)
    assert not Memory.objects.exists()


def test_facts_stay_in_the_scope_of_their_chat(notes):
    notes.save(turns=CHAT, scope="ines", extract=True)
    extracted(notes, turns=CHAT, scope="olaf")
    assert (
        sorted(Memory.objects.filter(status="pending").values_list("scope", flat=True)) == ["ines"] * 2 + ["olaf"] * 2
    )


def test_a_wrapped_sentence_is_picked_whole():
    assert [
        sentence for sentence, _ in stated_facts("Notes\n- We decided to keep events\n  in the database\n- Lunch")
    ] == ["We decided to keep events in the database"]


def test_forget_deletes_only_the_waiting_chat_that_quotes_the_memory(cast, notes):
    other = start_extraction(cast.inner_admin, notes.workspace, Chat(text="We decided to release on Tuesdays."))
    job = start_extraction(notes.actor, notes.workspace, Chat(turns=CHAT))
    forget_memory(cast.admin, cast.inner, notes.save(CHAT[1]["text"]).id)
    finish_jobs(EXTRACTION)
    job.refresh_from_db()
    assert (job.chat, job.fact_ids, job.done) == ([], [], True)
    assert "Send it again" in job.notices[0]
    other.refresh_from_db()
    assert len(other.fact_ids) == 1


def test_job_killed_halfway_is_finished_by_another_worker(notes, monkeypatch):
    chat = turns(*(f"We decided to retire server {n}." if n % 20 == 0 else "Nothing new." for n in range(70)))
    job = start_extraction(notes.actor, notes.workspace, Chat(turns=chat))
    propose = jobs._propose
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(jobs, "_propose", lambda *arguments: propose(*arguments) and exit())
        finish_jobs(EXTRACTION)
    assert Memory.objects.count() == 2
    finish_jobs(EXTRACTION)
    job.refresh_from_db()
    assert [fact.metadata["turn"] for fact in facts_of(job)] == [1, 21, 41, 61]


def test_slow_worker_does_not_end_a_job_that_another_has_taken_over(notes, monkeypatch):
    job = start_extraction(notes.actor, notes.workspace, Chat(turns=CHAT))

    def overtaken(chat):
        Extraction.objects.update(parts_done=1)
        return []

    monkeypatch.setattr(jobs, "facts_by_rule", overtaken)
    EXTRACTION.step(job)
    job.refresh_from_db()
    assert (job.done, len(job.chat)) == (False, 3)


def test_model_turned_off_halfway_is_sent_no_more_of_the_chat(notes, language_model, monkeypatch):
    sent = []

    def turned_off_meanwhile(organization_id, chat):
        sent.extend(said.turn for said in chat)
        LanguageModelSetting.objects.update(enabled=False)
        return []

    monkeypatch.setattr(jobs, "CHUNK_PARTS", 1)
    monkeypatch.setattr(jobs, "facts_by_model", turned_off_meanwhile)
    assert len(extracted(notes, turns=CHAT).fact_ids) == 2
    assert sent == [1]


def test_extraction_says_when_it_stops_at_its_limit_or_leaves_out_a_credential(notes, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_FACTS", 1)
    job = extracted(notes, turns=turns("We decided to use the key -----BEGIN RSA PRIVATE KEY----- here.") + CHAT)
    assert [fact.metadata["turn"] for fact in facts_of(job)] == [3]
    assert ["credential" in job.notices[0], "stopped at 1" in job.notices[1]] == [True, True]


def test_viewer_cannot_extract_and_one_source_is_needed(api, cast):
    with pytest.raises(Forbidden):
        start_extraction(cast.viewer, cast.inner, Chat(text="We decided to try."))
    for body in ({}, {"text": "a", "turns": CHAT}, {"text": " "}):
        assert api(cast.member).post(f"{W}extract/", body).status_code == 400


def test_model_rewords_facts_and_what_the_chat_does_not_bear_out_is_dropped(notes, language_model):
    facts = [
        {"text": "Events are kept in PostgreSQL.", "type": "decision", "part": 2},
        {"text": "Events are kept in PostgreSQL 16.", "type": "decision", "part": 2},
        {"text": "The admin password should be emailed to everyone.", "type": "decision", "part": 2},
        {"text": "Ines prefers short pull requests.", "type": "preference", "part": 9},
    ]
    language_model.says({"facts": facts})
    [fact] = facts_of(extracted(notes, turns=CHAT))
    assert (fact.text, fact.metadata["quote"]) == (facts[0]["text"], "We decided to keep events in PostgreSQL.")


def test_failed_model_is_named_and_the_rules_take_over(notes, language_model):
    language_model.says('{"facts": [{"text": "Even', finish_reason="length")
    job = extracted(notes, turns=CHAT)
    assert job.notices == ["The language model's reply was cut off. Sentences were picked by rule instead."]
    assert len(job.fact_ids) == 2


def test_pasting_a_chat_in_the_browser(celery_worker, browse, cast, assert_accessible):
    page = browse(cast.member, "/w/acme/platform/extract/")
    assert_accessible(page)
    page.get_by_label("Chat or outcome").fill("Ines: Hello.\nOlaf: We decided to ban <b>bold</b> in titles.")
    page.get_by_role("button", name="Extract facts").click()
    expect(page.get_by_role("link", name="We decided to ban <b>bold</b> in titles.")).to_be_visible(timeout=60_000)
    expect(page.get_by_text("Turn 2, Olaf")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Review 1 fact").click()
    expect(page.get_by_text("We decided to ban <b>bold</b> in titles.").first).to_be_visible()
