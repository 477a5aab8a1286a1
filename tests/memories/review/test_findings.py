import pytest

from memories.core.sentences import sentences
from memories.index.embedding import embedder
from memories.review.findings import Pair
from memories.review.notes import Note
from memories.review.word_diff import marked_pair
from memories.sameness import wording_digest


def reason(old, new):
    model = embedder()
    finding = Pair(Note(new), Note(old), float(model.embed(old) @ model.embed(new)), model).finding()
    return finding and finding.reason


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Rotate the keys in spring.", "rotate the keys in spring"),
        ("The linter needs a config file!", "The linter needs a\nconfig file."),
        ("The cache is 50%.", "the cache is 50%"),
        ('Run "make check".', 'Run "make check"'),
        ("We write C++.", "We write C++"),
    ],
)
def test_a_line_break_a_first_capital_and_closing_punctuation_make_no_difference(one, other):
    assert wording_digest(one) == wording_digest(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Set the offset to 5.", "Set the offset to -5."),
        ("We write C++.", "We write C#."),
        ("Few customers use it.", "A few customers use it."),
        ("if ready:\n    go()\nstop()", "if ready:\n    go()\n    stop()"),
        ("all:\n\tmake", "all:\n    make"),
        ("Use plan A now.", "Use plan now."),
        ("Deploy to zone a.", "Deploy to zone."),
        ("-V prints the version.", "-v prints the version."),
        ("MB is the unit.", "Mb is the unit."),
        ("Then cd ..", "Then cd ."),
        ("Copy it to src/.", "Copy it to src/"),
        ("We ship on Friday.", "We ship on Friday?"),
        ("Let's eat, team.", "Let's eat team."),
        ("Retry if n < 3.", "Retry if n > 3."),
    ],
)
def test_articles_indentation_signs_and_other_capitals_count(one, other):
    assert wording_digest(one) != wording_digest(other)


@pytest.mark.parametrize(
    ("expected", "old", "new"),
    [
        ("number", "Retry the upload three times.", "Retry the upload five times."),
        ("number", "The lease lasts 30 seconds.", "The lease lasts 30 minutes."),
        ("number", "The heap is capped at 512MB.", "The heap is capped at 512GB."),
        ("number", "Set the offset to 5.", "Set the offset to -5."),
        ("number", "We pin Node v18.2.0.", "We pin Node v20.1.0."),
        ("number", "Backups run daily.", "Backups run weekly."),
        ("number", "Standup is at 9am.", "Standup is at 9pm."),
        ("number", "Budget: $40.", "Budget: $9,000."),
        ("negation", "Interns can deploy to production.", "Interns can’t deploy to production."),
        ("negation", "Always squash commits.", "Never squash commits."),
        ("negation", "Build the image with the cache.", "Build the image without the cache."),
        ("negation", "The parser is safe for threads.", "The parser is unsafe for threads."),
        ("negation", "Tracing is enabled in production.", "Tracing is disabled in production."),
        ("negation", "The endpoint needs a token.", "The endpoint needs no token."),
        ("negation", "Turn the flag on.", "Turn the flag off."),
        ("order", "Prefer tea over coffee.", "Prefer coffee over tea."),
        ("order", "Use 2 workers and 8 threads.", "Use 8 workers and 2 threads."),
        ("order", "Stop the server. Take the backup.", "Take the backup. Stop the server."),
        ("change", "Priya lives in Lisbon.", "Priya relocated from Lisbon to Oslo last month."),
        ("change", "Priya lives in Lisbon.", "Priya moved to Oslo from Lisbon."),
        ("change", "Priya lives in Lisbon.", "Priya now lives in Oslo."),
        ("change", "Priya lives in Lisbon.", "Priya moved to Oslo."),
        ("change", "Priya lives in Lisbon.", "Priya used to live in Lisbon."),
        ("change", "Builds run on Jenkins.", "We switched from Jenkins to Buildkite."),
        ("change", "Builds run on Jenkins.", "Jenkins has been replaced by Buildkite."),
        ("change", "Builds run on Jenkins.", "Buildkite replaces Jenkins."),
        ("change", "Builds run on Jenkins.", "We dropped Jenkins in favour of Buildkite."),
        ("change", "Builds run on Jenkins.", "We migrated off Jenkins."),
        ("change", "Builds run on Jenkins.", "Jenkins is no longer used."),
        ("change", "Builds run on Jenkins.", "We don't use Jenkins anymore."),
        ("change", "The nightly pipeline of the backend services runs on Jenkins.", "We no longer use Jenkins."),
        ("change", "Sessions are kept in Redis.", "Use Memcached instead of Redis."),
        ("change", "The frontend is bundled with webpack.", "We use Vite instead of webpack now."),
        ("change", "Sam loves coffee.", "Sam no longer drinks coffee."),
        ("change", "Sam works at Initech.", "Sam left Initech."),
        ("change", "Sam eats meat.", "Sam stopped eating meat."),
        ("change", "The timeout is 30 seconds.", "We raised the timeout from 30 to 90 seconds."),
        ("change", "We use npm.", "We now use pnpm."),
        ("change", "The review is on Monday.", "We moved the review to the afternoon."),
        (
            "change",
            "Builds run on Jenkins.",
            "Plugin upgrades kept breaking agents all spring. "
            "After a long trial the platform team went from Jenkins to Buildkite.",
        ),
        ("change", "Dana owns billing.", "Billing passed from Dana to Raj."),
        ("change", "We host on Heroku.", "We have moved everything off Heroku."),
        (
            "change",
            "Priya lives in Lisbon with her two cats, and works remotely for a small insurance company based in Porto.",
            "Priya moved from Lisbon to Oslo.",
        ),
        ("change", "Kim is the on-call lead.", "Lee took over from Kim."),
        ("contained", "Warm the cache.", "Launches are on Tuesday. Warm the cache. Tell support 2 hours before."),
        ("contained", "Tag the release. Publish the notes.", "publish the notes"),
        ("similar", "Retry the upload three times.", "Retry the upload 3 times."),
        ("similar", "The user prefers dark mode in the editor.", "The user likes dark mode in their editor."),
    ],
)
def test_a_pair_is_raised_for_the_right_reason(expected, old, new):
    assert reason(old, new) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Sam likes tea.", "Sam likes sailing."),
        ("Sam drinks tea.", "Sam no longer drinks coffee."),
        ("Priya works in finance.", "Priya moved from Lisbon to Oslo."),
        ("The office has 30 desks.", "We raised the timeout from 30 to 90."),
        ("We left Jenkins for Buildkite in spring.", "The mobile team no longer waits on Jenkins, either."),
    ],
)
def test_notes_that_agree_or_are_unrelated_raise_nothing(old, new):
    assert reason(old, new) is None


def test_a_wrapped_line_is_not_a_sentence():
    assert reason("push to main.", "Do not\npush to main.") == "negation"


def test_differing_words_are_marked_and_text_stays_text():
    assert marked_pair("Use <b> on port 5432.", "Use <b> on port 5433.") == (
        "Use &lt;b&gt; on port <del>5432</del>.",
        "Use &lt;b&gt; on port <ins>5433</ins>.",
    )


def test_a_long_pair_is_shown_from_its_first_difference():
    old, new = marked_pair("word " * 5000 + "yes", "word " * 5000 + "no")
    assert old.startswith("…") and old.endswith("<del>yes</del>") and len(new) < 300


def test_a_line_whose_indentation_differs_is_marked():
    assert marked_pair("if a:\n  b\n  c", "if a:\n  b\nc") == ("if a:\n  b\n  <del>c</del>", "if a:\n  b\n<ins>c</ins>")


def test_sentences_end_at_punctuation_headings_and_list_items_but_not_at_abbreviations_or_wrapped_lines():
    text = "Ask Dr. Who, e.g. by mail. do not\nforce push\n## Steps\n- tag\n\n完成。好"
    assert sentences(text) == ["Ask Dr. Who, e.g. by mail.", "do not\nforce push", "## Steps", "- tag", "完成。", "好"]
