"""The room's web application. docs/classroom.md lists its limits."""

import functools
import json
import secrets
import time
from collections.abc import Callable
from typing import Any

import segno
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from war_env.support.checks import InputError, whole_number
from war_experiments.output.names import plain
from war_experiments.output.pages import fill_page
from war_experiments.teaching.room.addresses import Addresses
from war_experiments.teaching.room.course import ANSWERS, STEPS
from war_experiments.teaching.room.export import class_csv
from war_experiments.teaching.room.nicknames import read_nickname
from war_experiments.teaching.room.store import DiskError, NicknameTakenError, Store
from war_experiments.teaching.room.systems import fields_of

_MOST_BYTES = 2000
_MOST_BYTES_OF_A_PLACE = 100_000


class _Allowance:
    """So many requests at once, and then so many a second, for each key."""

    def __init__(self, at_once: int, a_second: int) -> None:
        self._seconds, self._cost = at_once / a_second, 1 / a_second
        self._free_at: dict[object, float] = {}

    def spend(self, key: object) -> None:
        now = time.monotonic()
        free_at = max(self._free_at.get(key, now), now) + self._cost
        if free_at > now + self._seconds:
            raise HTTPException(429, "Too many requests. Wait a moment.")
        self._free_at[key] = free_at


class Room:
    def __init__(self, store: Store, addresses: Addresses) -> None:
        self._store, self._addresses = store, addresses
        # A whole class may share one IP address, so that is counted only for strangers.
        self._of_students, self._of_strangers = _Allowance(40, 5), _Allowance(1000, 20)

    def app(self) -> Starlette:
        def page(path: str, template: str) -> Route:
            text = fill_page(template, room=self._store.room["name"])

            async def send(request: Request) -> Response:
                return HTMLResponse(text, headers={"Cache-Control": "no-cache"})

            return Route(path, send)

        def about_a_student(method: str, path: str, act: Callable[[int], None]) -> Route:
            async def do(request: Request) -> Response:
                self._require_teacher(request)
                act(whole_number("id", request.path_params["id"], 0, 2**53))
                return JSONResponse({})

            return Route(path, do, methods=[method])

        routes = [
            page("/", "teaching/lesson/lesson.html"),
            page("/teacher", "teaching/room/projector.html"),
            Route("/api/join", self._join, methods=["POST"]),
            Route("/api/return", self._ask_to_return, methods=["POST"]),
            Route("/api/me", self._me),
            Route("/api/answers/{name}", self._answer, methods=["PUT"]),
            Route("/api/place", self._place),
            Route("/api/place", self._keep_place, methods=["PUT"]),
            Route("/api/class", self._class),
            Route("/api/class.csv", self._csv),
            Route("/api/step", self._step, methods=["PUT"]),
            Route("/api/later-chapters", self._close_later_chapters, methods=["DELETE"]),
            Route("/api/address", self._choose_address, methods=["PUT"]),
            about_a_student("DELETE", "/api/students/{id:int}", self._store.remove),
            about_a_student("PUT", "/api/students/{id:int}", self._store.let_in),
            about_a_student("DELETE", "/api/return/{id:int}", self._store.turn_away),
        ]
        refusals = dict.fromkeys((HTTPException, InputError, ClientDisconnect), _refuse)
        return Starlette(routes=routes, exception_handlers=refusals | {DiskError: _put_off})

    async def _join(self, request: Request) -> Response:
        self._store.join(*await self._newcomer(request))
        return await self._me(request)

    async def _ask_to_return(self, request: Request) -> Response:
        self._store.ask_to_return(*await self._newcomer(request))
        return JSONResponse({})

    async def _me(self, request: Request) -> Response:
        return self._news(self._student(request))

    async def _answer(self, request: Request) -> Response:
        value, version = await _read(request, "value", "version")
        student, name = self._student(request), request.path_params["name"]
        if name not in ANSWERS:
            raise InputError(f"The answers are {', '.join(ANSWERS)}.")
        chapter, check = ANSWERS[name]
        if chapter > self._store.room["chapter"]:
            raise HTTPException(403, f"Chapter {chapter} is not open yet.")
        try:
            check(value)
            whole_number("version", version, 0, 2**53)
        except TypeError as error:
            raise InputError(str(error)) from None
        self._store.answer(student["id"], name, version, value)
        return self._news(student)

    async def _place(self, request: Request) -> Response:
        return JSONResponse({"place": self._store.place(self._student(request)["id"])})

    async def _keep_place(self, request: Request) -> Response:
        student = self._student(request)
        (place,) = await _read(request, "place", most_bytes=_MOST_BYTES_OF_A_PLACE)
        if not isinstance(place, dict):
            raise InputError("A place is an object.")
        self._store.keep_place(student["id"], place)
        return self._news(student)

    async def _class(self, request: Request) -> Response:
        self._require_teacher(request)
        store, address = self._store, self._addresses.shown()
        return JSONResponse(
            {
                **{key: store.room[key] for key in ("code", "step", "chapter")},
                "steps": list(STEPS),
                "chapters": list(STEPS.values()),
                "address": address.removeprefix("http://"),
                "addresses": self._addresses.choices(),
                "qr": _qr_code(f"{address}/#{store.room['code']}"),
                "students": store.students(),
                "returning": store.returning(),
                "removed": store.removed(),
                "disk_error": store.disk_error,
            }
        )

    async def _csv(self, request: Request) -> Response:
        self._require_teacher(request)
        return Response(class_csv(self._store), media_type="text/csv")

    async def _step(self, request: Request) -> Response:
        self._require_teacher(request)
        (step,) = await _read(request, "step")
        if type(step) is not int or step not in range(len(STEPS)):
            raise InputError(f"The steps are 0 to {len(STEPS) - 1}.")
        # Going back on the projector closes no chapter.
        chapter = max(list(STEPS.values())[step], self._store.room["chapter"])
        self._store.change_room(step=step, chapter=chapter)
        return JSONResponse({})

    async def _close_later_chapters(self, request: Request) -> Response:
        self._require_teacher(request)
        self._store.change_room(chapter=list(STEPS.values())[self._store.room["step"]])
        return JSONResponse({})

    async def _choose_address(self, request: Request) -> Response:
        self._require_teacher(request)
        self._addresses.choose(*await _read(request, "address"))
        return JSONResponse({})

    async def _newcomer(self, request: Request) -> tuple[str, str]:
        """The token and the nickname of somebody who knows the class's code."""
        self._of_strangers.spend(request.client and request.client.host)
        self._require_this_room(request)
        code, nickname = await _read(request, "code", "nickname")
        if not _same("".join(str(code).upper().split()), self._store.room["code"]):
            raise HTTPException(403, "That is not the code on the screen.")
        if len(token := _token(request)) < 32:
            raise InputError("A token has at least 32 characters.")
        return token, read_nickname(nickname)

    def _news(self, student: Any) -> Response:
        return JSONResponse(
            {"nickname": student["nickname"], "chapter": self._store.room["chapter"]}
        )

    def _student(self, request: Request) -> Any:
        self._require_this_room(request)
        if (student := self._store.find(_token(request))) is None:
            self._of_strangers.spend(request.client and request.client.host)
            raise HTTPException(401, "You are not in this class. Join with a new nickname.")
        self._of_students.spend(student["id"])
        return student

    def _require_this_room(self, request: Request) -> None:
        name = self._store.room["name"]
        if request.query_params.get("room", name) != name:
            raise HTTPException(410, "This page is of an earlier class. Reload it.")

    def _require_teacher(self, request: Request) -> None:
        if not _same(_token(request), self._store.room["secret"]):
            self._of_strangers.spend(request.client and request.client.host)
            raise HTTPException(403, "Open the teacher's link, which the command printed.")


@functools.lru_cache(maxsize=1)
def _qr_code(link: str) -> str:
    return str(segno.make(link, micro=False).png_data_uri(scale=8))


def _token(request: Request) -> str:
    return str(request.headers.get("Authorization", "").removeprefix("Bearer "))


def _same(given: str, secret: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, secret)


async def _read(request: Request, *names: str, most_bytes: int = _MOST_BYTES) -> list[Any]:
    body = b""
    async for part in request.stream():
        body += part
        if len(body) > most_bytes:
            raise HTTPException(413, f"A request has at most {most_bytes:,} bytes.")
    try:
        sent = json.loads(body)
    except (RecursionError, ValueError):
        raise InputError("The request is not JSON.") from None
    return fields_of(sent, *names)


async def _refuse(request: Request, error: Any) -> Response:
    refusal: dict[str, Any] = {"error": plain(getattr(error, "detail", error))}
    if isinstance(error, NicknameTakenError):
        refusal["taken"] = True
    return JSONResponse(refusal, getattr(error, "status_code", 400))


async def _put_off(request: Request, error: Any) -> Response:
    """A phone keeps what was refused with this status, and sends it again."""
    return JSONResponse({"error": "The teacher's computer cannot save just now."}, 503)
