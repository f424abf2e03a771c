"""A room of 300 simulated students on loopback, who all answer at once."""

import asyncio
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

STUDENTS = 300


class Caller:
    """A phone, or the teacher. Each request opens a new connection, as after a phone's sleep."""

    def __init__(self, port: int, token: str) -> None:
        self._port, self._token = port, token

    async def call(self, method: str, path: str, content: Any = None) -> Any:
        reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
        body = json.dumps(content)
        writer.write(
            f"{method} /api/{path} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n"
            f"Authorization: Bearer {self._token}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head, _, reply = (await reader.read()).partition(b"\r\n\r\n")
        writer.close()
        assert head.split()[1] == b"200", reply
        return json.loads(reply)

    async def answer(self, name: str, value: Any) -> float:
        start = time.perf_counter()
        await self.call("PUT", f"answers/{name}", {"value": value, "version": 1})
        return time.perf_counter() - start

    async def poll(self) -> None:
        for _ in range(150):
            await asyncio.sleep(random.uniform(1.5, 2.5))
            if random.random() < 0.25:  # A phone sends its place instead, if that has changed.
                await self.call("PUT", "place", {"place": {"filler": [random.random()] * 200}})
            else:
                await self.call("GET", "me")


def _system() -> dict[str, Any]:
    after_win, after_loss = random.choices(["rank", "stay", "switch"], k=2)
    return {"byRank": random.choices(range(4), k=4), "afterWin": after_win, "afterLoss": after_loss}


async def _teach(opened: dict[str, Any]) -> None:
    port = int(opened["students"].rpartition(":")[2])
    teacher = Caller(port, opened["teacher"].partition("#")[2])
    phones = [Caller(port, f"{number:032}") for number in range(STUDENTS)]
    joins = (
        phone.call("POST", "join", {"code": opened["code"], "nickname": f"s{n}"})
        for n, phone in enumerate(phones)
    )
    await asyncio.gather(*joins)
    polls = [asyncio.create_task(phone.poll()) for phone in phones]
    print("| 300 answers at once | lost | 95% acknowledged within | all scored within |")
    print("|---|---|---|---|")
    # By the second, the scorer is busy with the long games of the first.
    for step, name, shown in ((2, "system", "second"), (10, "ordered", "ordered")):
        await teacher.call("PUT", "step", {"step": step})
        await asyncio.sleep(3)
        sent, start = {f"s{n}": _system() for n in range(STUDENTS)}, time.perf_counter()
        waits = await asyncio.gather(*map(Caller.answer, phones, [name] * STUDENTS, sent.values()))
        for _ in range(240):
            students = (await teacher.call("GET", "class"))["students"]
            if all(shown in student["scores"] for student in students):
                break
            await asyncio.sleep(1)
        lost = STUDENTS - sum(
            student["answers"].get(name) == sent[student["nickname"]] for student in students
        )
        wait, filled = statistics.quantiles(waits, n=20)[-1], time.perf_counter() - start
        print(f"| {name} | {lost} | {wait:.2f} s | {filled:.0f} s |", flush=True)
    for poll in polls:
        poll.cancel()


def main() -> None:
    command = [sys.executable, "-m", "war_experiments", "class", "--port", "0", "--json"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            printed = ""
            for line in server.stdout or ():
                printed += line
                if line == "}\n":
                    break
            asyncio.run(_teach(json.loads(printed)))
        finally:
            server.kill()


if __name__ == "__main__":
    main()
