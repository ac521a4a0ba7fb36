"""Measures the agent during training, on deals kept apart from training and from benchmarks."""

from .. import agents, arena
from ..agents import Agent
from .config import Config

PARTS = ("mean", "low", "high")


class Evaluator:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.columns = [
            f"vs_{name}/{part}" for name in config.evaluation.opponents for part in PARTS
        ]
        for name in config.evaluation.opponents:
            # Two deals now find a bad name, and compile the opponent before the clock starts.
            self._compare(name, name, deals=2)
        if config.evaluation.exploitability:
            self.columns.append("exploitability")
            arena.exploit(config.game, "random", config.rules)  # walks the tree, once

    def __call__(self, agent: Agent) -> dict[str, float]:
        figures = {}
        for name in self.config.evaluation.opponents:
            result = self._compare(agent, name, self.config.evaluation.deals)
            figures |= {f"vs_{name}/{part}": getattr(result, part) for part in PARTS}
        if self.config.evaluation.exploitability:
            exact = arena.exploit(self.config.game, agent, self.config.rules)
            figures["exploitability"] = exact.exploitability
        return figures

    def _compare(self, agent: agents.AgentSpec, opponent: str, deals: int) -> arena.Comparison:
        game, rules = self.config.game, self.config.rules
        return arena.compare(
            game, agent, opponent, deals, 0, rules, stream="tuning", both_ways=False
        )
