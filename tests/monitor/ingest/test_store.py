from monitor.ingest.store import EventRow
from monitor.models import Event
from tests.support.events import read


def test_the_plain_insert_knows_every_column_of_an_event():
    columns = {field.attname for field in Event._meta.concrete_fields}
    assert columns - {"id"} == set(EventRow.__struct_fields__)


def test_an_ordinary_hook_takes_three_statements(agent, api, django_assert_num_queries):
    api.ok("PUT", "/protocol", {"text": "Run the tests first."})
    api.post("/lens/entries", {"kind": "perception", "text": "Fixtures go stale."})
    agent.send(read("a.py") | {"id": "1"})
    # Token, lock and store. The test's transaction adds a savepoint.
    with django_assert_num_queries(3 + 2):
        agent.send(read("b.py") | {"id": "2"})
