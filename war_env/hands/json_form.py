"""Hands as JSON, or as Python prints them."""

import ast
import itertools
import json
import re
import warnings
from typing import Any

from war_env.hands.cards import (
    Hand,
    HandsError,
    are_runs,
    read_card,
    read_run,
    split_run,
    split_words,
)
from war_env.hands.lines import OnSkip, content_lines, without_comments
from war_env.hands.titles import looks_like_title, skip_title

_OPENING = re.compile(r"""^[ \t]*(?:\{|\[\s*[\["'\]{])""", re.MULTILINE)
_LOOK_AHEAD = 20


def read_json(text: str, on_skip: OnSkip) -> list[Hand] | None:
    """The hands, or None if the text is neither JSON nor a Python literal."""
    bare = without_comments(text)
    opening = _OPENING.search(bare)
    if opening is None:
        return None
    titles = content_lines(bare[: opening.start()])
    if not all(looks_like_title(line.words) for line in titles):
        return None
    if re.match(r"""\s*\[ *["'].*\]\s*\[""", bare[opening.start() :]):
        return None  # A list on each line, which is read as one hand a line.
    for title in titles:
        skip_title(title, on_skip)
    skipped = bare.count("\n", 0, opening.start())
    lines = text.split("\n")[skipped:]
    hands, names = _find_hands(_load("\n".join(lines), skipped), skipped + 1)
    runs = all(isinstance(hand, str) for hand in hands) and are_runs([*map(split_words, hands)])

    # The parsers keep no positions, so each card is looked up from where the last one was found.
    row = next((row for row, line in enumerate(lines) if '"hands"' in line), 0)
    found = []
    for hand, name in itertools.zip_longest(hands, names, fillvalue=""):
        if not isinstance(hand, list | tuple | str):
            raise HandsError(skipped + row + 1, f"a hand must be a list of cards, not {hand!r:.30}")
        cards = []
        for item in split_words(hand) if isinstance(hand, str) else hand:
            near = range(row, min(row + _LOOK_AHEAD, len(lines)))
            row = next((at for at in near if str(item) in lines[at]), row)
            words = split_words(item) if isinstance(item, str) else []
            word, line = words[0] if len(words) == 1 else str(item), skipped + row + 1
            cards += read_run(word, line) if runs else [read_card(word, line)]
        found.append(Hand(cards[0].line if cards else skipped + row + 1, cards, name))
    return found


def _load(text: str, skipped: int) -> Any:
    fault = HandsError(skipped + 1, "this JSON is nested too deeply, or its numbers are too long")
    for attempt in (text, without_comments(text)):
        try:
            return json.loads(attempt, object_pairs_hook=_Pairs)
        except json.JSONDecodeError as error:
            fault = HandsError(skipped + error.lineno, f"this is not valid JSON: {error.msg}")
        except (RecursionError, ValueError):
            raise fault from None
    try:
        return _load_python(without_comments(text).strip())
    except (MemoryError, OverflowError, RecursionError, SyntaxError, TypeError, ValueError):
        raise fault from None


def _load_python(text: str) -> Any:
    """Python also allows single quotes, and a comma at the end."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text, mode="eval")
    data = ast.literal_eval(tree)
    repr(data)  # Raises ValueError for a hex number that is too long to show in a message.
    if re.search(r"""\w["']\s*["']\w""", text):
        raise ValueError("Python joins '2' '3' into '23'")
    for node in ast.walk(tree):
        if isinstance(node, ast.Dict) and len(ast.literal_eval(node)) < len(node.keys):
            raise ValueError("Python drops the first of two players of one name")
    return data


class _Pairs(dict[str, Any]):
    """A JSON object that keeps duplicate player names, where a dict would drop the first."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__()
        for key, value in pairs:
            self[f"{key} {len(self)}" if key in self else key] = value


def _find_hands(data: Any, line: int) -> tuple[list[Any], list[str]]:
    if isinstance(data, dict):
        data = next((value for key, value in data.items() if str(key).lower() == "hands"), data)
    if isinstance(data, dict):
        return list(data.values()), list(map(str, data))
    if not isinstance(data, list | tuple):
        raise HandsError(line, 'the JSON must be a list of hands, or hold one under "hands"')
    if data and all(
        isinstance(hand, str) and len(split_words(hand)) == 1 and not split_run(hand)
        for hand in data
    ):
        return [data], []  # A flat list of cards is one hand.
    return list(data), []
