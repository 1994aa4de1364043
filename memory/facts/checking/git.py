"""Every call to git. No anchor of a fact reaches it."""

import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.checking.snapshot import Entry
from monitor.lib.errors import CognetiError

MIRRORED_HEAD = "refs/cogneti/head"
REF = re.compile(r"(?!.*\.\.)\w[\w./+@#=,-]{0,199}")
_USERINFO = re.compile(r"(?<=://)[^/\s]*@")
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE")
_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "30",
    "LC_ALL": "C",
}
_SETTINGS = (
    *("-c", "safe.directory=*"),  # An admin chose the repository, which may be another user's.
    *("-c", "core.fsmonitor="),  # Or the repository's own settings could name a program to run.
    *("-c", "log.showSignature=false"),
    *("-c", "color.ui=never"),
)


class GitError(CognetiError):
    pass


def is_url(repo: str) -> bool:
    return bool(re.match(r"\w[\w+]*://|[\w.-]+@[\w.-]+:|[\w.-]{2,}:(?!:)", repo))


def without_credentials(text: str) -> str:
    return _USERINFO.sub("", text)


@dataclass(frozen=True)
class Git:
    folder: Path

    def resolve(self, refs: list[str], deadline: Deadline) -> list[str]:
        """Each ref's commit, or an empty string."""
        asked = "".join(f"{ref if REF.fullmatch(ref) else 'no..ref'}^{{commit}}\n" for ref in refs)
        answers = self.run(["cat-file", "--batch-check"], deadline, asked).decode().splitlines()
        return [line.split()[0] if " commit " in line else "" for line in answers]

    def is_ancestor(self, earlier: str, later: str, deadline: Deadline) -> bool:
        return not self.run(["rev-list", "-1", earlier, f"^{later}", "--"], deadline)

    def tips(self, count: int, since: float, deadline: Deadline) -> list[str]:
        """The commits at the branches that moved last."""
        options = ["--sort=-committerdate", f"--count={count}"]
        shape = "--format=%(objectname) %(committerdate:unix)"
        lines = self.run(["for-each-ref", *options, shape, "refs/heads"], deadline).decode()
        return [commit for commit, at in map(str.split, lines.splitlines()) if int(at) > since]

    def tree(self, commit: str, deadline: Deadline) -> dict[str, Entry]:
        listing = self.run(["ls-tree", "-r", "-l", "-z", commit], deadline)
        if not listing and self.run(["rev-parse", "--show-prefix"], deadline).strip():
            raise GitError(f"{self.folder} lies inside a repository that does not track it.")
        entries = {}
        for line in listing.decode(errors="replace").split("\0")[:-1]:
            deadline.left()
            details, path = line.split("\t", 1)
            mode, _, blob, size = details.split()
            regular = mode.startswith("100")
            entries[path] = Entry(blob if regular else "", int(size) if size.isdigit() else 0)
        return entries

    def changed(self, earlier: str, later: str, deadline: Deadline) -> list[str]:
        options = ["-r", "-z", "--name-only", "--relative", "--ignore-submodules=none"]
        listing = self.run(["diff-tree", *options, earlier, later, "--"], deadline)
        return listing.decode(errors="replace").split("\0")[:-1]

    def time_of(self, commit: str, deadline: Deadline) -> int:
        return int(self.run(["rev-list", "-1", "--timestamp", commit, "--"], deadline).split()[0])

    def worktrees(self, deadline: Deadline) -> list[Path]:
        """Those that were added beside the repository's own."""
        listing = self.run(["worktree", "list", "--porcelain"], deadline).decode(errors="replace")
        return [Path(each) for each in re.findall(r"(?m)^worktree (.+)", listing)[1:]]

    def work_files(self, deadline: Deadline) -> list[str]:
        """The tracked files, and the new ones that are not ignored."""
        options = ["-z", "--cached", "--others", "--exclude-standard"]
        listing = self.run(["ls-files", *options], deadline)
        return listing.decode(errors="replace").split("\0")[:-1]

    def blobs(self, ids: Iterable[str], deadline: Deadline) -> dict[str, bytes]:
        asked = "".join(f"{blob}\n" for blob in ids)
        stream, found = BytesIO(self.run(["cat-file", "--batch"], deadline, asked)), {}
        while header := stream.readline().split():
            if header[-1].isdigit():
                found[header[0].decode()] = stream.read(int(header[-1]) + 1)[:-1]
        return found

    def messages(self, commit: str, count: int, deadline: Deadline) -> list[list[str]]:
        """The id, subject and body of the latest commits."""
        shape = ["--no-merges", "-z", "--format=%H%n%s%n%b"]
        log = self.run(["log", f"-{count}", *shape, commit, "--"], deadline)
        return [each.split("\n", 2) for each in log.decode(errors="replace").split("\0") if each]

    def fetch(self, url: str, *, with_head: bool, deadline: Deadline) -> None:
        """The URL may hold a password, so it goes in neither the arguments nor the mirror."""
        if not (self.folder / "HEAD").exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            self.run(["init", "--quiet", "--bare"], deadline)
        at = int(os.environ.get("GIT_CONFIG_COUNT", "0"))
        remote = {
            "GIT_CONFIG_COUNT": str(at + 1),
            f"GIT_CONFIG_KEY_{at}": "remote.origin.url",
            f"GIT_CONFIG_VALUE_{at}": url,
        }
        refs = ["+refs/heads/*:refs/heads/*", *([f"+HEAD:{MIRRORED_HEAD}"] if with_head else [])]
        options = ["--quiet", "--prune", "--no-tags", "--no-write-fetch-head"]
        self.run(["fetch", *options, "origin", *refs], deadline, more=remote)

    def run(
        self,
        arguments: list[str],
        deadline: Deadline,
        stdin: str = "",
        more: dict[str, str] | None = None,
    ) -> bytes:
        inherited = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
        deadline.left()
        try:
            git = subprocess.Popen(
                ["git", *_SETTINGS, "-C", self.folder, *arguments],
                env=inherited | _ENVIRONMENT | (more or {}),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=bool(more),  # With no terminal, ssh cannot wait for a password.
            )
        except (OSError, ValueError) as error:
            raise GitError(f"git cannot be run: {error}") from error
        with git:
            try:  # The time that git took to start counts too.
                output, errors = git.communicate(stdin.encode(), timeout=deadline.left())
            except subprocess.TimeoutExpired as error:
                raise OutOfTimeError from error
            finally:
                git.kill()
        if git.returncode:
            said = errors.decode(errors="replace").strip().partition("\n")[0]
            raise GitError(without_credentials(said.removeprefix("fatal: "))[:300] or "git failed")
        return output
