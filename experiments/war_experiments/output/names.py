"""Users' names and messages, made safe to show."""

import unicodedata


def plain(text: object) -> str:
    """Text on one line, with the characters that steer a terminal or reorder a page spelt out."""
    return "".join(
        char.encode("unicode_escape").decode()
        if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        else char
        for char in str(text)
    )
