"""Servers of the tests' own, on free ports of loopback."""

import socket
import threading
from contextlib import ExitStack, contextmanager, suppress

import httpx
import uvicorn
from starlette.requests import Request
from starlette.responses import Response

from reel_db.web import listening


@contextmanager
def hosting(app):
    """Serve an application, and give its address."""
    with listening.listen("127.0.0.1", 0, None) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", lifespan="off"))
        thread = threading.Thread(target=server.run, args=([listener],))
        address = listening.url(listener)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


def reverse_proxy(target, prefix, seen):
    """Serve `target` under `prefix`, as a lab's gateway would, with the target's name as Host. `seen` is its log."""

    async def app(scope, receive, send):
        request = Request(scope, receive)
        seen.append(str(request.url))
        if not request.url.path.startswith(f"{prefix}/"):
            return await Response(status_code=404)(scope, receive, send)
        headers = {name: value for name, value in request.headers.items() if name != "host"}
        address = f"{target}{request.url.path.removeprefix(prefix)}?{request.url.query}"
        async with httpx.AsyncClient(trust_env=False, verify=False, timeout=60) as client:
            answer = await client.request(request.method, address, headers=headers, content=await request.body())
        return await Response(answer.content, answer.status_code, answer.headers)(scope, receive, send)

    return app


class Relay:
    """Passes connections on to a port. While it is cut, that server seems to be down."""

    def __init__(self, port):
        self._target, self._open, self._is_cut = port, [], False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    @contextmanager
    def cut(self):
        self._is_cut = True
        self._hang_up(*self._open)
        try:
            yield
        finally:
            self._is_cut = False

    def close(self):
        self._hang_up(self._listener, *self._open)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._join, args=(near,), daemon=True).start()

    def _join(self, near):
        with ExitStack() as stack, suppress(OSError):
            stack.enter_context(near)
            if self._is_cut:
                return
            far = stack.enter_context(socket.create_connection(("127.0.0.1", self._target)))
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            self._open.append(near)
            threading.Thread(target=self._copy, args=(far, near), daemon=True).start()
            self._copy(near, far)

    def _copy(self, source, sink):
        with suppress(OSError):
            while data := source.recv(2**16):
                sink.sendall(data)
        self._hang_up(source, sink)

    @staticmethod
    def _hang_up(*sockets):
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
