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
from war_experiments.output.names import printable
from war_experiments.output.pages import fill_page
from war_experiments.teaching.room.addresses import Addresses
from war_experiments.teaching.room.course import ANSWERS, STEPS, counted_system
from war_experiments.teaching.room.export import class_csv
from war_experiments.teaching.room.nicknames import read_nickname
from war_experiments.teaching.room.store import DiskError, NicknameTakenError, Store
from war_experiments.teaching.room.systems import fields_of

_MAX_BYTES = 2000
_MAX_PLACE_BYTES = 100_000


class _OutsiderError(InputError):
    status_code = 401

    def __init__(self, standing: dict[str, bool]) -> None:
        super().__init__("You are not in this class. Join with a new nickname.")
        self.standing = standing


class _RateLimit:
    """A token bucket for each key: `burst` requests at once, then `per_second`."""

    def __init__(self, burst: int, per_second: int) -> None:
        self._seconds, self._cost = burst / per_second, 1 / per_second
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
        # A whole class may share one IP address, so only strangers are limited by address.
        self._student_limit, self._stranger_limit = _RateLimit(40, 5), _RateLimit(1000, 20)

    def app(self) -> Starlette:
        def page(path: str, template: str) -> Route:
            text = fill_page(template, room=self._store.room["name"])

            async def send(request: Request) -> Response:
                return HTMLResponse(text, headers={"Cache-Control": "no-cache"})

            return Route(path, send)

        def student_route(method: str, path: str, act: Callable[[int], None]) -> Route:
            async def handle(request: Request) -> Response:
                self._require_teacher(request)
                act(whole_number("id", request.path_params["id"], 0, 2**53))
                return JSONResponse({})

            return Route(path, handle, methods=[method])

        routes = [
            page("/", "teaching/lesson/lesson.html"),
            page("/teacher", "teaching/room/projector.html"),
            Route("/api/join", self._join, methods=["POST"]),
            Route("/api/return", self._ask_to_return, methods=["POST"]),
            Route("/api/return", self._stop_asking, methods=["DELETE"]),
            Route("/api/me", self._me),
            Route("/api/answers/{name}", self._answer, methods=["PUT"]),
            Route("/api/place", self._place),
            Route("/api/place", self._keep_place, methods=["PUT"]),
            Route("/api/class", self._class),
            Route("/api/class.csv", self._csv),
            Route("/api/step", self._step, methods=["PUT"]),
            Route("/api/later-chapters", self._close_later_chapters, methods=["DELETE"]),
            Route("/api/late-systems", self._admit_late_systems, methods=["POST"]),
            Route("/api/address", self._choose_address, methods=["PUT"]),
            student_route("DELETE", "/api/students/{id:int}", self._store.remove),
            student_route("PUT", "/api/students/{id:int}", self._store.let_in),
            student_route("DELETE", "/api/return/{id:int}", self._store.turn_away),
        ]
        refusals = dict.fromkeys((HTTPException, InputError, ClientDisconnect), _refuse)
        return Starlette(routes=routes, exception_handlers=refusals | {DiskError: _retry_later})

    async def _join(self, request: Request) -> Response:
        self._store.join(*await self._read_newcomer(request))
        return await self._me(request)

    async def _ask_to_return(self, request: Request) -> Response:
        self._store.ask_to_return(*await self._read_newcomer(request))
        return JSONResponse({})

    async def _stop_asking(self, request: Request) -> Response:
        self._stranger_limit.spend(request.client and request.client.host)
        self._store.stop_asking(_token(request))
        return JSONResponse({})

    async def _me(self, request: Request) -> Response:
        return self._status(self._student(request))

    async def _answer(self, request: Request) -> Response:
        value, version = await _read_fields(request, "value", "version")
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
        return self._status(student)

    async def _place(self, request: Request) -> Response:
        return JSONResponse({"place": self._store.place(self._student(request)["id"])})

    async def _keep_place(self, request: Request) -> Response:
        student = self._student(request)
        (place,) = await _read_fields(request, "place", max_bytes=_MAX_PLACE_BYTES)
        if not isinstance(place, dict):
            raise InputError("A place is an object.")
        self._store.keep_place(student["id"], place)
        return self._status(student)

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
        (step,) = await _read_fields(request, "step")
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

    async def _admit_late_systems(self, request: Request) -> Response:
        self._require_teacher(request)
        self._store.admit_late_systems()
        return JSONResponse({})

    async def _choose_address(self, request: Request) -> Response:
        self._require_teacher(request)
        self._addresses.choose(*await _read_fields(request, "address"))
        return JSONResponse({})

    async def _read_newcomer(self, request: Request) -> tuple[str, str]:
        """The token and the nickname of somebody who knows the class's code."""
        self._stranger_limit.spend(request.client and request.client.host)
        self._require_this_room(request)
        code, nickname = await _read_fields(request, "code", "nickname")
        if not _matches_secret("".join(str(code).upper().split()), self._store.room["code"]):
            raise HTTPException(403, "That is not the code on the screen.")
        if len(token := _token(request)) < 32:
            raise InputError("A token has at least 32 characters.")
        return token, read_nickname(nickname)

    def _status(self, student: Any) -> Response:
        answers = self._store.answers(student["id"])
        counts = {
            "system": counted_system(answers),
            "prediction": answers.get("prediction"),
            "isLate": "system" in answers and "entry" not in answers,
        }
        chapter = self._store.room["chapter"]
        return JSONResponse({"nickname": student["nickname"], "chapter": chapter, "counts": counts})

    def _student(self, request: Request) -> Any:
        self._require_this_room(request)
        if (student := self._store.find(_token(request))) is None:
            self._stranger_limit.spend(request.client and request.client.host)
            raise _OutsiderError(self._store.outsider(_token(request)))
        self._student_limit.spend(student["id"])
        return student

    def _require_this_room(self, request: Request) -> None:
        name = self._store.room["name"]
        if request.query_params.get("room", name) != name:
            raise HTTPException(410, "This page is of an earlier class. Reload it.")

    def _require_teacher(self, request: Request) -> None:
        if not _matches_secret(_token(request), self._store.room["secret"]):
            self._stranger_limit.spend(request.client and request.client.host)
            raise HTTPException(403, "Open the teacher's link, which the command printed.")


@functools.lru_cache(maxsize=1)
def _qr_code(link: str) -> str:
    return str(segno.make(link, micro=False).png_data_uri(scale=8))


def _token(request: Request) -> str:
    return str(request.headers.get("Authorization", "").removeprefix("Bearer "))


def _matches_secret(given: str, secret: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, secret)


async def _read_fields(request: Request, *names: str, max_bytes: int = _MAX_BYTES) -> list[Any]:
    body = b""
    async for part in request.stream():
        body += part
        if len(body) > max_bytes:
            raise HTTPException(413, f"A request has at most {max_bytes:,} bytes.")
    try:
        sent = json.loads(body)
    except (RecursionError, ValueError):
        raise InputError("The request is not JSON.") from None
    return fields_of(sent, *names)


async def _refuse(request: Request, error: Any) -> Response:
    refusal: dict[str, Any] = {"error": printable(getattr(error, "detail", error))}
    if isinstance(error, NicknameTakenError):
        refusal["taken"] = True
    if isinstance(error, _OutsiderError):
        refusal |= error.standing
    return JSONResponse(refusal, getattr(error, "status_code", 400))


async def _retry_later(request: Request, error: Any) -> Response:
    """A phone retries any request that gets status 503."""
    return JSONResponse({"error": "The teacher's computer cannot save just now."}, 503)
