import shlex
from pathlib import Path
from typing import Any

from monitor.hosts.plans import Plan, Setup, Site, setting_in, user_folder
from monitor.hosts.runtime import notes, open_batch


class ClaudeCode(Setup):
    title = "Claude Code"

    def plan(self, site: Site) -> Plan:
        plan = Plan()
        settings = plan.edit(_settings_files(site)[0])
        for event, handler in hooks(site).items():
            settings.append("hooks", event, item={"hooks": [handler]})
        if site.with_mcp:
            everywhere = user_folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json"
            servers = plan.edit(site.folder / ".mcp.json" if site.folder else everywhere)
            servers.set("mcpServers", "cogneti", to={"type": "stdio", **site.mcp_server})
            if site.folder:
                settings.append("enabledMcpjsonServers", item="cogneti")
        return plan

    def obstacles(self, site: Site) -> list[str]:
        for path in _settings_files(site):
            if (disabled := setting_in(path, "json", "disableAllHooks")) is not None:
                return [f"{path} turns all hooks off. Remove `disableAllHooks`."] * bool(disabled)
        return []


def hooks(site: Site) -> dict[str, dict[str, Any]]:
    """A batch whose calls have all had a hook of their own starts no second Python."""
    handlers = site.hooks()
    folder = shlex.quote(notes.folder_of(str(site.home), site.host))
    script = shlex.quote(str(Path(open_batch.__file__).with_suffix(".awk")))
    handlers["PostToolBatch"]["command"] = (
        f"payload=$(NOTES={folder} LC_ALL=C awk -f {script} 2>/dev/null || cat); "
        f'[ -z "$payload" ] || printf %s "$payload" | {handlers["PostToolBatch"]["command"]}'
    )
    return handlers


def _settings_files(site: Site) -> list[Path]:
    """Those that apply, the strongest first."""
    names = [".claude/settings.local.json", ".claude/settings.json"]
    local = [site.folder / name for name in names] if site.folder else []
    return [*local, user_folder("CLAUDE_CONFIG_DIR", "~/.claude") / "settings.json"]
