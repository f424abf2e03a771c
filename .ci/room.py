"""Open a room on loopback with this Python's war-env, and fetch both of its pages."""

import http.client
import re
import subprocess
import sys

command = [sys.executable, "-m", "war_experiments", "class", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        links = (re.search(r"127\.0\.0\.1:(\d+)/teacher", line) for line in server.stdout or ())
        connection = http.client.HTTPConnection("127.0.0.1", int(next(filter(None, links))[1]))
        for path, part in (("/", b"Join your class"), ("/teacher", b"Our champions")):
            connection.request("GET", path)
            assert part in connection.getresponse().read()
    finally:
        server.kill()
print("The room runs from the wheel.")
