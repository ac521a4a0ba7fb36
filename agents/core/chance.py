"""How agents draw: from their own generator, or from the keys that the arena gives them."""

import dataclasses

import numpy as np

from ...envs import Game
from ...envs.core.inputs import Inputs


def uniforms(inputs: Inputs, random: np.random.Generator) -> np.ndarray:
    """A number from 0 up to 1 for each decision."""
    if inputs.keys is None:
        return random.random(len(inputs))
    return (inputs.keys.view(np.uint64) >> np.uint64(11)) / 2.0**53


def generator(inputs: Inputs, place: int, random: np.random.Generator) -> np.random.Generator:
    """For a decision that takes many draws."""
    if inputs.keys is None:
        return random
    return np.random.default_rng(int(inputs.keys[place]) % 2**64)


def with_keys(inputs: Inputs, random: np.random.Generator) -> Inputs:
    if inputs.keys is not None:
        return inputs
    return dataclasses.replace(inputs, keys=random.integers(-(2**63), 2**63, len(inputs)))


def fresh_key(random: np.random.Generator) -> int:
    return int(random.integers(2**63))


def sample_indices(chances: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One place a row, drawn from the rows' distributions."""
    return indices_at(chances, random.random(len(chances)))


def indices_at(chances: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """The place in each row's distribution that a number from 0 to 1 falls on."""
    cumulative = chances.cumsum(axis=1, dtype=np.float64)
    return (cumulative > uniform[:, None] * cumulative[:, -1:]).argmax(axis=1)


def systematic_resample(shares: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """So many places, each about as often as its share calls for: systematic resampling."""
    cumulative = shares.cumsum()
    evenly = (np.arange(count) + random.random()) / count * cumulative[-1]
    return np.searchsorted(cumulative[:-1], evenly, side="right")


def one_hot(game: Game, actions: np.ndarray) -> np.ndarray:
    """The policy that is sure of these actions."""
    return (np.arange(game.actions) == np.asarray(actions)[:, None]).astype(np.float64)
