"""Reads a page's forms and live regions as a browser would, without one."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

_VOID = {"input", "br", "meta", "link", "img", "hr"}


@dataclass(eq=False)
class Element:
    tag: str
    attrs: dict
    children: list = field(default_factory=list)

    def get(self, name, default=None):
        return self.attrs.get(name, default)

    def all(self, *tags):
        for child in self.children:
            if isinstance(child, Element) and child.tag != "template":
                if not tags or child.tag in tags:
                    yield child
                yield from child.all(*tags)

    def text(self, without=lambda element: False):
        parts = (
            child if isinstance(child, str) else "" if without(child) else child.text(without)
            for child in self.children
        )
        return "".join(parts)

    @property
    def fields(self):
        return [each for each in self.all("input", "select", "textarea") if each.get("name")]

    @property
    def value(self):
        if self.tag == "textarea":
            return self.text().removeprefix("\n")
        if self.tag == "select":
            options = list(self.all("option"))
            return next((o for o in options if "selected" in o.attrs), options[0]).get("value")
        if self.get("type") == "checkbox":
            return self.get("value", "on") if "checked" in self.attrs else None
        return self.get("value", "")

    def data(self):
        """What the form sends when nobody touches it."""
        sent = {}
        for each in self.fields:
            if each.value is not None:
                sent.setdefault(each.get("name"), []).append(each.value)
        return sent


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("document", {})]

    def handle_starttag(self, tag, attrs):
        self.open[-1].children.append(element := Element(tag, dict(attrs)))
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        if self.open[-1].tag == tag:
            self.open.pop()

    def handle_data(self, data):
        self.open[-1].children.append(data)


def read_page(client, url):
    reader = _Reader()
    reader.feed(client.get(url).text)
    return reader.open[0]


def posting_forms(page):
    forms = (form for main in page.all("main") for form in main.all("form"))
    return [form for form in forms if form.get("method") == "post" or form.get("hx-post")]
