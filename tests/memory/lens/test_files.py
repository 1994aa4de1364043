import json
from datetime import UTC, timedelta, timezone
from pathlib import Path

import pytest
from django.utils.timezone import now

from memory.lens.cycles import lens_refresh
from memory.lens.exporting import export
from memory.lens.importing import records_import
from memory.lens.models import Change, Entry
from memory.lens.rules.files import read_file
from monitor.lib.errors import CognetiError
from monitor.models import Alert
from tests.support.events import message

V1 = Path(__file__).with_name("fixtures") / "metacognition.v1.json"
V3 = V1.with_name("metacognition.v3.json")


@pytest.fixture
def load(project, tmp_path):
    def import_(content, into=project, zone=UTC, **options):
        path = tmp_path / "metacognition.json"
        if isinstance(content, list):
            content = json.dumps({"version": 1, "entries": content}).encode()
        path.write_bytes(content)
        return records_import(project=into, records=read_file(path, zone), **options)

    return import_


def lesson(**more):
    return {"id": "P-1", "type": "perception", "content": "Read the diff", **more}


@pytest.mark.parametrize("sample", [V1, V3], ids=["v1", "v3"])
def test_a_sample_imports_whole_and_twice_adds_nothing(load, entry, sample):
    written = json.loads(sample.read_text())["entries"]
    assert len(load(sample.read_bytes())) == len(written)
    for each in written:
        stored = entry(each["id"])
        assert stored["text"] == (each.get("content") or each["text"])
        assert stored["kind"][:4] == each["type"][:4]
        assert stored["reinforcements"] == each["reinforcements"]
    history = Change.objects.count()
    assert load(sample.read_bytes()) == []
    assert (Entry.objects.count(), Change.objects.count()) == (len(written), history)


def test_version_1_keeps_strength_feedback_evidence_and_links(load, entry, strength):
    load(V1.read_bytes(), fresh=True)
    assert (strength("P-3fa91c"), strength("O-b2047e")) == (0.45, 1)
    assert Change.objects.get(action="weakened").text.startswith("The failure was a real bug")
    assert Change.objects.filter(text__startswith="Both slow runs").count() == 2
    assert entry("C-5a6f10")["resolved_into"] == "P-1c8bd4"
    assert (entry("C-5a6f10")["stage"], entry("C-e94d28")["stage"]) == ("resolved", "born")


def test_version_3_keeps_its_order_of_strength_its_stages_and_its_edges(load, entry, strength):
    load(V3.read_bytes(), fresh=True)
    assert strength("c63b9410") < strength("9d20f6b3") < strength("4be1c07a") < 1
    assert entry("58a9b1df")["stage"] == "active"
    assert Entry.objects.get(key="9d20f6b3").related.get().key == "4be1c07a"


@pytest.mark.parametrize("stored", [0.8, 0.8 * 0.5 ** (7 / 9.1)], ids=["as set", "decayed"])
def test_the_time_that_an_entry_lay_idle_counts_once(load, strength, stored):
    touched = (now() - timedelta(days=7)).isoformat()
    load([lesson(confidence=0.8, strength=stored, last_touched=touched)])
    assert strength("P-1") == (0.4 if stored == 0.8 else 0.47)


def test_a_fresh_import_brings_back_what_an_earlier_one_left_faded(load, agent):
    old = [lesson(last_touched="2020-01-01")]
    load(old)
    assert agent.get("/lens")["text"] == ""
    assert load(old, fresh=True) == []
    assert "Read the diff" in agent.get("/lens")["text"]


def test_an_old_override_arrives_with_time_for_an_operator_to_be_warned(
    load, project, agent, strength, wait
):
    old = [lesson(type="override", strength=0.9, last_touched="2020-01-01")]
    load(old)
    lens_refresh(project=project)
    assert "Pin it to keep it" in Alert.objects.get().text
    wait(days=2.9)
    assert "Read the diff" in agent.get("/lens")["text"]
    load(old, fresh=True)
    assert strength("P-1") == 0.9


def test_a_time_with_no_zone_is_local(load):
    [stored] = load([lesson(created="2026-03-02 09:00")], zone=timezone(timedelta(hours=3)))
    assert stored.created_at.astimezone(UTC).hour == 6


def test_entries_that_share_an_id_or_oppose_each_other_are_all_kept(load, entry):
    both = [lesson(content="Always rebase first"), lesson(content="Never rebase first")]
    assert (len(load(both)), load(both)) == (2, [])
    assert len(entry("P-1")["conflicts"]) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    assert len(load(V1.read_text().replace("\n", "\r\n").encode(encoding))) == 8


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (V1.read_bytes()[:900], "line"),
        (b"", "not a metacognition file"),
        (b"[" * 100_000, "recursion"),
        (b'{"version": 9, "entries": []}', "version"),
        ([lesson(), lesson(type="hunch")], "entry 2: 'hunch'"),
        ([lesson(confidence=float("nan"))], "confidence"),
        ([lesson(created="01/02/2026")], "`created` must be a time"),
        ([lesson(content="x" * 10_001)], "10,000"),
    ],
    ids=range(8),
)
def test_a_damaged_file_names_its_fault_and_adds_nothing(load, content, cause):
    with pytest.raises(CognetiError, match=cause):
        load(content)
    assert not Entry.objects.exists()


def test_an_export_moves_everything_to_another_project(
    project, other_project, api, api_as, add, load
):
    load(V1.read_bytes())
    load(V3.read_bytes())
    api.post(f"/lens/entries/{add('Ревью медленно', agent='reviewer')}/pin")
    api.send(message("I decided to wait."))
    api.post("/lens/feedback", {"value": -1, "ids": ["D-0e5b92"]})
    for _ in range(3):
        api.post("/lens/feedback", {"value": -1, "ids": ["P-3fa91c", "C-e94d28"]})
    exported = export(project, UTC).encode()

    assert load(exported) == []
    load(exported, into=other_project)
    assert api_as("agent", other_project).get("/lens/entries") == api.get("/lens/entries")
