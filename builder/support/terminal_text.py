"""Text from users and tools, made safe to show."""


def printable(text: str) -> str:
    """`text` with terminal control characters made harmless."""
    return "".join(c if c.isprintable() or c in "\n\t" else repr(c)[1:-1] for c in text)
