"""How this host reaches the package indexes, so that an image build can do the same."""

import configparser
import os
import re
import ssl
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import certifi
import platformdirs
import yaml

from builder.support.errors import SetupError
from builder.support.secrets import has_credentials, remember_address, remember_secret

_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT")
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "no_proxy")
_CERTIFICATE = re.compile(
    rb"-----BEGIN ((?:TRUSTED |X509 )?CERTIFICATE)-----[A-Za-z0-9+/=\s]+-----END \1-----"
)
_CONDA_TOKEN = re.compile(r"/t/([^/]+)")


def ca_bundle() -> bytes:
    """Return every certificate that the host's own tools trust."""
    names = [os.environ.get(variable) for variable in _CA_VARIABLES]
    names.append(ssl.get_default_verify_paths().cafile or certifi.where())
    distinct_files = dict.fromkeys(Path(name).resolve() for name in names if name)
    return b"\n".join(_certificates_in(file) for file in distinct_files if file.is_file())


def _certificates_in(file: Path) -> bytes:
    """Leave out all else, because the bundle goes into images and a file may hold a private key."""
    return b"".join(found[0] + b"\n" for found in _CERTIFICATE.finditer(file.read_bytes()))


def build_arguments() -> dict[str, str]:
    """Return the host's proxies and mirrors. What it lacks is left to each client's default."""
    arguments = {
        "DEBIAN_MIRROR": debian_mirror(),
        "PIP_INDEX_URL": _pip_index(),
        "CONDA_CHANNEL_ALIAS": _conda_alias(),
    }
    mirrors = {name: address for name, address in arguments.items() if address}
    for address in mirrors.values():
        _remember_web_address(address)
    for token in _CONDA_TOKEN.findall(mirrors.get("CONDA_CHANNEL_ALIAS", "")):
        remember_secret(token)
    return mirrors | proxies()


def proxies() -> dict[str, str]:
    """Return each proxy variable in both cases, because programs differ in which they read."""
    remember_proxies()
    variables = {}
    for name in _PROXY_VARIABLES:
        if value := os.getenv(name) or os.getenv(name.upper()):
            variables[name] = value
            variables[name.upper()] = value
    return variables


def remember_proxies() -> None:
    """Call this before running a tool that reads these variables, since it may repeat them."""
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy"):
            _remember_web_address(value)


def _remember_web_address(address: str) -> None:
    remember_address(address if "://" in address else f"http://{address}")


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


def _pip_index() -> str | None:
    config = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error, UnicodeError):
        # A later file overrides an earlier one, as it does for pip.
        config.read(
            [
                "/etc/pip.conf",
                Path.home() / ".pip/pip.conf",
                platformdirs.user_config_path("pip") / "pip.conf",
                Path(sys.prefix, "pip.conf"),
                os.environ.get("PIP_CONFIG_FILE", ""),
            ]
        )
    return os.environ.get("PIP_INDEX_URL") or config.get("global", "index-url", fallback=None)


def _conda_alias() -> str | None:
    if alias := os.environ.get("CONDA_CHANNEL_ALIAS"):
        return alias
    with suppress(OSError, yaml.YAMLError, KeyError, TypeError):
        return str(yaml.safe_load((Path.home() / ".condarc").read_bytes())["channel_alias"])
    return None
