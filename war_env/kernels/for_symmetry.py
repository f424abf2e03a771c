"""What `symmetry.py` calls: laying a fighter's cards again, and flipping each slot.

The work is done on a copy of the episode, the *trial*, by the very functions that play: those
of `fast_wars` in a *common* war, and else those of `battle`. Episodes come as records, and also as
the 64-bit words of the same memory, to be copied and compared.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from war_env.engine.battle import flip_laid_card, lay_war_cards
from war_env.engine.chance import nth_bits, scramble, state_before, state_that_draws
from war_env.engine.compiler import compiled, inlined, kernel, signed, unsigned
from war_env.engine.compiler.operations import from_place, load_lanes, store_lanes
from war_env.engine.fast_battles import last_two_seats
from war_env.engine.fast_wars import flip_four, is_common_war, lay_four
from war_env.engine.record import Flip, Game, Pickup, rank_of
from war_env.kernels.episode_record import EPISODE, Episode
from war_env.kernels.seeing import observe
from war_env.kernels.stepping import take_notes
from war_env.observations import Level
from war_env.rules import MAX_CARDS, MAX_PLAYERS, MAX_WAR_CARDS

Words = NDArray[np.uint64]


class Cause(IntEnum):
    NONE = 0
    SEEN = 1  # An observation changed with the draw.
    SLOTS = 2  # Two actions led to different distributions of positions.
    NOT_AS_PLAYED = 3  # Laying the cards on the game's own draw gave another order.
    TRACE = 4  # Laying or flipping changed more than the table.


class Notes(NamedTuple):
    """The check's working arrays. Afterwards they tell of the last fighter."""

    orders: NDArray[np.uint16]
    """[2, slots]: the laid cards on the first draw, and on the first that was seen to differ."""
    seen: NDArray[np.float32]
    """[3, levels * seats * size]: all observations, likewise; and a row for later draws."""
    flipped: NDArray[np.uint8]
    """[actions, draws]: the rank that was flipped."""
    digests: Words
    """[actions]: the sum of the digests of the next positions, which no order of them changes."""


_WORDS = EPISODE.itemsize // 8
_GRID_STREAM = np.uint64(0x2545F4914F6CDD1D)
_FLIPS_PER_CALL = 4_000_000


@kernel("checking wars", vectorize=True)
def check_wars(
    episodes: NDArray[np.void],
    words: Words,
    rows: NDArray[np.int64],
    seats: int,
    level: int,
    causes: NDArray[np.int8],
    notes: Notes,
) -> int:
    """Fill `causes[row, seat]` for the fighters among the first `seats`. Return the rows done.

    The last of `episodes` is the trial.
    """
    trial, trial_words, work = episodes[-1], words[-1], 0
    for done in range(len(rows)):
        row = unsigned(rows[done])
        for seat in range(seats):
            if episodes[row].game.fighting[seat]:
                pair = (episodes[row], words[row], trial, trial_words)
                causes[row, seat] = _check_fighter(pair, seat, level, notes)
                work += notes.flipped.size
        if work > _FLIPS_PER_CALL:
            return done + 1
    return len(rows)


@compiled
def _check_fighter(pair: tuple[Any, ...], seat: int, level: int, notes: Notes) -> int:
    real, real_words, trial, words = pair
    for word in range(_WORDS):
        words[word] = real_words[word]
    game = trial.game
    left, right = last_two_seats(game, signed(game.players))
    common = is_common_war(game, left, right)
    as_played = _can_lay_as_played(real.game, game, seat, common)

    draws = 1
    for count in range(signed(game.laid_count[seat]) * (game.war_flip == Flip.MIXED)):
        draws *= count + 1
    spacing = ~np.uint64(0) // np.uint64(draws)
    # The grid begins anywhere, so that over many wars any draw may be on it.
    bits = nth_bits(real.key ^ _GRID_STREAM, game.wars * MAX_PLAYERS + seat) % spacing
    for action in range(signed(game.war_cards)):
        notes.digests[action] = 0
    kept = 0
    for draw in range(draws):
        _lay_again(game, seat, common, state_that_draws(bits))
        game.rng, bits = real.game.rng, bits + spacing
        if game.players == 2:
            kept += _looks_new(trial, 2, seat, level, notes, kept)
        else:
            kept += _looks_new(trial, signed(game.players), seat, level, notes, kept)
        for action in range(signed(game.war_cards)):
            notes.flipped[action, draw], digest = _flip_and_undo(game, seat, common, action)
            notes.digests[action] += digest

    if kept > 1:
        return Cause.SEEN.value
    for action in range(signed(game.war_cards)):
        if notes.digests[action] != notes.digests[0]:
            return Cause.SLOTS.value
    if not as_played:
        return Cause.NOT_AS_PLAYED.value
    return Cause.TRACE.value if _leaves_a_trace(pair, seat, common) else Cause.NONE.value


@inlined
def _lay_again(game: Game, seat: int, common: bool, state: np.uint64) -> None:
    """The laid cards still lie in the pile's row as they were drawn, just before its top."""
    game.top[seat] -= game.laid_count[seat]
    game.laid_count[seat] = 0
    game.rng = state
    if common:
        lay_four(game, seat)
    else:
        lay_war_cards(game, seat)


@compiled
def _can_lay_as_played(real: Game, game: Game, seat: int, common: bool) -> bool:
    """If not, the game laid its cards by other code than the one that is checked here."""
    draws_each = 1 + (MAX_CARDS // 4 if game.pickup == Pickup.RESHUFFLE else 0)
    for draws in range(2, 2 + draws_each * game.players):  # The war's last draw is for coins.
        _lay_again(game, seat, common, state_before(real.rng, draws))
        same = True
        for slot in range(signed(real.laid_count[seat])):
            same &= game.laid[seat, slot] == real.laid[seat, slot]
        if same:
            return True
    return False


@inlined
def _looks_new(trial: Episode, players: int, seat: int, level: int, notes: Notes, row: int) -> bool:
    """Fill this row of the notes. Return whether it is the first, or the first to differ."""
    take_notes(trial, players, trial.game.depth > 1)
    seen = notes.seen[unsigned(row)]
    size = len(seen) // ((level + 1) * players)
    for shown_level in range(Level.PEEK.value + 1):
        if shown_level > level:  # With a constant bound, the loop unrolls.
            break
        for other in range(players):
            observe(
                trial,
                players,
                other,
                shown_level,
                from_place(seen, (shown_level * players + other) * size),
            )
    differs = row == 0
    for place in range(len(seen)):
        differs |= seen[place] != notes.seen[0, place]
    if differs and row < 2:
        for slot in range(notes.orders.shape[1]):
            notes.orders[row, slot] = trial.game.laid[seat, slot]
    return differs and row < 2


@inlined
def _flip_and_undo(game: Game, seat: int, common: bool, action: int) -> tuple[int, np.uint64]:
    """The flipped rank, and a digest of all that a flip is meant to change.

    Cards are told apart by rank alone, since nothing else decides a game.
    """
    size, count, shown = signed(game.pot_size), signed(game.laid_count[seat]), game.face_up[seat]
    if common:
        flip_four(game, seat, action)
    else:
        flip_laid_card(game, seat, action)
    flipped = rank_of(game.face_up[seat])
    digest = np.uint64(flipped << 16 | signed(game.pot_size) << 8 | signed(game.laid_count[seat]))
    for place in range(MAX_WAR_CARDS):  # With a constant bound, the loop unrolls.
        if place >= count:
            break
        at = unsigned(size + place)
        digest = digest * _GRID_STREAM + np.uint64(rank_of(game.pot[at]) << 8 | game.staked_by[at])
    game.pot_size, game.laid_count[seat], game.face_up[seat] = size, count, shown
    return flipped, scramble(digest)


@compiled
def _leaves_a_trace(pair: tuple[Any, ...], seat: int, common: bool) -> bool:
    """Whether anything that the digests leave out has changed so far, or does with any slot."""
    real, real_words, trial, words = pair
    size, changed = signed(real.game.pot_size), np.uint64(0)
    for action in range(signed(trial.game.war_cards)):
        _flip_and_undo(trial.game, seat, common, action)
        store_lanes(trial.game.laid[seat], 0, load_lanes(real.game.laid[seat], 0))
        for place in range(size, size + signed(real.game.laid_count[seat])):
            trial.game.pot[place] = real.game.pot[place]
            trial.game.staked_by[place] = real.game.staked_by[place]
        if common:  # Its one store runs on past the pot's end.
            store_lanes(trial.game.pot, size, load_lanes(real.game.pot, size))
        for word in range(_WORDS):
            changed |= words[word] ^ real_words[word]
    return bool(changed)
