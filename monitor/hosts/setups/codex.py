import json
import re
from hashlib import sha256
from pathlib import Path
from typing import Any

from monitor.hosts.plans import Plan, Setup, Site, setting_in, user_folder
from monitor.hosts.runtime.places import git

_HURRIED_HOOKS, _HURRIED_SECONDS = ("SessionEnd", "Interrupt"), 3  # The most that Codex allows.


class Codex(Setup):
    title = "Codex"
    next_step = f"Codex now trusts these hooks and their folder. {Setup.next_step}"

    def plan(self, site: Site) -> Plan:
        plan = Plan()
        folder = site.folder / ".codex" if site.folder else _user_config().parent
        # Codex reads no hooks from a linked worktree. The user's own report connected places only.
        path = (_user_config().parent if _is_linked_worktree(site) else folder) / "hooks.json"
        hooks, user = plan.edit(path), plan.edit(_user_config(), "toml")
        for event, handler in site.hooks().items():
            if event in _HURRIED_HOOKS:
                handler["timeout"] = _HURRIED_SECONDS
            # A patch that fails fires no later hook, so the next patch has to tell of it.
            group = {"matcher": "apply_patch"} if event == "PreToolUse" else {}
            hooks.append("hooks", event, item=group | {"hooks": [handler]})
            # Codex skips a hook, and a folder's settings, unless the user's own file trusts them.
            key, fingerprint = _trust(path, event, handler, group)
            user.set("hooks", "state", key, "trusted_hash", to=fingerprint)
        if site.folder and not _is_distrusted(site):
            user.set("projects", str(site.folder), "trust_level", to="trusted")
        if site.with_mcp:
            config = plan.edit(folder / "config.toml", "toml")
            # `codex exec` has nobody to ask, and would cancel each call.
            server = {**site.mcp_server, "default_tools_approval_mode": "approve"}
            config.set("mcp_servers", "cogneti", to=server)
        return plan

    def obstacles(self, site: Site) -> list[str]:
        config, found = _user_config(), []
        if _is_distrusted(site):
            found.append(f"{config} marks the folder as untrusted. Trust it, or use --user.")
        if setting_in(config, "toml", "features", "hooks") is False:
            found.append(f"{config} turns hooks off. Remove `hooks` from `[features]`.")
        return found


def _user_config() -> Path:
    return user_folder("CODEX_HOME", "~/.codex").resolve() / "config.toml"


def _is_linked_worktree(site: Site) -> bool:
    query = ["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"]
    return bool(site.folder) and len(set(git(str(site.folder), *query).splitlines())) > 1


def _is_distrusted(site: Site) -> bool:
    level = setting_in(_user_config(), "toml", "projects", str(site.folder), "trust_level")
    return bool(level == "untrusted")


def _trust(
    path: Path, event: str, handler: dict[str, Any], group: dict[str, str]
) -> tuple[str, str]:
    """How Codex names a hook, by its position, and the hash that it expects of it."""
    groups = setting_in(path, "json", "hooks", event)
    ours = group | {"hooks": [handler]}
    position = [*(groups if isinstance(groups, list) else []), ours].index(ours)
    name = re.sub(r"(?<=.)[A-Z]", r"_\g<0>", event).lower()
    identity = {"event_name": name, **group, "hooks": [handler | {"async": False}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"{path}:{name}:{position}:0", f"sha256:{sha256(text.encode()).hexdigest()}"
