"""Finds what keeps the connected hosts from reporting. Every fault says how to mend it."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from monitor.hosts.api_client import ApiClient
from monitor.hosts.connecting import targets_of
from monitor.hosts.connections import Connections, Target
from monitor.hosts.plans import Plan, Site
from monitor.hosts.runtime.hook import LAST_ERROR
from monitor.hosts.runtime.link import Link
from monitor.hosts.setups import SETUPS
from monitor.hosts.wiring import Wiring, drifted
from monitor.lib.errors import CognetiError, UnreachableError

CATCH_UP_SECONDS = 120
ERROR_KEPT_SECONDS = 24 * 3600


class Finding(NamedTuple):
    subject: str
    faults: list[str]
    state: str = ""  # What to say if there are none.


def check_hosts(home: Path, own_url: str) -> Iterator[Finding]:
    """Also sends the events that wait in the spool."""
    targets = Connections(home).targets()
    findings = {target: _check_target(home, target, target.url or own_url) for target in targets}
    for site, plan in Wiring(home).installed():
        title = SETUPS[site.host].title
        own = [findings[target] for target in dict.fromkeys(targets_of(site).values())]
        faults = _check_files(site, plan) + [fault for each in own for fault in each.faults]
        if not own:
            faults.append(f"It has no token. Run `cogneti connect {site.options}`.")
        yield Finding(
            f"{title} in {site.folder}" if site.folder else f"{title} for this user",
            list(dict.fromkeys(faults)),
            "; ".join(each.state for each in own),
        )
    if targets and not shutil.which("git"):
        yield Finding("Git", ["Without it, no worktree or remote is recognised. Install git."])
    for lost in home.glob("spool/*/lost"):
        if time.time() - lost.stat().st_mtime < ERROR_KEPT_SECONDS:
            fault = (
                f"Events lost to a full disk, a full spool or a refusal: {lost.stat().st_size:,}."
            )
            advice = f"`cogneti import --discover` adds what the logs hold. Then delete {lost}."
            yield Finding("Spool", [f"{fault} {advice}"])
    log = home / LAST_ERROR
    if log.exists() and time.time() - log.stat().st_mtime < ERROR_KEPT_SECONDS:
        cause = log.read_text(errors="replace").strip().rpartition("\n")[2]
        advice = f"Upgrade Cogneti or report it with {log}, then delete that file."
        yield Finding("Hooks", [f"One failed in the last day ({cause}). {advice}"])


def _check_files(site: Site, plan: Plan) -> list[str]:
    if site.folder and not site.folder.exists():
        return [f"The folder is gone. Run `cogneti disconnect {site.options}`."]
    setup, again = SETUPS[site.host], f"Run `cogneti connect {site.options}` as you did before."
    try:
        faults = [f"{path} has lost Cogneti's part. {again}" for path in drifted(plan)]
        current = setup.plan(site)
        if not faults and current.paths == plan.paths and drifted(current):
            faults.append(f"Cogneti or the host's settings have changed since. {again}")
        return faults + setup.obstacles(site)
    except CognetiError as error:
        return [f"{error}."]


def _check_target(home: Path, target: Target, url: str) -> Finding:
    link = Link(str(home), url, target.token, CATCH_UP_SECONDS)
    waiting = len(link.spool.files())
    try:
        project = ApiClient(url, target.token).probe().project
    except UnreachableError as error:
        advice = "Check the address and the network" if target.url else "Run `cogneti up`"
        kept = f" Batches of events that wait for it: {waiting}." if waiting else ""
        return Finding(url, [f"{error}. {advice}.{kept}"])
    except CognetiError as error:
        advice = " with a new --token" if target.url else ", which makes a new one"
        return Finding(url, [f"{error}. Run `cogneti connect` again{advice}."])
    if not link.catch_up():
        return Finding(url, [f"Events still wait for {url}. Run `cogneti doctor` again."])
    sent = f" (sent what waited, batches: {waiting})" if waiting else ""
    return Finding(url, [], f"reports to {project} at {url}{sent}")
