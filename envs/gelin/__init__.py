"""Green Poker (格林扑克): a two-player game of hidden lines, assassins and bets."""

from ..game import Game
from ..kernels.loops import Kernels
from . import (
    chance,
    encoding,
    notation,
    refusals,
    rendering,
    resampling,
    rules,
    scene,
    showdown,
    state,
    statistics,
)

GAME = Game(
    name="gelin",
    version=0,
    seats=state.SEATS,
    lineups=[(0,), (1,)],
    phases=state.PHASES,
    actions=state.ACTIONS,
    max_steps=state.MAX_STEPS,
    max_deals=100,
    mixed_strategy=True,
    returns=(-rules.LARGEST_RETURN, rules.LARGEST_RETURN),
    rulebook=state.RULEBOOK,
    row=state.ROW,
    observation=encoding.OBSERVATION,
    hidden=encoding.HIDDEN,
    kernels=Kernels(
        shuffle=rules.shuffle,
        start=rules.start,
        list_legal=rules.list_legal,
        apply=rules.apply,
        observe=encoding.observe,
        reveal=encoding.reveal,
        resample=resampling.resample,
        settle_match=showdown.settle_match,
    ),
    notation=notation,
    explain=refusals.explain,
    render=rendering.render,
    narrate=rendering.narrate,
    scene=scene.scene,
    statistics=statistics.statistics,
    roles=statistics.roles,
    skills={"hiding": ["hide"], "assassination": ["assassinate", "boost"], "betting": ["bet"]},
    chance=chance,
)
