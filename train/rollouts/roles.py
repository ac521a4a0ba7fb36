"""Who makes each decision of a run's games: the network that learns, or a frozen agent."""

import math

import numpy as np

from ...envs import get_game
from ..settings import RunSettings

ROLES = ("network", "others", "partner", "opponent")
"""All but the first are the config keys that name the frozen agents."""
NETWORK, OTHERS, PARTNER, OPPONENT = range(len(ROLES))


def groups_of(config: RunSettings) -> np.ndarray:
    """[groups, repeats] The games that play one deal. Games take a mix's rules in turn."""
    games, repeats = np.arange(config.games), config.repeats
    if repeats == 1:
        return games[:, None]
    return games.reshape(-1, repeats, config.mix_size).swapaxes(1, 2).reshape(-1, repeats)


def roles_of(config: RunSettings) -> np.ndarray:
    """[games, seats, phases] The role that decides. A snapshot has that of the opponent."""
    game, games = get_game(config.game), np.arange(config.games)
    roles = np.full((config.games, game.seats, len(game.phases)), NETWORK)
    if config.phases is not None:
        roles[:, :, ~np.isin(game.phases, config.phases)] = OTHERS

    # Each of a mix's rules must meet every lineup, and the repeats of a deal must be seated alike.
    block = config.block_size
    laps, lineups = np.divmod(games // block, len(game.lineups))
    if config.partner is not None:
        for team in game.lineups:
            roles[games, np.take(team, laps % len(team))] = PARTNER
    rivals = np.array([~np.isin(range(game.seats), team) for team in game.lineups])[lineups]
    if config.opponent is not None:
        roles[rivals] = OPPONENT
    else:
        unit = block if config.repeats > 1 else 1
        rivals[unit * math.ceil(config.snapshots.share * config.games / unit) :] = False
        roles[rivals[..., None] & (roles == NETWORK)] = OPPONENT
    return roles
