"""One battle, flip by flip. The numbered steps are those of docs/rules.md.

`players` is always `game.players`. As an argument it lets a caller pass the constant 2, for
which the compiler unrolls every loop over the seats.
"""

from war_env.engine.chance import refill_coins, shuffle
from war_env.engine.compiler import compiled, inlined, signed, unsigned
from war_env.engine.piles import (
    add_to_stake,
    cards_held,
    draw_card,
    draw_cards,
    pick_up,
    return_stakes,
)
from war_env.engine.record import NO_CARD, NOBODY, Flip, Game, Result, ShortWar, rank_of
from war_env.rules import MAX_WAR_CARDS


@inlined
def flip(game: Game, players: int) -> None:
    """The one basic move: each fighter turns up a card; then the pot is taken or a war is laid."""
    if game.depth == 0:
        open_battle(game, players)
    else:
        for seat in range(players):
            game.face_up[seat] = NO_CARD
            if game.fighting[seat]:
                flip_laid_card(game, seat, signed(game.choice[seat]))
    settle(game, players)


@inlined
def settle(game: Game, players: int) -> None:
    """All that follows from the cards that were just turned up."""
    best, winner = highest_card(game, players)
    if winner == NOBODY:
        winner = settle_tie(game, players, best)
    if winner != NOBODY:
        pick_up(game, winner)
        game.taker = winner
    if winner != NOBODY or game.result == Result.DRAW:
        close_battle(game, players)


@inlined
def open_battle(game: Game, players: int) -> None:
    """Step 1: everyone who holds cards turns up the top one."""
    game.battles += 1
    game.pot_size = 0
    for seat in range(players):
        held = cards_held(game, seat)
        game.owned[seat] = held
        game.fighting[seat] = held > 0
        game.face_up[seat] = NO_CARD
        if held > 0:
            turn_up(game, seat, draw_card(game, seat))


@inlined
def turn_up(game: Game, seat: int, card: int) -> None:
    game.face_up[seat] = card
    add_to_stake(game, seat, card)


@inlined
def highest_card(game: Game, players: int) -> tuple[int, int]:
    """Step 2: the highest face-up rank, and its seat; NOBODY on a tie."""
    best, winner = 0, NOBODY
    for seat in range(players):
        rank = rank_of(game.face_up[seat])
        winner = NOBODY if rank == best else winner
        winner = seat if rank > best else winner
        best = max(best, rank)
    return best, winner


@inlined
def settle_tie(game: Game, players: int, best: int) -> int:
    """Steps 3 and 4: lay a war, draw the game, or return the one fighter who is left."""
    anyone_short = False
    for seat in range(players):
        game.fighting[seat] &= game.all_fight | (rank_of(game.face_up[seat]) == best)
        anyone_short |= game.fighting[seat] & (cards_held(game, seat) < game.war_cards)
    if anyone_short:
        survivor = handle_short_fighters(game)
        if survivor != NOBODY or game.result == Result.DRAW:
            return survivor

    game.wars += 1
    game.depth += 1
    for seat in range(players):
        if game.fighting[seat]:
            lay_war_cards(game, seat)
    refill_coins(game)  # So that a run of plain battles seldom has to stop for more.
    return NOBODY


@compiled
def handle_short_fighters(game: Game) -> int:
    """Steps 3.1 to 3.4. Return the fighter who is left alone, if there is one."""
    if game.short_war == ShortWar.DRAW:
        return draw_game(game)
    if most_held_by_a_fighter(game) == 0:
        for seat in range(game.players):
            game.fighting[seat] = cards_held(game, seat) > 0
    most = most_held_by_a_fighter(game)
    if most == 0:
        return draw_game(game)

    needed = 1 if game.short_war == ShortWar.LAST_CARD else min(signed(game.war_cards), most)
    fighters, survivor = 0, NOBODY
    for seat in range(game.players):
        if game.fighting[seat] and cards_held(game, seat) < needed:
            game.fighting[seat] = False
            while cards_held(game, seat) > 0:
                add_to_stake(game, seat, draw_card(game, seat))
        if game.fighting[seat]:
            fighters, survivor = fighters + 1, seat
    return survivor if fighters == 1 else NOBODY


@inlined
def most_held_by_a_fighter(game: Game) -> int:
    most = 0
    for seat in range(game.players):
        most = max(most, cards_held(game, seat) * game.fighting[seat])
    return most


@compiled
def draw_game(game: Game) -> int:
    return_stakes(game)
    game.result = Result.DRAW
    return NOBODY


@inlined
def lay_war_cards(game: Game, seat: int) -> None:
    """Lay a fighter's face-down cards; a short pile lays what it has."""
    laid, count = (
        game.laid[seat],
        min(signed(game.war_cards), cards_held(game, seat), MAX_WAR_CARDS),
    )
    draw_cards(game, seat, laid, count)
    game.laid_count[seat] = count
    if game.war_flip == Flip.MIXED:
        shuffle(game, laid, 0, laid, 0, count)


@inlined
def flip_laid_card(game: Game, seat: int, action: int) -> None:
    """The decision. The unflipped cards join the stake in slot order, then the flipped one."""
    laid, count = game.laid[seat], signed(game.laid_count[seat])
    chosen = count - 1 if game.war_flip == Flip.LAST else action
    if count < game.war_cards:
        chosen %= count
    for slot in range(count - 1):
        add_to_stake(game, seat, laid[unsigned(slot + (slot >= chosen))])
    turn_up(game, seat, laid[unsigned(chosen)])
    game.laid_count[seat] = 0


@inlined
def close_battle(game: Game, players: int) -> None:
    """Clear the table, and end the game if one player has every card or the battles are used up."""
    game.depth = 0
    holders = 0
    for seat in range(players):
        game.fighting[seat] = False
        game.owned[seat] = cards_held(game, seat)
        holders += game.owned[seat] > 0
    if game.result == Result.PLAYING:
        if holders == 1:
            game.result = Result.WIN
            game.winner = game.taker
        elif game.battles >= game.max_battles:
            game.result = Result.UNFINISHED
