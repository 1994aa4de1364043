"""What learning gives on real teams' logs, and how its time grows.

uv run python -m benchmarks.learning LOGS[:REPOSITORY]...

For each folder of logs: what the first half of the sessions proposes and how often that applies in
the second. For the first folder: the time at ten times the history.
"""

import sys
from functools import partial
from pathlib import Path

from benchmarks import harness


def imported(name, logs, repository):
    from cogneti_web.cli.log_files import LogFiles
    from monitor.accounts.projects import project_create
    from monitor.trajectories.importing import events_import

    project = project_create(name=name, repo=repository)
    for events in LogFiles([Path(logs)], discover=False).read("Importing"):
        events_import(project=project, events=events)
    return project


def halves(project):
    from memory.learning import lessons, questions, rules, tips
    from memory.learning.history import stories_of
    from memory.learning.learning import instructions_of
    from monitor.engine.profile import Rule

    stories = stories_of(project)
    first, second = stories[: len(stories) // 2], stories[len(stories) // 2 :]
    print(f"{project}: learnt from {len(first)} sessions, tried on {len(second)}")
    stated = []
    for found in rules.rules_find(first, instructions_of(project)):
        stated.append(rule := Rule(**found.details["rule"]))
        record = rules.record_of(rule, second)
        print(f"  {found.text}: applied {record.occasions} times, broken {record.broken}")
    for found in (found_tips := tips.tips_find(first)):
        met = sum(any(_meets(found, call) for call in story.calls) for story in second)
        print(f"  {found.text}: {met} sessions met it")
    for found in lessons.lessons_find(first, stated):
        again = sum(f"`{r.rejected}`" in found.text for story in second for r in story.remarks)
        print(f"  {found.title}: turned down {again} more times")
    later = questions.failures_of(second)
    answered = {tip.key for tip in found_tips}
    for found in questions.questions_find(questions.failures_of(first), answered):
        met = len(later[found.key].sightings) if found.key in later else 0
        print(f"  {found.text}: {met} sessions met it")


def _meets(tip, call):
    from memory.learning.tips import applies, signature

    is_same = call.error and tip.key.startswith(signature(call.error))
    return is_same and applies(tip.details["trigger"], call.action)


def growth(project):
    """With each session stored ten times, against once."""
    from memory.learning.learning import project_learn
    from monitor.models import Event

    def learn():
        return harness.medians({"learn": partial(project_learn, project=project)}, 3)["learn"]

    once = learn()
    for session in project.sessions.all():
        events, key = [*session.events.all()], session.key
        for copy in range(9):
            session.pk, session.key = None, f"{key} {copy}"
            session.save()
            for event in events:
                event.pk, event.session, event.search = None, session, ""
            Event.objects.bulk_create(events)
    harness.report("learn at ten times the history", learn(), once, most=13)


def main(teams):
    with harness.database():
        projects = []
        for number, team in enumerate(teams):
            logs, _, repository = team.partition(":")
            projects.append(imported(f"{Path(logs).name} {number}", logs, repository))
            halves(projects[-1])
        growth(projects[0])


if __name__ == "__main__":
    main(sys.argv[1:])
