"""Training's decisions a second, against those of the networks' passes alone.

Each update is timed whole. Then the very inputs that it gave the networks go through them again:
forwards for acting, and forwards, backwards and through the optimiser for learning.
"""

import copy
import time
from statistics import median
from typing import Any
from unittest import mock

import torch
import typer
from timing import print_table

from paizhuo import train
from paizhuo.agents.features import describer
from paizhuo.train.hardware import matrix_precision, settled, torch_settings
from paizhuo.train.ranks import Ranks
from paizhuo.train.state import RunState

CPU = torch.device("cpu")
CONFIGS = ("banzipao", "shengji", "gelin")
WARM_UP = 12
"""Updates, until the games are spread over all their phases."""


def recorded_update(training: RunState) -> tuple[float, list[tuple[Any, bool]]]:
    """Its seconds, and each position that the networks saw, with whether they learned from it."""
    algorithm: Any = training.algorithm
    evaluate, seen = algorithm.evaluate, []

    def recording(position: Any) -> Any:
        seen.append((position, torch.is_grad_enabled()))
        return evaluate(position)

    with mock.patch.object(algorithm, "evaluate", recording):
        start = time.perf_counter()
        training.update()
        return time.perf_counter() - start, seen


def passes_alone(training: RunState, seen: list[tuple[Any, bool]]) -> float:
    algorithm: Any = training.algorithm
    before, start = copy.deepcopy(algorithm.trained.state_dict()), time.perf_counter()
    with matrix_precision(training.config.precision):
        for position, learning in seen:
            with torch.set_grad_enabled(learning):
                log_probs, values = algorithm.evaluate(position)
            if learning and algorithm.magnet is not None:
                algorithm.magnet(position.decisions)
            if learning:
                algorithm.descend(log_probs[:, 0].mean() + values.square().mean(), 1)
    seconds = time.perf_counter() - start
    algorithm.trained.load_state_dict(before)
    return seconds


def features_alone(training: RunState, seen: list[tuple[Any, bool]]) -> float:
    """The seconds that it takes to work out the features and summaries of those decisions."""
    describe, start = describer(training.game), time.perf_counter()
    for decisions in (position.decisions for position, learning in seen if not learning):
        describe.features(decisions)
        describe.summarise(decisions.observation)
    return time.perf_counter() - start


def main(rounds: int = 9) -> None:
    rows = []
    for name in CONFIGS:
        config = settled(train.load_config(name, ["threads=1"]), CPU)
        with torch_settings(1, CPU):
            training, whole, shares, features = RunState(config, Ranks(CPU)), [], [], []
            for _ in range(WARM_UP):
                training.update()
            for _ in range(rounds):
                seconds, seen = recorded_update(training)
                whole.append(seconds)
                shares.append(passes_alone(training, seen) / seconds)
                features.append(features_alone(training, seen) / seconds)
        share = f"{median(shares):.0%} ({min(shares):.0%} to {max(shares):.0%})"
        speed = config.games * config.steps / median(whole)
        rows.append((f"`{name}`", f"{speed:,.0f}", share, f"{median(features):.0%}"))
    head = ("Config", "Decisions a second", "Of the passes alone (range)", "Time in features")
    print_table(head, *rows)


if __name__ == "__main__":
    typer.run(main)
