"""What the pages say of entries that are out of the lens, or will be."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse

from memory.changelog import Author
from memory.lens.cycles import settings_update
from memory.lens.entries import entry_add, entry_prune
from memory.lens.lenses import lens_compile
from memory.lens.models import Change, Entry
from memory.lens.rules.kinds import EntryKind

BY = Author("someone")
LESSON = "Warm the cache before a build"


@pytest.fixture
def question(project, client, operator):
    client.force_login(operator)
    return add(project, "Why are builds slow?", EntryKind.CURIOSITY)


def add(project, text, kind=EntryKind.PERCEPTION, **more):
    return entry_add(project=project, kind=kind, text=text, by=BY, **more).entry


def test_a_faded_or_pruned_question_is_on_the_board_and_in_its_history(project, question, client):
    def shown_under():
        columns = client.get(f"/projects/{project.pk}/lens/").context["columns"]
        latest = client.get(question.get_absolute_url()).text.partition("<h2>History")[2]
        return [each["stage"] for each in columns if each["count"]], latest.split("<b>")[1]

    Entry.objects.update(level_at=F("level_at") - timedelta(days=100))
    Change.objects.update(created_at=F("created_at") - timedelta(days=100))
    columns, latest = shown_under()
    assert (columns, latest[:5]) == (["faded"], "Faded")
    entry_prune(project=project, key=question.key, by=BY)
    columns, latest = shown_under()
    assert (columns, latest[:6]) == (["pruned"], "Pruned")


def test_a_question_leaves_the_lens_when_it_falls_dormant(question, client):
    assert question.dormant_at < question.fades_at
    assert question.dormant_at.isoformat() in client.get(question.get_absolute_url()).text


def test_an_entry_with_no_room_is_not_said_to_be_in_the_lens(project, question, client):
    settings_update(project=project, changes={"budget": 1000}, actor="someone")
    add(project, "Read " + "each changelog " * 40, confidence=1)
    long = add(project, "Mind " + "the migrations " * 40)
    assert long.pk not in lens_compile(project).entries
    assert "does not fit in it" in client.get(long.get_absolute_url()).text


def test_resolving_into_a_pruned_lesson_says_why_not(project, question, client):
    entry_prune(project=project, key=add(project, LESSON).key, by=BY)
    answer = {"action": "resolve", "text": LESSON}
    page = client.post(reverse("lens:act", args=[project.pk, question.key]), answer, follow=True)
    assert "which is pruned" in page.text
    question.refresh_from_db()
    assert question.stage == "born"


def test_an_agents_name_matches_in_any_case(project):
    lesson = add(project, LESSON, agent="Reviewer")
    assert lens_compile(project, "reviewer").entries == [lesson.pk]
