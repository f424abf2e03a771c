"""Which nicknames are allowed, and which count as the same."""

import re
import unicodedata
from typing import Any

from war_env.support.checks import InputError
from war_experiments.output.names import printable

LONGEST_NICKNAME = 20
# Emoji and some scripts need joiners and variation selectors, which have no width.
_ZERO_WIDTH = re.compile("[\u034f\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Unicode calls these letters, marks or symbols, but they render as blanks.
_BLANK = re.compile("[\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\U0001d159]")


def read_nickname(sent: Any) -> str:
    name = unicodedata.normalize("NFC", " ".join(sent.split())) if isinstance(sent, str) else ""
    visible = _ZERO_WIDTH.sub("", name)
    has_visible_char = any(unicodedata.category(char)[0] in "LNPS" for char in visible)
    has_hidden_char = printable(visible) != visible or _BLANK.search(visible)
    if not has_visible_char or has_hidden_char or len(name) > LONGEST_NICKNAME:
        raise InputError(f"A nickname has 1 to {LONGEST_NICKNAME} letters, digits or signs.")
    return name


def folded(nickname: str) -> str:
    """A key for comparing nicknames that ignores case, width and zero-width characters."""
    visible = _ZERO_WIDTH.sub("", nickname)
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())
