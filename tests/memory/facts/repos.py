"""Real git repositories for tests."""

import os
import subprocess

from memory.facts.repository import viewpoints_forget
from monitor.oversight.settings import project_update

IDENTITY = [
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    "-c",
    "commit.gpgsign=false",
]
SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["httpx>=0.27", "mcp"]\n',
    "shop/gateway.py": "import os\n\nimport httpx\n\nTIMEOUT = 30\n\n\n"
    'def charge(order):\n    return httpx.post(os.environ["PAY_URL"])\n',
    "shop/orders.py": "from shop.gateway import charge\n\n\nclass Order:\n"
    "    def pay(self):\n        # import celery\n        charge(self)\n",
    "shop/tools.py": "from mcp.server.fastmcp import FastMCP\n",
    "scripts/once.py": "import sqlite3\n",
    "README.md": "We use Celery and redis.\n",
}
HTTPX = {
    "text": "shop/gateway.py imports httpx",
    "anchors": [{"kind": "import", "value": "httpx", "in": "shop/gateway.py"}],
}
WITHOUT_HTTPX = {"shop/gateway.py": "import requests\n"}


class Repo:
    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path, files, project=None):
        path.mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        repo.git("init", "-q", "-b", "main")
        repo.commit(files)
        if project:
            project_update(project=project, changes={"repo": str(path)})
            project.refresh_from_db()
        return repo

    def git(self, *arguments):
        clean = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        command = ["git", *IDENTITY, *map(str, arguments)]
        return subprocess.check_output(command, cwd=self.path, env=clean, text=True).strip()

    def commit(self, files, message="Change"):
        """A file whose content is None is deleted. Returns the commit."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "-A", "-f")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        viewpoints_forget()
        return self.head

    def worktree(self, branch):
        path = self.path.with_name(branch)
        self.git("worktree", "add", "-q", "-b", branch, path)
        return Repo(path)

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")


def served(api, query=""):
    """Each fact that a read gives, with its status."""
    return {item["text"]: item["status"] for item in api.get(f"/facts?{query}")["items"]}
