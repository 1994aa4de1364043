"""Connects and disconnects a host: its own files, and the targets that its adapter looks up."""

import shutil
from contextlib import suppress
from operator import itemgetter
from pathlib import Path

from monitor.hosts import gitignore
from monitor.hosts.api_client import CONNECT_SECONDS, ApiClient
from monitor.hosts.connections import Connections, Target
from monitor.hosts.plans import Plan, Site
from monitor.hosts.runtime import disk
from monitor.hosts.runtime.spool import Spool
from monitor.hosts.setups import SETUPS
from monitor.hosts.wiring import Wiring
from monitor.lib.errors import CognetiError


def host_connect(*, site: Site, targets: dict[str, Target]) -> Plan:
    plan = Wiring(site.home).install(site, SETUPS[site.host].plan)
    taken = set() if site.folder else _folders(site)
    free = {place: each for place, each in targets.items() if place not in taken}
    connections = Connections(site.home)
    before = connections.read().get(site.host, {})
    connections.add(site.host, free)
    for old, new in {(before[place], free[place]) for place in before.keys() & free.keys()}:
        if old.token != new.token and _url_of(old, site) == _url_of(new, site):
            _hand_over(site, old, new)
    return plan


def _url_of(target: Target, site: Site) -> str:
    return target.url or disk.read(f"{site.home}/url").decode()


def _hand_over(site: Site, old: Target, new: Target) -> None:
    """Running sessions and waiting events go on under the new token, if it is of their project."""
    client, body = ApiClient(_url_of(new, site), new.token), {"token": old.token}
    with suppress(CognetiError):  # With Cogneti away, there is all the more in the spool.
        if not client.ask("/api/v1/hooks/predecessor", itemgetter("known"), body, CONNECT_SECONDS):
            return
    if all(each.token != old.token for each in Connections(site.home).targets()):
        Spool(str(site.home), new.token).take_over(Spool(str(site.home), old.token))


def host_disconnect(*, site: Site) -> None:
    connections = Connections(site.home)
    before, places = connections.targets(), list(targets_of(site))
    Wiring(site.home).uninstall(site)
    connections.remove(site.host, places)
    for token in {each.token for each in before} - {each.token for each in connections.targets()}:
        shutil.rmtree(Spool(str(site.home), token).folder, ignore_errors=True)


def targets_of(site: Site) -> dict[str, Target]:
    """A user's connection has all the places that are not connected as folders."""
    targets = Connections(site.home).read().get(site.host, {})
    if site.folder:
        return {place: each for place, each in targets.items() if place == str(site.folder)}
    folders = _folders(site)
    return {place: each for place, each in targets.items() if place not in folders}


def shared_with_team(site: Site, plan: Plan) -> list[Path]:
    """The files under git that now hold paths of this machine."""
    paths = [Path(path) for path in plan.edits]
    return [path for path in paths if site.folder and gitignore.is_tracked(site.folder, path)]


def _folders(site: Site) -> set[str]:
    """Where the same host is connected for one folder."""
    installed = Wiring(site.home).installed()
    return {str(each.folder) for each, _ in installed if each.host == site.host}
