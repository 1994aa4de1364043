"""One module per host: which of its files `cogneti connect` writes to, and what."""

from monitor.hosts.plans import Setup
from monitor.hosts.setups.claude_code import ClaudeCode
from monitor.hosts.setups.codex import Codex
from monitor.hosts.setups.copilot import Copilot
from monitor.hosts.setups.gemini_cli import GeminiCli
from monitor.hosts.setups.openclaw import OpenClaw
from monitor.hosts.setups.opencode import OpenCode
from monitor.hosts.setups.python import Python

SETUPS: dict[str, Setup] = {
    "opencode": OpenCode(),
    "claude-code": ClaudeCode(),
    "openclaw": OpenClaw(),
    "codex": Codex(),
    "copilot": Copilot(),
    "gemini-cli": GeminiCli(),
    "python": Python(),
}
