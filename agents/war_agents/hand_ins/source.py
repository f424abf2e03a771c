"""From the bytes of a code file to Python source."""

import codecs
import contextlib
import importlib.util

from war_agents.hand_ins.notebook import parsed, strategy_source
from war_env import AgentError

CODE_SUFFIXES = (".py", ".py.txt", ".ipynb")


def is_code(name: str) -> bool:
    return name.lower().endswith(CODE_SUFFIXES)


def source_of(content: bytes, name: str, wanted: str = "strategy") -> str:
    """Of a notebook, only `wanted` and what that needs."""
    text = _decode(content).replace("\r\n", "\n").replace("\r", "\n")
    if text.startswith(("{\\rtf", "PK\x03\x04", "%PDF")):
        raise AgentError("it is a document, not plain text; save it as plain text")
    return strategy_source(text, wanted) if name.lower().endswith(".ipynb") else text


def _decode(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return content.decode("utf-32", "replace")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    if 0 in content[:2]:
        return content.decode("utf-16-le" if content[0] else "utf-16-be", "replace")
    with contextlib.suppress(SyntaxError, UnicodeError):  # UTF-8, or what its first lines declare.
        return importlib.util.decode_source(content)
    # Outside UTF-8, the code page shows only in comments, strings and names: take one that parses.
    for encoding in ("cp1252", "gb18030", "cp932", "cp949", "cp1251"):
        with contextlib.suppress(UnicodeError):
            if parsed(text := content.decode(encoding)):
                return text
    return content.decode("latin-1")
