"""Commands that are known to take a secret, or to print one."""

import re
from collections.abc import Iterator

from monitor.cleaning.looks import (
    REDACTED,
    STEM,
    Naming,
    is_generated,
    is_placeholder,
    is_secret,
    naming,
)
from monitor.cleaning.named import MARGIN, Span
from monitor.engine.pattern_set import PatternSet

# What comes just before the secret, by program.
_OPTIONS = {
    r"mysql\w*|mariadb[\w-]*|7za?": "-p",
    r"sshpass|login|mongo(?:sh|dump|restore|export|import)?": r"-p ?(?!https\b|ssh\b)",
    r"redis-cli|valkey-cli": "(?:-a|--pass|AUTH|auth) ",
    r"sqlcmd|bcp|mosquitto_[ps]ub|zip|unzip": "-P ?",
    r"ldap(?:search|add|modify|delete|whoami)|add-generic-password": "-w ",
    r"curl|https?|xh": r"""(?:-u ?|--user[ =]|--proxy-user |-a |--auth )["']?[^\s:]{1,80}:""",
    r"smbclient": r"-U ?[^\s%]{1,80}%",
    r"htpasswd": r"-\w{0,4}b\w{0,4} \S{1,200} \S{1,80} ",
    r"openssl": r"(?:-k |-pass(?:in|out)? pass:)",
    r"keytool|jarsigner": r"-\w{0,4}(?:store|key)pass ",
    r"ssh-keygen": "-[NP] ",
    r"secret set": "(?:-b|--body|--value) ",
    r"create secret": r"--from-literal[= ][\w.-]{1,80}=",
    r"ConvertTo-SecureString": "(?:(?<=SecureString )|-String )",
    r"vault": "login ",
    r"rabbitmqctl": r"(?:add_user|change_password) \S{1,80} ",
}
_OPTION = r"--|-\S{0,6}(?!\S)"  # A longer word after one dash is as likely a password.
_ARGUMENT = (
    rf"""(?:"([^"\n]{{1,400}}+)"|'([^'\n]{{1,400}}+)'|(?!{_OPTION})([^\s"'`\\<|][^\s"'`\\]*+))"""
)
_PROGRAM = re.compile(rf"\b(?:{'|'.join(f'({each})' for each in _OPTIONS)}) ")
_TAKEN = [re.compile(rf"(?<= ){option}{_ARGUMENT}") for option in _OPTIONS.values()]
_REST = re.compile(r"""(?:\\\r?\n|"[^"\n]{0,400}+"|'[^'\n]{0,400}+'|[^\n|;&]){0,1000}+""")
_FLAG = re.compile(rf"(?<![\w-])(--[\w-]{{2,40}}+) {_ARGUMENT}")
_SETTING = re.compile(
    r"\b(?:config(?:ure)?(?: --[a-z]{1,9})?(?: set)?|setenv|setx|set -[gUx]{1,3})"
    rf" (\S{{2,120}}+) {_ARGUMENT}"
)
_READER = r"password-stdin|with-token|sudo -S|passwd|secret (?:set|put|create)|secrets create"
_PIPED = re.compile(
    rf"""\b(?:echo(?: -n)?|printf(?: ["']?%s(?:\\n)?["']?)?) {_ARGUMENT} ?\|[^\n|;]{{0,200}}?"""
    rf"(?:{_READER})|(?:{_READER})[^\n|;<]{{0,200}}+<<< ?{_ARGUMENT}"
)
TAKING_HINT = rf"(?:{'|'.join(_OPTIONS)}) (?:.* |.*\\\r?\n)*(?:-|auth |login |add_user|change_p)"
FLAG_HINT = rf"--[\w-]*(?:{STEM})[\w-]* "
SETTING_HINT = rf"(?:config|set)\w* (?:[\w-]+ ){{0,2}}\S*(?:{STEM})\S* "
PIPE_HINT = _READER

_PRINTS = re.compile(
    r"auth (?:token|print-\w{1,9}-token)|get-(?:login-password|access-token|secret-value)"
    r"|find-\w{1,9}-password|\bop (?:read|item get)|\b(?:go)?pass show|\bbw get|secret-tool lookup"
    r"|vault (?:kv get|read|print)|(?:get|describe) secrets?\b"
    r"|secrets? (?:get|show|versions access)"
    r"|--with-decryption|openssl rand|\bpwgen\b|token create|create token|token_(?:hex|urlsafe)"
)
_SHOWS = re.compile(
    r"\b(?:echo|printf) [^\n|;&$>]{0,80}+\$\{?(\w{2,80}+)(?![:+])"
    r"|\b(?:printenv|cat|head|config get|configure get|jq -r) ([^\s|;&>]{2,200}+)"
)
_hinted = PatternSet(_PRINTS.pattern, rf"(?:echo|printf|printenv|cat|head|get|-r) .*(?i:{STEM})")
_MAY_PRINT, _MAY_SHOW = range(2)
_CAPTURED = re.compile(r"=\"?\$\([^()]*+\)")
_LONE_WORD = re.compile(rf"(?m)^({MARGIN})(\S{{4,}}+)(?=[ \t\r]*+$)")


def arguments(text: str) -> Iterator[Span]:
    position = 0
    while program := _PROGRAM.search(text, position):
        rest = _REST.match(text, program.end())
        end = rest.end() if rest else program.end()
        for taken in _TAKEN[(program.lastindex or 1) - 1].finditer(text, program.end(), end):
            yield from _literal(taken)
        # Another program may follow on a line of ordinary length, as after `sshpass`.
        position = program.end() if end - program.end() < 300 else end


def flags(text: str) -> Iterator[Span]:
    for flag in _FLAG.finditer(text):
        value = flag[flag.lastindex or 0]
        # Help and prose put a word after a flag too. Only a password may be a plain one.
        plain = (
            "[a-z]{,12}" if naming(flag[1]) < Naming.PASSWORD else "string|flag|option|[a-z]{,3}"
        )
        is_help = re.fullmatch(rf"[A-Z_]+|\[.*|{plain}", value)
        if not (is_help or flag[1].startswith("--no-")) and is_secret(flag[1], value):
            yield from _literal(flag)


def settings(text: str) -> Iterator[Span]:
    for setting in _SETTING.finditer(text):
        name, value = setting[1], setting[setting.lastindex or 0]
        # In a sentence, both would be plain words.
        if not (name.isalpha() and value.isalpha()) and is_secret(name, value):
            yield from _literal(setting)


def piped(text: str) -> Iterator[Span]:
    for pipe in _PIPED.finditer(text):
        yield from _literal(pipe)


def _literal(match: re.Match[str]) -> Iterator[Span]:
    if not is_placeholder(match[match.lastindex or 0]):
        yield match.span(match.lastindex or 0)


def prints_a_secret(command: str) -> bool:
    if not (hinted := _hinted(command)):
        return False
    command = _CAPTURED.sub("", command)
    if _MAY_PRINT in hinted and _PRINTS.search(command):
        return True
    for variable, path in _SHOWS.findall(command) if _MAY_SHOW in hinted else ():
        name = re.sub(r"\.txt$", "", (variable or path).strip("\"'"))[-80:]
        is_key = name.endswith(("_KEY", ".key")) and naming(name) == Naming.SUSPECT
        if is_key or "/run/secrets/" in path or naming(name) > Naming.SUSPECT:
            return True
    return False


def without_lone_words(output: str) -> str:
    """Such a command prints its secret on a line of its own. Its errors are sentences."""
    is_all = len(output.split()) <= 3

    def hide(line: re.Match[str]) -> str:
        is_hidden = (is_all or is_generated(line[2])) and not is_placeholder(line[2])
        return line[1] + REDACTED if is_hidden else line[0]

    return _LONE_WORD.sub(hide, output)
