"""Gymnasium environments of the games, and a policy for them."""

import gymnasium

import paizhuo.envs  # noqa: F401 (registers the ids)


def make(game, **settings):
    return gymnasium.make(f"paizhuo/{game}-v0", **settings)


def make_vec(game, size, **settings):
    return gymnasium.make_vec(f"paizhuo/{game}-v0", size, **settings)


def last_legal(observation, mask):
    return mask.shape[-1] - 1 - mask[..., ::-1].argmax(axis=-1)
