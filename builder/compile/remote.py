"""The settings of a remote cache or executor, as the command line gives them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from builder.support.errors import InputError
from builder.support.secrets import basic_token, remember_address, remember_header

_CACHE_SCHEMES = ("grpc", "grpcs", "http", "https")
GRPC_SCHEMES = ("grpc", "grpcs")
TLS_SCHEMES = ("grpcs", "https")

# These texts go into a bazelrc, where a line break would start an option of its own.
_NAME_AND_VALUE = re.compile(r"[\w.-]+=[ -~]*", re.ASCII)
_VISIBLE_ASCII = re.compile(r"[!-~]+")
_HOST = re.compile(r"[\w.:-]+", re.ASCII)
_PATH = re.compile(r"[\w./~%-]*", re.ASCII)


@dataclass(frozen=True)
class ClientCertificate:
    certificate: Path
    key: Path


@dataclass(frozen=True)
class Remote:
    cache: str | None = None  # Neither address holds credentials. They are among the headers.
    executor: str | None = None
    headers: tuple[str, ...] = field(default=(), repr=False)  # Each is NAME=VALUE.
    properties: tuple[str, ...] = ()
    jobs: int = 1
    instance: str | None = None
    client: ClientCertificate | None = None


def parse_remote(
    cache: str | None,
    executor: str | None,
    headers: Sequence[str],
    properties: Sequence[str],
    jobs: int,
    *,
    instance: str | None = None,
    certificate: Path | None = None,
    key: Path | None = None,
) -> Remote | None:
    if not cache and not executor:
        return None
    _require_pairs("--remote-header", headers)
    _require_pairs("--remote-property", properties)
    cache, cache_login = _parse_address("--remote-cache", cache, _CACHE_SCHEMES)
    executor, executor_login = _parse_address("--remote-executor", executor, GRPC_SCHEMES)
    if executor and cache and urlsplit(cache).scheme not in GRPC_SCHEMES:
        raise InputError("Remote execution needs a gRPC cache.", "Leave out --remote-cache.")
    if login := executor_login or cache_login:
        headers = [*headers, f"Authorization=Basic {basic_token(login)}"]
    for header in headers:  # Bazel can repeat its options, and a server a token.
        remember_header(header)
    if instance and not _VISIBLE_ASCII.fullmatch(instance):
        raise InputError("--remote-instance is not a name.", "Write it in ASCII, with no spaces.")
    client = _client_certificate(certificate, key, [url for url in (cache, executor) if url])
    return Remote(cache, executor, tuple(headers), tuple(properties), jobs, instance, client)


def _client_certificate(
    certificate: Path | None, key: Path | None, addresses: Sequence[str]
) -> ClientCertificate | None:
    if certificate is None and key is None:
        return None
    if certificate is None or key is None:
        raise InputError("--remote-certificate and --remote-key go together.", "Give both.")
    if not any(urlsplit(address).scheme in TLS_SCHEMES for address in addresses):
        raise InputError(
            "A client certificate is sent only over TLS.", "Write a grpcs or https address."
        )
    return ClientCertificate(certificate, key)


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
