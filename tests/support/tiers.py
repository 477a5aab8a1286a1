"""The quick tier leaves out the tests that start a process or a browser, and any that is marked `slow`."""

import pytest

# In order of cost. The slowest start first, so that no worker is left with one at the end.
SLOW_FIXTURES = ["installation", "korium", "install", "schema", "processes", "server", "chromium"]


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that need a process or a browser")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    yield
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if is_slow(item)])
        items[:] = [item for item in items if not is_slow(item)]
    cost_of_file = {}
    for item in items:
        cost_of_file[item.path] = min(cost_rank(item), cost_of_file.get(item.path, len(SLOW_FIXTURES)))
    items.sort(key=lambda item: (cost_of_file[item.path], item.path))


def cost_rank(item):
    return next((rank for rank, name in enumerate(SLOW_FIXTURES) if name in item.fixturenames), len(SLOW_FIXTURES))


def is_slow(item):
    return cost_rank(item) < len(SLOW_FIXTURES) or item.get_closest_marker("slow") is not None
