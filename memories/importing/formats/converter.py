"""The child process of `conversion.Converter`: converts HTML, reStructuredText, PDF and DOCX to Markdown.

A request on standard input is a line "KIND SIZE" and that many bytes. Each reply is one line of JSON.
"""

import io
import json
import re
import resource
import signal
import sys
import textwrap
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

import mammoth
import pypdf
from bs4 import BeautifulSoup
from docutils import core, nodes, utils
from docutils.parsers import rst
from docutils.parsers.rst import directives, roles
from docutils.parsers.rst.languages import en
from markdownify import MarkdownConverter

Reply = dict[str, str]

_NAMES = {"html": "HTML", "rst": "reStructuredText", "pdf": "PDF", "docx": "DOCX"}
_NOT_CONTENT = (
    "head, title, script, style, noscript, template, svg, iframe, object, nav, button, select, [hidden], "
    "[role=navigation], [role=banner], [role=contentinfo], body > footer, a.headerlink, #breadcrumb-section"
)
_PAGE_DATE = 'meta[name="date" i], meta[name="dcterms.created" i], meta[property="article:published_time"]'
# What programs write as the title when the author gave none.
_NO_TITLE = re.compile(r"untitled.*|(?:word )?document\d*|microsoft \w+ - .*|.*\.\w{3,4}", re.IGNORECASE)
_RST_SETTINGS = {
    # A document may read no other file and no URL.
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "embed_stylesheet": False,
    "stylesheet_path": [],
    "report_level": 5,
    "halt_level": 5,
    "traceback": True,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "initial_header_level": 1,
    "syntax_highlight": "none",
    "math_output": "LaTeX",
    "line_length_limit": 10**7,
}


class _Protected(Exception):
    """The PDF needs a password."""


def from_html(content: bytes) -> Reply:
    page = BeautifulSoup(content, "html.parser")
    title, date = page.title.get_text() if page.title else "", page.select_one(_PAGE_DATE)
    reply = {"title": title, "date": str(date.get("content", "")) if date else ""}
    for element in page.select(_NOT_CONTENT):
        element.extract()
    main, heading = page.select_one("main, [role=main]") or page, page.find("h1")
    if heading and not main.find("h1"):
        reply["title"] = heading.get_text()
    return reply | {"text": _markdown(main)}


def from_docx(content: bytes) -> Reply:
    html = mammoth.convert_to_html(
        io.BytesIO(content),
        style_map="p[style-name='Title'] => h1:fresh",
        include_embedded_style_map=False,
        # Images are never opened, whether inside the file or linked from it.
        convert_image=lambda image: [],
    ).value
    reply = {"text": _markdown(BeautifulSoup(html, "html.parser"))}
    with suppress(KeyError, ElementTree.ParseError), zipfile.ZipFile(io.BytesIO(content)) as package:
        properties = ElementTree.fromstring(package.read("docProps/core.xml"))
        reply |= {"title": properties.findtext("{*}title", ""), "time": properties.findtext("{*}modified", "")}
    return reply


def from_pdf(content: bytes, max_characters: int) -> Reply:
    pdf = pypdf.PdfReader(io.BytesIO(content))
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise _Protected
    headings = defaultdict(list)
    for page_number, level, title in _bookmarks(pdf, pdf.outline, 2):
        headings[page_number].append((level, title))
    pages, size, blank = [], 0, 0
    for number, page in enumerate(pdf.pages):
        text = re.sub(r"^(?=\s{0,3}(?:#|```|~~~|===))", r"\\", page.extract_text().strip(), flags=re.MULTILINE)
        # A search for "file" would miss the word where it is set with a ligature.
        text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
        if not text:
            blank += 1
        elif headings:
            pages.append(_with_headings(text, headings.get(number, [])))
        else:
            pages.append(f"## Page {number + 1}\n\n{text}" if len(pdf.pages) > 1 else text)
        if (size := size + len(text)) > max_characters:
            break
    reply = {"text": "\n\n".join(pages), "notice": "A PDF has pages with no text, such as scans." if blank else ""}
    with suppress(ValueError, pypdf.errors.PyPdfError):  # Damaged metadata does not cost the text.
        if about := pdf.metadata:
            reply["title"] = str(about.title or "").replace("\x00", "")
            reply["time"] = str(about.modification_date or about.creation_date or "")
    return reply


def _bookmarks(pdf: pypdf.PdfReader, outline: list[Any], level: int) -> Iterator[tuple[int | None, int, str]]:
    for item in outline:
        if isinstance(item, list):
            yield from _bookmarks(pdf, item, min(level + 1, 6))
        elif title := " ".join(str(item.title or "").split()):
            yield pdf.get_destination_page_number(item), level, title


def _with_headings(text: str, headings: list[tuple[int, str]]) -> str:
    """Mark the line that each bookmark names as a heading. If the page has no such line, the heading opens it."""
    opening = ""
    for level, title in headings:
        line = rf"^[\d. ]{{0,12}}{re.escape(title)} *$"
        heading = f"{'#' * level} {title}"
        if found := re.search(line, text, re.IGNORECASE | re.MULTILINE):
            text = f"{text[: found.start()]}\n{heading}\n{text[found.end() :]}"
        else:
            opening += f"{heading}\n\n"
    return (opening + text).strip()


def from_rst(content: bytes) -> Reply:
    source = content.decode()
    _register_sphinx_markup(source)
    tree = core.publish_doctree(source, settings_overrides=_RST_SETTINGS)
    # The HTML writer would open an image's file to embed it.
    for image in list(tree.findall(nodes.image)):
        image.parent.remove(image)
    # Markup that docutils cannot parse stays as it was written.
    for problem in list(tree.findall(nodes.system_message)):
        problem.parent.replace(problem, list(problem.findall(nodes.literal_block)))
    for unknown in list(tree.findall(nodes.problematic)):
        unknown.parent.replace(unknown, nodes.Text(unknown.astext()))
    for fields in list(tree.findall(nodes.field_list)):
        pairs = [[part.astext() for part in field.children] for field in fields.children]
        fields.parent.replace(fields, [nodes.paragraph(text=": ".join(pair)) for pair in pairs if all(pair)])
    html = core.publish_from_doctree(tree, writer="html5", settings_overrides=_RST_SETTINGS)
    return {"text": from_html(html)["text"]}


class _Prose(rst.Directive):
    """Keeps the text of a directive that only Sphinx knows, unless it shows none of its own."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        if self.name.removeprefix("py:") in ("currentmodule", "module", "index", "highlight", "toctree"):
            return []
        container = nodes.container()
        if self.name.startswith("version") or self.name == "deprecated":
            container += nodes.paragraph(text=f"{self.name.removeprefix('version').capitalize()}:")
        self.state.nested_parse(self.content, self.content_offset, container)
        return [container]


class _Code(rst.Directive):
    """Keeps a code block, whatever options Sphinx allows on it."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        # The language and the options end at the first empty line.
        return [nodes.literal_block(text=textwrap.dedent(self.block_text.partition("\n\n")[2]).strip("\n"))]


def _sphinx_role(name: str, raw: str, text: str, *details: Any, **options: Any) -> tuple[list[nodes.Node], list[Any]]:
    label, _, target = utils.unescape(text).lstrip("~!").removesuffix(">").partition(" <")
    if name == "doc":
        return [nodes.reference(text=label.lstrip("/"), refuri=f"{target or label}.rst")], []
    return [nodes.Text(label) if target or name == "ref" else nodes.literal(text=label)], []


def _register_sphinx_markup(source: str) -> None:
    """Register each unknown directive and role, as docutils would drop their text."""
    for name in {name.lower() for name in re.findall(r"\.\. ([\w:-]{1,50})::", source)}:
        if name in ("code-block", "sourcecode"):
            directives.register_directive(name, _Code)
        elif name not in en.directives:
            directives.register_directive(name, _Prose)
    for name in {name.lower() for name in re.findall(r":([\w:-]{1,50}):`", source)} - en.roles.keys():
        roles.register_local_role(name, _sphinx_role)  # type: ignore[arg-type]


def _markdown(element: Any) -> str:
    for image in element.select("img"):
        image.replace_with(image.get("alt", ""))
    for literal in element.select("span.literal"):  # How docutils writes inline code.
        literal.name = "code"
    for link in element.select('a[href^="#"], a[href^="data:"], a[href^="javascript:"]'):
        link.unwrap()
    converter = MarkdownConverter(
        heading_style="ATX", bullets="-", escape_asterisks=False, escape_underscores=False, table_infer_header=True
    )
    return re.sub(r"\n{3,}", "\n\n", converter.convert_soup(element)).strip()


def _convert(kind: str, content: bytes, max_characters: int) -> Reply:
    try:
        if kind == "pdf":
            reply = from_pdf(content, max_characters)
        else:
            reply = {"html": from_html, "rst": from_rst, "docx": from_docx}[kind](content)
    except MemoryError:
        raise
    except _Protected:
        return {"error": "The PDF is protected by a password. Save it without one."}
    except Exception:  # The libraries raise errors of every kind for a damaged file.
        return {"error": f"The file is damaged, or is not valid {_NAMES[kind]}."}
    title = reply.get("title", "").strip()
    return reply | {"text": reply["text"][: max_characters + 1], "title": "" if _NO_TITLE.fullmatch(title) else title}


def main(cpu_seconds: float, memory_bytes: int, max_characters: int) -> None:
    with suppress(ValueError):  # macOS may refuse this limit.
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    while request := sys.stdin.buffer.readline().split():
        content = sys.stdin.buffer.read(int(request[1]))
        # SIGPROF ends the process, even inside C code.
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        print(json.dumps(_convert(request[0].decode(), content, max_characters)), flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
