"""What import-linter cannot see: the names of files, and couplings through URL names."""

import re
from pathlib import Path

from django.urls import URLResolver, get_resolver

from orgs.http.shared_pages import SHARED_PAGES

CHECKOUT = Path(__file__).resolve().parents[2]
PACKAGES = ["orgs", "memories", "ranking", "korium"]
URL_NAME = re.compile(r"""(?:reverse\(|redirect\(|public_url\(|\{% url |workspace_url |page_url:)\s*["']([\w-]+)["']""")


def named_routes(patterns):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from named_routes(pattern.url_patterns)
        elif pattern.name:
            yield pattern.name, getattr(pattern.callback, "view_class", pattern.callback).__module__.partition(".")[0]


def test_a_package_links_upward_only_to_the_shared_pages():
    package_of = dict(named_routes(get_resolver().url_patterns))
    upward = {
        (name, str(file.relative_to(CHECKOUT)))
        for layer, package in enumerate(PACKAGES)
        for file in [*(CHECKOUT / package).rglob("*.py"), *(CHECKOUT / "templates" / package).rglob("*.html")]
        # The sidebar is the one place that lists every feature.
        if file.name != "_sidebar.html"
        for name in URL_NAME.findall(file.read_text())
        if package_of.get(name) in PACKAGES[layer + 1 :]
    }
    assert {(name, file) for name, file in upward if name not in SHARED_PAGES} == set()
    assert {name for name, _ in upward} == SHARED_PAGES, "a name that nothing links to any more"


def test_pages_are_in_views_py_and_rest_routes_in_api_py():
    def misplaced(patterns, prefix=""):
        for pattern in patterns:
            address = prefix + str(pattern.pattern)
            if isinstance(pattern, URLResolver):
                yield from misplaced(pattern.url_patterns, address)
            elif address.startswith(("w/", "api/v1/orgs/")):
                module = getattr(pattern.callback, "view_class", pattern.callback).__module__
                if not module.endswith(".views" if address.startswith("w/") else ".api"):
                    yield module

    assert set(misplaced(get_resolver().url_patterns)) == set()
