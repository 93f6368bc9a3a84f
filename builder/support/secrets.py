"""Keeps the credentials in an address out of everything that is shown or stored."""

import re

_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")


def redacted(text: str) -> str:
    return _CREDENTIALS.sub("***@", text)


def without_credentials(url: str) -> str:
    """An SSH user's name is part of the address. Over HTTP a lone name is usually a token."""
    return _CREDENTIALS.sub("", url) if url.startswith("http") else url


def has_credentials(url: str) -> bool:
    return bool(_CREDENTIALS.search(url))
