from django.urls import path

from memory.facts.console import actions, detail, instructions, oversight, overview, transfer

app_name = "facts"
urlpatterns = [
    path("", overview.index, name="index"),
    path("new/", actions.add, name="add"),
    path("retract/", actions.retract_chosen, name="retract-chosen"),
    path("instructions/", instructions.index, name="instructions"),
    path("instructions.patch", instructions.patch, name="patch"),
    path("review/", oversight.review, name="review"),
    path("writers/", oversight.writers, name="writers"),
    path("writers/<int:token>/undo/", oversight.undo, name="undo"),
    path("import/", transfer.import_page, name="import"),
    path("export.json", transfer.export, name="export"),
    path("settings/", oversight.settings, name="settings"),
    path("<int:fact>/", detail.fact_page, name="fact"),
    path("<int:fact>/retract/", actions.retract, name="retract"),
    path("<int:fact>/restore/", actions.restore, name="restore"),
    path("<int:fact>/anchors/", actions.set_anchors, name="anchors"),
    path("<int:fact>/decide/", oversight.decide, name="decide"),
]
