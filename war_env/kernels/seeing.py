"""Writing one seat's observation. `observations.py` has its layout."""

import numpy as np
from numpy.typing import NDArray

from war_env.engine.chance import nth_bits
from war_env.engine.compiler import inlined, signed, unsigned
from war_env.engine.compiler.operations import prefetch
from war_env.engine.record import number_of, rank_of
from war_env.kernels.counting import ONE_RANK
from war_env.kernels.episode_record import Episode, LastWar
from war_env.observations import SEAT_ENTRIES, TABLE_ENTRIES, Level, OfSeat, OfTable
from war_env.rules import MAX_CARDS, MAX_PLAYERS

_COUNTS = np.arange(MAX_CARDS + 1, dtype=np.float32)
_SHARES = np.minimum(_COUNTS / _COUNTS[1:, None], 1)
_PEEK_STREAM = np.uint64(0x5851F42D4C957F2D)


@inlined
def observe(
    episode: Episode, players: int, seat: int, level: int, out: NDArray[np.float32]
) -> None:
    """Fill the start of `out`."""
    game = episode.game
    prefetch(out, 128)  # A batch's observations lie in a row, and would miss the cache too.
    pot, other = signed(game.pot_size), seat
    for turn in range(players):
        place, at = unsigned(other), SEAT_ENTRIES * turn
        out[at + OfSeat.CARDS.value] = _share(game.owned[place], game.cards_dealt)
        out[at + OfSeat.FIGHTING.value] = _share(game.fighting[place], 1)
        out[at + OfSeat.FACE_UP.value] = _share(rank_of(game.face_up[place]), episode.full_rank)
        out[at + OfSeat.TOOK_POT.value] = _share(game.taker == other, 1)
        pot += signed(game.laid_count[place])
        other = 0 if other + 1 == players else other + 1

    at = SEAT_ENTRIES * players
    laid, last_war = signed(game.laid_count[seat]), episode.last_war[seat]
    out[unsigned(at + OfTable.POT.value)] = _share(pot * (game.depth > 0), game.cards_dealt)
    out[unsigned(at + OfTable.DEPTH.value)] = _share(game.depth, episode.full_depth)
    out[unsigned(at + OfTable.LAID.value)] = _share(laid, game.war_cards)
    out[unsigned(at + OfTable.WON_LAST_WAR.value)] = _share(last_war == LastWar.WON, 1)
    out[unsigned(at + OfTable.LOST_LAST_WAR.value)] = _share(last_war == LastWar.LOST, 1)
    if level == Level.TABLE:
        return

    if level == Level.PEEK and not may_peek(episode, seat):
        laid = 0
    for slot in range(signed(game.war_cards)):
        card = game.laid[seat, slot]
        peeked = rank_of(card) * ONE_RANK
        rank = peeked if level == Level.PEEK else episode.estimate[number_of(card)]
        full = episode.full_rank * ONE_RANK
        shown = np.float32(min(rank * (slot < laid), full)) / np.float32(full)
        out[unsigned(at + TABLE_ENTRIES + slot)] = shown


@inlined
def _share(count: int, full: int) -> np.float32:
    """`count / full`, clipped to 1, since given hands may outnumber the deck."""
    share: np.float32 = _SHARES[unsigned(full - 1), unsigned(count)]
    return share


@inlined
def may_peek(episode: Episode, seat: int) -> bool:
    """Drawn anew for each war and seat, and apart from the game's own chance."""
    bits = nth_bits(episode.key ^ _PEEK_STREAM, episode.game.wars * MAX_PLAYERS + seat)
    return bool(signed(bits >> np.uint64(11)) < episode.peek_rate * 2.0**53)


@inlined
def has_step(episode: Episode, by_flip: bool) -> bool:
    """Whether an agent with this step unit is to act now."""
    return bool(by_flip or episode.game.depth > 0 or not episode.by_flip)


@inlined
def is_first_step(episode: Episode, by_flip: bool) -> bool:
    return bool(episode.game.battles == 0 if by_flip else episode.game.wars <= 1)
