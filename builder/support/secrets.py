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
    logins = {address.login} - {address.public_login}
    # A password with a bare / can look like a host and a path, so that reading is hidden too.
    longest_login, _, location = url.strip().removeprefix(address.scheme).rpartition("@")
    if address.scheme and longest_login != address.login and _HOST_AND_PATH.match(location):
        logins |= {longest_login, *re.split("[@/]", longest_login)}
    for login in filter(None, logins):
        user, _, password = login.partition(":")
        for secret in (login, password or user, basic_token(login)):
            remember_secret(secret)
    for parameter in address.query.split("&"):
        remember_secret(parameter.split("=", 1)[-1])


def remember_addresses_in(text: str) -> None:
    """A password can have spaces, so each address is taken to reach the end of its line."""
    for piece in _LINE_OR_ADDRESS_START.split(text):
        if _SCHEME.match(piece):
            remember_address(piece)


def remember_header(header: str) -> None:
    value = header.partition("=")[2]
    remember_secret(value.rpartition(" ")[2])  # A value is often "Bearer TOKEN".
    remember_secret(value)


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
