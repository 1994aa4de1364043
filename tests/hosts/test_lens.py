from memory.lens.models import Entry
from tests.support.mock_model import MockModel, Reply


def test_the_model_starts_with_the_lens_and_its_decision_is_recorded(host, connect, api):
    connect(host.name, "--no-mcp")
    api.post("/lens/entries", {"kind": "override", "text": "Back up before a migration"})
    with MockModel([Reply(text="I decided to deploy on Tuesday.")]) as model:
        host.run(model)

    assert model.turns[0].contains("Hold to this: “Back up before a migration”")
    assert Entry.objects.get(kind="decision").text == "I decided to deploy on Tuesday."
