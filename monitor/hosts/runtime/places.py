"""A place is what a connection covers: a folder, by its path, or a repository, by its remote."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def places_of(folder: str) -> Iterator[str]:
    """The places that cover a folder, nearest first. Git is asked only if it comes to that."""
    folder = os.path.realpath(folder)
    yield from _with_parents(folder)
    shared, _, inner = git(folder, "rev-parse", "--git-common-dir", "--show-prefix").partition("\n")
    if shared:
        main = os.path.realpath(os.path.join(folder, shared)).removesuffix("/.git")
        yield from _with_parents(os.path.normpath(os.path.join(main, inner)))
        yield from remotes_of(folder)


def remotes_of(folder: str) -> list[str]:
    """The repository's remotes, `origin` first."""
    lines = [line.rpartition(" (")[0] for line in git(folder, "remote", "-v").splitlines()]
    lines.sort(key=lambda line: not line.startswith("origin\t"))
    addresses = [line.partition("\t")[2] for line in lines]
    return list(dict.fromkeys(remote_place(each, folder) for each in addresses if each))


def remote_place(address: str, folder: str = "") -> str:
    """The same for every spelling of a repository's address, and free of credentials."""
    address = address.strip().removeprefix("file://").rstrip("/")
    _, is_url, rest = address.partition("://")
    if is_url:
        server, _, path = rest.partition("/")
    elif ":" in address.partition("/")[0]:
        server, _, path = address.partition(":")
    else:
        return os.path.realpath(os.path.join(folder, address)).removesuffix("/.git")
    server = server.rpartition("@")[2].partition(":")[0]
    return f"{server}/{path.strip('/')}".lower().removesuffix(".git")


def surroundings(folder: str) -> dict[str, str]:
    """Who works where, and on what, as fields of a `session_start`."""
    found = {
        "cwd": folder,
        "user": git(folder, "config", "user.name") or _login(),
        "machine": os.uname().nodename,
        "branch": git(folder, "branch", "--show-current"),
        "commit": git(folder, "rev-parse", "HEAD"),
    }
    return {name: value for name, value in found.items() if value}


def checkout_of(cwd: str, home: str) -> list[str]:
    """The work folder and its HEAD: `home`, unless `cwd` is in another worktree of its repository.

    Every hook asks, so this reads git's files and starts no process.
    """
    top, git_folder = _repository_of(cwd)
    home_top, home_git_folder = _repository_of(home)
    if top == home_top or _shared(git_folder) != _shared(home_git_folder):
        top, git_folder = home, home_git_folder
    return [top, _line(f"{git_folder}/HEAD") if git_folder else ""]


def _repository_of(folder: str) -> tuple[str, str]:
    """The top of the working tree, and where git keeps its HEAD."""
    for top in _with_parents(os.path.realpath(folder)):
        if os.path.exists(marker := f"{top}/.git"):
            link = _line(marker).removeprefix("gitdir: ")
            return top, os.path.realpath(os.path.join(top, link or marker))
    return "", ""


def _shared(git_folder: str) -> str:
    return git_folder and os.path.normpath(f"{git_folder}/{_line(f'{git_folder}/commondir')}")


def _line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline()).strip()
    except OSError:
        return ""


def git(folder: str, *args: str) -> str:
    """Git's answer, or nothing if it has none."""
    import subprocess

    try:
        done = subprocess.run(
            ["git", *args],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=2,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout).rstrip("\n")


def _with_parents(folder: str) -> Iterator[str]:
    yield folder
    if (parent := os.path.dirname(folder)) != folder:
        yield from _with_parents(parent)


def _login() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return ""
