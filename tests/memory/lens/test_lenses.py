import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.lens.rules import boot_file, wording
from memory.lens.rules.boot_file import END, START
from memory.lens.rules.kinds import EntryKind
from monitor.lib.errors import CognetiError
from tests.support.events import LOOP, healthy, start

HOSTILE = st.lists(
    st.sampled_from([START, END, "[/Cogneti]", "\n", "\r", "\\1", "”", "`", "<", "!--"]) | st.text()
).map("".join)


def test_a_lens_speaks_in_imperatives(agent, add):
    add("what does the diff show?")
    add("Back up before a migration", "override")
    add("Page by cursor", "decision")
    _, first, second = agent.get("/lens")["text"].splitlines()
    assert first.startswith("- Hold to this: “Back up before a migration”")
    assert second.startswith("- First ask: “what does the diff show?”")


@pytest.mark.slow
def test_the_strongest_entries_fill_the_budget_and_no_kind_is_crowded_out(agent, add):
    for number in range(60):
        add(f"Lesson {number:02} is one of very many lessons", confidence=0.4 + number / 100)
    add("Why so slow?", "curiosity", confidence=0.2)
    lens = agent.get("/lens")["text"]
    shown = [number for number in range(60) if f"Lesson {number:02}" in lens]
    assert 2400 < len(lens) <= 2500
    assert shown == list(range(shown[0], 60))
    assert "Why so slow?" in lens


def test_a_lens_gives_evidence_about_the_agents_own_sessions(agent, add):
    add("Read the diff")
    agent.send(start(agent="a"), *LOOP, {"type": "session_end", "outcome": "failure"}, session="1")
    agent.send(start(agent="b"), *healthy(2), session="2")
    lens = agent.get("/lens?agent=a")["text"]
    assert "your last session: 0 succeeded and 1 failed" in lens
    assert "repeated call in 1" in lens


@given(HOSTILE, st.sampled_from(["", "# Me", "a\r\n", f"{END}\nb\n", f"{START}\nmine\n"]))
def test_whatever_an_entry_holds_a_file_gets_one_block_and_keeps_the_rest(text, document):
    line = wording.Line(
        1, EntryKind.OVERRIDE, wording.instruction(EntryKind.OVERRIDE, text, "O-1", text, [])
    )
    lens = wording.compose("Heading", [line], 2500).text
    assert (lens.count("[/Cogneti]"), len(lens.splitlines())) == (1, 2)
    once = boot_file.with_lens(document, lens)
    assert once.startswith(document)
    assert boot_file.with_lens(once, lens) == once
    assert boot_file.with_lens(once, "") == boot_file.with_lens(document, "")


def test_a_file_keeps_its_bytes_mode_and_link(tmp_path):
    head = f"\ufeff# Я\r\nSee `{START}` and `{END}`.\r\n{START}\r\n"
    real, link = tmp_path / "real.md", tmp_path / "BOOT.md"
    real.write_bytes(f"{head}old\r\n{END} tail".encode())
    real.chmod(0o664)
    link.symlink_to(real)
    boot_file.write_lens(link, "one\ntwo")
    assert real.read_bytes() == f"{head}one\r\ntwo\r\n{END} tail".encode()
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o664)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_file_in_another_encoding_is_left_alone(tmp_path):
    (path := tmp_path / "BOOT.md").write_text("é", "utf-16")
    with pytest.raises(CognetiError, match="not UTF-8"):
        boot_file.write_lens(path, "lens")
    assert path.read_text("utf-16") == "é"


def test_markers_in_a_fenced_example_are_left_alone():
    example = f"```html\n{START}\n{END}\n```\n"
    written = boot_file.with_lens(f"{example}{START}\nold\n{END}\n", "new")
    assert written == f"{example}{START}\nnew\n{END}\n"
