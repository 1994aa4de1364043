"""The console's websocket. It carries hints to the page, and review decisions back."""

import asyncio
from importlib import import_module
from typing import Any

import msgspec
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.db import DatabaseError
from django.http import HttpRequest
from msgspec import Struct

from monitor.lib.errors import CognetiError
from monitor.live import Hint, Message, merged
from monitor.live.relay import listeners
from monitor.models import Reflection, User
from monitor.oversight import review

ACCESS_LOST = 4401
# The more sockets, the longer each pauses between hints, so that all cost about as much as a few.
_PAUSE_SECONDS_EACH = 0.005
_MOST_WAITING = 1000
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
    """It hears its process's relay: a channel of its own would cost each hint a round trip."""

    channel_layer_alias = "none"
    projects: frozenset[int] = frozenset()
    role = ""

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self._hints: list[Hint] = []
        self._must_check = False
        self._has_news, self._is_open = asyncio.Event(), asyncio.Event()
        listeners.add(self._hear)
        telling = asyncio.create_task(self._tell())
        try:
            await super().__call__(scope, receive, send)
        finally:
            listeners.remove(self._hear)
            telling.cancel()

    async def connect(self) -> None:
        # Accepted either way, as a refused handshake cannot tell the page that it must sign in.
        user = await self._signed_in_user()
        await self.accept()
        if user is None:
            await self.close(ACCESS_LOST)
        else:
            self._is_open.set()

    async def receive(
        self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any
    ) -> None:
        if (user := await self._signed_in_user()) is None:
            await self.close(ACCESS_LOST)
            return
        try:
            request = msgspec.json.decode(text_data or bytes_data or "", type=Request)
            reply = await database_sync_to_async(request.answer)(user)
        except (msgspec.DecodeError, RecursionError, CognetiError) as error:
            reply = {"type": "refused", "detail": str(error)}
        await self.send_json(reply)

    def _hear(self, message: Message) -> None:
        if message["type"] == "access.changed" or len(self._hints) > _MOST_WAITING:
            self._hints, self._must_check = [], True
        elif message["project"] in self.projects:
            self._hints.append((message["project"], message["topic"], message["ids"]))
        else:
            return
        self._has_news.set()

    async def _tell(self) -> None:
        await self._is_open.wait()
        while await self._has_news.wait():
            self._has_news.clear()
            hints, must_check = self._hints, self._must_check
            self._hints, self._must_check = [], False
            if must_check:
                if not await self._may_stay():
                    return
                await self.send_json({"type": "refresh"})
            for each in merged(hints):
                await self.send_json(
                    {"type": "changed", "topic": each["topic"], "ids": each["ids"]}
                )
            await asyncio.sleep(len(listeners) * _PAUSE_SECONDS_EACH)

    async def _may_stay(self) -> bool:
        """A page whose socket is closed for a fault opens another."""
        try:
            if await self._signed_in_user():
                return True
            await self.close(ACCESS_LOST)
        except DatabaseError:
            await self.close()
        return False

    @database_sync_to_async
    def _signed_in_user(self) -> User | None:
        """A fresh look at the sign-in behind the socket. None once it has lost any access."""
        request = HttpRequest()
        key = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
        user = auth.get_user(request)
        if isinstance(user, User) and self.role in ("", user.role):
            visible = frozenset(user.visible_projects().values_list("pk", flat=True))
            if self.projects <= visible:
                self.projects, self.role = visible, user.role
                return user
        self.projects = frozenset()
        return None
