"""A week's work under stale instructions, which fills the digest and the inbox of proposals."""

from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from cogneti_web.demo import stage
from cogneti_web.demo.scripts import Event, edit, rejection, say, shell
from cogneti_web.merging import commits_judge
from memory.learning.learning import project_learn
from monitor.models import Project

_PREFIX = "demo-paging-"
_LISTS = ("orders", "refunds", "invoices", "customers", "shipments")
_GIT_SECONDS = 10
_INSTRUCTIONS = """\
# The shop

- Run `ruff check` before committing.
- Payments are made in `shop/payments.py`.
- The size of a page is set in `shop/config.py`.
"""
_UNPAGED = "def listing(request):\n    rows = everything()\n    return render(request, rows)"
_PAGED = """\
def listing(request):
    pages = Paginator(everything(), settings.PAGE_SIZE)
    return render(request, pages.get_page(request.GET.get("page")))"""


def seed(project: Project) -> None:
    if not Path(project.repo, "CLAUDE.md").exists():  # A backup does not hold the repository.
        _write_instructions(project)
    if project.sessions.filter(key__startswith=_PREFIX).exists():
        return
    with transaction.atomic():
        stage.send(project, {_PREFIX + name: _session(at, name) for at, name in enumerate(_LISTS)})
    for name in _LISTS[:3]:
        stage.commit(project, _subject(name), {_path(name): _PAGED}, days_ago=0)
    project_learn(project=project)
    commits_judge(project=project, seconds=_GIT_SECONDS)


def _write_instructions(project: Project) -> None:
    settings = "PAGE_SIZE = 50\n"
    stage.commit(project, "Set the size of a page", {"shop/config.py": settings})
    stage.commit(project, "Instruct agents", {"CLAUDE.md": _INSTRUCTIONS})
    Path(project.repo, "shop/config.py").unlink()
    stage.commit(project, "Rename the settings", {"shop/settings.py": settings})


def _session(number: int, name: str) -> list[Event]:
    branch, person = f"page-{name}", f"demo-{number % 3 + 1}"
    commit = f"git commit -am '{_subject(name)}'"
    events = [
        stage.START | {"user": person, "branch": branch},
        {"type": "prompt", "text": f"The list of {name} loads every row. Show it in pages."},
        shell("cat shop/config.py", "cat: shop/config.py: No such file or directory", ok=False),
        shell("grep -rn PAGE_SIZE shop", "shop/settings.py:1:PAGE_SIZE = 50"),
        rejection("pip install django-pager", "No new dependency. Use Django's own Paginator."),
        edit(_path(name), _UNPAGED, _PAGED),
        shell("python -m pytest -q", "bash: python: command not found", ok=False),
        shell("python3 -m pytest -q", "49 passed in 2.1s"),
        *([] if number else [shell("ruff check", "All checks passed!")]),
        shell(commit, f"[{branch} 5e1f0a{number}] {_subject(name)}\n 1 file changed"),
        shell("gh pr create --fill", f"https://git.example.com/simulated/shop/pull/{41 + number}"),
        say(f"The list of {name} now comes in pages of `PAGE_SIZE` rows, and **49 tests pass**."),
        {"type": "stop"},
        {"type": "session_end"},
    ]
    began = timezone.now() - timedelta(days=len(_LISTS) - number)
    return [
        each | {"time": (began + timedelta(seconds=20 * at)).isoformat()}
        for at, event in enumerate(events)
        for each in (*_usage(at, event), event)
    ]


def _usage(at: int, event: Event) -> list[Event]:
    """Before each call, with a context that grows large."""
    counts = {"input_tokens": 20_000, "output_tokens": 900, "cache_read_tokens": 22_000 * at}
    return [{"type": "usage", **counts}] if event["type"] == "tool_call" else []


def _subject(name: str) -> str:
    return f"Show {name} in pages"


def _path(name: str) -> str:
    return f"shop/{name}_views.py"
