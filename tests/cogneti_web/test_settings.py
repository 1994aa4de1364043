"""Safe defaults, whatever address the server is given."""

import os
import runpy
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.checks import run_checks

from cogneti_web.stack import home
from cogneti_web.stack.cluster import Cluster
from cogneti_web.stack.listening import announce, bind
from monitor.lib.errors import CognetiError
from tests.support.events import prompt

PUBLIC = "https://cogneti.example"
ROOT = Path(__file__).parents[2]


@pytest.fixture
def serve(settings, monkeypatch, tmp_path):
    """Applies the settings that `cogneti up --host HOST --url URL` would run with."""

    def apply(host="127.0.0.1", url=""):
        monkeypatch.setenv("COGNETI_HOME", str(tmp_path))
        monkeypatch.setenv("DATABASE_URL", settings.DSN)
        for name in ("COGNETI_URL", "COGNETI_ALLOWED_HOSTS"):
            monkeypatch.setenv(name, "")
        with bind(host, 0) as listener:
            announce(listener, host, url)
        settings.SILENCED_SYSTEM_CHECKS = []
        for name, value in runpy.run_path(ROOT / "cogneti_web/settings.py").items():
            if name.startswith(
                ("SECURE_", "CSRF_", "SESSION_", "SILENCED_", "ALLOWED_", "PUBLIC_")
            ):
                setattr(settings, name, value)

    return apply


def warnings():
    found = run_checks(tags=["security"], include_deployment_checks=True)
    return {each.id for each in found if not each.is_silenced()}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_djangos_deployment_checks_pass_with_an_https_url(django_db_setup):
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    env = os.environ | {"COGNETI_URL": PUBLIC, "DJANGO_ALLOW_ASYNC_UNSAFE": ""}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert "no issues (2 silenced)" in done.stdout, done.stderr


def test_they_do_not_ask_for_tls_on_loopback(serve, capsys):
    serve()
    assert not warnings()
    assert not capsys.readouterr().err


def test_they_do_for_plain_http_on_a_network_and_so_does_the_server(serve, capsys):
    serve("0.0.0.0", "http://box.example:7411")
    assert "security.W008" in warnings()
    assert "unencrypted" in capsys.readouterr().err


def test_with_an_https_url_pages_insist_on_it(serve, client, db):
    serve(url="HTTPS://Cogneti.Example:443/")
    assert client.get("/login/", headers={"Host": "localhost"}).url == f"{PUBLIC}/login/"
    page = client.get("/login/", headers={"Host": "cogneti.example", "X-Forwarded-Proto": "https"})
    assert "max-age" in page["Strict-Transport-Security"]
    assert page.cookies["csrftoken"]["secure"]


def test_with_an_https_url_hooks_and_probes_still_use_loopback(serve, client, agent):
    serve(url=PUBLIC)
    assert client.get("/healthz", headers={"Host": "127.0.0.1"}).status_code == 200
    assert agent.send(prompt("Hello"))["accepted"] == 1
    assert (home.folder() / "url").read_text().startswith("http://127.0.0.1:")


@pytest.mark.parametrize(("url", "status"), [("", 200), ("http://box.example", 400)])
def test_a_public_url_shuts_out_other_host_names(serve, client, db, url, status):
    serve("0.0.0.0", url)
    assert client.get("/login/", headers={"Host": "box.example"}).status_code == 200
    page = client.get("/login/", headers={"Host": "other.example"})
    assert (page.status_code, "COGNETI_ALLOWED_HOSTS" in page.text) == (status, status == 400)


@pytest.mark.parametrize(
    "url", ["box.example", f"{PUBLIC}/cogneti", "ftp://box", f"{PUBLIC}:99999"]
)
def test_a_url_that_cannot_be_served_is_refused(serve, url):
    with pytest.raises(CognetiError, match="HOST"):
        serve(url=url)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("COGNETI_RATE_LIMIT", "", "12,000"),
        ("COGNETI_RATE_LIMIT", "0", "-1"),
        ("COGNETI_DEBUG", "0", "yes"),
        ("COGNETI_ALLOWED_HOSTS", "a.example, .b.example,[::1]", "https://a.example"),
        ("COGNETI_TRUSTED_PROXIES", "127.0.0.1/8, ::1", "proxy.example"),
        ("REDIS_URL", "rediss://:secret@cache.example/1", ":secret@cache.example"),
    ],
)
def test_a_mistyped_variable_is_named_and_its_value_is_not(monkeypatch, name, good, bad):
    monkeypatch.setenv(name, good)
    runpy.run_path(ROOT / "cogneti_web/settings.py")
    monkeypatch.setenv(name, bad)
    with pytest.raises(CognetiError, match=name) as refusal:
        runpy.run_path(ROOT / "cogneti_web/settings.py")
    assert bad not in str(refusal.value)


def test_each_data_folder_has_a_secret_key_of_its_own_that_no_other_user_can_read(
    settings, monkeypatch, tmp_path
):
    monkeypatch.setenv("COGNETI_HOME", str(tmp_path / "data"))
    assert home.secret_key() == home.secret_key() != settings.SECRET_KEY
    assert (mode(home.folder()), mode(home.folder() / "secret-key")) == (0o700, 0o600)


def test_no_other_user_can_reach_the_private_postgres(db):
    cluster = Cluster.of(home.folder())
    assert mode(cluster.sockets) == mode(cluster.data) == 0o700
    assert not cluster.postmaster().net_connections("inet")
