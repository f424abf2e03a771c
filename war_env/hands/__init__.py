"""Hands as people write them. docs/hands.md lists the forms."""

from war_env.hands import reading


def parse_hands(text: str | bytes, players: int | None = None) -> list[list[int]]:
    """Read the hands that a game starts from, such as `"A 10 2 / K J 3"`.

    A title above the hands and a column of notes beside them are skipped, and nothing is printed.

    Args:
        text: The hands, top card first, as text or as a file's bytes. docs/hands.md lists the
            forms that they may take.
        players: How many hands there must be. By default, any number from 2 to 8.

    Returns:
        The ranks in each hand, top card first. An ace is 14 and a joker is 15.

    Raises:
        HandsError: The text gives no hands, or could be read in more than one way.
    """
    return reading.read_hands(text, players, on_skip=lambda line, skipped: None)[0]
