import json
from importlib.resources import files

from monitor.hosts.plans import Plan, Setup, Site
from monitor.hosts.runtime.spool import REDACTOR
from monitor.lib.errors import CognetiError


class Python(Setup):
    title = "Python"
    next_step = "Import cogneti_client in your agent. Its first lines show how."

    def plan(self, site: Site) -> Plan:
        if not site.folder:
            raise CognetiError("the Python client is a file in one folder; leave out --user")
        client = str(site.folder / "cogneti_client.py")
        source = files("monitor.hosts").joinpath("cogneti_client.py").read_text("utf-8")
        pointer = {"home": str(site.home), "folder": str(site.folder), "redactor": REDACTOR}
        written = {client: source, str(site.folder / ".cogneti.json"): json.dumps(pointer)}
        return Plan(files=written, for_git=[client])
