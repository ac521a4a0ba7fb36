"""Playthroughs that pin what each environment id shows, allows and pays.

`python tests/golden.py` writes the file of any id that has none. It never rewrites one: whoever
changes an environment must raise its game's `version`.
"""

import hashlib
import json
import random
from collections import defaultdict
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo

from paizhuo import agents, envs

FOLDER = Path(__file__).parent / "fixtures" / "playthroughs"
ROWS, STEPS = 128, 400


def env_id(game):
    return f"paizhuo/{game.name}-v{game.version}"


def golden_file(game):
    return FOLDER / f"{game.name}-v{game.version}.json"


def all_settings(game):
    """Each preset, each option changed on its own, and a match."""
    book = game.rulebook
    rules = [*book.presets] + [
        {name: next(each for each in book.options[name].choices if each != usual)}
        for name, usual in book.resolve(None).items()
    ]
    return [{"rules": each} for each in rules] + [{"match": True, "max_deals": 3}] * bool(
        game.max_deals
    )


class Pins:
    """A running hash for each name, so that a failure says which part has changed."""

    def __init__(self):
        self._hashes = defaultdict(hashlib.sha256)

    def add(self, **arrays):
        for name, values in arrays.items():
            array = np.asarray(values)
            self._hashes[name].update(f"{array.dtype} {array.shape}".encode() + array.tobytes())

    def digests(self):
        return {name: each.hexdigest()[:12] for name, each in self._hashes.items()}


def any_legal(mask, chance):
    """By Python's `random()`, whose stream is promised not to change."""
    legal = np.flatnonzero(mask)
    return int(legal[int(chance.random() * len(legal))])


def whole(observation):
    """Gymnasium gives the same values as floats."""
    values = observation.astype(np.int8)
    assert np.array_equal(values, observation)
    return values


def through_pettingzoo(game, settings):
    env, pins, chance = pettingzoo.make("aec", env_id(game), **settings), Pins(), random.Random(0)
    env.reset(seed=0)
    space = env.observation_space("player_0")["observation"]
    pins.add(space=[space.low, space.high])
    actions, rewards = [], {}
    for agent in env.agent_iter():
        seen, rewards[agent], terminated, truncated, _ = env.last()
        for viewer in env.possible_agents:
            pins.add(**env.observe(viewer))
        pins.add(state=env.state(), turn=[env.possible_agents.index(agent), terminated, truncated])
        if terminated or truncated:
            env.step(None)
        else:
            actions.append(any_legal(seen["action_mask"], chance))
            env.step(actions[-1])
    return {"actions": " ".join(map(str, actions)), "rewards": rewards} | pins.digests()


def through_gymnasium(game, settings):
    env, pins, chance = gymnasium.make(env_id(game), **settings), Pins(), random.Random(0)
    rewards = []
    for seed in range(4):
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            pins.add(
                observation=whole(observation), action_mask=info["action_mask"], seat=info["seat"]
            )
            observation, reward, *endings, info = env.step(any_legal(info["action_mask"], chance))
            over = any(endings)
        pins.add(observation=whole(observation), endings=endings)
        rewards.append(reward)
    return {"rewards": rewards} | pins.digests()


def through_batch(game, settings):
    """Hundreds of deals, for the rare positions. Half the rows play by the frozen heuristic."""
    batch, pins, chance = envs.Batch(game.name, ROWS, 0, **settings), Pins(), random.Random(0)
    heuristic, step = agents.load("heuristic", game.name), batch.reset()
    for _ in range(STEPS):
        pins.add(**step._asdict(), hidden=batch.hidden())
        actions = heuristic.act(step.observation, step.action_mask)
        actions[::2] = [any_legal(mask, chance) for mask in step.action_mask[::2]]
        step = batch.step(actions)
    return pins.digests()


def playthroughs(game):
    return {
        f"{through.__name__} {json.dumps(settings)}": through(game, settings)
        for settings in all_settings(game)
        for through in (through_pettingzoo, through_gymnasium, through_batch)
    }


if __name__ == "__main__":
    for game in envs.GAMES.values():
        if not (path := golden_file(game)).exists():
            path.write_text(json.dumps(playthroughs(game), indent=1) + "\n", encoding="utf-8")
            print(f"Wrote {path}")
