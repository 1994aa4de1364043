import json
import shlex
from pathlib import Path

from monitor.hosts.connections import Connections
from monitor.hosts.plans import Plan, Setup, Site, user_folder
from monitor.hosts.plugins import bundle
from monitor.hosts.runtime.places import places_of
from monitor.hosts.settings_files import Document

_PACKAGE = {"name": "cogneti", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
_MANIFEST = {
    "id": "cogneti",
    "configSchema": {"type": "object", "additionalProperties": False},
    "activation": {"onStartup": True},
    "contracts": {"agentToolResultMiddleware": ["openclaw", "codex"]},
}


class OpenClaw(Setup):
    """Only the user's own config can enable a plugin. It reports the connected workspaces."""

    title = "OpenClaw"
    next_step = "If its gateway is running, restart it: openclaw gateway restart"

    def plan(self, site: Site) -> Plan:
        folder, current = _state_folder() / "cogneti", _config()
        sources = {
            "index.js": bundle("openclaw.js", site.plugin_setup),
            "package.json": json.dumps(_PACKAGE),
            "openclaw.plugin.json": json.dumps(_MANIFEST),
        }
        plan = Plan(files={str(folder / name): text for name, text in sources.items()})
        config = plan.edit(current.path, "json5")
        config.append("plugins", "load", "paths", item=str(folder))
        entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}
        config.set("plugins", "entries", "cogneti", to=entry)
        if current.get("plugins", "allow"):  # To start such a list would turn all others off.
            config.append("plugins", "allow", item="cogneti")
        if site.with_mcp:
            server = site.mcp_server
            server["args"] = ["mcp", "--dir", str(site.folder or _workspaces(current)[0])]
            config.set("mcp", "servers", "cogneti", to=server)
        return plan

    def obstacles(self, site: Site) -> list[str]:
        config, found = _config(), []
        denied = config.get("plugins", "deny") or ()
        if config.get("plugins", "enabled") is False or "cogneti" in denied:
            found.append(f"{config.path} bars the plugin. See `plugins.enabled` and `.deny`.")
        connected, workspaces = (
            Connections(site.home).read().get(site.host, {}),
            _workspaces(config),
        )
        if not any(place in connected for each in workspaces for place in places_of(str(each))):
            command = f"cogneti connect openclaw --dir {shlex.quote(str(workspaces[0]))}"
            found.append(f"No workspace of OpenClaw's agents is connected. Run `{command}`.")
        return found


def _state_folder() -> Path:
    return user_folder("OPENCLAW_STATE_DIR", f"{user_folder('OPENCLAW_HOME', '~')}/.openclaw")


def _config() -> Document:
    path = user_folder("OPENCLAW_CONFIG_PATH", f"{_state_folder()}/openclaw.json")
    return Document.load(path, "json5")


def _workspaces(config: Document) -> list[Path]:
    """The default one first."""
    default = config.get("agents", "defaults", "workspace") or _state_folder() / "workspace"
    agents = config.get("agents", "entries") or ()
    named = [config.get("agents", "entries", agent, "workspace") for agent in agents]
    return [Path(each).expanduser() for each in [default, *named] if each]
