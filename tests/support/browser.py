"""Chromium, and a real room on loopback."""

import contextlib
import csv
import itertools
import json
import os
import shutil
import subprocess

import httpx
from playwright.sync_api import expect, sync_playwright

from helpers import WAR
from war_experiments.teaching.room.course import STEPS

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
PROJECTOR = {"viewport": {"width": 1920, "height": 1080}}
# The pages draw their seeds from here. With this, each device of a test draws the same every time.
SEEDED = """crypto.getRandomValues = array => array.map(() => {
  window.name = Number(window.name) + 1;
  return Math.imul(Number(window.name) + 7919 * DEVICE, 2654435761) >>> 7;
});"""
CLIENT = httpx.Client(trust_env=False, timeout=120, headers={"Connection": "close"})
expect.set_options(timeout=60_000)  # Only there to end a test that has failed.


@contextlib.contextmanager
def chromium():
    """Gives a function that opens a page on a device of its own. No page may raise an error."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "these tests need Chromium on PATH, or its path in CHROMIUM"
    quiet = ("background-networking", "component-update", "sync", "quic", "gpu")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    faults, devices = [], itertools.count(1)
    with sync_playwright() as playwright:
        flags = [*(f"--disable-{name}" for name in quiet), only_loopback]
        browser = playwright.chromium.launch(executable_path=path, args=flags)

        def new_page(**device):
            page = browser.new_context(**device).new_page()
            page.add_init_script(SEEDED.replace("DEVICE", str(next(devices))))
            page.set_default_timeout(60_000)
            page.on("pageerror", faults.append)
            if device.get("offline"):
                page.on("requestfailed", faults.append)
            return page

        yield new_page
        browser.close()
    assert not faults


class Room:
    """`war class`, as a teacher starts it."""

    def __init__(self, folder, *flags, war=WAR):
        self.folder, self.flags, self.port, self.process = folder, flags, 0, None
        self.war = war

    def start(self):
        command = [
            *self.war,
            "class",
            "--port",
            str(self.port),
            "--seed",
            "1",
            "--json",
            *self.flags,
        ]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        lines = iter(self.process.stdout.readline, "}\n")
        self.opened = json.loads("".join(itertools.takewhile(bool, lines)) + "}")
        self.address, self.secret = self.opened["teacher"].split("/teacher#")
        assert self.address.startswith("http://127.0.0.1:")
        self.code, self.port = self.opened["code"], int(self.address.split(":")[2])

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def call(self, who, method, path, content=None):
        """`who` is the teacher's secret, or a student's name, from which a token is made."""
        token = who if who == self.secret else f"{who:_<32}"
        headers = {"Authorization": f"Bearer {token}"}
        return CLIENT.request(method, f"{self.address}/api/{path}", headers=headers, json=content)

    def teach(self, method, path, content=None):
        return self.call(self.secret, method, path, content)

    def go_to(self, name):
        self.teach("PUT", "step", {"step": list(STEPS).index(name)}).raise_for_status()

    def join(self, who, nickname=None):
        return self.call(who, "POST", "join", {"code": self.code, "nickname": nickname or who})

    def answer(self, who, name, value, version=1):
        return self.call(who, "PUT", f"answers/{name}", {"value": value, "version": version})

    def students(self):
        everyone = self.teach("GET", "class").json()["students"]
        return {student["nickname"]: student for student in everyone}

    def rows(self):
        table = self.teach("GET", "class.csv").content.decode("utf-8-sig")
        return list(csv.DictReader(table.splitlines()))
