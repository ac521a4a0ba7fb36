"""Measures the agent during training, on deals kept apart from training and from benchmarks."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from ... import agents, arena
from ...agents import Agent
from ...agents.core.names import OURS
from ...agents.custom.fingerprints import declared
from ...arena import Comparison, Estimate
from ...arena.play.deals import MOST_DEALS
from ...envs import InputError, get_game
from ...envs.errors import shown, whole_number
from ..config.pinned_best import pinned_name
from ..config.schema import Config

PARTS = ("mean", "low", "high")


def shares_of_rules(config: Config) -> dict[str, float]:
    """Each of the config's rules, as text, with its share of the games."""
    mix = config.rules if isinstance(config.rules, list) else [config.rules]
    counts = Counter(map(get_game(config.game).rulebook.describe, mix))
    return {rules: count / len(mix) for rules, count in counts.items()}


class Evaluator:
    """A mix of rules gets a figure under each of them, and their mean by their shares.

    A run with a `partner` is measured beside it.
    """

    def __init__(self, config: Config, agent: Agent) -> None:
        self.config, self.shares = config, shares_of_rules(config)
        settings = config.evaluation
        whole_number("evaluation.deals", settings.deals, 2, MOST_DEALS)
        if len(set(settings.opponents)) < len(settings.opponents):
            raise InputError(f"evaluation.opponents repeats a name: {shown(settings.opponents)}")
        # Loaded once, since a path may come to hold other weights while the run goes on.
        self._opponents = {name: self._loaded(name) for name in settings.opponents}
        self._partner = config.partner and self._loaded(config.partner)
        # Two deals now find a bad name, or an agent that cannot be measured, before any training.
        self.columns = list(self._figures(agent, deals=2))

    def _loaded(self, name: str) -> Agent:
        # The run's own folder may have a baseline's name.
        spec = OURS + name if name in ("random", "heuristic") else pinned_name(name, self.config)
        return agents.load(spec, self.config.game, self.config.rule_sets, seed=0)

    def sources(self) -> dict[str, str]:
        return {name: declared(each) for name, each in self._opponents.items()}

    def __call__(self, agent: Agent) -> dict[str, float]:
        return self._figures(agent, self.config.evaluation.deals)

    def _figures(self, agent: Agent, deals: int) -> dict[str, float]:
        game, figures, is_mix = self.config.game, {}, len(self.shares) > 1
        for name, opponent in self._opponents.items():
            results = self._compare(agent, opponent, deals)
            figures |= _parts(f"vs_{name}", self._mean(results))
            void = sum(self.shares[rules] * each.void_rate for rules, each in results.items())
            figures[f"vs_{name}/void_rate"] = void
            for rules in self.shares if is_mix else ():
                figures |= _parts(f"vs_{name}/{rules}", results[rules])
        if self.config.evaluation.exploitability:
            exact = {each: arena.exploit(game, agent, each).exploitability for each in self.shares}
            figures["exploitability"] = sum(self.shares[each] * exact[each] for each in exact)
            figures |= {f"exploitability/{each}": exact[each] for each in exact if is_mix}
        return figures

    def _compare(self, agent: Agent, opponent: Agent, deals: int) -> dict[str, Comparison]:
        """Each set of rules has deals of their own, so that the results are independent."""
        game, side = self.config.game, agents.Team(agent, self._partner) if self._partner else agent
        return {
            rules: arena.compare(
                game, side, opponent, deals, seed, rules, stream="tuning", both_ways=False
            )
            for seed, rules in enumerate(self.shares)
        }

    def _mean(self, results: Mapping[str, Estimate]) -> Estimate:
        shares = np.array(list(self.shares.values()))
        parts = [[getattr(each, part) for part in PARTS] for each in results.values()]
        mean, low, high = np.array(parts, float).T
        below, above = (float(np.linalg.norm(shares * (end - mean))) for end in (low, high))
        middle = float(shares @ mean)
        return Estimate(middle, middle - below, middle + above)


def _parts(prefix: str, result: Estimate) -> dict[str, float]:
    return {f"{prefix}/{part}": getattr(result, part) for part in PARTS}
