"""An engine that only answers as it is told to. The Docker SDK reaches it over real HTTP."""

import base64
import http.server
import json
import re
import threading
from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote, urlsplit

from builder.containers.engine.facts import EngineFacts
from builder.support.units import GIB

NOW = "2026-03-01T12:00:00.123456789Z"
INFO = {
    "Name": "engine",
    "DockerRootDir": "/var/lib/docker",
    "OperatingSystem": "Debian",
    "KernelVersion": "6.12",
    "MemTotal": 8 * GIB,
    "NCPU": 4,
    "SystemTime": NOW,
}
USUAL_FACTS = EngineFacts(
    "Docker", "id", "host", "Debian", "6", "x86_64", GIB, 1, "/", "2", "", False, True
)
PODMAN = {"Components": [{"Name": "Podman Engine"}]}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def login(self):
        return json.loads(base64.urlsafe_b64decode(self.headers["X-Registry-Auth"]))


@dataclass
class MockEngine:
    """An answer is JSON, bytes, or a function of the request. A path with none gets a 404."""

    info: dict = field(default_factory=lambda: dict(INFO))
    version: dict = field(
        default_factory=lambda: {"Version": "28.0.0", "ApiVersion": "1.47", "Arch": "amd64"}
    )
    answers: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)

    def asked(self, method, pattern):
        return [r for r in self.requests if r.method == method and re.fullmatch(pattern, r.path)]

    def answer(self, request):
        self.requests.append(request)
        answers = {"GET /info": self.info, "GET /version": self.version, **self.answers}
        for pattern, answer in answers.items():
            if re.fullmatch(pattern, f"{request.method} {request.path}"):
                return answer(request) if callable(answer) else answer
        return None


def serve(engine, tls=None):
    """Start a server for the engine on loopback, and return it."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def handle_any(self):
            url = urlsplit(self.path)
            path = re.sub(r"^/v[\d.]+", "", unquote(url.path))
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(self.command, path, parse_qs(url.query), dict(self.headers), body)
            answer = engine.answer(request)
            content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
            self.send_response(404 if answer is None else 200)
            self.end_headers()
            self.wfile.write(b'{"message": "none"}' if answer is None else content)

        do_GET = do_POST = do_PUT = do_DELETE = handle_any  # noqa: N815

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    return server
