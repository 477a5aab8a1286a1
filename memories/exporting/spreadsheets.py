"""Escapes a CSV cell that would run as a formula, and unescapes it on import."""

import re

# Spreadsheets ignore leading white space, and some read the full-width signs as the plain ones.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def guard_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
