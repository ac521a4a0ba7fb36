"""Every game as a PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ..core.engine import Engine
from ..core.table import Table
from ..errors import IllegalMove, InputError, unknown
from ..options import Rules
from .common import RENDER_MODES, checked_render_mode, show
from .observations import Observer, box


class CardEnv(AECEnv[str, dict[str, np.ndarray], Any]):
    """A game as a PettingZoo AEC environment, in which you play every seat.

    `pettingzoo.make("aec", "paizhuo/GAME-v0")` makes one. `rules`, `match`, `max_deals` and
    `stream` are as for a `Table`. `history` and `rule_inputs` add those to each observation.
    `reset(seed=s)` deals episode 0 of that seed, and each plain `reset()` the next one.

    >>> env = CardEnv("gelin")
    >>> env.reset(seed=0)
    >>> observation, reward, terminated, truncated, info = env.last()
    >>> env.step(observation["action_mask"].argmax())
    >>> len(env.table.record()["moves"])
    1
    """

    def __init__(
        self,
        game: str,
        rules: Rules = None,
        match: bool = False,
        max_deals: int | None = None,
        render_mode: str | None = None,
        stream: str = "training",
        history: bool = False,
        rule_inputs: bool = False,
    ) -> None:
        super().__init__()
        self._engine = Engine(game, rules, match, max_deals, None, stream)
        self._number = 0
        self._table: Table | None = None
        self.game = self._engine.game
        self._observer = Observer(self.game, np.int8, history, rule_inputs)
        self.render_mode = checked_render_mode(render_mode)
        self.metadata = {
            "name": f"{game}_v{self.game.version}",
            "render_modes": RENDER_MODES,
            "render_fps": 1,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self.game.seats)]
        self.action_spaces = {
            agent: spaces.Discrete(self.game.actions) for agent in self.possible_agents
        }
        self.observation_spaces: dict[str, Any] = {
            agent: spaces.Dict(
                **self._observer.spaces(),
                action_mask=spaces.Box(0, 1, (self.game.actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.state_space = box([self.game.observation, self.game.hidden], np.int8)

    @property
    def table(self) -> Table:
        """The game in progress, for its record and for agents that take a table."""
        if self._table is None:
            raise InputError("call reset() first")
        return self._table

    def observation_space(self, agent: str) -> spaces.Space:
        """A dict of int8 boxes, the same for every agent."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        """`Discrete(game.actions)`, the same for every agent."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict | None = None) -> None:
        """Deal again, or play `options["deal"]`. PettingZoo requires other keys to be ignored."""
        engine = self._engine if seed is None else self._engine.reseeded(seed)
        number = self._number if seed is None else 0
        self._table = Table.on(engine, number, (options or {}).get("deal"))
        self._engine, self._number = engine, number + 1
        self.agents = list(self.possible_agents)
        self.agent_selection = self.possible_agents[self._table.seat]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        """Make the selected agent's action; once the game is over, None for each agent."""
        table = self.table
        if table.over:
            if action is not None or not self.agents:
                raise IllegalMove("the game is over: step(None) once for each agent, then reset()")
            self._was_dead_step(action)
            return
        if self.render_mode != "human":
            table.advance(action)
        elif table.step(action) is not None:
            self.render()
        self.agent_selection = self.possible_agents[table.seat]
        if table.over:
            self.rewards = dict(zip(self.agents, table.returns, strict=True))
            self._accumulate_rewards()
            self.terminations = dict.fromkeys(self.agents, not table.truncated)
            self.truncations = dict.fromkeys(self.agents, table.truncated)

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        """An agent's observation, with a mask that is all zeros unless it is to move."""
        if agent not in self.possible_agents:
            raise InputError(unknown("agent", agent, self.possible_agents))
        seat, table = self.possible_agents.index(agent), self.table
        if seat == table.seat:
            observation, mask = table.look()
        else:  # no mask, which would give away the mover's cards
            observation, mask = table.observe(seat), np.zeros(self.game.actions, np.bool_)
        return self._observer.at_table(table, seat, observation) | {
            "action_mask": mask.view(np.int8)
        }

    def state(self) -> np.ndarray:
        """The privileged state, as `Table.state` gives it."""
        return self.table.state()

    def render(self) -> str | np.ndarray | None:
        """The table as the agent to move sees it, and with all cards up once it is over."""
        return show(self.table, self.table.seat, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""
