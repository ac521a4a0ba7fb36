"""Kuhn poker with cards on the table: `python kuhn_table.py play kuhn`."""

import dataclasses

import kuhn

from paizhuo import envs
from paizhuo.app.cli import main
from paizhuo.envs.kernels.row import Row
from paizhuo.envs.scene import Card, Offer, Place, Scene


def scene(s: Row, viewer: int | None) -> Scene:
    places = [
        Place(seat, [Card(kuhn.CARDS[card] if viewer in (None, seat) else None)], said="bet" * bet)
        for seat, (card, bet) in enumerate(zip(s.cards, s.bets.tolist(), strict=True))
    ]
    facts = [f"each seat antes {s.rules.ante}"]
    if s.over:
        result = f"seat {s.returns.argmax()} wins {s.returns.max()}"
        return Scene("Kuhn", facts, places, None, "", scoring=[result], returns=s.returns.tolist())
    offers = [Offer(move, move) for move in kuhn.MOVES if viewer == s.seat]
    return Scene("Kuhn", facts, places, int(s.seat), "pass or bet", offers)


envs.GAMES["kuhn"] = dataclasses.replace(envs.get_game("kuhn"), scene=scene)

if __name__ == "__main__":
    main()
