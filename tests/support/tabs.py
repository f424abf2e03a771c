"""A tab of Chromium, Firefox or WebKit, each with the same few methods.

Playwright drives only its own builds of Firefox and WebKit. Debian's take WebDriver's commands.
"""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import httpx
import psutil

from browser import CLIENT, chromium
from helpers import wait_until

BROWSERS = ("chromium", "firefox", "webkit")
_KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue007",
    "Space": " ",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowRight": "\ue014",
}
_NOTE_FAULTS = """() => {
  window.faults = [];
  addEventListener("error", event => faults.push(event.message));
  addEventListener("unhandledrejection", event => faults.push(String(event.reason)));
}"""


@contextlib.contextmanager
def browser_tabs(name):
    """Gives a function that opens a tab of a given size, on a device of its own."""
    with contextlib.ExitStack() as stack:
        if name == "chromium":
            new_page = stack.enter_context(chromium())

        def new_tab(width, height, **device):
            if name == "chromium":
                tab = ChromiumTab(new_page(**{"reduced_motion": "reduce", **device}))
            else:
                tab = WebDriverTab(
                    stack.enter_context(_firefox() if name == "firefox" else _webkit())
                )
            tab.resize(width, height)
            return tab

        yield new_tab


class ChromiumTab:
    def __init__(self, page):
        self.page = page
        self.goto, self.reload, self.js = page.goto, page.reload, page.evaluate
        self.press, self.write = page.keyboard.press, page.keyboard.type

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def tap(self, x, y):
        if self.js("() => navigator.maxTouchPoints"):
            self.page.touchscreen.tap(x, y)
        else:
            self.page.mouse.click(x, y)

    def back(self):
        self.page.go_back()


class WebDriverTab:
    """`send` takes a command by its name in Marionette, which is Firefox's form of WebDriver."""

    def __init__(self, send):
        self._send = send

    def goto(self, url):
        self._send("Navigate", url=url)
        self.js(_NOTE_FAULTS)

    def reload(self):
        self._send("Refresh")
        self.js(_NOTE_FAULTS)

    def back(self):
        self._send("Back")

    def js(self, function, argument=None):
        script = f"return [({function})(arguments[0]) ?? null, window.faults ?? []]"
        value, faults = self._send("ExecuteScript", script=script, args=[argument])
        assert not faults
        return value

    def resize(self, width, height):
        frame = self.js("() => [outerWidth - innerWidth, outerHeight - innerHeight]")
        self._send("SetWindowRect", width=width + frame[0], height=height + frame[1])

    def tap(self, x, y):
        move = {"type": "pointerMove", "x": round(x), "y": round(y), "duration": 0}
        click = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [move, *click])

    def press(self, key):
        self.write(_KEYS.get(key, key))

    def write(self, text):
        self._act(
            "key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        )

    def _act(self, device, actions):
        self._send("PerformActions", actions=[{"type": device, "id": device, "actions": actions}])


@contextlib.contextmanager
def _running(program, *arguments, **options):
    assert shutil.which(program), f"these tests need {program}; .ci/install-packages installs it"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen([program, *arguments], **quiet | options) as process:
        try:
            yield process
        finally:
            for started in [*process.children(recursive=True), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    started.terminate()


@contextlib.contextmanager
def _dead_end():
    """A port that takes no connections. As its proxy, it keeps a browser on loopback."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@contextlib.contextmanager
def _firefox():
    with contextlib.ExitStack() as stack:
        profile = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        dead_end = stack.enter_context(_dead_end())
        settings = {
            "marionette.port": 0,
            "network.proxy.type": 1,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            **{f"network.proxy.{kind}": "127.0.0.1" for kind in ("http", "ssl")},
            **{f"network.proxy.{kind}_port": dead_end for kind in ("http", "ssl")},
            "network.dns.disabled": True,
            "network.trr.mode": 5,
            "network.captive-portal-service.enabled": False,
            "network.connectivity-service.enabled": False,
            "app.update.enabled": False,
            "datareporting.policy.dataSubmissionEnabled": False,
            "toolkit.telemetry.enabled": False,
            "ui.prefersReducedMotion": 1,
            "toolkit.legacyUserProfileCustomizations.stylesheets": True,
        }
        # Without this, the toolbar keeps the window wider than a phone.
        (profile / "chrome").mkdir()
        (profile / "chrome" / "userChrome.css").write_text(
            ":root, body { min-width: 0 !important; } #navigator-toolbox { display: none; }"
        )
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
        (profile / "user.js").write_text("".join(lines))
        flags = ("--headless", "--marionette", "--no-remote", "--profile", profile)
        program = "firefox-esr" if shutil.which("firefox-esr") else "firefox"
        stack.enter_context(_running(program, *flags, env=os.environ | {"HOME": str(profile)}))
        port_file = profile / "MarionetteActivePort"
        wait_until(lambda: port_file.exists() and port_file.read_text())
        address = ("127.0.0.1", int(port_file.read_text()))
        stream = stack.enter_context(socket.create_connection(address, 120)).makefile("rwb")

        def receive():  # A message is its length, a colon, and JSON.
            length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
            return json.loads(stream.read(int(length)))

        def send(command, **parameters):
            message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
            stream.write(b"%d:%s" % (len(message), message))
            stream.flush()
            *_, error, result = receive()
            assert not error, error
            return (result or {}).get("value")

        receive()
        send("NewSession")
        yield send


_ROUTES = {
    "Navigate": "url",
    "Refresh": "refresh",
    "Back": "back",
    "ExecuteScript": "execute/sync",
    "SetWindowRect": "window/rect",
    "PerformActions": "actions",
}


@contextlib.contextmanager
def _webkit():
    with contextlib.ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        (gtk := Path(home, "gtk-3.0")).mkdir()
        reduced_motion = "[Settings]\ngtk-enable-animations=0\n"
        (gtk / "settings.ini").write_text(reduced_motion)
        # Without this, the toolbar keeps the window wider than a phone.
        (gtk / "gtk.css").write_text("* { min-width: 0; padding: 0; margin: 0; font-size: 4px; }")
        flags = ("-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1920x1200x24")
        screen = stack.enter_context(_running("Xvfb", *flags, stdout=subprocess.PIPE))
        environment = os.environ | {
            "DISPLAY": f":{int(screen.stdout.readline())}",
            "HOME": home,
            "XDG_CONFIG_HOME": home,
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",  # Without a GPU, compositing is slow.
        }
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        flags = ("--host=127.0.0.1", f"--port={port}")
        stack.enter_context(_running("WebKitWebDriver", *flags, env=environment))

        def call(method, path, content=None):
            reply = CLIENT.request(method, f"http://127.0.0.1:{port}/{path}", json=content)
            assert reply.is_success, reply.text
            return reply.json()["value"]

        def is_listening():
            with contextlib.suppress(httpx.ConnectError):
                return call("GET", "status")

        def send(command, **parameters):
            return call("POST", f"session/{session}/{_ROUTES[command]}", parameters)

        wait_until(is_listening)
        dead_end = f"127.0.0.1:{stack.enter_context(_dead_end())}"
        proxy = {"httpProxy": dead_end, "sslProxy": dead_end, "noProxy": ["127.0.0.1"]}
        wanted = {"alwaysMatch": {"proxy": {"proxyType": "manual", **proxy}}}
        session = call("POST", "session", {"capabilities": wanted})["sessionId"]
        yield send
