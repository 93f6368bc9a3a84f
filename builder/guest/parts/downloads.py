"""Downloads files, checks them, and counts their bytes."""

import base64
import hashlib
import http.client
import threading
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .commands import InstallError
from .messages import Placement

_ATTEMPTS = 2
_SILENT_SECONDS = 120
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Download:
    name: str
    urls: Sequence[str]  # These are tried in turn.
    digest: str  # This is ALGORITHM:HEX.
    placement: Placement
    size: int = 0  # It is 0 if no index gives it.
    copy_to: str | None = None  # Only a source archive has this.


class DownloadError(InstallError):
    def __init__(self, download: Download, failures: dict[str, str]) -> None:
        lines = (f"cannot download {url}: {why}" for url, why in failures.items())
        super().__init__("\n".join(lines))
        self.download = download


class ByteCount:
    """Adds up the downloads of many threads."""

    def __init__(self) -> None:
        self._files: dict[Download, tuple[int, int]] = {}
        self._lock = threading.Lock()

    def note(self, download: Download, done: int, size: int) -> None:
        with self._lock:
            self._files[download] = done, max(done, size)

    def totals(self) -> tuple[int, int]:
        """Return the bytes that have arrived, and all that are known of."""
        with self._lock:
            counts = list(self._files.values())
        return sum(done for done, _ in counts), sum(size for _, size in counts)


def fetch(download: Download, destination: Path, count: ByteCount) -> None:
    """Write the file from the first of its addresses that has the right bytes."""
    algorithm, _, expected = download.digest.partition(":")
    failures = {}
    for url in list(download.urls) * _ATTEMPTS:
        digest = hashlib.new(algorithm.lower())
        try:
            with (
                urllib.request.urlopen(_request(url), timeout=_SILENT_SECONDS) as response,
                destination.open("wb") as file,
            ):
                size = int(response.headers.get("Content-Length", download.size))
                while chunk := response.read(_CHUNK_BYTES):
                    digest.update(chunk)
                    file.write(chunk)
                    count.note(download, file.tell(), size)
        except (OSError, http.client.HTTPException) as error:
            failures[url] = str(error)
            continue
        if digest.hexdigest() == expected:
            return
        failures[url] = f"its {algorithm.upper()} is not {expected}"
    raise DownloadError(download, failures)


def _request(url: str) -> urllib.request.Request:
    """urllib would take the login in an address for a part of the host's name."""
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    if not login:
        return urllib.request.Request(url)
    request = urllib.request.Request(parts._replace(netloc=host).geturl())
    token = base64.b64encode(unquote(login).encode()).decode()
    request.add_unredirected_header("Authorization", f"Basic {token}")
    return request
