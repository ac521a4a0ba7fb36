"""Zunyi Banzipao (遵义板子炮): a climbing game whose teams change with every deal."""

from ..core.game import Game
from ..kernels.loops import Kernels
from .observe import history, observation, resample, statistics
from .position import record
from .rules import moves, scoring, state
from .text import briefing, facts, narration, notation, refusals, scene, words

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
    observation=observation.OBSERVATION,
    hidden=observation.HIDDEN,
    kernels=Kernels(
        shuffle=moves.shuffle,
        start=moves.start,
        list_legal=moves.list_legal,
        apply=moves.apply,
        observe=observation.observe,
        reveal=observation.reveal,
        resample=resample.resample,
    ),
    history=history.HISTORY,
    positions=record,
    notation=notation,
    explain=refusals.explain,
    render=narration.render,
    narrate=narration.narrate,
    scene=scene.scene,
    say_move=words.say_move,
    briefing=briefing,
    gist=notation.gist,
    facts=facts.facts,
    statistics=statistics.statistics,
    roles=statistics.roles,
    skills={
        "team choice": ["solo", "counter", "call"],
        "solo": ["solo"],
        "counter": ["counter"],
        "call": ["call"],
    },
)
