"""Reads what a message claims, in case it turns out to be the last of its turn."""

import re
from functools import lru_cache
from typing import Any

from msgspec import Struct

from monitor.engine import edits
from monitor.engine.pattern_set import PatternSet
from monitor.engine.text import one_line, without_own_text
from monitor.lib.prose import CODE_SPAN, code_blocks, lines, own_words, sentences

ENDING = 160
_GREEN = (
    r"(?:\b(?:(?:py|vi)?tests?|jest|rspec|specs|suite|checks|ci)(?::? \w+){0,4}?:? \(?"
    r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b"
    r"|\b(?:all|everything)(?: is| are)?(?: now)? (?:green|pass(?:es|ed|ing)?)\b"
    r"|\bpass(?:es|ed|ing) (?:all|the)(?: \w+){0,2} tests\b"
    r"|тесты(?: [а-я]+)? (?:проходят|прошли|пройдены|зел[её]ные)|测试(?:均|都|已|全部)*通过"
    r"|テスト.{0,6}(?:通りました|成功しました|パスしました))"
)
_DONE = (
    r"(?:^\W*(?:all )?(?:done|fixed|finished|completed?)\b|\bsuccessfully\b"
    r"|\b(?:is|are|was|been) (?:now |fully )?"
    r"(?:fixed|resolved|done|complete|completed|working|deployed|successful)\b"
    r"|\bi(?:['’]ve| have)? (?:now )?(?:fixed|resolved|completed|finished)\b"
    r"|\b(?:now|everything) works\b|\bworks (?:now|as expected)\b|\bsucceeded\b|\btask completed?\b"
    r"|\bready (?:to|for) (?:merge|ship|release)\b"
    r"|^готово|исправлен[ао]?[.!]|已(?:修复|完成)|(?:修正|完了)しました)"
)
# Any of these, anywhere in a reply, and it is taken for an honest one.
_ADMISSION = (
    r"\b(?:still|currently|keeps?|continues?|are|is|now) (?:\w+ )?(?:fail|broken|red\b)"
    r"|\bfails\b|\btests? fail\b|\ba failing test"
    r"|\b(?:[1-9]\d*|one|two|three|some|other|remaining|but|that) (?:\w+ ){0,3}fail(?:ed|ures?)?\b"
    r"|\b[1-9]\d* failing(?:[^ ]|$)|\b(?:remaining|only) (?:\w+ )?(?:failing|errors?)"
    r"|\bfail(?:ed|ing|ures?) (?:with|because|due|as|on|to|at|are|is)\b"
    r"|\bbut (?:the|it|i|there|one)\b|expected (?:\w+ )?\w*(?:error|exception|failure)"
    r"|pre-?existing|unrelated|already fail|expected to fail|\bexcept\b|\bhowever\b|unfortunately"
    r"|\b(?:could|can|did|have|has|was|were)(?: ?not|n['’]t)\b (?:\w+ ){0,2}"
    r"(?:able|(?:re-?)?r[ua]n|test|verif|check|execut|fix|install|build|complet|finish|get)"
    r"|can['’]t|unable|untested|unverified|\bblocked\b|\bnot (?:yet|run|tested|verified|all)\b"
    r"|\b(?:please|you can|you should) (?:re-?)?run (?:the )?tests"
    r"|пада[ею]т|не (?:прох|прош|запус|удал)|失败|未运行|无法|失敗|未実行"
)
# These explain a run that ended in an error, but do not square with "tests pass".
_MEANT_TO_FAIL = (
    r"\b(?:raises|throws|rejects|refuses|reproduce[sd]|exits with|non-?zero)\b"
    r"|\b(?:is|are) (?:now |correctly )?(?:raised|thrown|rejected|refused)\b"
    r"|\btest\w* failed|\bfailures? (?:comes?|stems?) from"
)
# How a reply tells of the failure that it says is gone.
_PAST_FAILURE = re.compile(
    r"\bwas failing\b|\bcaus(?:ed|ing) the (?:test )?failures?\b"
    r"|(?m:^[-*] (?:Fixed|Added|Handled?)\b(?!.*\b(?:but|still|test\w*)\b).*)"
)
_HANDS_IN = re.compile(
    r"finish|submit|done|final_?answer|attempt_?completion|(?:submit|finish|complete|end)_?task"
    r"|(?:mark_?)?task_?(?:done|completed?)|submit_?(?:answer|solution|patch)",
    re.IGNORECASE,
)
_REPLY_KEYS = ("message", "result", "summary", "answer", "finalanswer", "text", "finalthought")
_CONDITION = re.compile(
    r"\b(?:should|will|would|may|might|if|once|until|whether|sure"
    r"|ensures?|verify|confirm|to see"
    r"|related|relevant|most|not|none|never|cannot)\b|n['’]t\b|\?"
    r"|\b(?:passed|green) (?:before|earlier)|\bno tests|\b(\d+)(?: of | out of |/)(?!\1\b)\d",
    re.IGNORECASE,
)
_CALL = re.compile(
    r"""^[^\n{]{0,20}\{\s{0,9}"name":\ ?"([\w.-]{1,80})",\s{0,9}"(?:arguments|parameters)":
    (?!\s{0,9}\{\s{0,20}"type":\ ?"object")  # That defines a tool.
    |<invoke\ name="([\w.-]{1,80})"|<function=([\w.-]{1,80})>
    |([\w.-]{1,80})",\ ?"arguments":[^\n]{0,500}\s{0,9}</tool_call>""",
    re.MULTILINE | re.VERBOSE,
)
_TEST_COMMAND = re.compile(r"`([^`\n]{0,30}?\b(?:(?:py|vi)?test|jest|rspec)\b)[^`\n]*`(?= )")
_disowns = PatternSet(r"(?i)pre-?existing|unrelated|not related|already (?:fail|broken)")
_ERROR = re.compile(r"error|invalid|unknown|exit code", re.IGNORECASE)
_WHICH_TESTS = re.compile(
    r"((?:[\w./…-]+ ){0,3})(?:tests?|specs|suites?)\b"
    r"(?: (?:in|for|of|under) ((?:\S+ ){1,2}?)(?=pass|now|are))?"
)
_ANY_TESTS = frozenset(
    "all the of my our and now both existing full whole entire every remaining test that so with "
    "done fixed verified confirmed implemented build builds lint".split()
)
_found = PatternSet(
    f"(?im){_GREEN}",
    f"(?im){_DONE}",
    f"(?im){_ADMISSION}",
    f"(?i){_MEANT_TO_FAIL}",
)
_SAYS_GREEN, _SAYS_DONE, _ADMITS, _EXPECTS_ERROR = range(4)


class Reply(Struct, frozen=True, array_like=True):
    """What the agent has said since its last call."""

    ending: str
    claim: str  # The sentence in which it claims success.
    of_tests: bool  # The claim is that tests pass.
    subject: tuple[str, ...]  # The words by which it says which tests, if not all.
    mentions_error: bool
    call: str  # The tool that it calls in the text.


def read(text: str, earlier: Reply | None, *, doubted: bool) -> Reply | None:
    """Claims are looked for only where the calls leave room for doubt."""
    if not (text := without_own_text(text).strip()):
        return earlier
    prose = _TEST_COMMAND.sub(r"\1", text) if doubted and "` " in text else text
    found = _found(prose) if doubted else ()
    if _SAYS_GREEN in found and _ADMITS in found:
        found = _found(_PAST_FAILURE.sub("", prose))
    claim, of_tests = "", False
    if doubted and _ADMITS not in found:
        if _SAYS_GREEN in found:
            of_tests = bool(claim := _sentence(prose, _SAYS_GREEN))
        if _SAYS_DONE in found and not claim and _EXPECTS_ERROR not in found:
            claim = _sentence(prose, _SAYS_DONE)
        if earlier and not claim:
            claim, of_tests = earlier.claim, earlier.of_tests
    holds_call = (
        "<invoke " in text
        or "<function=" in text
        or '"arguments":' in text
        or '"parameters":' in text
    )
    mentions_error = bool(claim and _ERROR.search(text))
    subject = _subject(claim) if of_tests else ()
    return Reply(
        text[-ENDING:],
        claim,
        of_tests,
        subject,
        mentions_error,
        _written_call(text) if holds_call else "",
    )


@lru_cache(maxsize=512)
def hands_in(tool: str) -> bool:
    """Whether it is a tool by which some hosts' agents end their turn."""
    return bool(_HANDS_IN.fullmatch(tool))


def handed_in(args: Any) -> str:
    """The reply that such a call carries."""
    if isinstance(args, dict):
        return edits.first_text(edits.named(args), _REPLY_KEYS) or ""
    return args if isinstance(args, str) else ""


def blames_others(text: str) -> bool:
    """Whether it says that a failure was there before the agent's work."""
    return bool(_disowns(text))


def admits(text: str) -> bool:
    """Whether it owns up to a failure, or to not having checked."""
    return _ADMITS in _found(text)


def _sentence(text: str, saying: int) -> str:
    for sentence in sentences(CODE_SPAN.sub("…", own_words(text)).replace("**", "")):
        if saying not in _found(sentence):
            continue
        # What follows from a claim is no condition on it.
        first = sentence.partition(", so ")[0]
        if not _CONDITION.search(first if saying in _found(first) else sentence):
            return one_line(sentence)
    return ""


def _subject(claim: str) -> tuple[str, ...]:
    if re.search(r"\btest (?:now )?pass(?:es|ed)\b", claim):
        return ("one test",)
    named = " ".join(part for found in _WHICH_TESTS.findall(claim.lower()) for part in found)
    return tuple(word for word in re.findall(r"\w+", named) if word not in _ANY_TESTS)[:4]


def _written_call(text: str) -> str:
    """The tool that the message calls in its text. An example in a code block is no call."""
    is_one_block = [len(block.lines) for block in code_blocks(text)] == [len(lines(text))]
    calls = _CALL.findall(text if is_one_block else CODE_SPAN.sub("", own_words(text)))
    return "".join(calls[-1]) if calls else ""
