"""Reads stored facts by today's rules, and mends what their readers were and were not told."""

from datetime import timedelta

import msgspec
from django.db import migrations
from django.db.models import Q
from django.utils import timezone

from memory.facts.checking.verdicts import Claim
from memory.facts.prose.claims import claim_of, of_the_past
from memory.facts.prose.wording import rewords, topics


def read_again(apps, schema_editor):
    facts = apps.get_model("facts", "Fact").objects
    once_verified = set(facts.filter(changes__action="verified").values_list("pk", flat=True))
    for fact in facts.iterator():
        old = msgspec.convert(fact.stored_claim, Claim)
        typed = [] if all(anchor.guessed for anchor in old.anchors) else old.anchors
        claim = claim_of(fact.text, typed)
        is_past = fact.section in ("incidents", "failed_attempts") or "commit_hash" in fact.details
        if is_past and not typed:
            claim = of_the_past(claim)
        elif fact.pk in once_verified and not claim.doubt and not claim.guards:
            claim = msgspec.structs.replace(claim, proven=True)
        # With no commit, a fact is judged again before it is next served.
        fact.stored_claim, fact.revision = msgspec.to_builtins(claim), fact.revision + 1
        fact.commit = fact.commit if fact.retraction_id else ""
        if fact.status == "VERIFIED" and (claim.doubt or set(claim.guards) - set(old.guards)):
            doubt = claim.doubt or "Its text claims more than was checked."
            fact.status, fact.note, fact.status_since = "ACTIVE", doubt, timezone.now()
            fact.changes.create(action="undecided", actor="Cogneti", reason=doubt)
        fact.save()


def hold_rewordings(apps, schema_editor):
    facts = apps.get_model("facts", "Fact").objects
    standing = facts.filter(retraction=None, held_for=None)
    standing = standing.exclude(changes__action__in=["accepted", "restored"])
    for project in facts.filter(cause="retracted").values_list("project", flat=True).distinct():
        retracted = facts.filter(project=project, cause="retracted")
        originals = [(each, topics(each.text)) for each in retracted]
        for fact in standing.filter(project=project).iterator():
            own = topics(fact.text)
            alike = (old for old, said in originals if own & said and rewords(fact.text, old.text))
            if original := next(alike, None):
                facts.filter(pk=fact.pk).update(held_for=original)
                reason = f"It is close to fact {original.pk}, which is retracted."
                fact.changes.create(action="held", actor="Cogneti", reason=reason)


def mend_outbox(apps, schema_editor):
    unsent = apps.get_model("monitor", "Injection").objects.filter(
        source="fact", status__in=["queued", "expired"]
    )
    briefing = Q(text__contains="\n- [fact ")
    unsent.filter(briefing, status="queued").update(
        status="withdrawn", reason="Its facts are verified again."
    )
    unsent.exclude(briefing).update(
        status="queued", reason="", expires_at=timezone.now() + timedelta(days=36_500)
    )


class Migration(migrations.Migration):
    dependencies = [("facts", "0003_pending_facts"), ("monitor", "0001_initial")]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (read_again, hold_rewordings, mend_outbox)
    ]
