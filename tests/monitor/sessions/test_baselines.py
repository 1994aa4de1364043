from monitor.models import Origin, Session
from monitor.tasks import refresh_baselines
from tests.support.events import healthy


def learn(project, *lengths, outcome="success", **fields):
    known = project.sessions.count()
    fields |= {"project": project, "origin": Origin.LIVE, "outcome": outcome}
    Session.objects.bulk_create(
        Session(key=f"old-{known + at}", steps=steps, **fields) for at, steps in enumerate(lengths)
    )
    refresh_baselines()
    project.refresh_from_db()


def test_a_session_far_beyond_the_projects_successes_is_told(project, agent):
    learn(project, *[12] * 10)
    assert agent.told(*healthy(36)) == []
    [text] = agent.told(*healthy(1, 36))
    assert "taken 37 steps" in text


def test_too_few_successes_teach_nothing(project):
    learn(project, *[12] * 9)
    learn(project, *[12] * 9, outcome="failure")
    assert (project.baselines, project.profile_version) == ({}, 1)


def test_tokens_are_counted_as_the_engine_counts_them(project):
    tokens = {"input_tokens": 30_000, "output_tokens": 1000, "cache_write_tokens": 0}
    learn(project, *[12] * 10, **tokens, cache_read_tokens=100_000)
    assert project.profile("coder").usual_tokens == 41_000


def test_only_a_real_change_makes_a_new_version(project):
    learn(project, *[20] * 10)
    learn(project, *[22] * 10)
    assert (project.profile("coder").usual_steps, project.profile_version) == (20, 2)
    learn(project, *[40] * 10)
    assert (project.profile("coder").usual_steps, project.profile_version) == (40, 3)
