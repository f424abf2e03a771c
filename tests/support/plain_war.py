"""A second, plain-Python reading of docs/rules.md, to compare the engine with.

It shares no code with the engine. `Chance` draws the same random numbers, so that whole games can
be compared; whether those numbers are uniform is tested separately.
"""

from dataclasses import dataclass
from statistics import fmean

MASK = 2**64 - 1
STRIDE = 0x9E3779B97F4A7C15


def nth_bits(stream, index):
    bits = (stream + index * STRIDE) & MASK
    bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & MASK
    bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & MASK
    return bits ^ bits >> 31


class Chance:
    def __init__(self, key):
        self.key, self.draws, self.coins = key, 0, []

    def bits(self):
        self.draws += 1
        return nth_bits(self.key, self.draws)

    def refill_coins(self):
        bits = self.bits()
        self.coins = [bits >> place & 1 for place in range(64)]

    def coin(self):
        if not self.coins:
            self.refill_coins()
        return self.coins.pop(0)

    def shuffled(self, cards):
        cards, bits = list(cards), self.bits()
        for place in range(1, len(cards)):
            if place >= 12 and place % 4 == 0:
                bits = self.bits()
            other, bits = divmod(bits * (place + 1), 2**64)
            cards[place], cards[other] = cards[other], cards[place]
        return cards

    def random_actions(self, wars, rules):
        bits, actions = nth_bits(self.key ^ MASK, wars), []
        for _ in range(rules.players):
            action, bits = divmod(bits * rules.war_cards, 2**64)
            actions.append(action)
        return actions


@dataclass(eq=False)
class Card:
    rank: int
    estimate: float
    seen: bool = False


def blur(cards):
    mean = fmean(card.estimate for card in cards)
    for card in cards:
        card.estimate = mean
    return cards


class PlainWar:
    def __init__(self, rules, key, hands=None):
        self.rules, self.chance = rules, Chance(key)
        self.seats = range(rules.players)
        deck = [rank for rank in range(2, rules.ranks + 2) for _ in range(rules.suits)]
        deck += [rules.ranks + 2] * rules.jokers
        mean_rank = fmean(deck)
        if hands is None:
            deck = self.chance.shuffled(deck)
            if rules.deal == "even":
                deck = deck[: len(deck) // rules.players * rules.players]
            hands = [deck[seat :: rules.players] for seat in self.seats]
        self.chance.refill_coins()
        self.pile = [[Card(rank, mean_rank) for rank in hand] for hand in hands]
        self.side = [[] for _ in self.seats]
        self.table = []  # (seat, card), in the order they were put down
        self.laid = {}
        self.face_up = {}
        self.battles = self.wars = self.depth = 0
        self.result, self.winner, self.taker = "playing", None, None

    @property
    def piles(self):
        return [[card.rank for card in self.pile[seat] + self.side[seat]] for seat in self.seats]

    def stake(self, seat):
        return [card for owner, card in self.table if owner == seat]

    def held(self, seat):
        return len(self.pile[seat]) + len(self.side[seat])

    def owned(self, seat):
        return self.held(seat) + len(self.stake(seat)) + len(self.laid.get(seat, []))

    def draw(self, seat):
        if not self.pile[seat]:
            self.pile[seat], self.side[seat] = blur(self.chance.shuffled(self.side[seat])), []
        card = self.pile[seat].pop(0)
        card.seen = False
        return card

    def turn_up(self, seat, card):
        card.estimate, card.seen = card.rank, True
        self.face_up[seat] = card.rank
        self.table.append((seat, card))

    def play_out(self):
        while self.result == "playing":
            self.flip(self.chance.random_actions(self.wars, self.rules))
        return self

    def flip(self, actions):
        rules, self.face_up = self.rules, {}
        if self.laid:
            for seat, cards in self.laid.items():
                flipped = cards.pop(-1 if rules.war_flip == "last" else actions[seat] % len(cards))
                self.table += [(seat, card) for card in cards]
                self.turn_up(seat, flipped)
            self.laid = {}
        else:
            self.battles += 1
            for seat in self.seats:
                if self.held(seat):
                    self.turn_up(seat, self.draw(seat))

        best = max(self.face_up.values())
        tied = [seat for seat, rank in self.face_up.items() if rank == best]
        if len(tied) == 1:
            return self.pick_up(tied[0])

        fighters = tied if rules.war_players == "tied" else list(self.face_up)
        if rules.short_war == "draw" and any(self.held(s) < rules.war_cards for s in fighters):
            return self.draw_game()
        if not any(self.held(seat) for seat in fighters):
            fighters = [seat for seat in self.seats if self.held(seat)]
            if not fighters:
                return self.draw_game()
        needs = min(rules.war_cards, max(self.held(seat) for seat in fighters))
        for seat in list(fighters):
            if self.held(seat) < (1 if rules.short_war == "last_card" else needs):
                self.table += [(seat, self.draw(seat)) for _ in range(self.held(seat))]
                fighters.remove(seat)
        if len(fighters) == 1:
            return self.pick_up(fighters[0])

        self.wars += 1
        self.depth += 1
        for seat in fighters:
            cards = [self.draw(seat) for _ in range(min(rules.war_cards, self.held(seat)))]
            mixed = rules.war_flip == "mixed"
            self.laid[seat] = blur(self.chance.shuffled(cards)) if mixed else cards
        return self.chance.refill_coins()

    def pick_up(self, winner):
        pickup, pot = self.rules.pickup, [card for _, card in self.table]
        if pickup == "shuffled" and len(pot) == 2:
            pot = blur(pot[::-1] if self.chance.coin() else pot)
        elif pickup == "shuffled":
            pot = blur(self.chance.shuffled(pot))
        elif pickup == "high_first":
            pot.sort(key=lambda card: -card.rank)
            if self.depth or not all(card.seen for card in pot):
                blur(pot)
        else:
            first = {"winner_first": winner, "winner_last": winner + 1}.get(pickup, 0)
            order = [(first + turn) % len(self.seats) for turn in self.seats]
            pot = [card for seat in order for card in self.stake(seat)]
        (self.side if pickup == "reshuffle" else self.pile)[winner] += pot
        self.table, self.depth, self.taker = [], 0, winner
        if sum(self.held(seat) > 0 for seat in self.seats) == 1:
            self.result, self.winner = "win", winner
        elif self.battles == self.rules.max_battles:
            self.result = "unfinished"

    def draw_game(self):
        for seat in self.seats:
            self.pile[seat] += self.stake(seat)
        self.table, self.depth, self.result = [], 0, "draw"
