"""Names that a move of code could change, though stored data and queued work depend on them."""

import sys
from pathlib import Path

from django.apps import apps
from django.core import signing

import monitor
from cogneti_web.celery import app
from monitor.accounts.access import sign_in_redeem
from monitor.hosts.plans import Site
from monitor.models import Project, Session
from monitor.sessions.arms import arm_draw

# A task's name is its module's path. It is in queued messages and in the record of its last run.
TASKS = {
    "cogneti_web.tasks": "pulse",
    "memory.facts.tasks": "correct_all fetch fetch_all follow follow_all prune",
    "memory.lens.tasks": "run_cycles tick",
    "memory.skills.runs": "run_tests",
    "memory.skills.tasks": "collect_errors consolidate consolidate_project expire_artifacts",
    "monitor.alerts.delivery": "alert_deliver",
    "monitor.calibration.tasks": "advance resume_stalled",
    "monitor.evidence.tasks": "settle_chains",
    "monitor.operations.tasks": "prune tidy",
    "monitor.otlp.tasks": "traces_forget",
    "monitor.tasks": "refresh_baselines sweep_activity sweep_outbox",
}


def test_a_session_keeps_the_arm_that_the_first_release_drew(settings):
    settings.SECRET_KEY = "k"
    project = Project(pk=1, holdout=0.5)
    sessions = [Session(project=project, key=f"s{n}", origin="live") for n in range(24)]
    for session in sessions:
        arm_draw(session)
    assert "".join(str(int(each.held_out)) for each in sessions) == "000001111110010000111011"


def test_a_sign_in_link_of_the_first_release_still_works(admin):
    assert sign_in_redeem(signing.dumps([admin.pk, 0], salt="monitor.access")) == admin


def test_queued_tasks_still_find_their_functions():
    app.loader.import_default_modules()
    released = {f"{module}.{name}" for module, names in TASKS.items() for name in names.split()}
    assert released <= app.tasks.keys()


def test_apps_keep_the_labels_that_name_their_tables_and_migrations():
    released = "calibration cogneti_web evidence facts lens monitor operations otlp protocol skills"
    assert set(released.split()) <= apps.app_configs.keys()


def test_the_command_that_hosts_have_in_their_settings_stays_the_same(tmp_path):
    script = Path(monitor.__file__).parent / "hosts/runtime/__main__.py"
    installed = [sys.executable, "-I", "-S", str(script), "codex", str(tmp_path)]
    assert script.is_file()
    assert Site("codex", tmp_path, None, with_mcp=True).runtime_command == installed
