import pytest

from monitor.lib.prose import code_blocks, own_words, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Run ./ci.sh, e.g. on v1.2.", "is a != b?!", "Yes"],
        ['It said "done."', "Type `a. b` next."],
        ["好了。", "继续吗？", "はい"],
    ],
)
@pytest.mark.parametrize("gap", [" ", "\r\n\r\n"])
def test_a_sentence_ends_only_at_a_real_stop(expected, gap):
    assert sentences(gap.join(expected)) == expected


@pytest.mark.parametrize(
    "block",
    ["```\ncode\n```", "~~~\ncode\n~~~", "````md\n```\ncode\n```\n````", "> code", "- ```\n  code"],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_code_and_quotations_are_not_the_writers_own_words(block, newline):
    assert own_words(f"Before\n{block}\nAfter".replace("\n", newline)).split() == [
        "Before",
        "After",
    ]


def test_a_fence_that_is_never_closed_runs_to_the_end():
    closed, cut_off = code_blocks("```Python\na\n```\n```\nb\nc")
    assert (closed.language, closed.code, closed.is_closed) == ("python", "a\n", True)
    assert (cut_off.code, cut_off.is_closed) == ("b\nc", False)
