"""Keeps the credentials in an address out of everything that is shown or stored."""

import re
from urllib.parse import quote, unquote, urlsplit

# Tools print addresses in the middle of their messages, where no URL parser can find them.
_CREDENTIALS_IN_TEXT = re.compile(r"(?<=://)[^/\s]+@")


def redacted(text: str) -> str:
    return _CREDENTIALS_IN_TEXT.sub("***@", text)


def without_credentials(url: str) -> str:
    """An SSH user's name is part of the address. Over HTTP a lone name is usually a token."""
    if url.lower().startswith("http") and (credentials := _credentials_of(url)):
        return url.replace(f"{credentials}@", "", 1)
    return url


def has_credentials(url: str) -> bool:
    return bool(_credentials_of(url))


def _credentials_of(url: str) -> str:
    """Return the `user:password` of an address as it is written, or nothing if it has none."""
    # People paste passwords with ?, # or [ in them, which the parser would take for syntax.
    authority = urlsplit(quote(url.strip(), safe=":/@+")).netloc
    credentials, _, _host = authority.rpartition("@")
    return unquote(credentials)
