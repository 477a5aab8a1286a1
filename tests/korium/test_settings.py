import re
import runpy
import subprocess
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.support.installations import CHECKOUT


@pytest.fixture
def load(monkeypatch):
    def settings_with(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(str(CHECKOUT / "korium/settings/base.py"))

    return settings_with


def test_there_is_no_fixed_secret_and_no_debugging(load, tmp_path):
    settings = load(KORIUM_HOME=str(tmp_path), KORIUM_SECRET_KEY="")
    assert (settings["SECRET_KEY"], settings["DEBUG"]) == ("", False)


def test_the_mail_server_comes_from_one_url(load):
    settings = load(KORIUM_SMTP_URL="smtp+starttls://robot%40example.com:p%2Fw@mail.example.com")
    names = ["HOST", "PORT", "HOST_USER", "HOST_PASSWORD", "USE_TLS", "USE_SSL"]
    expected = ["mail.example.com", 587, "robot@example.com", "p/w", True, False]
    assert [settings[f"EMAIL_{name}"] for name in names] == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("KORIUM_WEB_PROCESSES", "0"),
        ("KORIUM_IMPORT_MAX_BYTES", "1GB"),
        ("KORIUM_PUBLIC_URL", "korium.example.com"),
        ("KORIUM_PUBLIC_URL", "https://example.com/korium"),
        ("KORIUM_SMTP_URL", "mail.example.com"),
    ],
)
def test_a_bad_variable_is_refused_by_name(load, name, value):
    with pytest.raises(ImproperlyConfigured, match=name):
        load(**{name: value})


@pytest.mark.parametrize(("cores", "processes", "pool"), [(1, 1, 20), (2, 2, 20), (4, 4, 12), (64, 8, 6)])
def test_each_core_gets_a_web_process_and_all_share_one_budget_of_connections(
    load, monkeypatch, cores, processes, pool
):
    monkeypatch.setattr("os.cpu_count", lambda: cores)
    monkeypatch.setattr("os.sysconf", {"SC_PAGE_SIZE": 4096, "SC_PHYS_PAGES": 2**24}.get)
    assert load()["KORIUM_DATABASE_POOL"] == 0
    settings = load(IS_WEB_PROCESS="1")
    assert (settings["KORIUM_WEB_PROCESSES"], settings["KORIUM_DATABASE_POOL"]) == (processes, pool)


def test_the_manual_lists_every_variable():
    code = "".join(file.read_text() for file in (CHECKOUT / "korium/settings").glob("*.py"))
    variables = set(re.findall(r'"((?:KORIUM|DATABASE|REDIS)_[A-Z_]+)"', code))
    manual = (CHECKOUT / "docs/configuration.md").read_text()
    assert "DATABASE_URL" in variables
    assert {name for name in variables if f"`{name}`" not in manual} == set()


def test_the_model_runtimes_telemetry_is_off_before_it_is_imported(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    code = "import os, sys, korium.settings; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["1", "False"]
