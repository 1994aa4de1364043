"""Where each host keeps this user's logs."""

import os
from pathlib import Path

from platformdirs import user_config_path


def discover() -> dict[str, list[Path]]:
    """The logs of each host that has any."""
    claude = _folder("CLAUDE_CONFIG_DIR", ".claude")
    codex = _folder("CODEX_HOME", ".codex")
    gemini = _folder("GEMINI_CLI_HOME", "") / ".gemini"
    # OpenCode follows the XDG layout on macOS too.
    opencode = _folder("XDG_DATA_HOME", ".local/share") / "opencode"
    openclaw = _folder("OPENCLAW_STATE_DIR", ".openclaw")
    mini = _folder("MSWEA_GLOBAL_CONFIG_DIR", user_config_path("mini-swe-agent"))
    found = {
        "Claude Code": _files(claude, "projects/**/*.jsonl"),
        "Codex": _files(codex, "sessions/**/rollout-*", "archived_sessions/**/rollout-*"),
        "Gemini CLI": _files(gemini, "tmp/*/chats/session-*.json*"),
        "OpenCode": _files(opencode, "opencode*.db"),
        "OpenClaw": _files(
            openclaw, "agents/*/sessions/*.jsonl*", "agents/*/agent/openclaw*.sqlite"
        ),
        "mini-swe-agent": _files(mini, "*.traj.json"),
    }
    return {host: files for host, files in found.items() if files}


def codex_titles() -> Path:
    """Codex keeps the names of its threads apart from their logs."""
    return _folder("CODEX_HOME", ".codex") / "session_index.jsonl"


def _folder(variable: str, default: str | Path) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def _files(folder: Path, *patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]
