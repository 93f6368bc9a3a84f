"""A git server on loopback, which asks for a login as a private repository does."""

import base64
import http.server
import os
import subprocess
import threading
from contextlib import contextmanager


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        login = self.server.login
        expected = login and f"Basic {base64.b64encode(login.encode()).decode()}"
        if self.headers.get("Authorization") != expected:
            # A careless server repeats what it was sent, and git prints that.
            sent = f"{self.headers.get('Authorization')} {self.path}".encode()
            headers = ["WWW-Authenticate: Basic realm=git", "Content-Type: text/plain"]
            self._answer(401, headers, b"refused " + sent)
            return
        head, _, body = self._ask_git(request).partition(b"\r\n\r\n")
        self._answer(200, head.decode().splitlines(), body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass

    def _ask_git(self, request):
        # git adds its own path after a query, so only the method tells its requests apart.
        is_listing = self.command == "GET"
        environment = os.environ | {
            "GIT_PROJECT_ROOT": str(self.server.repository),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": "/info/refs" if is_listing else "/git-upload-pack",
            "QUERY_STRING": "service=git-upload-pack" if is_listing else "",
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        return subprocess.check_output(["git", "http-backend"], input=request, env=environment)

    def _answer(self, status, headers, body):
        self.send_response(status)
        for header in headers:
            self.send_header(*header.split(": ", 1))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def git_server(repository, login):
    """Yield HOST:PORT. `login` is USER:PASSWORD, or None to ask for none."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.repository, server.login = repository, login
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
