from datetime import timedelta

import pytest
from django.utils import timezone

from memory.changelog import Author
from memory.lens import tasks
from memory.lens.chores import chores_take
from memory.lens.cycles import cycles_run, lens_refresh, settings_update
from memory.lens.proposals import proposals_consolidate
from memory.proposals.inbox import proposal_decide
from memory.proposals.models import Proposal
from monitor.lib.errors import ConflictError
from tests.support.events import LOOP, STOP, healthy, message, prompt, start
from tests.support.programs import eventually


def configure(project, **changes):
    settings_update(project=project, changes=changes, actor="ada")


def in_sessions(agent, names, *events):
    for name in names:
        agent.send(*events, session=name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("events", "kind"),
    [
        (LOOP, "override"),
        ([message("That should work.")] * 3, "self_obs"),
        ([prompt("No, use pnpm for installing")], "override"),
    ],
)
def test_what_recurs_in_three_sessions_is_proposed_once(project, agent, events, kind):
    in_sessions(agent, "ab", start(agent="builder"), *events)
    proposals_consolidate(project=project)
    assert not Proposal.objects.exists()
    for name in "cd":
        in_sessions(agent, name, start(agent="builder"), *events)
        proposals_consolidate(project=project)
    proposal = Proposal.objects.get()
    assert proposal.details == {"kind": kind, "sessions": 4, "agent": "builder"}
    assert agent.get("/lens?agent=builder")["text"] == ""


def test_corrections_about_different_things_are_no_pattern(project, agent):
    for index, text in enumerate(["Wrong"] * 3 + ["No, use tabs here", "No, the port is closed"]):
        agent.send(prompt(text), session=str(index))
    proposals_consolidate(project=project)
    assert not Proposal.objects.exists()


@pytest.mark.parametrize("accept", [True, False])
def test_a_proposal_is_decided_once_and_never_returns(project, agent, accept):
    in_sessions(agent, "abc", *LOOP)
    proposals_consolidate(project=project)
    proposal = Proposal.objects.get()
    proposal_decide(proposal=proposal, accept=accept, text="Read the error", by=Author("ada"))
    with pytest.raises(ConflictError):
        proposal_decide(proposal=proposal, accept=True, by=Author("bo"))
    proposals_consolidate(project=project)
    assert Proposal.objects.get().decided_by == "ada"
    assert ("Read the error" in agent.get("/lens")["text"]) == accept


def test_a_cycle_waits_for_its_interval(project, agent, wait):
    cycles_run(project=project)
    in_sessions(agent, "abc", *LOOP)
    wait(minutes=59)
    cycles_run(project=project)
    assert not Proposal.objects.exists()
    configure(project, consolidate_minutes=30)
    cycles_run(project=project)
    assert Proposal.objects.exists()


def test_a_tick_runs_the_cycles_in_the_worker(server, other_project, api_as, wait):
    in_sessions(api_as("agent", other_project), "abc", *LOOP)
    wait(hours=2)  # Beat may have been here already.
    tasks.tick.delay()
    assert eventually(Proposal.objects.filter(project=other_project).exists)


def test_a_refresh_brings_an_agent_on_a_long_task_up_to_date_once(project, agent, add):
    agent.send(prompt("Work"))
    project.sessions.update(started_at=timezone.now() - timedelta(hours=1))
    add("Read the diff")
    lens_refresh(project=project)
    assert "Read the diff" in agent.told(*healthy(1))[0]
    lens_refresh(project=project)
    assert agent.told(*healthy(1, first=1)) == []


def test_a_prompts_command_names_its_project(project, add):
    configure(project, pulse_minutes=30, explore_minutes=150)
    add("Why are builds slow?", "curiosity")
    assert [" --project shop`" in each for each in chores_take(project=project)] == [True] * 3


def test_a_prompt_is_due_once_in_each_interval(project, add, wait):
    assert chores_take(project=project) == []
    key = add("Why so slow?", "curiosity")
    configure(project, pulse_minutes=30, explore_minutes=150)
    assert len(chores_take(project=project, peek=True)) == len(chores_take(project=project)) == 3
    assert chores_take(project=project) == []
    wait(minutes=31)
    [pulse] = chores_take(project=project)
    assert f"curiosity evolve {key}" in pulse


@pytest.mark.slow
def test_an_idle_agent_is_handed_a_prompt_only_where_that_is_switched_on(project, agent):
    configure(project, explore_minutes=150, notes_minutes=None)
    assert agent.told(prompt("Work"), STOP) == []
    configure(project, prompt_idle_agents=True)
    assert agent.told(start(parent="s1"), STOP, session="child") == []
    [handed] = agent.send(prompt("Work"), STOP)["inject"]
    assert (handed["source"], handed["continue"]) == ("lens", True)
    assert agent.told(*healthy(1), STOP) == []


def test_a_prompt_that_a_host_could_not_take_gives_way_to_a_person_and_stays_due(project, agent):
    configure(project, explore_minutes=150, notes_minutes=None, prompt_idle_agents=True)
    agent.send(prompt("Work"), STOP, deliver=False)
    assert agent.told(prompt("More work")) == []
    assert len(chores_take(project=project)) == 1
