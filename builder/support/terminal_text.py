"""Makes text from users and tools safe to show."""


def printable(text: str) -> str:
    """Spell out control characters, which could otherwise give orders to the terminal."""
    return "".join(_printable_character(character) for character in text)


def _printable_character(character: str) -> str:
    if character.isprintable() or character in "\n\t":
        return character
    return character.encode("unicode_escape").decode()
