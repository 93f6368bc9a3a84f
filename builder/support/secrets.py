"""Keeps credentials out of everything that is shown or stored.

Tools repeat a secret in forms that no pattern finds: cut short, encoded, or apart from its address.
So code that receives one calls a `remember` function, and `redacted` then knows it anywhere. Every
error passes through `redacted`, and so does each line that a networked tool writes to a log.
"""

import base64
import os
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes

_HIDDEN = "***"
_SHORTEST_SECRET = 4  # Hiding anything shorter would garble the text.
_TELLING_START = 12  # A message may cut a secret short. This much of it is enough to know it by.
_SHORT_WORD = re.compile(r"\w{1,7}")
_NAME_OF_A_SECRET = re.compile(r"(?i)auth|cookie|cred|key|pass|pw|secret|session|sig|token")

# These find the secrets that we were never given, such as those in a server's redirect.
_LOGIN_IN_TEXT = re.compile(r"(?<=://)[^/\s]+@")
_QUERY_IN_TEXT = re.compile(r"""(://[^\s?]{1,500}\?)[^\s'"]+""")

_LINE_OR_ADDRESS_START = re.compile(r"\n|(?<![\w+])(?=[\w+]{1,12}://)")
_SCHEME = re.compile(r"[\w+]{1,12}://")
_HOST_AND_PORT = re.compile(r"(\[[^\]]+\]|[^:?]*)(:\d+)?(\?.*)?")
_HOST_AND_PATH = re.compile(r"[\w.:-]+/")
_AUTHORIZATION_KIND = re.compile(r"[=:] ?(bearer|basic|token)$", re.IGNORECASE)

_known_secrets: set[str] = set()


class _Address(NamedTuple):
    scheme: str  # It ends in ://, or is empty.
    login: str
    location: str
    query: str

    @property
    def public_login(self) -> str:
        """An SSH user's name is part of the address. Elsewhere a lone name is usually a token."""
        is_ssh = not self.scheme or "ssh" in self.scheme.lower()
        return self.login.partition(":")[0] if is_ssh else ""

    @property
    def secret_login(self) -> str:
        """In https://acme@git.example/acme/fork, the name is an account's and no token."""
        is_public = self.login == self.public_login or self.login in self.location.split("/")
        return "" if is_public else self.login


def redacted(text: str) -> str:
    # All the places are found before any is hidden, because secrets can overlap.
    places = sorted(place for secret in _known_secrets for place in _places_of(secret, text))
    pieces = []
    hidden_until = 0
    for start, end in places:
        if start >= hidden_until:
            pieces += [text[hidden_until:start], _HIDDEN]
        hidden_until = max(hidden_until, end)
    text = "".join(pieces) + text[hidden_until:]
    text = _LOGIN_IN_TEXT.sub(f"{_HIDDEN}@", text)
    return _QUERY_IN_TEXT.sub(rf"\1{_HIDDEN}", text)


def _places_of(secret: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield where the secret starts in the text, and where the text stops matching it."""
    if _SHORT_WORD.fullmatch(secret):
        # The password `test` has nothing to do with the key `test_data`.
        yield from (found.span() for found in re.finditer(rf"\b{secret}\b", text))
        return
    end = 0
    while (start := text.find(secret[:_TELLING_START], end)) >= 0:
        candidate = text[start : start + len(secret)]
        end = start + len(os.path.commonprefix([candidate, secret]))  # noqa: RUF071
        yield start, end


def remember_secret(secret: str) -> None:
    plain = unquote(secret)
    forms = (secret, plain, quote(os.fsencode(plain), safe=""), repr(secret)[1:-1])
    _known_secrets.update(form for form in forms if len(form) >= _SHORTEST_SECRET)


def remember_address(url: str) -> None:
    """Remember the login and the query of an address."""
    address = _parse(url)
    doubtful = _doubtful_login(url)
    # A tool that is given the address may split that login anywhere, and repeat a piece of it.
    for login in (address.secret_login, doubtful, *re.split("[@/]", doubtful)):
        _remember_login(login)
    for parameter in address.query.split("&"):
        _remember_setting(parameter)


def remember_addresses_in(text: str) -> None:
    """Remember what an error could quote from this text.

    A password can have spaces, so each address is taken to reach the end of its line. An address
    may be just a link in a comment, so the words of its path and query are not secrets alone.
    """
    for piece in _LINE_OR_ADDRESS_START.split(text):
        if _SCHEME.match(piece):
            address = _parse(piece)
            _remember_login(address.secret_login)
            _remember_login(_doubtful_login(piece))
            if address.query:
                remember_secret(f"?{address.query}")
            for parameter in address.query.split("&"):
                if _NAME_OF_A_SECRET.search(parameter.partition("=")[0]):
                    _remember_setting(parameter)


def remember_proxies() -> None:
    """Call this before running a tool that reads these variables, since it may repeat them."""
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy"):
            remember_web_address(value)


def remember_web_address(address: str) -> None:
    remember_address(address if "://" in address else f"http://{address}")


def remember_header(header: str) -> None:
    if "=" in header:
        _remember_setting(header)


def _remember_setting(setting: str) -> None:
    """Remember NAME=VALUE. A short value such as that of `x-team=models` is hidden only there."""
    name, equals, value = setting.partition("=")
    if equals and len(value) < _TELLING_START and not _NAME_OF_A_SECRET.search(name):
        remember_secret(setting)
        return
    remember_secret(value or name)
    remember_secret(value.rpartition(" ")[2])  # A value is often "Bearer TOKEN".


def _remember_login(login: str) -> None:
    if login:
        user, _, password = login.partition(":")
        for secret in (login, password or user, basic_token(login)):
            remember_secret(secret)


def _doubtful_login(url: str) -> str:
    """A password with a bare / can look like a host and a path. Return that reading, if any."""
    address = _parse(url)
    longest, _, location = url.strip().removeprefix(address.scheme).rpartition("@")
    is_plausible = address.scheme and longest != address.login and _HOST_AND_PATH.match(location)
    return longest if is_plausible else ""


def remember_command_line(arguments: list[str]) -> None:
    """Remember secrets before the arguments are parsed, because a usage error repeats them."""
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        remember_addresses_in(argument)
        if previous == "--remote-header" or argument.startswith("--remote-header="):
            remember_header(argument.removeprefix("--remote-header="))
        elif _AUTHORIZATION_KIND.search(previous):  # The header was written without quotes.
            remember_secret(argument)


def basic_token(login: str) -> str:
    """Return USER:PASSWORD as HTTP's basic authentication sends it."""
    user, _, password = login.partition(":")
    return base64.b64encode(unquote_to_bytes(os.fsencode(f"{user}:{password}"))).decode()


def without_credentials(url: str) -> str:
    """Return an address as it may be stored. A folder, or git's `host:path`, stays as it is."""
    address = _parse(url)
    if not address.scheme:
        return url
    user = f"{address.public_login}@" if address.public_login else ""
    return f"{address.scheme}{user}{address.location}"


def has_credentials(url: str) -> bool:
    address = _parse(url)
    return bool(address.login or address.query)


def with_escaped_login(url: str) -> str:
    """People paste logins with a bare @, / or #, at which other programs would end them."""
    address = _parse(url)
    if not address.scheme or not address.login:
        return url
    parts = address.login.split(":", 1)
    escaped = ":".join(quote(unquote_to_bytes(part), safe="!$&'()*+,;=") for part in parts)
    return url.replace(f"{address.login}@", f"{escaped}@", 1)


def _parse(url: str) -> _Address:
    """Split an address as its writer meant it. urlsplit would end a password at a /, ? or #."""
    url = url.strip()
    scheme = found[0] if (found := _SCHEME.match(url)) else ""
    rest = url.removeprefix(scheme)
    login, _, host = rest.partition("/")[0].rpartition("@")
    if not _HOST_AND_PORT.fullmatch(host):  # Then the first / was inside the password.
        login = rest.rpartition("@")[0]
    location = rest.removeprefix(f"{login}@")
    # Only the web's addresses have queries. In the others, a ? is a part of a folder's name.
    if scheme.lower().startswith(("http", "ftp", "grpc")):
        location, _, query = location.partition("?")
        return _Address(scheme, login, location, query)
    return _Address(scheme, login, location, query="")
