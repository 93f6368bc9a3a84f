"""How this host reaches the package indexes, so that a container can do the same."""

import ast
import os
import re
import shutil
import ssl
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import wassima
import yaml

from builder.containers.engine.facts import EngineFacts
from builder.containers.engine.networking import NETWORK_SETTING, name_of_the_host, network_for
from builder.support.errors import SetupError
from builder.support.secrets import (
    has_credentials,
    remember_proxies,
    remember_secret,
    remember_web_address,
)

_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT")
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "no_proxy")
_CERTIFICATE = re.compile(
    rb"-----BEGIN ((?:TRUSTED |X509 )?CERTIFICATE)-----[A-Za-z0-9+/=\s]+-----END \1-----"
)
_CONDA_TOKEN = re.compile(r"/t/([^/]+)")
# This finds the host in an address, which may have a scheme and a login before it.
_LOOPBACK = re.compile(r"(?:^|(?<=//)|(?<=@))(?:localhost|127(?:\.\d+){3}|\[::1\])(?=[:/]|$)")


def ca_bundle() -> bytes:
    """Return every certificate that the host's own tools trust."""
    names = [os.environ.get(variable) for variable in _CA_VARIABLES]
    names += [_pip_setting("cert"), ssl.get_default_verify_paths().cafile]
    distinct_files = dict.fromkeys(Path(name).resolve() for name in names if name)
    from_files = [file.read_bytes() for file in distinct_files if file.is_file()]
    # Windows and macOS keep theirs in a store, and in no file.
    from_the_system = wassima.generate_ca_bundle().encode()
    each_once = dict.fromkeys(
        certificate for text in (*from_files, from_the_system) for certificate in _split(text)
    )
    return b"".join(each_once)


def _split(text: bytes) -> list[bytes]:
    """Keep only certificates, because the bundle goes into images and a file may hold a key."""
    return [found[0].replace(b"\r", b"") + b"\n" for found in _CERTIFICATE.finditer(text)]


def download_settings() -> dict[str, str]:
    """Return the host's proxies and mirrors. What it lacks is left to each client's default."""
    arguments = {
        "DEBIAN_MIRROR": debian_mirror(),
        "PIP_INDEX_URL": os.environ.get("PIP_INDEX_URL") or _pip_setting("index-url"),
        "CONDA_CHANNEL_ALIAS": _conda_alias(),
    }
    mirrors = {name: address for name, address in arguments.items() if address}
    for address in mirrors.values():
        remember_web_address(address)
    for token in _CONDA_TOKEN.findall(mirrors.get("CONDA_CHANNEL_ALIAS", "")):
        remember_secret(token)
    return mirrors | proxies()


def as_seen_from_containers(settings: dict[str, str], facts: EngineFacts) -> dict[str, str]:
    """Point each address on the host's loopback at the host, where a container has its own."""
    host = name_of_the_host(facts)
    return {
        name: _LOOPBACK.sub(host, value) if host and name.lower() != "no_proxy" else value
        for name, value in settings.items()
    }


def network_remedy(facts: EngineFacts) -> str:
    """Say what to check after a download in a container has failed."""
    addresses = (value for name, value in download_settings().items() if name.lower() != "no_proxy")
    if any(map(_LOOPBACK.search, addresses)):
        if facts.rootless and not facts.is_podman:
            return (
                "Rootless Docker reaches a proxy or mirror on this machine's loopback only if its "
                "service has DOCKERD_ROOTLESS_ROOTLESSKIT_DISABLE_HOST_LOOPBACK=false."
            )
        if network_for(facts) != "host":
            return (
                f"The network {network_for(facts)} cannot reach a proxy or mirror on this "
                "machine's loopback. Name it by an address that containers can reach."
            )
    return (
        "Check the network, proxy and mirrors, then try again. "
        f"{NETWORK_SETTING} chooses the network that containers join."
    )


def proxies() -> dict[str, str]:
    """Return each proxy variable in both cases, because programs differ in which they read."""
    remember_proxies()
    variables = {}
    for name in _PROXY_VARIABLES:
        if value := os.getenv(name) or os.getenv(name.upper()):
            variables[name] = value
            variables[name.upper()] = value
    return variables


def debian_mirror() -> str | None:
    if mirror := os.environ.get("TFLITE_BUILDER_DEBIAN_MIRROR"):
        if has_credentials(mirror):
            raise SetupError(
                "TFLITE_BUILDER_DEBIAN_MIRROR holds credentials, which would stay in the image.",
                "Use a mirror that needs none, or reach it through `http_proxy`.",
            )
        return mirror
    return _mirror_that_apt_uses()


def _mirror_that_apt_uses() -> str | None:
    with suppress(OSError, subprocess.CalledProcessError):  # The host need not have apt.
        uris = subprocess.check_output(
            ["apt-get", "indextargets", "--format=$(REPO_URI)", "Origin: Debian", "Label: Debian"],
            text=True,
            stderr=subprocess.DEVNULL,
        )
        for uri in uris.split():
            if uri.startswith(("http://", "https://")) and not has_credentials(uri):
                return uri.rstrip("/")
    return None


def _pip_setting(name: str) -> str | None:
    settings = _pip_settings()
    return settings.get(f"install.{name}") or settings.get(f"global.{name}")


@cache
def _pip_settings() -> dict[str, str]:
    """Ask pip itself, because its files have other names and places on each system."""
    # An environment that uv or pipx made has no pip of its own.
    pip = [sys.executable, "-m", "pip"] if find_spec("pip") else [shutil.which("pip") or "pip3"]
    try:
        listing = subprocess.check_output(
            [*pip, "config", "list"],
            env={**os.environ, "PYTHONIOENCODING": "utf-8"},
            encoding="utf-8",
            stderr=subprocess.DEVNULL,
        )
    except (OSError, subprocess.CalledProcessError):
        return {}
    # pip prints each value as a Python string.
    lines = (line.partition("=") for line in listing.splitlines())
    return {
        name: ast.literal_eval(value) for name, _, value in lines if value.startswith(("'", '"'))
    }


def _conda_alias() -> str | None:
    if alias := os.environ.get("CONDA_CHANNEL_ALIAS"):
        return alias
    with suppress(OSError, yaml.YAMLError, KeyError, TypeError):
        return str(yaml.safe_load((Path.home() / ".condarc").read_bytes())["channel_alias"])
    return None
