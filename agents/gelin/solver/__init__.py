"""Solves the deal at hand, by regret minimisation over the two halves of a simplified game.

If every assassin subtracts, nobody plays `king` and all stakes are alike, a seat's red cards meet
only the opponent's black ones, over three duels, and the other way round. Each such *half* is a
game of its own. Its sides are 0 for the seat that goes first, and 1 for the other. Side 0 leads in
both, since side 1 can always answer in the half that it has just moved in.
"""
