import pytest

LOGS = "How long do we keep logs?"
CLOSE = "We keep logs for 14 days."
LOOSE = "After the security review we keep application and access logs for 90 days."
FINDINGS = "/w/acme/acme/settings/tuning/findings/"


@pytest.fixture
def diagnosed(api, cast, expect_first, save_aged):
    """The REST diagnosis of the question about logs. An unrelated note anchors the low end of `match`."""

    def diagnose(answer):
        save_aged("Lunch is at noon.", 700, "drift")
        question = expect_first(LOGS, answer)
        return api(cast.member).get(f"/api/v1/orgs/acme/workspaces/acme/questions/{question.id}/diagnosis/").json()

    return diagnose


def cause_and_rival(found):
    return found["diagnosis"], found["rival"]["text"]


def test_answer_in_first_place_is_about_right(diagnosed, save_aged):
    assert diagnosed(save_aged(CLOSE))["diagnosis"] == "about_right"


def test_older_note_above_the_newer_answer_is_too_low_and_can_be_replaced(diagnosed, save_aged, set_fade):
    set_fade(strength=0.05)
    save_aged(CLOSE, 700, "correction")
    found = diagnosed(save_aged(LOOSE, 2, "correction"))
    assert cause_and_rival(found) == ("too_low", CLOSE)
    assert found["can_replace"]


def test_newer_note_above_the_better_matching_answer_is_too_high(diagnosed, save_aged, set_fade):
    set_fade(strength=1)
    save_aged(LOOSE, 0, "correction")
    found = diagnosed(save_aged(CLOSE, 700, "correction"))
    assert cause_and_rival(found) == ("too_high", LOOSE)
    assert "matches better" in found["explanation"]
    assert not found["can_replace"]


@pytest.mark.parametrize("answers_type", ["correction", "decision"])
def test_old_decision_above_the_answer_never_fades(diagnosed, save_aged, answers_type):
    save_aged(CLOSE, 700, "decision")
    found = diagnosed(save_aged(LOOSE, 2, answers_type))
    assert cause_and_rival(found) == ("never_fades", CLOSE)
    assert found["explanation"].startswith("No strength would help.")


def test_better_match_under_a_weightier_note_is_held_down_by_importance(diagnosed, save_aged):
    save_aged("We keep the logs for 30 days now.", 2, "lesson", importance=1)
    found = diagnosed(save_aged(CLOSE, 2, "drift", importance=0.1))
    assert (found["diagnosis"], found["rival"]["importance"]) == ("importance", 1)
    assert "With 1, it could be number 1." in found["explanation"]


def test_weightier_note_is_not_blamed_when_its_match_alone_would_win(diagnosed, save_aged):
    save_aged(CLOSE, 2, "lesson")
    assert cause_and_rival(diagnosed(save_aged(LOOSE, 2, "insight"))) == ("outmatched", CLOSE)


def test_answer_that_has_faded_as_far_as_its_rival_is_said_to_be_old_too(diagnosed, save_aged):
    save_aged(CLOSE, 900, "drift")
    found = diagnosed(save_aged(LOOSE, 700, "drift"))
    assert cause_and_rival(found) == ("outmatched", CLOSE)
    assert "700 days old, so it has faded too" in found["explanation"]


def test_strength_that_helps_only_in_part_says_what_remains(diagnosed, save_aged, set_fade):
    set_fade(strength=0)
    save_aged("We keep logs for 7 days.", 900, "decision")
    save_aged(CLOSE, 700, "correction")
    found = diagnosed(save_aged(LOOSE, 2, "correction"))
    assert cause_and_rival(found) == ("too_low", CLOSE)
    assert "rises to number 2" in found["explanation"]
    assert "never fades" in found["explanation"]


@pytest.mark.parametrize("others", [1, 32])
def test_unrelated_answer_does_not_match_whether_or_not_it_competes(diagnosed, save_aged, others):
    for number in range(others):
        save_aged(f"We keep logs of server {number} for a week.")
    found = diagnosed(save_aged("Bananas ripen quickly in summer."))
    assert (found["diagnosis"], found["answer"] is None) == ("not_matched", others > 30)


def test_answer_under_ten_better_matches_is_below_the_page_and_the_page_says_strength_is_not_the_problem(
    diagnosed, save_aged, client, cast
):
    for number in range(12):
        save_aged(f"We keep logs for {number} days.", 2, "lesson")
    found = diagnosed(save_aged(LOOSE, 2, "drift"))
    assert found["diagnosis"] == "below_page"
    assert "number 13 by words and number 13 by meaning" in found["explanation"]
    assert "also lower than that of everything above it" in found["explanation"]
    client.force_login(cast.member.user)
    page = client.get("/w/acme/acme/settings/?tuning=on").text
    assert found["explanation"] in page
    assert "The strength is not the main problem" in page


def test_answer_under_thirty_better_matches_never_competes(diagnosed, save_aged):
    for number in range(32):
        save_aged(f"We keep logs for {number} days.", 700, "drift")
    found = diagnosed(save_aged("The new audit rules say that logs and invoices go to cold storage in Frankfurt."))
    assert (found["diagnosis"], found["rank"]) == ("beyond_three_pages", None)
    assert "number 33 by words and number 33 by meaning" in found["explanation"]
    assert "“keep”" in found["explanation"]


def test_under_another_model_the_misses_are_that_models(client, cast, diagnosed, save_aged, set_model):
    answer = save_aged(CLOSE, 700, "decision")
    save_aged(LOOSE, 0, "decision")
    client.force_login(cast.admin.user)

    def missed():
        return [miss.diagnosis.question.query for miss in client.get(FINDINGS).context["misses"]]

    assert (diagnosed(answer)["diagnosis"], missed()) == ("about_right", [])
    set_model("half_life")
    found = diagnosed(answer)
    assert (cause_and_rival(found), missed()) == (("other_model", LOOSE), [LOGS])
    assert "Half-life" in found["explanation"] and "decay 0.00" in found["explanation"]
