import pytest

from memories.extraction.pasted_chats import pasted_chat

FIRST, SECOND = "The build fails.\nError: no space left", "We decided to prune the cache."


def said(text):
    return [(turn.speaker, turn.text) for turn in pasted_chat(text).turns or []]


@pytest.mark.parametrize(
    ("layout", "speakers"),
    [
        ("Ines: {}\nOlaf: {}", ("Ines", "Olaf")),
        ("[09:01] Ines: {}\r\n**Olaf:** {}", ("Ines", "Olaf")),
        ("ines: {}\nolaf.b: {}", ("ines", "olaf.b")),
        ("Ines Silva  10:42 AM\n{}\n\nOlaf  10:44 AM\n{}", ("Ines Silva", "Olaf")),
        ("Ines Silva\n  10:42\n{}\n\nolaf\n:palm_tree:  Yesterday at 10:44\n{}", ("Ines Silva", "olaf")),
        ("Ines Silva [10:42 AM]\n{}\nOlaf\n10:44 AM\n{}", ("Ines Silva", "Olaf")),
        ("Ines — Today at 10:42\n{}\nOlaf — 12/03/2024 10:44\n{}", ("Ines", "Olaf")),
        ("12/03/2024, 14:05 - Inês 🌻: {}\n12/03/2024, 14:06 - +44 7700 900123: {}", ("Inês 🌻", "+44 7700 900123")),
        ("\u200e[3/12/24, 2:05:33\u202fPM] Ines: {}\n[3/12/24, 2:06:01\u202fPM] ~\u202fOlaf: {}", ("Ines", "Olaf")),
        ("[14:05, 12.03.2024] Ines: {}\n[14:06, 12.03.2024] Olaf: {}", ("Ines", "Olaf")),
        ("You said:\n{}\nChatGPT said:\n\n{}", ("You", "ChatGPT")),
        ("You\n{}\n\nChatGPT\n{}", ("You", "ChatGPT")),
    ],
)
def test_a_pasted_chat_keeps_its_speakers_and_an_error_line_is_none(layout, speakers):
    assert said(layout.format(FIRST, SECOND)) == list(zip(speakers, (FIRST, SECOND), strict=True))


@pytest.mark.parametrize(
    "line",
    [
        "Decision: ship it.",
        "ValueError: bad",
        "WARNING: low",
        "port: 5432",
        "The real cause: DNS",
        "```\nKind: Pod\n```",
    ],
)
def test_a_label_inside_a_turn_stays_in_it(line):
    assert said(f"Stand-up\nInes: Hello.\n{line}\nOlaf: See http://x.example: a") == [
        ("unknown", "Stand-up"),
        ("Ines", f"Hello.\n{line}"),
        ("Olaf", "See http://x.example: a"),
    ]


def test_between_a_user_and_an_assistant_no_other_label_speaks():
    assert [who for who, _ in said("User: Compare.\nAssistant: Two ways.\nRedis: fast\nUser: Thanks.")] == [
        "User",
        "Assistant",
        "User",
    ]


def test_a_follow_up_in_slack_belongs_to_the_same_speaker():
    assert said("Ines  10:42\nSure\n10:43\nAt noon.\nOlaf  10:44\nFine.") == [
        ("Ines", "Sure\nAt noon."),
        ("Olaf", "Fine."),
    ]


def test_a_report_is_one_text():
    report = "Lesson: warm the cache.\nError: timeout\nStatus: fixed"
    assert pasted_chat(report).text == report
