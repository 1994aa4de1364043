from django.urls import path

from memory.lens.console import actions, entries, pages

app_name = "lens"
urlpatterns = [
    path("", pages.board, name="index"),
    path("entries/", entries.entry_list, name="entries"),
    path("entries/<str:key>/", entries.entry_page, name="entry"),
    path("entries/<str:key>/act/", actions.act, name="act"),
    path("add/", actions.add, name="add"),
    path("compiled/", pages.compiled, name="compiled"),
    path("decisions/", pages.decisions, name="decisions"),
    path("settings/", actions.settings_page, name="settings"),
]
