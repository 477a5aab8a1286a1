from memories.core.prose import Kind, blocks, without_markup

PAGE = """<!-- lint: off -->
# Deploys

We ship with
[Argo](https://example.com) on **Tuesdays**.

![A chart](chart.png)

- [Runbook](https://example.com/run)
- Tag the release

```sh
make ship
```

[argo]: https://example.com
"""


def test_blocks_hold_the_words_and_tell_links_from_prose():
    assert [(block.kind, block.text) for block in blocks(PAGE)] == [
        (Kind.HEADING, "Deploys"),
        (Kind.PARAGRAPH, "We ship with Argo on Tuesdays."),
        (Kind.LINKS, "Runbook"),
        (Kind.ITEM, "Tag the release"),
        (Kind.CODE, "make ship"),
    ]


def test_a_preview_drops_a_repeated_title_and_leaves_plain_text_alone():
    assert without_markup(PAGE, "Deploys").startswith("We ship with Argo")
    assert without_markup("2*3*4\n  in __init__") == "2*3*4\n  in __init__"


def test_a_table_row_names_its_columns_unless_the_header_was_cut_off():
    rows = "| lesson | `365` days |\n| drift | 90 days |"
    assert without_markup(f"| Type | Half-life |\n|---|---|\n{rows}") == (
        "Type: lesson; Half-life: 365 days\nType: drift; Half-life: 90 days"
    )
    assert without_markup(rows) == "lesson | 365 days\ndrift | 90 days"
