import json
import random
import string

import pytest

from cogneti_web.redacting import store_redact
from monitor.cleaning import clean_event, redaction, values
from monitor.cleaning.redaction import redact
from tests.monitor.operations import store
from tests.support.server import cogneti

OUTPUTS = [
    "DB_PASSWORD=k9&§",
    "SECRET_KEY=django-insecure-x7(§",
    "SMTP_PASSWORD=%§",
    "DB_PW=§",
    "JWT_SECRET_CURRENT=§",
    "export MAILGUN_KEY='§'",
    "spring.datasource.password=§",
    "//registry.example/:_authToken=§",
    "X-Api-Key: §",
    "  client-key-data: §",
    '{\n  "name": "DB_PASSWORD",\n  "value": "§"\n}',
    '<add key="ApiKey" value="§" />',
    "kind: Secret\ndata:\n  DATABASE_URL: §",
    "data:\n  url: §\nkind: Secret",
    "AWS Secret Access Key [None]: §",
    "Password for 'https://me@git.example': §",
    '"Name": "prod/db",\n"SecretString": "§",',
    "postgres://app:ab/§@db/shop",
    "redis://:§@cache:6379",
    "db:5432:shop:app:§",
    "     1\t-----BEGIN RSA PRIVATE KEY-----\n     2\t§",
    "password: |\n  §",
    "define('DB_PASSWORD', '§');",
    'os.getenv("API_TOKEN", "§")',
    'conn.login(user="a", password="§")',
    'const char *password = "§";',
    "ENV API_TOKEN §",
    "requirepass §",
    "| password | § |",
    "\x1b[01;31m\x1b[KDB_PASS\x1b[m\x1b[KWORD=§",
    "curl -X POST https://shop.example/x \\\n  -u admin:§",
    "redis-cli -a § ping",
    "sshpass -p § ssh db",
    "npm config set //registry.example/:_authToken §",
    "git config --global github.token §",
    "git clone https://§@git.example/shop",
    "echo § | docker login -u me --password-stdin",
    "gh secret set DEPLOY --body §",
    "aws configure set aws_secret_access_key §",
    "openssl pkcs12 -export -passout pass:§",
    "Log in as admin, the password is §",
    "The API key for staging is §.",
    "jdbc:oracle:thin:shop/§@db:1521/orders",
    "sqlplus shop/§@orders",
    "app:§@tcp(db:3306)/shop",
    'ConvertTo-SecureString "§" -AsPlainText -Force',
    "kubectl create secret generic db --from-literal=url=§",
    'variable "db_password" {\n  type    = string\n  default = "§"\n}',
    'requests.get(url, auth=("admin", "§"))',
    'HTTPBasicAuth("admin", "§")',
    "await page.getByLabel('Password').fill('§')",
    'psk="§"',
    "CONFIG SET masterauth §",
    'ENV["DB_PASSWORD"] ||= "§"',
    'connect(process.env.DB_PASSWORD ?? "§")',
    "Passwort: §",
]
CALLS = [
    *({"output": text} for text in OUTPUTS),
    {"args": {"command": ["mysql", "--password", "§"]}},
    {"args": {"element": "Password textbox", "text": "§"}},
    {"args": {"fields": [{"name": "Password", "value": "§"}]}},
    *(
        {"args": {"command": command}, "output": "§\n"}
        for command in ("echo $DB_PASSWORD", "printenv STRIPE_KEY", "gh auth token")
    ),
]


def secrets(alphabet, length):
    chance = random.Random(length)
    return ["".join(chance.choices(alphabet, k=length)) for _ in range(10)]


def filled(fields, secret):
    return {"type": "tool_call", "tool": "bash"} | json.loads(
        json.dumps(fields, ensure_ascii=False).replace("§", secret)
    )


def holders(secret):
    return [row for rows in store.rows().values() for row in rows if secret.lower() in row.lower()]


@pytest.mark.parametrize("fields", CALLS, ids=str)
def test_a_secret_is_known_by_its_place_however_it_looks(fields):
    for secret in secrets(string.ascii_letters + string.digits, 20) + secrets(
        "0123456789abcdef", 32
    ):
        assert secret in str(filled(fields, secret))
        once = clean_event({"session": "s", **filled(fields, secret)}).data
        assert secret[-10:] not in json.dumps(once)
        assert clean_event(once).data == once


@pytest.mark.parametrize("place", ["MNEMONIC={}", 'seedPhrase: "{}",', "Recovery phrase: {}"])
def test_a_wallets_words_are_a_secret(place):
    assert redact(place.format(" ".join(["river", "table", "oak"] * 4))) == place.format(
        "[redacted]"
    )


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("AWS Secret Access Key [None]: {}", "/k9Rv4Tz8Wn3Yp6HVb2Qx7Lm5Jd1Fs0Gc8Ne4Ua3"),
        ("the password is {}", "/k9Rv4Tz8Wn3Yp6HVb2Qx7Lm5Jd1Fs0Gc8Ne4Ua3"),
        ("redis-cli -a {} ping", "-b9Rk4Tz8Wn3"),
        ("DB_PASSWORD={}", "%b9Rk4Tz8Wn3%"),
    ],
)
def test_a_secret_may_begin_like_a_path_an_option_or_a_variable(place, secret):
    assert redact(place.format(secret)) == place.format("[redacted]")


def test_a_long_random_word_needs_no_name():
    for secret in secrets(string.ascii_letters + string.digits, 40):
        assert redact(f"Try {secret} then") == "Try [redacted] then"


@pytest.mark.parametrize(
    "text",
    [
        "ssh://deployment-robot@git.example, then config set token rotation",
        "1Password: agent returned an error",
        "id 3f2b8c1e-9a47-4d1b-8c55-0e6f7a2d9b13, 01HZX3K9V7Q2M8N4P6R5T0W1YB",
        "--- PASS: TestGetGitDirInPath_NotARepo (0.00s)",
        "test_token_refresh_after_401 PASSED",
        "TestOAuth2PKCEFlowWithS256AndHTTP2",
        "privateKey: Uint8Array",
        "let private_key = vec![0u8; 32];",
        "login(user=user, password=password)",
        'fields = ["password", "email"]',
        "TOKEN_URL=https://id.example/token",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "PWD=/srv/shop",
        "The password is incorrect",
        "toolu_01Xq7Lm2Vb9Rk4Tz8Wn3Yp6H",
        '"nextPageToken": "Zq8vN2xLr4Tk9Wm3Yp7Hd5Fs1Bc6Gj0A"',
        "http://localhost:3000/@vite/client",
        "token: refresh it",
        '"password": "Password must have 8 characters"',
        'credentials: "same-origin"',
        '"jsonwebtoken": "^9.0.2"',
        "The password is base64 encoded",
        "The secret is sha256-hashed before storage",
        "gh auth login -p https",
    ],
)
def test_ordinary_text_stays_readable(text):
    assert redact(text) == text


def write_everywhere(api, secret):
    api.send(*(filled(fields, secret) for fields in CALLS))
    text = f"Deploy with DB_PW={secret}"
    api.send({"type": "prompt", "text": text})
    api.post("/sessions/s1/messages", {"text": text})
    api.post("/facts", {"text": text, "section": f"DB_PW={secret}"})
    api.post("/lens/entries", {"kind": "override", "text": text})
    api.post("/artifacts", {"text": text, "name": text})


def let_all_through(patch):
    patch.setattr(redaction, "_spans", lambda *_: [])
    patch.setattr(values, "_SHORT", 0)  # So that no text is remembered as clean.


def test_no_route_stores_a_secret(api):
    write_everywhere(api, "Vb9Rk4Tz8Wn3Yp6H")
    assert holders("Vb9Rk4Tz8Wn3Yp6H") == []


def test_what_older_rules_let_through_is_redacted_again(api, monkeypatch):
    text = "Deploy with DB_PW=Vb9Rk4Tz8Wn3Yp6H"
    with monkeypatch.context() as older:
        let_all_through(older)
        failed = {"type": "tool_call", "tool": "bash", "args": {"command": text}, "ok": False}
        api.send({"type": "prompt", "text": text}, *[failed | {"output": text}] * 4)
        api.post("/sessions/s1/messages", {"text": text})
        api.post("/facts", {"text": text, "section": text[12:]})
        api.post("/lens/entries", {"kind": "override", "text": text})
        api.post("/artifacts", {"text": text, "name": text})
    assert store_redact()["monitor.Event"] == 5
    assert holders("Vb9Rk4Tz8Wn3Yp6H") == []
    assert not store_redact()
    assert api.send(failed)["accepted"] == 1
    assert api.get("/sessions/s1")["steps"] == 5


@pytest.mark.django_db(transaction=True)
def test_the_command_says_what_it_redacted(api, monkeypatch):
    with monkeypatch.context() as older:
        let_all_through(older)
        api.send({"type": "message", "text": "DB_PW=Vb9Rk4Tz8Wn3Yp6H"})
    assert cogneti("redact").stdout == "monitor.Event: 1\nRedacted 1 row.\n"
    assert holders("Vb9Rk4Tz8Wn3Yp6H") == []


@pytest.mark.parametrize("piece", ["token=a", "key=a ", "mysql ", "password: |\n ", "://a:"])
def test_a_text_made_to_be_slow_is_stored(api, piece):
    """At this length, quadratic work would never end."""
    assert api.post("/artifacts", {"text": piece * 30_000 + "("})["handle"]
