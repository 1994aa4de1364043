"""The console's websocket. It carries hints to the page, and review decisions back."""

from importlib import import_module
from typing import Any

import msgspec
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest
from msgspec import Struct

from monitor.lib.errors import CognetiError
from monitor.live import GROUP
from monitor.models import Reflection, User
from monitor.oversight import review

ACCESS_LOST = 4401
Reply = dict[str, Any]


class Ping(Struct, tag="ping"):
    def answer(self, user: User) -> Reply:
        return {"type": "pong"}


class Approve(Struct, tag="approve"):
    id: int
    text: str | None = None

    def answer(self, user: User) -> Reply:
        reflection = _decidable(user, self.id)
        review.reflection_approve(reflection=reflection, actor=user, text=self.text)
        return _decided(self.id, "Approved. It goes out with the agent's next hook.")


class Dismiss(Struct, tag="dismiss"):
    id: int
    mute: review.MuteScope | None = None

    def answer(self, user: User) -> Reply:
        review.reflection_dismiss(reflection=_decidable(user, self.id), actor=user, mute=self.mute)
        muted = f", and muted for the {self.mute}" if self.mute else ""
        return _decided(self.id, f"Dismissed{muted}.")


class Hold(Struct, tag="hold"):
    id: int

    def answer(self, user: User) -> Reply:
        review.reflection_hold(reflection=_decidable(user, self.id))
        return {"type": "held", "id": self.id}


class Explain(Struct, tag="explain"):
    id: int

    def answer(self, user: User) -> Reply:
        detail = review.what_became_of(_decidable(user, self.id))
        return {"type": "explained", "id": self.id, "detail": detail}


Request = Ping | Approve | Dismiss | Hold | Explain


def _decidable(user: User, reflection_id: int) -> Reflection:
    visible = Reflection.objects.filter(session__project__in=user.visible_projects())
    if (reflection := visible.filter(injection__id=reflection_id).first()) is None:
        raise CognetiError("There is no such reflection in your projects.")
    if not user.can_operate:
        raise CognetiError("Only an operator can decide a reflection.")
    return reflection


def _decided(reflection_id: int, detail: str) -> Reply:
    return {"type": "decided", "id": reflection_id, "detail": detail}


class ConsoleConsumer(AsyncJsonWebsocketConsumer):
    groups = [GROUP]
    projects: frozenset[int] = frozenset()
    role = ""

    async def connect(self) -> None:
        # Accepted either way, as a refused handshake cannot tell the page that it must sign in.
        user = await self._signed_in_user()
        await self.accept()
        if user is None:
            await self.close(ACCESS_LOST)

    async def receive(
        self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any
    ) -> None:
        if (user := await self._signed_in_user()) is None:
            await self.close(ACCESS_LOST)
            return
        # Membership of the group expires unless it is renewed.
        await self.channel_layer.group_add(GROUP, self.channel_name)
        try:
            request = msgspec.json.decode(text_data or bytes_data or "", type=Request)
            reply = await database_sync_to_async(request.answer)(user)
        except (msgspec.DecodeError, RecursionError, CognetiError) as error:
            reply = {"type": "refused", "detail": str(error)}
        await self.send_json(reply)

    async def topic_changed(self, message: dict[str, Any]) -> None:
        if message["project"] in self.projects:
            hint = {"type": "changed", "topic": message["topic"], "ids": message["ids"]}
            await self.send_json(hint)

    async def access_changed(self, message: dict[str, Any]) -> None:
        if await self._signed_in_user():
            await self.send_json({"type": "refresh"})
        else:
            await self.close(ACCESS_LOST)

    @database_sync_to_async
    def _signed_in_user(self) -> User | None:
        """A fresh look at the sign-in behind the socket. None once it has lost any access."""
        request = HttpRequest()
        key = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
        user, had, self.projects = auth.get_user(request), self.projects, frozenset()
        if not isinstance(user, User) or self.role not in ("", user.role):
            return None
        visible = frozenset(user.visible_projects().values_list("pk", flat=True))
        if not had <= visible:
            return None
        self.projects, self.role = visible, user.role
        return user
