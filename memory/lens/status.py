"""A project's lens in a few lines, for a terminal or an agent."""

from django.db.models import Count

from memory.lens import fading, lenses
from memory.lens.entries import Added
from memory.lens.models import Entry
from memory.lens.rules.kinds import EntryKind, Stage
from memory.text.cleaning import clean_name
from monitor.engine.text import quote
from monitor.models import Project, Token


def describe(entry: Entry) -> str:
    state = entry.outcome or (entry.status if entry.pruned else entry.stage or entry.status)
    return f"{entry.key}  {entry.kind}  {entry.strength:.2f}  {state}  {quote(entry.text)}"


def describe_added(added: Added) -> str:
    entry = added.entry
    verb = "Added" if added.is_new else "Already pruned:" if entry.pruned else "Reinforced"
    rivals = entry.conflicts.filter(pruned=False).reaching(entry.writer_id)
    waits = ["Other tokens' sessions get it once an operator accepts it."] * (
        entry.waits and not entry.pruned
    )
    return "\n".join(
        [
            f"{verb} {describe(entry)}",
            *(f"It conflicts with {describe(each)}" for each in rivals),
            *waits,
        ]
    )


def describe_changed(entries: list[Entry]) -> str:
    return "\n".join(map(describe, entries)) or "No entries were shown, so none changed."


def status(project: Project, agent: str = "", token: Token | None = None) -> str:
    agent = clean_name(agent)
    entries = Entry.objects.filter(project=project).open_to(token)
    entries = entries.seen_by(agent) if agent else entries
    kinds = dict(entries.values_list("kind").annotate(count=Count("pk")))
    stages = {stage: entries.at_stage(stage).count() for stage in Stage}
    waiting = {
        "Pruned": entries.filter(pruned=True).count(),
        "In conflict": entries.servable().filter(conflicts__pruned=False).distinct().count(),
        "Confident decisions to check": entries.to_check().count(),
        "Proposals to review": project.proposals.pending().count(),
    }
    shown = len(lenses.lens_compile(project, agent, token.pk if token else None).entries)
    return "\n".join(
        [
            f"Entries: {sum(kinds.values())}, of which {shown} in the lens",
            *(f"  {kind}: {kinds.get(kind, 0)}" for kind in EntryKind),
            "Curiosities: " + ", ".join(f"{count} {stage}" for stage, count in stages.items()),
            *(f"{label}: {count}" for label, count in waiting.items() if count),
            *(
                f"About to fade: {describe(each)}"
                for each in fading.fading_overrides(project, token)
            ),
        ]
    )
