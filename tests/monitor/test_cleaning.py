import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.cleaning import clean_event
from monitor.cleaning.redaction import redact
from monitor.lib.errors import CognetiError

SECRET = "Zq8vN2xLr4Tk9Wm3Yp7Hd5Fs1Bc6Gj0A"


def clean(**fields):
    return clean_event({"session": "s", "type": "tool_call", "tool": "bash", **fields}).data


@pytest.mark.parametrize(
    "template",
    [
        "export OPENAI_API_KEY=sk-proj-{}",
        "using sk-ant-api03-{} now",
        "ghp_{}",
        "github_pat_{}",
        "xoxb-{}",
        "cgn_{}",
        "curl -H 'Authorization: Bearer {}' localhost",
        "curl -u deploy:{} localhost",
        "postgres://app:{}@db/shop",
        "DB_PASSWORD={}",
        "password: {}",
        'password = "{}"',
        '{{"client_secret": "{}"}}',
        '{{\\"apiKey\\": \\"{}\\"}}',
        "aws_secret_access_key = {}",
        "mysql -u root -p{} shop",
        "deploy --token {}",
        "https://example.com/?access_token={}&page=2",
        "eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.{}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
        "SECRET_KEY_BASE={}",
        "STRIPE_KEY={}",
        "PASSWORD=${}!",
        'api_key: str = "{}"',
        'os.environ["API_KEY"] = "{}"',
        "Server=db;Pwd={};",
        "<password>{}</password>",
        "CREATE USER app WITH PASSWORD '{}';",
        "machine db login app password {}",
        "https://{}@example.com/shop.git",
        '"auth": "{}"',
        "- name: DB_PASSWORD\n  value: {}",
        "Authorization: ApiKey {}",
        "Cookie: sid={}; theme=dark",
    ],
)
def test_a_secret_is_removed_wherever_it_stands(template):
    text = template.format(SECRET)
    stored = clean(args={"command": text, "nested": [{"x": text}]}, output=text, extra=text)
    assert SECRET not in json.dumps(stored)
    assert "[redacted]" in stored["output"]


def test_a_value_under_a_secret_name_is_removed():
    assert clean(args={"user": "a", "Password": "pw"})["args"] == {
        "user": "a",
        "Password": "[redacted]",
    }


@pytest.mark.parametrize(
    "text",
    [
        "def check(password: str) -> bool:",
        "token = lexer.next_token()",
        "max_tokens=4000, input_tokens: 120",
        "git checkout task-force-planning-notes",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "API_KEY=$API_KEY",
        "token: Token = lexer.next()",
        "{ password: req.body.password }",
        "const accessToken = response.data.token;",
        "Error: invalid token: expired",
    ],
)
def test_ordinary_code_is_kept(text):
    assert redact(text) == text


def test_a_long_output_keeps_head_and_tail_and_tells_middles_apart():
    first, second = (clean(output=f"head{'.' * 9000}{x}{'.' * 9000}tail")["output"] for x in "ab")
    assert (first[:4], first[-4:]) == ("head", "tail")
    assert len(first) < 8000
    assert first != second


def test_a_cut_leaves_no_half_of_a_secret():
    assert SECRET[:8] not in clean(output=f"{'. ' * 1492}ghp_{SECRET}{' .' * 9000}")["output"]


PIECES = st.sampled_from(
    ["password=", "token: ", '"', "\\", "sk-", SECRET, "\x00", "\ud800", " " * 3000]
)
TEXTS = st.lists(PIECES | st.text(max_size=4), max_size=8).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


@given(VALUES, TEXTS)
def test_cleaning_twice_changes_nothing_so_an_export_replays_alike(args, output):
    once = clean(args=args, output=output)
    assert b"\\u0000" not in json.dumps(once, ensure_ascii=False, allow_nan=False).encode()
    assert clean_event(once).data == once


@pytest.mark.parametrize(
    "time", ["2026-01-31T09:30:00Z", "2026-01-31 09:30", "2026-01-31t12:30:00+03:00"]
)
def test_times_are_read_in_any_iso_spelling_and_as_utc_without_a_zone(time):
    assert clean(time=time)["time"] == "2026-01-31T09:30:00+00:00"


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"type": "dance"}, "type"),
        ({"session": "x" * 201}, "session"),
        ({"session": ""}, "session"),
        ({"tool": None}, "tool"),
        ({"time": "03/04/2026"}, "time"),
        ({"type": "usage", "input_tokens": -1, "output_tokens": 0}, "input_tokens"),
        ({"args": json.loads("[" * 101 + "]" * 101)}, "100"),
    ],
)
def test_a_bad_event_is_refused_with_its_cause(fields, named):
    with pytest.raises(CognetiError, match=named):
        clean(**fields)
