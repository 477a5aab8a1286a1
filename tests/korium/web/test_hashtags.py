import pytest

from korium.web.hashtags import split_tags


@pytest.mark.parametrize(
    ("written", "text", "tags"),
    [
        ("Deploy on Tuesdays #Ops #release-train", "Deploy on Tuesdays", ["ops", "release-train"]),
        ("#ops Deploy on Tuesdays", "Deploy on Tuesdays", ["ops"]),
        ("Deploy #ops on Tuesdays #OPS.", "Deploy on Tuesdays.", ["ops"]),
        ("Deploy\n#a, #b\nlater", "Deploy\n\nlater", ["a", "b"]),
        ("Заметка #Релиз #हिन्दी #café", "Заметка", ["релиз", "हिन्दी", "café"]),
        ("周二发布#部署", "周二发布", ["部署"]),
        ("Ported #c++ #C# #node.js #2fa", "Ported", ["c++", "c#", "node.js", "2fa"]),
        ("One ` tick #ops", "One ` tick", ["ops"]),
        ("`#kept` #lifted `#kept`", "`#kept` `#kept`", ["lifted"]),
    ],
)
def test_tags_are_lifted_out_in_lower_case(written, text, tags):
    assert split_tags(written) == (text, tags)


@pytest.mark.parametrize(
    "written",
    [
        "Fixed in #4821.",
        "See #4821-#4825",
        "We write C# and F#code",
        "https://example.com/guide#setup and https://example.com/#/route",
        "https://example.com/wiki/東京#歴史",
        "[Setup](#setup)",
        "# Heading\n## Another",
        "Run `git log #main` or ``a ` #b``",
        "```c\n #include <stdio.h>\n```",
        "```\n #never closed",
        "  indented\n",
    ],
)
def test_what_is_not_a_tag_stays_text(written):
    assert split_tags(written) == (written, [])
