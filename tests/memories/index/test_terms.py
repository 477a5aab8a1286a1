import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.index.matching import matched_spans
from memories.index.terms import (
    LONGEST_TERM,
    PSEUDO,
    names_in,
    query_terms,
    text_length,
    text_terms,
)


def overlap(query, text):
    held = text_terms(text)
    return sum(weight for term, weight in query_terms(query).items() if term in held)


def marked(text, query):
    return [text[start:end] for start, end in matched_spans(text, query)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("deploying", "Deployed"),
        ("chose", "choosing"),
        ("São Tomé", "sao tome"),
        ("Łódź", "lodz"),
        ("Straße", "STRASSE"),
        ("İzmir", "izmir"),
        ("Αθήνα", "ΑΘΗΝΑ"),
        ("مُحَمَّد", "محمد"),
        ("ＯＰＳ－７７", "ops-77"),
        ("ﾃﾞｰﾀ", "データ"),
        ("cafe\u0301", "café"),
        ("data\u00adbase", "database"),
        ("Ada’s", "Ada"),
        ("12,500", "12500"),
        ("(`OPS-77`),", "OPS-77"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert text_terms(one) == text_terms(other) != {}


@pytest.mark.parametrize(("one", "other"), [("ガス", "カス"), ("ข้าว", "ขาว"), ("각", "가"), ("कुल", "कल")])
def test_marks_that_make_another_letter_are_kept(one, other):
    assert text_terms(one) != text_terms(other)


@pytest.mark.parametrize(
    ("query", "text", "near"),
    [
        ("OPS-77", "See OPS-77.", "OPS-78 and DEV-77"),
        ("OPS-77", "On feature/OPS-77-retry.", "OPS-78 and DEV-77"),
        ("load user profile", "loadUserProfile", "load"),
        ("load_user_profile", "loadUserProfile()", "profile user load"),
        ("http server", "HTTPServer", "HTTPClient"),
        ("url", "parseURLs", "parse"),
        ("auth/views.py", "app/auth/views.py:40", "app/views/auth.py"),
        ("views.py", r"C:\app\views.py", "views.js and app.py"),
        ("172.16.4.9", "at 172.16.4.9:8080", "at 172.16.9.4"),
        ("2.14.1", "v2.14.1", "v2.1.14"),
        ("C#", "In C#.", "In C++ or C."),
        ("g++", "Use g++, please", "Use g"),
        (".NET", "On .NET now", "On the net"),
        ("--force", "push --force", "by force"),
        ("__init__", "in __init__", "init"),
        ("std::vector", "std::vector<int>", "vector std"),
        ("ada@example.org", "<ada@example.org>", "ada at example.com or org"),
        ("email", "e-mail", "mail"),
        ("obrien", "O'Brien", "Brien"),
        ("école", "l'école", "le"),
        ("sha 256", "sha256", "sha1"),
        ("redis", "我们用Redis做缓存", "我们做缓存"),
        ("缓存", "我们做缓存", "存在缓慢"),
        ("猫", "黒猫が好き", "犬が好き"),
        ("회의", "회의가 있다", "의회가 있다"),
        ("ประชุม", "เราประชุมวันนี้", "ชุมชนประมง"),
        ("🚀", "Shipped🚀", "Shipped"),
    ],
)
def test_a_query_shares_more_with_its_text_than_with_a_near_miss(query, text, near):
    assert overlap(query, text) > overlap(query, near)


@pytest.mark.parametrize(
    ("name", "text"), [("left-pad", "npm/left-pad@1.3"), ("views.py", "app/views.py:40"), ("next_id", "row->next_id")]
)
def test_a_name_inside_a_path_counts_as_much_as_the_name_alone(name, text):
    assert overlap(name, text) == overlap(name, name)


def test_a_release_counts_the_same_with_or_without_its_v():
    assert overlap("2.14.1", "v2.14.1") == overlap("2.14.1", "2.14.1")
    assert overlap("v2.14.1", "2.14.1") > overlap("v2.14.1", "v2.14.10") + 0.5


def test_common_words_are_searched_only_when_there_are_no_others():
    assert query_terms("What is the budget? I don't know") == {"budget": 1, "know": 1}
    assert query_terms("as it was") == {"as": 1, "it": 1, "was": 1}


def test_capitals_make_a_common_word_a_name():
    assert query_terms("Did Will call IT about plan A?").keys() == {"will", "call", "it", "plan", "a"}


def test_length_leaves_out_common_words_and_counts_an_identifier_once():
    assert text_length("The budget is the budget of app/costs/yearlyBudget.py") == 3


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("What is Ada's plan?", ["ada"]),
        ("Did Will tell Zoë?", ["will", "zoe"]),
        ("fix the user login", []),
        ("Ada, restart it", []),
        ("we did, Ada", []),
    ],
)
def test_a_name_is_capitalized_and_is_not_being_addressed(query, names):
    assert names_in(query) == names


@pytest.mark.parametrize("unit", ["x", "aB", "a.", "7", "_", "語", "\u0301\u0323"])
def test_an_endless_token_gives_short_terms(unit):
    text = "q" + unit * 20_000
    assert max(map(len, text_terms(text))) <= LONGEST_TERM


def test_long_tokens_that_differ_only_at_the_end_stay_apart():
    assert overlap("x" * 200 + "y", "x" * 200 + "y") > overlap("x" * 200 + "y", "x" * 200 + "z")


def test_spans_point_into_the_text_as_it_was_written():
    assert marked("The ﬁnal Cafe\u0301 runs loadUserProfile", "final café running user") == [
        "ﬁnal",
        "Cafe\u0301",
        "runs",
        "User",
    ]
    assert marked("我们做缓存。", "缓存") == ["缓存"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | st.text("aB1 .-_+#',/\x01é語\u0301"))
def test_any_text_is_found_by_itself_and_makes_no_pseudo_term(text):
    terms = text_terms(text)
    assert all(term and PSEUDO not in term and "\0" not in term for term in terms)
    assert bool(overlap(text, text)) == bool(terms)
    edges = [edge for span in matched_spans(text, text) for edge in span]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)


def test_blob_gives_few_terms_but_a_long_address_keeps_its_words():
    assert len(text_terms("aB3xYz9Qk" * 40 + "/" + "Lm7nOp2" * 40)) <= 3
    assert "invoic" in text_terms("https://example.com/" + "folder/" * 40 + "invoices")
