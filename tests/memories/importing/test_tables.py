import pytest

from memories.importing.rows import TextColumnNeeded
from memories.models import Memory
from tests.memories.importing.findings import day, read


@pytest.mark.parametrize(
    "table",
    [
        "Notes;;;\r\n;;;\r\nText;Type;Importance;Date\r\nCloses early, at four;Lesson;0,35;28.03.2024\r\n;;;\r\n",
        'sep=,\nMemory, Type, Importance, Date\n"Closes early, at four", lesson, 35%, 28 Mar 2024\n',
        "DATE\tCONTENT\tTYPE\tIMPORTANCE\t\n3/28/2024\tCloses early, at four\tLESSON\t.35\t\n",
        'Exported by,Ops\n,Note,Kind,Importance,"Created\nDate"\n,"Closes early, at four",lesson,0.35,20240328\n',
    ],
)
@pytest.mark.parametrize("name", ["notes.csv", "notes.txt"])
def test_a_table_reads_the_same_as_any_spreadsheet_saves_it(written, table, name):
    [draft] = read(written(name, table)).drafts
    assert (draft.text, draft.type, draft.importance) == ("Closes early, at four", "lesson", 0.35)
    assert draft.saved_at == day(2024, 3, 28)


def test_a_table_with_only_a_text_column_keeps_its_commas(written):
    assert read(written("notes.csv", "Note\nOne, two; three\n")).texts == ["One, two; three"]


@pytest.mark.parametrize(
    ("table", "texts"),
    [
        ("Memories,Sort,Owner\nPaint the door,job,Ops\nBuy paint,note,Ops\n", ["Paint the door", "Buy paint"]),
        ("Notes\nPaint the door\nnote\nBuy paint\n", ["Paint the door", "note", "Buy paint"]),
        ("Notes\n\ntext\nBuy paint\n", ["Buy paint"]),
    ],
)
def test_a_data_row_is_not_taken_for_the_header(written, table, texts):
    assert read(written("notes.csv", table)).texts == texts


def test_columns_are_asked_for_and_can_be_chosen(written):
    path = written("jobs.csv", "Job,Name,Done on\nPaint the door,note,2024-03-28\n")
    with pytest.raises(TextColumnNeeded) as question:
        read(path)
    assert question.value.names == ("Job", "Name", "Done on")
    found = read(path, text="Job", date="done on", title="")
    [draft] = found.drafts
    assert (draft.text, draft.title, draft.saved_at) == ("Paint the door", "", day(2024, 3, 28))
    assert found.tables[0].chosen == {"text": "Job", "date": "Done on"}


def test_other_columns_are_kept_as_metadata(written):
    [draft] = read(written("notes.csv", "text,Owner,status\nShip it,platform,In progress\n")).drafts
    assert draft.metadata == {"Owner": "platform", "status": "In progress"}


def test_an_odd_cell_is_set_aside_and_its_row_is_kept(written):
    found = read(written("notes.csv", "Title,Body,Importance,Date\nLaunch,Ship it,Urgent,2999-01-01\n"))
    [draft] = found.drafts
    assert (draft.title, draft.importance, draft.saved_at) == ("Launch", None, None)
    assert draft.metadata == {"importance": "Urgent", "date": "2999-01-01"}
    assert len(found.notices) == 2 and "in the future" in found.notices[1]


def test_a_misspelled_date_refuses_its_row_and_a_row_of_totals_is_no_memory(written):
    found = read(written("notes.csv", "text,importance,date\nOne,0.5,45379\nTwo,0.9,soon\nTotal,1.4,\n"))
    assert found.texts == ["Two"] and found.refusals[0].startswith("line 2: The date is a bare number")


def test_a_row_whose_cells_do_not_fit_is_refused_by_its_lines(written):
    found = read(written("notes.csv", 'text,importance\n"two\nlines",0.5\nshifted,0,35\n"open,0.1\nswallowed,0.2\n'))
    assert found.texts == ["two\nlines"]
    shifted, unclosed = found.refusals
    assert shifted.startswith("line 4: Has more cells") and unclosed.startswith("lines 5 to 6: A quoted cell")


def test_an_ambiguous_day_and_month_are_reported_with_their_line(written):
    path = written("notes.csv", "text,date\nfirst,05/05/2024\nsecond,03/04/2024\nthird,03/28/2024\n")
    reading = read(path).reading
    assert (reading.dates.first_ambiguous, reading.ambiguous_place) == ("03/04/2024", "line 3")
    assert reading.dates.orders_seen == {"month-first"}
    assert read(path, "day-first").drafts[1].saved_at == day(2024, 4, 3)
    assert read(path, "month-first").drafts[1].saved_at == day(2024, 3, 4)


def test_a_later_row_settles_the_order_unless_another_contradicts_it(run, written):
    table = "text,date\nfirst,03/04/2024\nsecond,03/28/2024\n"
    assert "ambiguous" in run(written("mixed.csv", table + "third,28/03/2024\n"), fails=True)[0]
    run(written("notes.csv", table))
    assert Memory.objects.get(text="first").saved_at == day(2024, 3, 4)


def test_a_jira_issue_has_its_key_every_label_and_its_comments(samples):
    found = read(samples / "jira.csv")
    bug, task = found.drafts
    assert (bug.title, bug.tags) == ("WEB-7: Search ignores accents", ["search", "i18n", "bug"])
    assert bug.text == "Typing cafe finds nothing.\n\nFold them first; then match."
    assert (bug.saved_at, found.pasts[0].saved_again_at) == (day(2024, 2, 5, 9, 30), day(2024, 2, 6, 16))
    assert (found.rows[0].status, found.rows[0].record_id) == ("current", "WEB-7")
    assert (bug.metadata["Sprint"], task.text) == (["Winter", "Spring"], "Renew the certificate")
