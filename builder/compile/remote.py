"""Bazel's remote cache and remote execution. Credentials travel in one file, and nowhere else."""

import math
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from packaging.version import Version

from builder.containers.engine.archives import Files
from builder.containers.engine.container import WORK
from builder.containers.network import ca_bundle
from builder.support.errors import InputError
from builder.support.secrets import basic_token, remember_address, remember_header

_BAZELRC_NAME = "remote.bazelrc"
_CERTIFICATES_NAME = "remote.pem"
BAZELRC = f"{WORK}/{_BAZELRC_NAME}"

_SECONDS_PER_CALL = 60
# One gRPC connection carries 100 calls at once. A job holds one while it waits for its worker, and
# the other half is left for transfers.
_JOBS_PER_CONNECTION = 50

_CACHE_SCHEMES = ("grpc", "grpcs", "http", "https")
_GRPC_SCHEMES = ("grpc", "grpcs")
_TLS_SCHEMES = ("grpcs", "https")

# These texts go into a bazelrc, where a line break would start an option of its own.
_NAME_AND_VALUE = re.compile(r"[\w.-]+=[ -~]*", re.ASCII)
_VISIBLE_ASCII = re.compile(r"[!-~]+")
_HOST = re.compile(r"[\w.:-]+", re.ASCII)
_PATH = re.compile(r"[\w./~%-]*", re.ASCII)


@dataclass(frozen=True)
class Remote:
    cache: str | None = None  # Neither address holds credentials. They are among the headers.
    executor: str | None = None
    headers: tuple[str, ...] = field(default=(), repr=False)  # Each is NAME=VALUE.
    properties: tuple[str, ...] = ()
    jobs: int = 1

    def files(self, bazel_version: str) -> Files:
        """Return the bazelrc that holds these settings, and the certificates that it may name."""
        flags = [
            f"--remote_timeout={_SECONDS_PER_CALL}",
            "--remote_retries=2",
            *(f"--remote_header={header}" for header in self.headers),
            *(f"--remote_default_exec_properties={pair}" for pair in self.properties),
        ]
        if self.cache:
            flags.append(f"--remote_cache={self.cache}")
        if self.executor:
            flags += [f"--remote_executor={self.executor}", "--remote_local_fallback"]
        if Version(bazel_version) >= Version("6.4"):
            # This makes Bazel stop asking a server that keeps failing.
            flags.append("--experimental_circuit_breaker_strategy=failure")
        schemes = [urlsplit(url).scheme for url in (self.cache, self.executor) if url]
        if any(scheme in _GRPC_SCHEMES for scheme in schemes):
            # Bazel would otherwise upload all of a compile's headers at once. By default, gRPC's
            # own server cancels calls at random once 1,000 wait, and their actions then run here.
            flags.append(f"--remote_max_connections={math.ceil(self.jobs / _JOBS_PER_CONNECTION)}")
        if any(scheme in _TLS_SCHEMES for scheme in schemes):
            flags.append(f"--tls_certificate={WORK}/{_CERTIFICATES_NAME}")
        lines = "".join(f"build {shlex.quote(flag)}\n" for flag in flags)
        return {_BAZELRC_NAME: lines.encode(), _CERTIFICATES_NAME: ca_bundle()}


def parse_remote(
    cache: str | None,
    executor: str | None,
    headers: Sequence[str],
    properties: Sequence[str],
    jobs: int,
) -> Remote | None:
    if not cache and not executor:
        return None
    _require_pairs("--remote-header", headers)
    _require_pairs("--remote-property", properties)
    cache, cache_login = _parse_address("--remote-cache", cache, _CACHE_SCHEMES)
    executor, executor_login = _parse_address("--remote-executor", executor, _GRPC_SCHEMES)
    if executor and cache and urlsplit(cache).scheme not in _GRPC_SCHEMES:
        raise InputError("Remote execution needs a gRPC cache.", "Leave out --remote-cache.")
    if login := executor_login or cache_login:
        headers = [*headers, f"Authorization=Basic {basic_token(login)}"]
    for header in headers:  # Bazel can repeat its options, and a server a token.
        remember_header(header)
    return Remote(cache, executor, tuple(headers), tuple(properties), jobs)


def _require_pairs(flag: str, pairs: Sequence[str]) -> None:
    if not all(map(_NAME_AND_VALUE.fullmatch, pairs)):
        raise InputError(f"{flag} is not NAME=VALUE, in printable ASCII.", "Correct it.")


def _parse_address(flag: str, url: str | None, schemes: Sequence[str]) -> tuple[str | None, str]:
    """Return the address without its USER:PASSWORD, and that login, which may be empty."""
    if not url:
        return None, ""
    remember_address(url)
    # People paste passwords with a bare / or #, at which urlsplit would end the host. So the login
    # is taken out first.
    scheme, _, rest = url.partition("://")
    login, _, location = rest.rpartition("@")
    address = f"{scheme}://{location}"
    if scheme not in schemes or not _VISIBLE_ASCII.fullmatch(url) or not _is_address(address):
        # The URL may hold a password, so it is not repeated.
        raise InputError(f"{flag} is not an address.", f"Write {' or '.join(schemes)}://HOST:PORT.")
    return address, login


def _is_address(url: str) -> bool:
    """Say whether a URL has a host, perhaps a port and a path, and nothing else."""
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return False
    if not parts.hostname or "?" in url or "#" in url:
        return False
    # urlsplit ignores an empty port, and any text after an IPv6 address.
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    if parts.netloc.lower() not in (host, f"{host}:{port}"):
        return False
    return bool(_HOST.fullmatch(parts.hostname) and _PATH.fullmatch(parts.path))
