from importlib import import_module

from django.apps import apps

from memory.changelog import Author
from memory.facts.editing.writing import Draft, fact_add
from memory.facts.reading.searching import with_all_words
from memory.lens.entries import entry_add
from memory.lens.models import Entry
from memory.lens.rules.kinds import EntryKind
from memory.skills import matching
from memory.skills.models import Skill


def restem(app):
    import_module(f"memory.{app}.migrations.0002_snowball_stems").restem(apps, None)


def test_any_form_of_a_word_finds_a_fact_old_or_new(project):
    def misses():
        queries = ["running", "tested libraries", "dock"]
        return [each for each in queries if not with_all_words(project.facts.all(), each)]

    fact_add(project=project, draft=Draft("Library tests run in Docker"), author=Author("ada"))
    assert misses() == []
    project.facts.update(search=" library tests run in docker ")  # As 0.1.0 stored it.
    assert misses() == ["tested libraries"]
    restem("facts")
    assert misses() == []


def test_an_old_entry_gets_todays_terms(project):
    entry_add(project=project, kind=EntryKind.OVERRIDE, text="Pin libraries", by=Author("ada"))
    Entry.objects.update(terms=["librar", "pin"])
    restem("lens")
    assert Entry.objects.get().terms == ["librari", "pin"]


def test_an_old_skill_gets_todays_terms(project):
    Skill.objects.create(project=project, task="Reverse a string", terms=b"")
    restem("skills")
    assert bytes(Skill.objects.get().terms) == matching.terms("reversing strings")
