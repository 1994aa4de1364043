from pathlib import Path

from monitor.hosts.plans import Plan, Setup, Site, setting_in, user_folder


class Copilot(Setup):
    title = "Copilot CLI"
    next_step = f"{Setup.next_step} Copilot CLI must trust the folder."

    def plan(self, site: Site) -> Plan:
        plan = Plan()
        # Copilot's cloud agent reads `.github/hooks` too, but git is told to ignore this file.
        folder = site.folder / ".github" if site.folder else _user_folder()
        hooks = plan.edit(folder / "hooks/cogneti.json")
        hooks.set("version", to=1)
        for event, handler in site.hooks().items():
            hooks.append("hooks", event, item=handler)
        if site.with_mcp:
            servers = plan.edit(folder / ("mcp.json" if site.folder else "mcp-config.json"))
            server = {"type": "stdio", "tools": ["*"], **site.mcp_server}
            servers.set("mcpServers", "cogneti", to=server)
        return plan

    def obstacles(self, site: Site) -> list[str]:
        paths = [_user_folder() / "settings.json", _user_folder() / "config.json"]
        if site.folder:
            paths += site.folder.glob(".github/copilot/settings*.json")
        return [
            f"{path} turns all hooks off. Remove `disableAllHooks`."
            for path in paths
            if setting_in(path, "json5", "disableAllHooks")
        ]


def _user_folder() -> Path:
    return user_folder("COPILOT_HOME", "~/.copilot")
