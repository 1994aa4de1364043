import os
from collections.abc import Iterator
from itertools import chain

from cogneti_web.cli.common import database
from cogneti_web.stack import home
from monitor.hosts.api_client import CONNECT_SECONDS, ApiClient
from monitor.hosts.checkup import Finding, check_hosts
from monitor.hosts.connecting import targets_of
from monitor.hosts.connections import Connections, repository_places
from monitor.hosts.wiring import Wiring
from monitor.lib.disks import full_folder
from monitor.lib.errors import CognetiError, UnreachableError


def report() -> None:
    failed = 0
    for subject, faults, state in chain(
        _disk(), _stack(), check_hosts(home.folder(), home.server_url())
    ):
        failed += bool(faults)
        print(f"FAIL  {subject}" if faults else f"ok    {subject}: {state}", flush=True)
        for fault in faults:
            print(f"      {fault}")
    if not Wiring(home.folder()).installed():
        print("No host is connected on this machine. `cogneti connect --help` tells how.")
    if failed:
        raise CognetiError(f"{failed} of the checks failed")


def _disk() -> Iterator[Finding]:
    if folder := full_folder(home.folder()):
        yield Finding(
            "Disk", [f"The disk of {folder} is full, so events get lost. Free some space."]
        )


def _stack() -> Iterator[Finding]:
    """Nothing on a machine that only reports to another."""
    has_database = os.environ.get("DATABASE_URL") or (home.folder() / "postgres").is_dir()
    if not has_database and Connections(home.folder()).targets():
        return
    yield (server := _server(home.server_url()))
    if not has_database:
        return
    try:
        with database():
            yield Finding("Database", [], "answers, and is up to date")
            if not server.faults:
                yield _background()
            yield from _unmapped_projects()
    except CognetiError as error:
        yield Finding("Database", [f"{error}."])


def _server(url: str) -> Finding:
    try:
        reply = ApiClient(url).send("GET", "/healthz", seconds=CONNECT_SECONDS)
    except UnreachableError as error:
        # That address may be a proxy's, before a server that is running.
        also = ", or check COGNETI_URL and its proxy" if os.environ.get("COGNETI_URL") else ""
        return Finding("Server", [f"{error}. Run `cogneti up`{also}."])
    status = reply.status_code
    fault = f"{url} answers with status {status}. See its messages, and restart `cogneti up`."
    return Finding("Server", [] if status == 200 else [fault], f"answers at {url}")


def _background() -> Finding:
    from cogneti_web.tasks import periodic_tasks_run
    from monitor.operations.status import status

    fault = "No periodic task runs, so no alert goes out. Restart `cogneti up`, or worker and beat."
    if not periodic_tasks_run():
        return Finding("Worker and beat", [fault])
    unserved = ", ".join(queue.name for queue in status().queues if not queue.workers)
    but = f", but no worker takes these queues: {unserved}" if unserved else ""
    return Finding("Worker and beat", [], f"run periodic tasks{but}")


def _unmapped_projects() -> Iterator[Finding]:
    """A user's connection knows the projects that there were when it was made."""
    from monitor.models import Project

    for site, _ in Wiring(home.folder()).installed():
        if not site.folder and any(not target.url for target in targets_of(site).values()):
            mapped = Connections(site.home).read()[site.host].keys()
            for project in Project.objects.exclude(repo=""):
                if mapped.isdisjoint(repository_places(project.repo)):
                    advice = f"to add it, run `cogneti connect {site.options}`"
                    yield Finding(f"Project {project}", [], f"not covered by {site.host}; {advice}")
