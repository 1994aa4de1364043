import pytest

from tests.support.events import call, edit, read, shell, start

ERROR = "error: unrecognized subcommand 'bun'"
WRAPPED, BARE = shell("rtk bun run test", ERROR, ok=False), shell("bun run test", "3 pass")
MISSING = shell("npm test", "Error: Cannot find module 'left-pad'", ok=False)
NO_PYTEST = "bash: pytest: command not found"
NO_DATABASE = "FAILED test_a.py::test_b - ConnectionRefusedError: refused\n1 failed"
TIP = f"When `rtk bun run test` fails with “{ERROR}”, run `bun run test`."


@pytest.fixture
def tip(history, learn, accept):
    history(WRAPPED, BARE, sessions=2)
    return accept(*learn())


@pytest.mark.parametrize(
    ("events", "advice"),
    [
        ([WRAPPED, read("a.py"), BARE], TIP),
        ([MISSING, shell("npm install"), shell("npm test")], "run `npm install` and try again."),
        (
            [MISSING, shell("./tools/seed.sh"), shell("npm test")],
            "`./tools/seed.sh` and try again.",
        ),
        ([MISSING, shell("cp env.sample .env"), shell("npm test")], ".env` and try again."),
        ([shell("pytest | tail", NO_PYTEST), shell("uv run pytest")], "run `uv run pytest`."),
        ([shell("pytest", NO_PYTEST, False), shell(".venv/bin/pytest")], "`.venv/bin/pytest`."),
        ([shell("python a.py", "python: not found", False), shell("python3 a.py")], "3 a.py`."),
        (
            [shell("pytest", NO_DATABASE, False), shell("docker compose up -d"), shell("pytest")],
            "run `docker compose up -d` and try again.",
        ),
        (
            [
                shell(
                    "grep -r x --include=*.go", "zsh: no matches found: --include=*.go", ok=False
                ),
                shell("grep -r x '--include=*.go'", "a.go: x"),
            ],
            "put each pattern in quotes.",
        ),
        (
            [
                call("grep", {"path": "/work/shop/ci.yml"}, "Path not found: ci.yml", ok=False),
                call("grep", {"path": "/work/shop/ci.yaml"}, "lint: true"),
            ],
            "There is no `ci.yml`. Look in `ci.yaml`.",
        ),
    ],
)
def test_a_way_that_several_sessions_went_is_a_tip(history, learn, events, advice):
    history(*events)
    assert learn() == []
    history(*events, sessions=2)
    (found,) = learn()
    assert (found["kind"], len(found["sessions"])) == ("tip", 3)
    assert found["text"].endswith(advice)


@pytest.mark.parametrize(
    "events",
    [
        [shell("go test", "error: run go mod tidy", False), shell("go mod tidy"), shell("go test")],
        [shell("git show x --no-stat", "fatal: unknown --no-stat", False), shell("git show x")],
        [MISSING, edit("a.js", "left-pad", "pad"), shell("npm test")],
        [shell("git push a b", "error: rejected", False), shell("git push a b --force")],
        [shell("make a b", "error: denied", False), shell("sudo make a b")],
        [shell("bun run test", "error: no database", False), shell("bun run lint")],
        [shell("go test -v", "error: no database", False), shell("go test -v ./api")],
        [shell("rtk bun run test", "Time: 1.3s", False), BARE],
        [shell("pytest -q -x", NO_DATABASE, False), shell("pytest -q -x -m unit")],
        [MISSING, shell("./tools/reset.sh"), shell("npm test")],
        [MISSING, shell("cargo test")],
    ],
    ids=[
        "names its remedy",
        "names the flag",
        "was the work's fault",
        "forces",
        "is privileged",
        "does other work",
        "does less",
        "follows no error",
        "leaves tests out",
        "destroys",
        "tests another part",
    ],
)
def test_no_tip_is_made_of_a_way_that(history, learn, events):
    history(*events, sessions=3)
    assert [each for each in learn() if each["kind"] == "tip"] == []


def test_a_tip_is_told_only_once_accepted_and_at_the_first_such_error(
    history, learn, accept, agent
):
    history(WRAPPED, BARE, sessions=2)
    (found,) = learn()
    assert agent.told(start(), WRAPPED, session="early") == []
    accept(found, text="Leave out rtk.")

    assert agent.told(start(), MISSING) == []
    assert "Leave out rtk." in agent.told(WRAPPED)[0]
    assert agent.told(WRAPPED) == []


def test_a_tip_is_told_where_a_pipe_hid_the_failure(tip, agent):
    output = f"{ERROR}\n\nUsage: rtk COMMAND\n\nFor more information, try '--help'."
    assert TIP in agent.told(start(), shell("rtk bun run test 2>&1 | tail", output))[0]


@pytest.mark.parametrize(("retry", "told"), [(BARE, 5), (shell("bun run test", ERROR, False), 3)])
def test_a_tip_that_stops_working_is_no_longer_told(tip, agent, retry, told):
    tellings = 0
    for session in "abcde":
        tellings += len(agent.told(start(), WRAPPED, session=session))
        agent.send(retry, session=session)
    assert tellings == told


def test_a_held_out_session_gets_a_tip_too(tip, agent, hold_out):
    hold_out(1)
    assert TIP in agent.told(start(), WRAPPED)[0]


def test_an_operator_can_withdraw_a_tip(tip, agent, client, operator, project):
    client.force_login(operator)
    client.post(f"/projects/{project.pk}/proposals/{tip['id']}/", {"action": "withdraw"})
    assert agent.told(start(), WRAPPED) == []
