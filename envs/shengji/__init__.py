"""Shengji (升级): a partnership trick-taking game with bidding, a kitty and tractors."""

from ..game import Game
from ..kernels.loops import Kernels
from . import (
    encoding,
    masks,
    notation,
    privileged,
    refusals,
    rendering,
    resampling,
    rules,
    scene,
    scoring,
    state,
    statistics,
)

GAME = Game(
    name="shengji",
    version=0,
    seats=state.SEATS,
    lineups=[(0, 2), (1, 3)],
    phases=state.PHASES,
    actions=state.ACTIONS,
    max_steps=state.MAX_STEPS,
    max_deals=200,
    returns=(-scoring.LARGEST_RETURN, scoring.LARGEST_RETURN),
    rulebook=state.RULEBOOK,
    row=state.ROW,
    observation=encoding.OBSERVATION,
    hidden=privileged.HIDDEN,
    kernels=Kernels(
        shuffle=rules.shuffle,
        start=rules.start,
        list_legal=masks.list_legal,
        apply=rules.apply,
        observe=encoding.observe,
        reveal=privileged.reveal,
        resample=resampling.resample,
        settle_match=scoring.settle_match,
    ),
    notation=notation,
    explain=refusals.explain,
    render=rendering.render,
    narrate=rendering.narrate,
    scene=scene.scene,
    statistics=statistics.statistics,
    roles=statistics.roles,
    void=statistics.void,
    skills={"bidding": ["bid"], "burying": ["bury"]},
)
