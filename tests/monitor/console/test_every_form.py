"""What must hold for every form and live region. They are found by reading every page."""

from contextlib import contextmanager

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.access.table import AREAS, RULES, fill
from tests.access.test_routes import WRITE
from tests.support.pages import posting_forms, read_page

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume"),
    pytest.mark.parametrize("area", AREAS, ids=lambda area: area.__name__.rpartition(".")[2]),
]
TYPED = "json://127.0.0.1/typed"  # Good as a name, a text and a target's URL.

FINAL = ("Stop", "Delete", "Remove", "Revoke")


@pytest.fixture
def pages(area, project, agent, admin, client):
    values = {"project": project.pk} | area.populate(project, agent)
    client.force_login(admin)
    found = {}
    for route in area.RULES:
        (method, path), rule = route.split(), RULES[route][1]
        if method == "GET" and path.endswith("/") and "admin" in rule.allowed:
            url = fill(path, values)
            if "html" in client.head(url)["Content-Type"]:
                found[url] = read_page(client, url)
    return found


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def send(client, url, form, button, **changes):
    """Whether it wrote anything."""
    data = form.data() | {
        each.get("name"): "typed" if each.get("name") == "username" else TYPED
        for each in form.fields
        if "required" in each.attrs and not each.value
    }
    if button.get("name"):
        data[button.get("name")] = button.get("value", "")
    action = button.get("formaction") or form.get("action") or form.get("hx-post") or url
    with CaptureQueriesContext(connection) as queries:
        assert client.post(action, data | changes).status_code < 500
    client.cookies.pop("messages", None)
    return any(WRITE.match(query["sql"]) for query in queries)


def is_exempt(element):
    """Outside live regions, only forms may show what changes, as they merge when saved."""
    return element.get("data-live") or element.tag in ("form", "time", "title")


def test_each_button_runs_once_and_what_it_changes_is_live(pages, client):
    faults = []
    for url, page in pages.items():
        ids = [each.get("id") for each in page.all()]
        for region in (each for each in page.all() if each.get("data-live")):
            if not region.get("id") or ids.count(region.get("id")) > 1:
                faults.append(f"{url}: a live region has no id of its own")
        for form in posting_forms(page):
            for button in (each for each in form.all("button") if not each.get("type")):
                if button.text().strip() in FINAL and not button.get("data-confirm"):
                    faults.append(f"{url}: {button.text()} does not ask")
                with undone():
                    if not send(client, url, form, button):
                        continue
                    if send(client, url, form, button):
                        faults.append(f"{url}: {button.text()} ran twice")
                    after = read_page(client, url)
                    if any(each.get("data-live") for each in after.all()):
                        old, new = (set(each.text(is_exempt).split()) for each in (page, after))
                        if old != new and "Not found" not in after.text():
                            faults.append(f"{url}: {button.text()} leaves {old ^ new} stale")
    assert faults == []


def another_value(field):
    if field.tag == "select":
        return [o.get("value") for o in field.all("option") if o.get("value") != field.value][:1]
    if field.get("type") == "checkbox":
        return [] if field.value else [field.get("value", "on")]
    return [float(field.value or 0) // 1 + 1] if field.get("type") == "number" else [TYPED]


def test_a_stale_form_never_undoes_a_colleagues_change(pages, client, admin):
    colleague = Client()
    colleague.force_login(admin)

    def stored(url, name):
        return [form.data().get(name) for form in posting_forms(read_page(client, url))]

    faults = []
    for url, page in pages.items():
        for form in posting_forms(page):
            # One field of each type is enough, as they all merge alike.
            by_type = {(each.tag, each.get("type")): each for each in form.fields}
            for field in (each for each in by_type.values() if each.get("type") != "hidden"):
                name, button = field.get("name"), next(form.all("button"))
                with undone():
                    before = stored(url, name)
                    send(colleague, url, form, button, **{name: another_value(field)})
                    changed = stored(url, name)
                    if changed != before and len(changed) == len(before):
                        send(client, url, form, button)
                        if stored(url, name) == before:
                            faults.append(f"{url}: {name} was put back")
    assert faults == []
