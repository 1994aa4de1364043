"""Runs real agent hosts offline: a clean environment, their own home, a scripted model."""

import json
import os
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx

from tests.support.mock_model import Reply
from tests.support.programs import eventually, missing

HOSTS = Path(os.environ.get("COGNETI_TEST_HOSTS") or Path(__file__).parents[2] / ".hosts")
_OPENCODE_OFF = "AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD SHARE CLAUDE_CODE FREE_MODELS"
_CODEX_OFF = (
    "plugins apps remote_plugin daemon_auto_start daemon_updates api_key_model_discovery "
    "model_catalog_lookup"
)
_OPENCLAW_ON = "NO_AUTO_UPDATE OFFLINE DISABLE_BONJOUR SKIP_CHANNELS SKIP_CRON"


def host_program(package, name):
    program = HOSTS / package / "node_modules/.bin" / name
    return str(program) if program.exists() else missing(f"no {package}: run tests/hosts/install")


def git(folder, *args):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    return subprocess.check_output(["git", *identity, *args], cwd=folder, text=True).rstrip()


def git_repository(folder):
    folder.mkdir(parents=True)
    subprocess.run(["git", "init", "-q", "-b", "feature", folder], check=True)
    return folder


class AgentHost:
    """`name` is the host's in `cogneti connect`. `shell` and `read` script calls of its tools."""

    name: str

    def __init__(self, folder, home):
        self.folder, self.home = folder, home

    def environment(self, model):
        self.home.mkdir(exist_ok=True)
        basics = {"PATH": "/usr/bin:/bin", "HOME": str(self.home), "PWD": str(self.folder)}
        return basics | self.offline(model)

    def run(self, model, task="Deploy", *options):
        done = subprocess.run(
            [*self.command(), task, *options],
            cwd=self.folder,
            env=self.environment(model),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=400,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def serving(self, model, port):
        """Runs the host's own server."""
        command = self.server_command(port)
        options = {"cwd": self.folder, "env": self.environment(model), "stdin": subprocess.DEVNULL}
        with subprocess.Popen(command, **options) as process:
            try:
                eventually(lambda: _is_ready(f"http://127.0.0.1:{port}{self.ready_path}"), 200)
                yield
            finally:
                process.terminate()

    def _configure(self, name, settings):
        path = self.home / name
        path.parent.mkdir(exist_ok=True)
        existing = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps(_merged(existing, settings)))


def _is_ready(url):
    with suppress(httpx.HTTPError):
        return httpx.get(url, trust_env=False).is_success


def _merged(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


@dataclass
class OpenCode(AgentHost):
    name = "opencode"
    ready_path = "/global/health"
    major: int
    folder: Path
    home: Path

    def shell(self, command):
        if self.major == 1:
            return Reply(tool="bash", args={"command": command, "description": "Run it"})
        return Reply(tool="shell", args={"command": command})

    def read(self, path):
        return Reply(tool="read", args={"filePath" if self.major == 1 else "path": path})

    def delegate(self, task):
        agent = {"subagent_type": "general"} if self.major == 1 else {"agent": "general"}
        tool = "task" if self.major == 1 else "subagent"
        return Reply(tool=tool, args={"description": "Help", "prompt": task, **agent})

    def command(self):
        program = host_program(f"opencode-{self.major}", "opencode")
        return [program, "run", *(["--standalone"] if self.major == 2 else [])]

    def server_command(self, port):
        return [self.command()[0], "serve", "--port", str(port)]

    def offline(self, model):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.url}/v1", "apiKey": "dummy"},
            "models": {"m": {"limit": {"context": 100_000, "output": 4000}}},
        }
        config = {"model": "mock/m", "enabled_providers": ["mock"], "provider": {"mock": provider}}
        return {
            "npm_config_offline": "true",
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            **{f"OPENCODE_DISABLE_{name}": "1" for name in _OPENCODE_OFF.split()},
        }


class ClaudeCode(AgentHost):
    name = "claude-code"
    allowed = "Bash,Read,Edit"

    def shell(self, command):
        return Reply(tool="Bash", args={"command": command})

    def read(self, path):
        return Reply(tool="Read", args={"file_path": str(self.folder / path)})

    def delegate(self, task):
        options = {"subagent_type": "general-purpose", "run_in_background": False}
        return Reply(tool="Agent", args={"description": "Help", "prompt": task, **options})

    def command(self):
        options = ["--model", "m", "--permission-mode", "default", "--allowedTools", self.allowed]
        return [host_program(self.name, "claude"), *options, "-p"]

    def offline(self, model):
        return {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }


class Codex(AgentHost):
    """With one of its own models, which can only run scripts."""

    name = "codex"
    model_name = "gpt-6.2-sol"
    settings = ()

    def script(self, source):
        return Reply(tool="exec", args={"script": source})

    def execute(self, command, **options):
        return f"tools.exec_command({json.dumps({'cmd': command, 'login': False, **options})})"

    def shell(self, command, **options):
        if self.model_name == "m":
            return Reply(tool="exec_command", args={"cmd": command, "login": False, **options})
        return self.script(f"text((await {self.execute(command, **options)}).output)")

    def read(self, path):
        return self.shell(f"head {path}")

    def command(self):
        return [host_program(self.name, "codex"), "-p", "offline", "exec", "-s", "workspace-write"]

    def offline(self, model):
        off = ["check_for_update_on_startup", "analytics.enabled", "feedback.enabled"]
        off += [f"features.{name}" for name in _CODEX_OFF.split()]
        lines = [
            f'model = "{self.model_name}"',
            'model_provider = "mock"',
            'web_search = "disabled"',
            *self.settings,
        ]
        lines += [f"{name} = false" for name in off]
        lines += ["[model_providers.mock]", 'name = "mock"', f'base_url = "{model.url}/v1"']
        lines += ['wire_api = "responses"', 'env_key = "MOCK_KEY"']
        (self.home / ".codex").mkdir(exist_ok=True)
        (self.home / ".codex/offline.config.toml").write_text("\n".join(lines))
        return {"MOCK_KEY": "dummy"}


class Copilot(AgentHost):
    name = "copilot"

    def shell(self, command, **options):
        return Reply(tool="bash", args={"command": command, "description": "Run it", **options})

    def read(self, path):
        return Reply(tool="view", args={"path": str(self.folder / path)})

    def delegate(self, task):
        agent = {"agent_type": "general-purpose", "name": "helper"}
        return Reply(tool="task", args={"description": "Help", "prompt": task, **agent})

    def command(self):
        return [host_program(self.name, "copilot"), "-p"]

    def offline(self, model):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_MODEL": "m",
            "XDG_CACHE_HOME": str(HOSTS / "copilot/cache"),  # It unpacks itself there.
        }


class GeminiCli(AgentHost):
    name = "gemini-cli"

    def shell(self, command):
        return Reply(tool="run_shell_command", args={"command": command})

    def read(self, path):
        return Reply(tool="read_file", args={"file_path": path})

    def command(self):
        options = ["-m", "gemini-2.5-flash", "--approval-mode", "yolo"]
        return [host_program(self.name, "gemini"), *options, "-p"]

    def offline(self, model):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        self._configure(".gemini/settings.json", settings)
        return {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }


class OpenClaw(AgentHost):
    name = "openclaw"

    def shell(self, command):
        return Reply(tool="exec", args={"command": command})

    def read(self, path):
        return Reply(tool="read", args={"path": path})

    def command(self):
        node, program = host_program(self.name, "node"), host_program(self.name, "openclaw")
        return [node, program, "agent", "--local", "--session-id", self.folder.name[-4:], "-m"]

    def offline(self, model):
        provider = {
            "baseUrl": f"{model.url}/v1",
            "apiKey": "dummy",
            "api": "openai-completions",
            "models": [{"id": "m", "name": "m", "contextWindow": 200_000, "maxTokens": 4000}],
        }
        agent = {
            "model": {"primary": "mock/m"},
            "workspace": str(self.folder),
            "skipBootstrap": True,
            "heartbeat": {"every": "0m"},
        }
        settings = {
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
            "tools": {"toolSearch": False},
            "plugins": {"slots": {"memory": "none"}},
            "models": {"catalogRefresh": {"enabled": False}, "providers": {"mock": provider}},
            "agents": {"defaults": agent},
            "logging": {"file": str(self.home / "openclaw.log")},
        }
        self._configure(".openclaw/openclaw.json", settings)
        return {f"OPENCLAW_{name}": "1" for name in _OPENCLAW_ON.split()}


PROGRAMS = {
    "opencode-1": partial(OpenCode, 1),
    "opencode-2": partial(OpenCode, 2),
    "claude-code": ClaudeCode,
    "codex": Codex,
    "copilot": Copilot,
    "gemini-cli": GeminiCli,
    "openclaw": OpenClaw,
}


def only(*names):
    """Limits a test of the `host` fixture to these programs."""

    def limit(test):
        test.hosts = names
        return test

    return limit


def in_ci(*names):
    """Spares CI a test of the `host` fixture with any other program, as each run is slow."""

    def limit(test):
        test.in_ci = names
        return test

    return limit
