"""What an exact hit costs over HTTP, beside a trivial authenticated read."""

import sys

import httpx

from benchmarks import harness

OTHER_SKILLS = 2000


def main():
    with harness.stack() as server:
        from django.db import connection

        from benchmarks.skills_consolidation import fill
        from memory.skills.consolidation import skills_consolidate
        from monitor.accounts.access import token_create
        from monitor.accounts.projects import project_named
        from tests.memory.skills.examples import PARENTHESES, runner

        project = project_named("default")
        fill(project, traces=OTHER_SKILLS, traces_per_skill=1)
        connection.cursor().execute("ANALYZE")
        skills_consolidate(runner=runner(project))
        headers = {"Authorization": f"Bearer {token_create(project=project, role='agent')}"}
        url = f"{server.url}/api/v1"
        with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=90) as client:
            assert client.post("/skills", json=PARENTHESES._asdict()).json()["valid"]

            def look_up(match, **body):
                assert client.post("/skills/lookup", json=body).json()["match"] == match

            task, tests = PARENTHESES.task, PARENTHESES.tests
            actions = {
                "read": lambda: client.get("/project").raise_for_status(),
                "hit with tests": lambda: look_up("exact", task=task, tests=tests),
                "hit without tests": lambda: look_up("exact", task=task),
            }
            times = harness.medians(actions, rounds=300)
            miss = harness.medians({"miss": lambda: look_up("none", task="Unheard of")}, rounds=10)
    read = times.pop("read") * 1000
    print(f"a miss among {OTHER_SKILLS:,} skills: {miss['miss'] * 1000:.0f} ms")
    kept = [harness.report(f"{name} / read, ms", t * 1000, read, 2) for name, t in times.items()]
    return all(kept)


if __name__ == "__main__":
    sys.exit(not main())
