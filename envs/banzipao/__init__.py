"""Zunyi Banzipao (遵义板子炮): a climbing game whose teams change with every deal."""

from ..core.game import Game
from ..core.history import History, Retracing
from ..kernels.loops import Kernels
from .observe import hidden, history, observation, resample, retrace, statistics
from .position import record
from .rules import moves, options, scoring, state
from .text import briefing, facts, narration, notation, refusals, scene, table_help, typed_moves

GAME = Game(
    name="banzipao",
    version=0,
    seats=state.SEATS,
    lineups=[(seat,) for seat in range(state.SEATS)],
    phases=state.PHASES,
    actions=state.ACTIONS,
    max_steps=state.MAX_STEPS,
    returns=scoring.RETURNS,
    rulebook=options.RULEBOOK,
    row=state.ROW,
    observation=observation.OBSERVATION,
    hidden=hidden.HIDDEN,
    kernels=Kernels(
        shuffle=moves.shuffle,
        start=moves.start,
        list_legal=moves.list_legal,
        apply=moves.apply,
        observe=observation.observe,
        reveal=hidden.reveal,
        resample=resample.resample,
    ),
    history=History(
        *history.FIELDS,
        version=0,
        longest=history.LONGEST,
        note=history.note,
        recall=history.recall,
        moves=notation.write_history,
        retracing=Retracing(retrace.deal_again, retrace.mark_next),
    ),
    positions=record,
    notation=notation,
    explain=refusals.explain,
    narrate=narration.narrate,
    scene=scene.scene,
    say_move=typed_moves.say_move,
    briefing=briefing,
    table_help=table_help,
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
