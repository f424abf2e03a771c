"""From text to ranks, in whichever form the text has."""

from war_env.hands.cards import Hand, HandsError, to_ranks
from war_env.hands.json_form import read_json
from war_env.hands.layouts import read_layout
from war_env.hands.lines import OnSkip, decode
from war_env.rules import MAX_CARDS, MAX_PLAYERS


def read_hands(
    text: str | bytes, players: int | None, on_skip: OnSkip
) -> tuple[list[list[int]], list[str]]:
    """The hands and their names ("" if unnamed). Skipped titles and columns go to `on_skip`."""
    content = decode(text)
    hands = read_json(content, on_skip)
    if hands is None:
        hands = read_layout(content, on_skip)
    _check_sizes(hands, players)
    return to_ranks(hands), [hand.name for hand in hands]


def _check_sizes(hands: list[Hand], players: int | None) -> None:
    total = 0
    for number, hand in enumerate(hands, 1):
        if not hand.cards:
            raise HandsError(hand.line, f"hand {number} is empty; every player needs a card")
        if number > MAX_PLAYERS:
            raise HandsError(hand.line, f"there are {len(hands)} hands; the most is {MAX_PLAYERS}")
        if total + len(hand.cards) > MAX_CARDS:
            every = sum(len(each.cards) for each in hands)
            line = hand.cards[MAX_CARDS - total].line
            raise HandsError(line, f"there are {every} cards; the most is {MAX_CARDS}")
        total += len(hand.cards)
    last = hands[-1].line if hands else 1
    if len(hands) < 2:
        raise HandsError(
            last,
            f"there is {'only one' if hands else 'no'} hand, and a game needs at least 2; "
            "write a hand on each line, or put / between hands",
        )
    if players is not None and len(hands) != players:
        raise HandsError(last, f"there are {len(hands)} hands, but players is {players}")
