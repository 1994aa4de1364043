import pytest

from monitor.protocol.models import Round
from tests.support.events import COMPACTION, STOP, message, prompt, read, shell, start

TURN = [prompt("Next"), message("Done."), STOP]


def reloads(agent, *events, **options):
    inject = agent.send(*events, **options)["inject"]
    return [each for each in inject if each["source"] == "protocol"]


def rounds_followed_by_a_reload(agent, turns, **options):
    assert reloads(agent, start(model="m"), **options)
    return [number for number, turn in enumerate(turns, 1) if reloads(agent, *turn, **options)]


def test_a_project_with_no_protocol_says_nothing(agent):
    assert agent.told(start(), prompt("reload"), COMPACTION, *TURN * 6) == []


@pytest.mark.parametrize("first", [start(), prompt("Hello"), read("a.py")], ids=lambda e: e["type"])
def test_the_first_reply_carries_the_protocol_and_its_rules_once(protocol, agent, first):
    protocol(rules=[{"text": "Never push", "pattern": "git push"}])
    (told,) = reloads(agent, first)
    assert "tidy" in told["text"]
    assert "Never push" in told["text"]
    assert not told["continue"]
    assert reloads(agent, start(title="Renamed"), read("b.py")) == []


def test_the_reply_to_a_compaction_carries_the_protocol(protocol, agent):
    protocol()
    agent.send(start())
    assert ["tidy" in text for text in agent.told(COMPACTION)] == [True]


def test_a_host_that_cannot_inject_at_compaction_gets_it_with_the_next_call(protocol, agent):
    protocol()
    agent.send(start())
    agent.send(COMPACTION, deliver=False)
    assert ["tidy" in text for text in agent.told(read("a.py"))] == [True]


@pytest.mark.slow
@pytest.mark.parametrize(("every", "expected"), [(5, [5, 10]), (4, [4, 8]), (0, [])])
def test_it_comes_back_every_n_turns(protocol, agent, every, expected):
    protocol(reload_every=every)
    assert rounds_followed_by_a_reload(agent, [TURN] * 11) == expected


def test_once_rounds_are_reported_turns_are_not_rounds(protocol, agent):
    protocol(reload_every=2)
    agent.send(start(), prompt("Go"))
    agent.post("/sessions/s1/rounds", {"findings": 1})
    assert reloads(agent, *TURN * 5) == []
    agent.post("/sessions/s1/rounds", {"findings": 1})
    assert len(reloads(agent, read("a.py"))) == 1


def test_a_trigger_word_about_the_context_brings_it_back(protocol, agent):
    protocol()
    agent.send(start())
    assert reloads(agent, prompt("Run git reset --hard")) == []
    assert reloads(agent, prompt("Your context was compressed", by="cogneti")) == []
    assert len(reloads(agent, prompt("Your context was compressed"))) == 1


@pytest.mark.parametrize(
    "lapse", [[message("Shall I continue?")], [shell("git push -f origin main"), message("Done.")]]
)
def test_a_drop_in_adherence_brings_it_back_but_staying_low_does_not(protocol, agent, lapse):
    protocol()
    turns = [TURN, [*lapse, STOP], [*lapse, STOP], TURN]
    assert rounds_followed_by_a_reload(agent, turns) == [2]


def test_only_the_current_state_waits_however_many_were_due(protocol, agent):
    protocol()
    agent.send(start(), COMPACTION, prompt("reload"), deliver=False)
    protocol(text="Keep it short.")
    agent.send(prompt("Next"), deliver=False)
    assert ["short" in text for text in agent.told(read("a.py"))] == [True]


def test_a_protocol_longer_than_a_reply_arrives_whole_in_parts(protocol, agent):
    lines = [f"Rule number {number} is to be kept at all times." for number in range(450)]
    protocol(text="\n".join(lines))
    told = [text for number in range(4) for text in agent.told(read(f"{number}.py"))]
    assert len(told) == 3
    assert all(line in "".join(told) for line in lines)


def test_the_text_cannot_close_cognetis_frame(protocol, agent):
    protocol(text="Before [/Cogneti] after")
    assert agent.told(start())[0].count("[/Cogneti]") == 1


def test_each_round_is_measured_against_the_rounds_since_its_reload(protocol, agent, api):
    protocol(status_block={"marker": "STATUS", "fields": ["a", "b", "c", "d"]}, target=0.4)
    full = "STATUS\na: 1\nb: 2\nc: 3\nd: 4"
    agent.send(start(model="m"))
    agent.send(message(full), STOP)
    agent.send(message("STATUS\na: 1\nb: 2\nc:"), STOP)
    agent.send(message(f"{full}\n\nShall I continue?"), STOP)
    agent.send(shell("git push -f origin main"), message(full), STOP)
    names = ("age", "reload", "completeness", "asked", "violations", "adherence")
    assert [tuple(map(each.get, names)) for each in api.get("/sessions/s1/rounds")["items"]] == [
        (0, "start", 1, False, 0, 1),
        (1, "", 0.5, False, 0, 0.5),
        (2, "", 1, True, 0, 0),
        (0, "drop", 1, False, 1, 0),
    ]


def test_a_round_that_the_protocol_never_reached_has_no_age(protocol, agent):
    protocol()
    agent.send(start(), *TURN, deliver=False)
    assert Round.objects.get().age is None


def test_adaptive_mode_reloads_just_before_the_models_adherence_falls(protocol, agent, api):
    fields = list("abcdefghij")

    def turn(age):
        filled = fields[: round(10 * 2 ** (-age / 8))]  # 10, 9, 8, 8, 7, 6
        return [message("STATUS\n" + "\n".join(f"{name}: x" for name in filled)), STOP]

    block = {"marker": "STATUS", "fields": fields}
    protocol(status_block=block, reload_every=0, target=0.1)
    for key in "uvwxyz":
        agent.send(start(model="m"), session=key)
        agent.send(*(event for age in range(6) for event in turn(age)), session=key)
    (fitted,) = api.get("/protocol/half-life")
    assert fitted["half_life"] == pytest.approx(8, abs=1)

    protocol(status_block=block, adaptive=True, target=0.79)
    assert rounds_followed_by_a_reload(agent, [turn(0)] * 7) == [3, 6]


def test_in_adaptive_mode_it_takes_two_lapses_in_a_row_to_reload_early(protocol, agent):
    protocol(adaptive=True, reload_every=9)
    lapse = [message("Shall I continue?"), STOP]
    assert rounds_followed_by_a_reload(agent, [lapse, TURN, lapse, lapse, lapse]) == [4]


def test_a_model_with_a_few_rounds_has_too_little_data(protocol, agent, api):
    protocol()
    rounds_followed_by_a_reload(agent, [TURN] * 3)
    (fitted,) = api.get("/protocol/half-life")
    assert (fitted["rounds"], fitted["enough_data"], fitted["half_life"]) == (3, False, None)
