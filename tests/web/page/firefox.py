"""A stock Firefox, driven through its own protocol, Marionette. Playwright needs a build that is patched for it."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

PATIENCE = 60  # seconds
ENTER = "\ue007"

_PREFERENCES = {
    "marionette.port": 0,  # any free one, which it writes to the profile
    "network.dns.disabled": True,  # so that nothing can leave the machine
    "network.connectivity-service.enabled": False,
}


def eventually(read):
    """What `read` gives, once that is true."""
    end = time.monotonic() + PATIENCE
    while not (value := read()):
        assert time.monotonic() < end, "Firefox did not get there in time."
        time.sleep(0.05)
    return value


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()  # its greeting
        self._send("NewSession", timeouts={"implicit": 1000 * PATIENCE})

    def visit(self, url):
        self._send("Navigate", url=url)

    def find(self, selector):
        """Wait for an element."""
        [element] = self._send("FindElement", using="css selector", value=selector)["value"].values()
        return element

    def text(self, selector):
        return self._send("GetElementText", id=self.find(selector))["value"]

    def click(self, selector):
        self._send("ElementClick", id=self.find(selector))

    def choose_file(self, selector, path):
        self._send("ElementSendKeys", id=self.find(selector), text=str(path))

    def press(self, keys):
        strokes = [{"type": stroke, "value": key} for key in keys for stroke in ("keyDown", "keyUp")]
        self._send("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def _send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert not error, error["message"]
        return result

    def _receive(self):
        digits = b""
        while (byte := self._stream.read(1)).isdigit():
            digits += byte
        return json.loads(self._stream.read(int(digits)))


@contextmanager
def launched(program, profile):
    profile.mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    port_file = profile / "MarionetteActivePort"
    with subprocess.Popen([program, "--headless", "--marionette", "--no-remote", "--profile", profile]) as process:
        try:
            port = int(eventually(lambda: port_file.exists() and port_file.read_text()))
            with socket.create_connection(("127.0.0.1", port), 2 * PATIENCE) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
