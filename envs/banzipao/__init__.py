"""Zunyi Banzipao (遵义板子炮): a climbing game whose teams change with every deal."""

from ..game import Game
from ..kernels.loops import Kernels
from . import (
    encoding,
    history,
    notation,
    position,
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
    name="banzipao",
    version=0,
    seats=state.SEATS,
    lineups=[(seat,) for seat in range(state.SEATS)],
    phases=state.PHASES,
    actions=state.ACTIONS,
    max_steps=state.MAX_STEPS,
    returns=scoring.RETURNS,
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
    ),
    history=history.HISTORY,
    positions=position,
    notation=notation,
    explain=refusals.explain,
    render=rendering.render,
    narrate=rendering.narrate,
    scene=scene.scene,
    statistics=statistics.statistics,
    roles=statistics.roles,
    skills={
        "team choice": ["solo", "counter", "call"],
        "solo": ["solo"],
        "counter": ["counter"],
        "call": ["call"],
    },
)
