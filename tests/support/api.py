"""The HTTP API with one token, in this process or on a real server."""

import json

import httpx
from django.test import Client

from monitor.accounts.access import token_create


class Api:
    def __init__(self, project, role="agent", url=None):
        self.token = token_create(project=project, role=role)
        self.headers = {"Authorization": f"Bearer {self.token}"}
        self.url = url

    def request(self, method, path, body=None):
        content = "" if body is None else json.dumps(body)
        if self.url:
            url = f"{self.url}/api/v1{path}"
            headers = self.headers | {"Content-Type": "application/json"}
            return httpx.request(
                method,
                url,
                content=content,
                headers=headers,
                timeout=60,
                trust_env=False,
                verify=False,
            )
        return Client(headers=self.headers).generic(
            method, f"/api/v1{path}", content, "application/json"
        )

    def ok(self, method, path, body=None):
        """The JSON of a request that must succeed."""
        response = self.request(method, path, body)
        assert response.status_code == 200, response.content
        return response.json()

    def get(self, path):
        return self.ok("GET", path)

    def post(self, path, body=None):
        return self.ok("POST", path, {} if body is None else body)

    def send(self, *events, session="s1", **options):
        batch = [{"session": session, **event} for event in events]
        return self.post("/events", {"events": batch, **options})

    def told(self, *events, **options):
        """The texts that come back for the agent."""
        return [each["text"] for each in self.send(*events, **options)["inject"]]
