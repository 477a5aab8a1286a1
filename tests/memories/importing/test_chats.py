import json

import pytest

from memories.importing.formats.agent_logs import read_chats
from tests.memories.importing.findings import day, read, said, zipped


def chatgpt(*texts, **fields):
    mapping = {
        str(at): {
            "parent": str(at - 1),
            "message": {"author": {"role": "user"}, "content": {"parts": [text]}, **fields},
        }
        for at, text in enumerate(texts)
    }
    return json.dumps([{"mapping": mapping, "create_time": 1710000000}])


def line(uuid, parent, kind, content, **fields):
    return {"type": kind, "uuid": uuid, "parentUuid": parent, "message": {"content": content}, **fields}


def texts(*lines):
    [chat] = read_chats(lines)
    return [message.text for message in chat.messages]


def test_chatgpt_gives_what_was_said_on_the_current_branch(samples):
    found = read(samples / "chatgpt.json")
    [chat] = found.drafts
    assert said(chat) == [
        ("user", "Why is my loaf flat?"),
        ("assistant", "It proved for too long."),
        ("user", "That fixed it."),
    ]
    assert (chat.saved_at.timestamp(), found.pasts[0].turns[2].saved_at.timestamp()) == (1710000000.5, 1720000000)
    assert "not to be remembered" in found.notices[0]


@pytest.mark.parametrize(
    "marked",
    [
        'Visit \ue200entity\ue202["city","Porto","in Portugal"]\ue201.\ue200cite\ue202turn0news2\ue201',
        "Visit \ue200url\ue202Porto\ue202https://example.com\ue201.",
        '\ue200image_group\ue202{"query":["bridge"]}\ue201\ue203Visit Porto.\ue204\ue206',
        "Visit Porto.【3†source】:contentReference[oaicite:0]{index=0}",
    ],
)
def test_chatgpts_markers_leave_only_their_words(written, marked):
    assert said(read(written("conversations.json", chatgpt(marked))).drafts[0]) == [("user", "Visit Porto.")]


def test_a_credential_in_a_chat_is_masked_and_the_chat_is_kept(written):
    text = "Connect to postgres://app:s3cr3t-pw@db/app now"
    rows = json.dumps({"turns": [{"speaker": "user", "text": text}]})
    for found in (read(written("conversations.json", chatgpt(text))), read(written("chats.jsonl", rows))):
        assert said(found.drafts[0]) == [("user", "Connect to postgres://app:[masked]@db/app now")]
        assert found.notices == ["A credential in a conversation was masked."]


def test_a_bad_character_or_time_does_not_cost_the_chat(written):
    found = read(written("conversations.json", chatgpt("Half \ud83d", "Nul \x00", create_time="soon")))
    assert said(found.drafts[0]) == [("user", "Half \ufffd"), ("user", "Nul \ufffd")]
    assert (found.drafts[0].saved_at.timestamp(), len(found.notices)) == (1710000000, 2)


def test_claude_gives_the_last_answer_without_its_thinking(samples):
    found = read(samples / "claude.json")
    [chat] = found.drafts
    assert said(chat) == [("user", "How hot for green tea?"), ("assistant", "About 80 °C.")]
    assert (chat.title, found.rows[0].record_id) == ("Green tea", "c1")


def test_a_voice_note_is_what_was_said(written):
    message = {"sender": "human", "text": "", "content": [{"type": "voice_note", "text": "Water the ferns."}]}
    [chat] = read(written("conversations.json", json.dumps([{"chat_messages": [message]}]))).drafts
    assert said(chat) == [("user", "Water the ferns.")]


def test_a_conversation_past_the_turn_limit_is_split_and_loses_nothing(written):
    messages = [{"sender": "human", "text": f"Message {n}"} for n in range(5002)]
    found = read(written("conversations.json", json.dumps([{"uuid": "c", "chat_messages": messages}])))
    assert [len(part.turns) for part in found.drafts] == [5000, 2]
    assert [row.record_id for row in found.rows] == ["c", "c/2"]


def test_a_message_too_long_for_one_memory_is_split_and_loses_nothing(written):
    text = "long é " * 150_000
    found = read(written("conversations.json", chatgpt(text)))
    assert "".join(turn.text for draft in found.drafts for turn in draft.turns) == text


def test_a_claude_code_log_gives_neither_tool_results_nor_meta_lines(samples):
    [chat] = read(samples / "claude-code.jsonl").drafts
    assert said(chat) == [("user", "Fix the flaky test"), ("assistant", "It depended on the clock.")]
    assert (chat.title, chat.saved_at) == ("Flaky test", day(2025, 6, 17, 9, 0, 2))


def test_a_byte_that_is_not_utf8_does_not_cost_a_log(samples):
    path = samples / "claude-code.jsonl"
    path.write_bytes(path.read_bytes().replace(b"1 failed", b"1 \xff failed"))
    assert len(read(path).drafts[0].turns) == 2


def test_rewound_turns_are_dropped_even_the_first():
    opening = [line("1", None, "user", "Use tabs"), line("2", "1", "assistant", "Tabs it is")]
    taken_back = [line("3", "2", "user", "Drop the table"), line("4", "3", "assistant", "Dropped")]
    assert texts(*opening, *taken_back, line("5", "2", "user", "Keep it")) == ["Use tabs", "Tabs it is", "Keep it"]
    assert texts(*opening, line("3", None, "user", "Use spaces")) == ["Use spaces"]


def test_parallel_tool_calls_compaction_and_resuming_drop_nothing():
    result = [{"type": "tool_result", "content": "ok"}]
    assert texts(
        line("1", None, "user", "Check both", sessionId="a"),
        line("2", "1", "assistant", "First one"),
        line("3", "2", "assistant", "Second one"),
        line("4", "2", "user", result),
        {"type": "system", "subtype": "compact_boundary", "uuid": "5", "parentUuid": None},
        line("6", "5", "user", "Summary of the above", isCompactSummary=True),
        line("1", None, "user", "Check both"),
        line("7", "6", "user", "Go on", sessionId="b"),
    ) == ["Check both", "First one", "Second one", "Go on"]


def test_a_queued_prompt_is_kept_once_and_an_editors_selection_is_not():
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "Also the docs"}
    assert texts(
        line("1", None, "user", "<ide_selection>TOKEN=1</ide_selection>Rename it"),
        {"type": "queue-operation", "operation": "enqueue", "content": "Also the docs"},
        {"type": "attachment", "uuid": "2", "parentUuid": "1", "attachment": queued},
        {"type": "attachment", "uuid": "3", "attachment": queued | {"commandMode": "task-notification"}},
    ) == ["Rename it", "Also the docs"]


@pytest.mark.parametrize("left_out", ["nothing", "user_message", "response_item"])
def test_codex_gives_each_message_once_without_context_or_rolled_back_turns(samples, left_out):
    lines = [json.loads(text) for text in (samples / "codex.jsonl").read_text().splitlines() if left_out not in text]
    assert texts(*lines) == ["What slows the build?", "A cold cache."]


def test_a_codex_subagents_log_is_passed_over(samples, written):
    log = (samples / "codex.jsonl").read_text().replace('"cli"', '{"subagent":"review"}')
    assert list(read(written("rollout.jsonl", log)).passed_over) == ["rollout.jsonl"]


def test_gemini_cli_replays_updates_and_rewinds():
    assert texts(
        {"sessionId": "g", "projectHash": "p"},
        {"id": "1", "type": "user", "content": [{"text": "Read @a\n--- Content from referenced files ---\nSecret"}]},
        {"id": "2", "type": "gemini", "content": ""},
        {"id": "2", "type": "gemini", "content": "Done"},
        {"id": "3", "type": "user", "content": "Undo me"},
        {"$rewindTo": "3"},
        {"$patch": {"removeIds": ["1"]}},
    ) == ["Read @a", "Done"]


def test_cursor_gives_the_query_without_what_surrounds_it():
    prompt = "<open_files>.env</open_files><user_query>\nRename it\n</user_query>"
    assert texts({"role": "user", "message": {"content": [{"type": "text", "text": prompt}]}}) == ["Rename it"]


def test_a_slack_thread_is_one_transcript_across_days_with_peoples_names(samples, written):
    reply = {
        "type": "message",
        "user": "U2",
        "text": "Up again",
        "ts": "1704272400.1",
        "thread_ts": "1704186060.000200",
    }
    users = [{"id": "U1", "profile": {"real_name": "On call"}}, {"id": "U2", "real_name": "Web team"}]
    files = {
        "ops/2024-01-03.json": json.dumps([reply]),
        "ops/2024-01-02.json": (samples / "slack-day.json").read_text(),
        "D9/2024-01-03.json": json.dumps([reply | {"text": "Between us"}]),
        "__uploads/F1/contract.md": "Attached",
        "users.json": json.dumps(users),
        "channels.json": json.dumps([{"id": "C1", "name": "ops", "members": []}]),
        "dms.json": json.dumps([{"id": "D9", "members": ["U1", "U2"]}]),
    }
    found = read(written("slack.zip", zipped(files)))
    thread, others = found.drafts
    assert said(thread) == [
        ("On call", "@Web team is the page (https://example.com/status) down?"),
        ("Web team", "Up again"),
    ]
    assert said(others) == [("Guest", "Lunch in #kitchen <soon>"), ("Builds", "Build passed")]
    assert (thread.title, thread.tags, thread.saved_at.date()) == ("#ops", ["ops"], day(2024, 1, 2).date())
    assert set(found.passed_over) == {"D9/", "__uploads/F1/contract.md"}
