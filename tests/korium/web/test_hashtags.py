import pytest

from korium.web.hashtags import split_tags


@pytest.mark.parametrize(
    ("written", "text", "tags"),
    [
        ("Deploy on Tuesdays #Ops #release-train", "Deploy on Tuesdays", ["ops", "release-train"]),
        ("Deploy\n\n#a, #b,#c #A\n", "Deploy", ["a", "b", "c"]),
        ("Заметка #Релиз #हिन्दी #café", "Заметка", ["релиз", "हिन्दी", "café"]),
        ("周二发布#部署", "周二发布", ["部署"]),
        ("Ported #c++ #C# #node.js #2fa #facade", "Ported", ["c++", "c#", "node.js", "2fa", "facade"]),
        ("One ` tick #ops", "One ` tick", ["ops"]),
        ("`#kept` #lifted", "`#kept`", ["lifted"]),
        ("Ask in #incidents before restarting #ops", "Ask in #incidents before restarting", ["ops"]),
        ("Before restarting, ask in #incidents #ops", "Before restarting, ask in #incidents", ["ops"]),
        ("Brand colour #ff6600 #design", "Brand colour #ff6600", ["design"]),
        ("See https://example.com/guide #docs", "See https://example.com/guide", ["docs"]),
        ("    indented()\n#code", "    indented()", ["code"]),
    ],
)
def test_tags_at_the_end_leave_the_text_in_lower_case(written, text, tags):
    assert split_tags(written) == (text, tags)


@pytest.mark.parametrize(
    "written",
    [
        "Ask in #incidents before restarting",
        "Before restarting, tell #incidents.",
        "#ops is the channel for deploys",
        "Links are #ff6600",
        "color: #abc",
        "#include <stdio.h>\n#ifdef DEBUG\nlog();\n#endif",
        "Fixed in #4821.",
        "See #4821-#4825",
        "We write C# and F#code",
        "https://example.com/guide#setup and https://example.com/#/route",
        "https://example.com/wiki/東京#歴史",
        "[Setup](#setup)",
        "# Heading\n## Another",
        "Run `git log #main` or ``a ` #b``",
        "```c\n #include <stdio.h>\n```",
        "```\n never #closed",
        "  indented\n",
    ],
)
def test_what_is_not_a_tag_at_the_end_stays_text(written):
    assert split_tags(written) == (written, [])
