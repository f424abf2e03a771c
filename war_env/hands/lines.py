"""From a file's bytes to clean lines and cells."""

import json
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from war_env.hands.cards import HandsError, split_words

MAX_BYTES = 1_000_000

OnSkip = Callable[[int, str], None]
"""Called with the line number and a short description of each thing that is skipped."""

_QUOTES = str.maketrans(dict.fromkeys("“”„«»", '"') | dict.fromkeys("\u2018\u2019\u201a", "'"))
# Byte-order marks, zero-width characters, the selectors that make emoji, and DOS's end of file.
_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\ufe0e\ufe0f\xad\x1a]")
# A spreadsheet's error value begins with # too. As a comment it would silently drop cards.
_SHEET_ERROR = r"(?:N/A|NV|NAME\?|[A-Z]{3,}(?:/0)?!)"
_COMMENT = re.compile(rf"#(?![0-9]|{_SHEET_ERROR}).*|^ *```.*", re.MULTILINE)
# Not `csv.reader`: after a stray quote it joins a header's cells, which then pass for a title.
_CELL = re.compile(r'( *"[^"]*" *(?=[,;\t|]|$)|[^,;\t|]*)[,;\t|]')
DATE = r"[0-9]{4}(?:[-./][0-9]{1,2}){2}|(?:[0-9]{1,2}[-./]){2}[0-9]{4}"
_TIME = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?"
_DATE_OR_TIME = re.compile(
    rf"\b(?:{DATE})(?:[ T]+{_TIME})?|\bat {_TIME}|\b{_TIME} ?[ap]m\b",
    re.IGNORECASE,
)
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),0+(?![^;\t\" ])")


def decode(text: str | bytes) -> str:
    """Text with plain spaces, quotes and line ends."""
    if not isinstance(text, str | bytes):
        raise TypeError(f"parse_hands takes text or a file's bytes, not {type(text).__name__}")
    if len(text) > MAX_BYTES:
        raise HandsError(1, "the file is over 1 MB, far too large for hands of cards")
    if isinstance(text, bytes):
        text = _decode_bytes(text)
    lines = _INVISIBLE.sub("", text).translate(_QUOTES).splitlines()
    return "\n".join(re.sub(r"[^\S\t]", " ", _narrow(line)) for line in lines)


def _narrow(line: str) -> str:
    """Full-width letters and digits, as East Asian keyboards type them, become the usual ones."""
    return re.sub("[\uff01-\uff5e]", lambda wide: unicodedata.normalize("NFKC", wide[0]), line)


def _decode_bytes(data: bytes) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise HandsError(1, "this is a workbook or a document; save it as CSV or as plain text")
    # Not charset-normalizer, which takes short hands in UTF-8, such as `3♠ / Q♠`, for cp1252.
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")  # As Excel saves CSV on Windows.


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


@dataclass(frozen=True)
class Line:
    """A line that is neither blank nor only a comment."""

    number: int
    text: str
    after_blank: bool

    @cached_property
    def words(self) -> list[str]:
        return split_words(re.sub("[:/]", " ", self.text))

    @cached_property
    def marked(self) -> bool:
        """Whether the line has a name's colon, or a / between hands."""
        return ":" in self.text or "/" in self.text

    @cached_property
    def parts(self) -> list[list[str]]:
        """The words of each hand on the line, without its name."""
        return [split_words(part.split(":", 1)[-1]) for part in self.text.split("/")]

    @cached_property
    def cells(self) -> list[str]:
        """What a spreadsheet would put in each column, trailing empty cells included."""
        return [cell.strip(" \"'") for cell in _CELL.findall(self.text + ",")]


def content_lines(text: str) -> list[Line]:
    lines, after_blank = [], False
    for number, raw in enumerate(text.split("\n"), 1):
        content = without_comments(raw)
        if error := re.search(f"#{_SHEET_ERROR}", content):
            raise HandsError(number, f"{error[0]:.30} is a spreadsheet's error, not a card")
        # A date or a time in a title would read as cards, a name's colon, or a / between hands.
        content = _DATE_OR_TIME.sub(lambda found: re.sub("[:/ ]", "-", found[0]), content)
        if re.search('[;\t"]', content):  # Here a comma may be a decimal sign: 14,0;10,0.
            content = _DECIMAL_COMMA.sub("", content)
        if split_words(content) and not re.fullmatch(r'"?sep=."?', raw.strip(" ")):
            lines.append(Line(number, content, after_blank))
            after_blank = False
        elif content == raw:  # A comment is not a blank line.
            after_blank = True
    return lines
