"""Bazel's remote cache and remote execution. Credentials travel in one file, and nowhere else."""

import base64
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from packaging.version import Version

from builder.containers.engine.archives import Files
from builder.containers.engine.container import WORK
from builder.containers.network import ca_bundle
from builder.support.errors import InputError

BAZELRC = f"{WORK}/remote.bazelrc"
_SECONDS_PER_CALL = 60


@dataclass(frozen=True)
class Remote:
    cache: str | None = None  # with no credentials
    executor: str | None = None
    headers: tuple[str, ...] = field(default=(), repr=False)  # NAME=VALUE
    properties: tuple[str, ...] = ()
    jobs: int = 1

    def files(self, bazel_version: str) -> Files:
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
        if Version(bazel_version) >= Version("6.4"):  # stop asking a server that keeps failing
            flags.append("--experimental_circuit_breaker_strategy=failure")
        if any(str(url).startswith(("grpcs:", "https:")) for url in (self.cache, self.executor)):
            flags.append(f"--tls_certificate={WORK}/remote.pem")
        lines = "".join(f"build {shlex.quote(flag)}\n" for flag in flags)
        return {"remote.bazelrc": lines.encode(), "remote.pem": ca_bundle()}

    def scrubbed(self, line: str) -> str:
        """Bazel can repeat its options, and a server can repeat a token."""
        for header in self.headers:
            value = header.partition("=")[2]
            for secret in (value, value.rpartition(" ")[2]):
                line = line.replace(secret, "***") if len(secret) > 3 else line
        return line


def parse_remote(
    cache: str | None,
    executor: str | None,
    headers: Sequence[str],
    properties: Sequence[str],
    jobs: int,
) -> Remote | None:
    if not cache and not executor:
        return None
    for flag, pairs in (("--remote-header", headers), ("--remote-property", properties)):
        if not all(re.fullmatch(r"[\w.-]+=[ -~]*", pair, re.ASCII) for pair in pairs):
            raise InputError(f"{flag} is not NAME=VALUE, in printable ASCII.", "Correct it.")
    cache, cache_login = _address("--remote-cache", cache, ("grpc", "grpcs", "http", "https"))
    executor, executor_login = _address("--remote-executor", executor, ("grpc", "grpcs"))
    if executor and cache and cache.startswith("http"):
        raise InputError("Remote execution needs a gRPC cache.", "Leave out --remote-cache.")
    login = executor_login or cache_login
    return Remote(cache, executor, (*headers, *login), tuple(properties), jobs)


def _address(flag: str, url: str | None, schemes: Sequence[str]) -> tuple[str | None, list[str]]:
    """The address without its user and password, and the header that stands for them."""
    if not url:
        return None, []
    shape = rf"({'|'.join(schemes)})://([!-~]*@)?([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?(/[\w./~%-]*)?"
    if not re.fullmatch(shape, url, re.ASCII):  # it may hold a password, so it is not repeated
        raise InputError(f"{flag} is not an address.", f"Write {' or '.join(schemes)}://HOST:PORT.")
    scheme, _, rest = url.partition("://")
    login, _, place = rest.rpartition("@")
    if not login:
        return url, []
    token = base64.b64encode(unquote(login if ":" in login else f"{login}:").encode()).decode()
    return f"{scheme}://{place}", [f"Authorization=Basic {token}"]
