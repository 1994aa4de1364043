import pytest

from monitor.lib.errors import CognetiError
from monitor.protocol import document
from monitor.protocol.spec import BLANK, Spec
from tests.support.events import shell, start
from tests.support.server import cogneti

RULE = {"text": "Never push", "pattern": r"^git push\b"}
FULL = Spec(text="# Règles\n\n```sh\nmake\n```", rules=[RULE], status_block={}, rounds={})


def test_only_a_change_makes_a_version(protocol):
    assert [protocol(reload_every=every)["version"] for every in (5, 5, 3)] == [1, 1, 2]


def test_the_defaults_are_five_rounds_and_no_driving(protocol):
    saved = protocol(status_block={})
    assert (saved["reload_every"], saved["rounds"]) == (5, None)
    assert saved["status_block"]["marker"] == "[ROUND CLOSE]"
    assert len(saved["status_block"]["fields"]) == 7


def test_what_is_read_can_be_put_back(protocol, api):
    saved = protocol(rules=[RULE], rounds={})
    assert api.ok("PUT", "/protocol", api.get("/protocol")) == saved


def test_a_put_that_names_an_old_version_is_refused(protocol, api):
    stale = protocol()
    protocol(reload_every=3)
    assert api.request("PUT", "/protocol", stale).status_code == 409


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"rules": [{"text": "x", "pattern": "("}]}, "not valid RE2"),
        ({"rules": [{"text": "x", "pattern": r"(a)\1"}]}, "not valid RE2"),
        ({"rules": [{"text": "x", "pattern": "a.{900}b"}]}, "too large"),
        ({"rules": [{"text": "x", "pattern": "a.{60}b"}] * 20}, "together"),
        ({"rules": [{"text": "x", "pattern": "a", "kind": "order"}]}, "first"),
        ({"rules": [{"text": " ", "pattern": "a"}]}, "blank"),
        ({"text": "x" * 30_001}, "30000"),
        ({"text": "https://me:pw@example.com\n" * 1150}, "redacted"),
        ({"text": 7}, "text"),
        ({"text": "\ud800"}, "text"),
        ({"reload_every": -1}, "reload_every"),
        ({"target": float("nan")}, "target"),
        ({"rounds": {"stop_after_zero": 0}}, "stop_after_zero"),
        ({"status_block": {"fields": ["a", "A"]}}, "twice"),
    ],
)
def test_a_bad_protocol_is_refused_with_its_cause(api, settings, named):
    reply = api.request("PUT", "/protocol", {"text": "Work.", **settings})
    assert reply.status_code == 422
    assert named in reply.content.decode()


def test_secrets_and_unstorable_characters_are_not_stored(protocol):
    text = protocol(text=f"Use ghp_{'a1B2' * 9} \x00")["text"]
    assert "a1B2" not in text
    assert text.endswith("\ufffd")


def test_a_put_of_the_text_keeps_the_rules_but_not_the_driving(protocol):
    before = protocol(rules=[RULE], scope=["src"], status_block={}, rounds={}, reload_every=2)
    after = protocol(text="Be brief.")
    assert after == before | {"text": "Be brief.", "version": 2, "rounds": None, "reload_every": 5}


def test_a_blank_protocol_removes_the_rules_and_says_nothing(protocol, agent):
    protocol(rules=[RULE])
    protocol(text="", rules=[])
    assert agent.told(start(), shell("git push")) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_gives_back_the_protocol_however_it_is_saved(encoding, newline):
    content = document.render(FULL).replace("\n", newline).encode(encoding)
    assert document.parse(content, BLANK) == FULL


def test_a_file_without_settings_changes_only_the_text():
    assert document.parse(b"Be brief.", FULL) == FULL.model_copy(update={"text": "Be brief."})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Règles".encode("cp1252"), "not UTF-8"),
        ("Rules".encode("utf-16-le"), "UTF-16"),
        (b"\r\n", "empty"),
        (b"Text\n\n```cogneti\nscope = [\n= 3\n```", "line 5"),
        (b"```cogneti\nreload = 3\n```", "`reload`"),
        (b"```cogneti\n```\n```cogneti\n```", "more than one"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(CognetiError, match=cause):
        document.parse(content, BLANK)


def test_the_command_line_loads_a_file_and_shows_it(server, project, api, tmp_path):
    (tmp_path / "AGENTS.md").write_text(document.render(FULL))
    loaded = cogneti("protocol", "load", tmp_path / "AGENTS.md", "--project", project)
    assert loaded.stdout == "Saved as protocol version 1.\n"
    assert api.get("/protocol")["rules"][0]["pattern"] == RULE["pattern"]
    assert cogneti("protocol", "show", "--project", project).stdout == document.render(FULL)
