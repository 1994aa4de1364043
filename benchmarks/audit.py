"""How long `cogneti audit` takes, and how many things it reports once they are gone.

uv run python -m benchmarks.audit REPOSITORY...

In a clone of each, it deletes or renames up to 100 of the paths, names and scripts that the
instruction files put in backticks, ten to a commit. They are picked without the audit's own reader.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

NOTES = re.compile(r"(?i)(?<!fixtures/)(?:^|/)(?:claude|agents|gemini|copilot-instructions)\.md$")
CODE = (".go", ".ts", ".tsx", ".js", ".py", ".rs")
MOST, AT_ONCE = 100, 10


def git(clone, *arguments):
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.test"]
    done = subprocess.run(
        ["git", "-C", clone, *identity, *arguments], capture_output=True, text=True
    )
    return done.stdout


def stale_lines(clone):
    command = [Path(sys.executable).with_name("cogneti"), "audit", "--json", clone]
    claims = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["claims"]
    return [claim for claim in claims if claim["status"] == "stale"]


def named_things(clone):
    """The kind of each, what the notes call it, and the files that it is or stands in."""
    files = git(clone, "ls-files").splitlines()
    notes = [name for name in files if NOTES.search(name) and "fixtures/" not in name]
    text = "\n".join((clone / name).read_text() for name in notes)
    code = {
        name: (clone / name).read_text(errors="replace") for name in files if name.endswith(CODE)
    }
    manifests = [name for name in files if name.endswith(("package.json", "mise.toml"))]
    for span in sorted(set(re.findall(r"(?<!`)`([^`\n]+)`", text))):
        matches = [name for name in files if f"/{name}".endswith(f"/{span}")]
        word, task = span.removesuffix("()"), span.rpartition(" run ")[2]
        if len(matches) == 1 and matches[0] not in notes:
            yield "path", span, matches
        elif re.fullmatch(r"\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w*", word):
            if users := [name for name in code if re.search(rf"\b{word}\b", code[name])]:
                yield "name", word, users + git(clone, "grep", "-lw", word, ":!*.md").split()
        elif " run " in span and re.fullmatch(r"[\w:-]+", task):
            owners = [m for m in manifests if _definition(task).search((clone / m).read_text())]
            yield from [("task", task, owners)] if owners else []


def _definition(task):
    return re.compile(rf'(?m)(^\s*"|^\[tasks\."?){re.escape(task)}(":|"?\])')


def remove(clone, kind, name, files, chance):
    for file in (clone / each for each in set(files) if (clone / each).exists()):
        if kind == "path" and chance.random() < 0.5:
            file.unlink()
        elif kind == "path":
            file.rename(file.with_name(f"moved_{file.name}"))
        elif kind == "name":
            file.write_text(re.sub(rf"\b{name}\b", f"{name}Next", file.read_text(errors="replace")))
        else:
            file.write_text(_definition(name).sub(rf"\g<1>{name}-next\g<2>", file.read_text()))


def measure(repository, clone):
    git(repository, "clone", "--quiet", ".", clone)
    began, spent = time.perf_counter(), sum(os.times()[2:4])
    stale = len(stale_lines(clone))
    waited, spent = time.perf_counter() - began, sum(os.times()[2:4]) - spent
    print(f"{repository.name}: {stale} stale lines in {waited:.1f} s, {spent:.1f} s of processor")
    chance, start = random.Random(1), git(clone, "rev-parse", "HEAD").strip()
    things = list(named_things(clone))
    things, found = chance.sample(things, min(MOST, len(things))), Counter()
    for at in range(0, len(things), AT_ONCE):
        for thing in sorted(things[at : at + AT_ONCE]):  # Names first, before their files move.
            remove(clone, *thing, chance)
        git(clone, "add", "--all")
        git(clone, "commit", "--quiet", "--no-verify", "--message", "Remove things")
        reasons = " ".join(claim["reason"] for claim in stale_lines(clone))
        for kind, name, _ in things[at : at + AT_ONCE]:
            is_reported = f"{name.removeprefix('./')} was" in reasons or f"{name} is not" in reasons
            found[is_reported] += 1
            if not is_reported:
                print(f"  missed the {kind} {name}")
        git(clone, "reset", "--quiet", "--hard", start)
    print(f"  reported {found[True]} of {len(things)}")


if __name__ == "__main__":
    for path in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(path).resolve(), Path(folder))
