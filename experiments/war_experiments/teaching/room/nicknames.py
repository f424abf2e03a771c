"""Which nicknames are allowed, and which count as the same."""

import re
import unicodedata
from typing import Any

from war_env.support.checks import InputError
from war_experiments.output.names import plain

LONGEST_NICKNAME = 20
# Emoji and some scripts need joiners and variation selectors, which have no shape of their own.
_SHAPELESS = re.compile("[\u034f\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Unicode calls these letters, marks or symbols, but they are drawn blank.
_BLANK = re.compile("[\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\U0001d159]")


def read_nickname(sent: Any) -> str:
    name = unicodedata.normalize("NFC", " ".join(sent.split())) if isinstance(sent, str) else ""
    drawn = _SHAPELESS.sub("", name)
    has_a_sign = any(unicodedata.category(char)[0] in "LNPS" for char in drawn)
    has_hidden_signs = plain(drawn) != drawn or _BLANK.search(drawn)
    if not has_a_sign or has_hidden_signs or len(name) > LONGEST_NICKNAME:
        raise InputError(f"A nickname has 1 to {LONGEST_NICKNAME} letters, digits or signs.")
    return name


def folded(nickname: str) -> str:
    """The same for nicknames that differ only in case, in width or by characters with no shape."""
    drawn = _SHAPELESS.sub("", nickname)
    return " ".join(unicodedata.normalize("NFKC", drawn).casefold().split())
