"""How agents draw: from their own generator, or from the keys that come with their inputs."""

import numpy as np

from ...envs import Game
from ...envs.core.inputs import Inputs


def uniforms(inputs: Inputs, random: np.random.Generator) -> np.ndarray:
    """[n] A number from 0 up to 1 for each decision."""
    if inputs.keys is None:
        return random.random(len(inputs))
    return (inputs.keys.view(np.uint64) >> np.uint64(11)) / 2.0**53


def generator(inputs: Inputs, index: int, random: np.random.Generator) -> np.random.Generator:
    """The generator for one decision that takes many draws."""
    if inputs.keys is None:
        return random
    return np.random.default_rng(int(inputs.keys[index]) % 2**64)


def fresh_key(random: np.random.Generator) -> int:
    """A seed for worlds, or for another generator."""
    return int(random.integers(2**63))


def fresh_keys(random: np.random.Generator, count: int) -> np.ndarray:
    """Keys for so many decisions, as `Inputs.keys` holds them."""
    return random.integers(-(2**63), 2**63, count)


def sample_indices(chances: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One index a row, drawn from the row's distribution."""
    return indices_at(chances, random.random(len(chances)))


def indices_at(chances: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """The index in each row's distribution that the row's number from 0 to 1 falls on."""
    cumulative = chances.cumsum(axis=1, dtype=np.float64)
    return (cumulative > uniform[:, None] * cumulative[:, -1:]).argmax(axis=1)


def systematic_resample(weights: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """So many indices in rising order, each about as often as its weight calls for."""
    cumulative = weights.cumsum()
    evenly = (np.arange(count) + random.random()) / count * cumulative[-1]
    return np.searchsorted(cumulative[:-1], evenly, side="right")


def one_hot(game: Game, actions: np.ndarray) -> np.ndarray:
    """[n, actions] The policy that is sure of these actions."""
    return (np.arange(game.actions) == np.asarray(actions)[:, None]).astype(np.float64)
