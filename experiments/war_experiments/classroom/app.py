"""The room's web application. docs/classroom.md lists its limits."""

import json
import secrets
import time
from typing import Any

import segno
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from war_env._support.checks import InputError, whole_number
from war_experiments.classroom.lesson import ANSWERS, STEPS, read_nickname, takes_entries
from war_experiments.classroom.scoring import class_rows
from war_experiments.classroom.store import Store
from war_experiments.classroom.systems import fields_of
from war_experiments.output.csv_file import csv_content
from war_experiments.output.names import plain
from war_experiments.output.pages import fill_page

_MOST_BYTES = 2000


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
    """`address` is where students go."""

    def __init__(self, store: Store, address: str) -> None:
        self._store, self._address = store, address
        qr = segno.make(f"{address}/#{store.room['code']}", micro=False)
        self._qr = qr.png_data_uri(scale=8)
        # A whole class may share one IP address, so that is counted only for strangers.
        self._of_students, self._of_strangers = _Allowance(40, 5), _Allowance(1000, 20)

    def app(self) -> Starlette:
        def page(path: str, template: str) -> Route:
            text = fill_page(template, room=self._store.room["name"])

            async def send(request: Request) -> Response:
                return HTMLResponse(text, headers={"Cache-Control": "no-cache"})

            return Route(path, send)

        routes = [
            page("/", "lesson/lesson.html"),
            page("/teacher", "room/projector.html"),
            Route("/api/join", self._join, methods=["POST"]),
            Route("/api/me", self._me),
            Route("/api/answers/{name}", self._answer, methods=["PUT"]),
            Route("/api/class", self._class),
            Route("/api/class.csv", self._csv),
            Route("/api/step", self._step, methods=["PUT"]),
            Route("/api/students/{id:int}", self._remove, methods=["DELETE"]),
        ]
        refusals = dict.fromkeys((HTTPException, InputError, ClientDisconnect), _refuse)
        return Starlette(routes=routes, exception_handlers=refusals)

    async def _join(self, request: Request) -> Response:
        self._of_strangers.spend(request.client and request.client.host)
        self._require_this_room(request)
        code, nickname = await _read(request, "code", "nickname")
        if not _same("".join(str(code).upper().split()), self._store.room["code"]):
            raise HTTPException(403, "That is not the code on the screen.")
        if len(token := _token(request)) < 32:
            raise InputError("A token has at least 32 characters.")
        self._store.join(token, read_nickname(nickname))
        return await self._me(request)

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
        room = self._store.room
        if name == "system" and takes_entries(room["step"], room["chapter"]):
            self._store.answer(student["id"], "entry", version, value)
        return self._news(student)

    async def _class(self, request: Request) -> Response:
        self._require_teacher(request)
        shown = {key: self._store.room[key] for key in ("code", "step")}
        shown |= {"address": self._address.removeprefix("http://"), "qr": self._qr}
        return JSONResponse({**shown, "steps": list(STEPS), "students": self._store.students()})

    async def _csv(self, request: Request) -> Response:
        self._require_teacher(request)
        return Response(csv_content(class_rows(self._store)), media_type="text/csv")

    async def _step(self, request: Request) -> Response:
        self._require_teacher(request)
        (step,) = await _read(request, "step")
        if type(step) is not int or step not in range(len(STEPS)):
            raise InputError(f"The steps are 0 to {len(STEPS) - 1}.")
        self._store.go_to(step, list(STEPS.values())[step])
        return JSONResponse({})

    async def _remove(self, request: Request) -> Response:
        self._require_teacher(request)
        self._store.remove(whole_number("id", request.path_params["id"], 0, 2**53))
        return JSONResponse({})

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


def _token(request: Request) -> str:
    return str(request.headers.get("Authorization", "").removeprefix("Bearer "))


def _same(given: str, secret: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, secret)


async def _read(request: Request, *names: str) -> list[Any]:
    body = b""
    async for part in request.stream():
        if len(body := body + part) > _MOST_BYTES:
            raise HTTPException(413, f"A request has at most {_MOST_BYTES:,} bytes.")
    try:
        sent = json.loads(body)
    except (RecursionError, ValueError):
        raise InputError("The request is not JSON.") from None
    return fields_of(sent, *names)


async def _refuse(request: Request, error: Any) -> Response:
    reason = plain(getattr(error, "detail", error))
    return JSONResponse({"error": reason}, getattr(error, "status_code", 400))
