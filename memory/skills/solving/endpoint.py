"""Any server that speaks OpenAI's chat completions."""

import re
import textwrap
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx
import msgspec

from monitor.cleaning.values import clean_text
from monitor.engine.text import quote
from monitor.hosts.api_client import http_client
from monitor.lib.errors import CognetiError
from monitor.lib.prose import code_blocks

MAX_REPLY_BYTES = 1 << 20
_PYTHON = ("", "py", "python", "python3")
_THINKING = re.compile(r"\A.*</think>", re.DOTALL)
_DEFINITION = re.compile(r"^(?:(?:async )?def \w+ *\(|class \w+ *[(:]|\w+ *= *\S)", re.MULTILINE)


class ModelError(CognetiError):
    """The endpoint gave no usable answer."""


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class Answer(NamedTuple):
    text: str
    tokens: int  # Read and written. Estimated, if the server does not count them.


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    seconds: float = 300
    options: dict[str, Any] = field(default_factory=dict)  # More fields for each request.

    def complete(self, prompt: str) -> str:
        return self.chat([{"role": "user", "content": prompt}]).text

    def chat(self, messages: list[dict[str, str]]) -> Answer:
        body = {**self.options, "model": self.model, "messages": messages}
        try:
            status, reply = self._post(body)
        except httpx.TimeoutException as error:
            raise self._fault("did not answer in time") from error
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise self._fault(f"cannot be reached ({clean_text(str(error))})") from error
        said = quote(clean_text(reply.decode(errors="replace")), 200)
        if status != httpx.codes.OK:
            raise self._fault(f"answered {status}: {said}")
        try:
            completion = msgspec.json.decode(reply, type=_Completion)
            text = completion.choices[0].message.content or ""
        except (msgspec.DecodeError, ValueError, IndexError, RecursionError) as error:
            raise self._fault(f"did not answer with a chat completion: {said}") from error
        usage = completion.usage or _Usage()
        counted = (usage.prompt_tokens or 0) + (usage.completion_tokens or 0)
        length = len(text) + sum(len(each["content"]) for each in messages)
        return Answer(_THINKING.sub("", text.replace("\r\n", "\n")), counted or length // 4)

    def _post(self, body: object) -> tuple[int, bytes]:
        base = self.url.rstrip("/").removesuffix("/chat/completions")
        parts, deadline, reply = urlsplit(base), time.monotonic() + self.seconds, b""
        url = f"{base}{'' if parts.path else '/v1'}/chat/completions"
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        with (
            http_client(url, self.seconds) as http,
            http.stream("POST", url, json=body, headers=headers) as response,
        ):
            for chunk in response.iter_bytes():
                reply += chunk
                if len(reply) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                    raise self._fault("sent a reply that did not end")
        return response.status_code, reply

    def _fault(self, what: str) -> ModelError:
        return ModelError(f"the model endpoint {clean_text(self.url)} {what}")


def code_in(reply: str) -> str:
    """The Python in a reply, or nothing. Models add prose, and blocks that only show its use."""
    fenced = [(each.language.partition(" ")[0], each.code) for each in code_blocks(reply)]
    blocks = [textwrap.dedent(code) for name, code in fenced or [("", reply)] if name in _PYTHON]
    definitions = [code for code in blocks if _DEFINITION.search(code)]
    return max(definitions, key=lambda code: ("def " in code, len(code)), default="").strip("\n")
