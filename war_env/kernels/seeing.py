"""Writing one seat's observation. `observations.py` has its layout."""

import numpy as np
from numpy.typing import NDArray

from war_env.engine.chance import nth_bits
from war_env.engine.compiler import inlined, signed, unsigned
from war_env.engine.compiler.intrinsics import store_shares
from war_env.engine.record import number_of, rank_of
from war_env.kernels.counting import ONE_RANK
from war_env.kernels.episode_record import Episode, LastWar
from war_env.observations import SEAT_ENTRIES, TABLE_ENTRIES, Level
from war_env.rules import MAX_PLAYERS

_PEEK_STREAM = np.uint64(0x5851F42D4C957F2D)


@inlined
def observe(
    episode: Episode, players: int, seat: int, level: int, out: NDArray[np.float32]
) -> None:
    """Fill the start of `out`. Shares stop at 1, since given hands may outnumber the deck."""
    game = episode.game
    pot, other, dealt, top_rank = signed(game.pot_size), seat, game.cards_dealt, episode.full_rank
    for turn in range(players):
        place = unsigned(other)
        rank, took_pot = rank_of(game.face_up[place]), game.taker == other
        of_seat = (game.owned[place], game.fighting[place], rank, took_pot)
        pot += signed(game.laid_count[place])
        store_shares(out, SEAT_ENTRIES * turn, of_seat, (dealt, 1, top_rank, 1))
        other = 0 if other + 1 == players else other + 1

    at, laid, last_war = (
        SEAT_ENTRIES * players,
        signed(game.laid_count[seat]),
        episode.last_war[seat],
    )
    of_table = (pot * (game.depth > 0), game.depth, laid, last_war == LastWar.WON)
    store_shares(out, at, of_table, (dealt, episode.full_depth, game.war_cards, 1))
    store_shares(out, at + 4, (last_war == LastWar.LOST,), (1,))
    if level == Level.TABLE:
        return

    if level == Level.PEEK and not may_peek(episode, seat):
        laid = 0
    for slot in range(signed(game.war_cards)):
        card = game.laid[seat, slot]
        peeked = rank_of(card) * ONE_RANK
        rank = peeked if level == Level.PEEK else episode.estimate[number_of(card)]
        store_shares(
            out, at + TABLE_ENTRIES + slot, (rank * (slot < laid),), (top_rank * ONE_RANK,)
        )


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
