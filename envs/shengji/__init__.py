"""Shengji (升级): a partnership trick-taking game with bidding, a kitty and tractors."""

from ..core.game import Game, Skill
from ..core.history import History, Retracing
from ..kernels.loops import Kernels
from .observe import from_mover, hidden, history, observation, resample, retrace, statistics
from .position import record
from .rules import dealing, masks, moves, options, scoring, state
from .text import briefing, facts, narration, notation, refusals, scene, table_help, typed_moves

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
    rulebook=options.RULEBOOK,
    row=state.ROW,
    observation=observation.OBSERVATION,
    hidden=hidden.HIDDEN,
    hidden_from_mover=from_mover.hidden_from_mover,
    kernels=Kernels(
        shuffle=dealing.shuffle,
        start=moves.start,
        list_legal=masks.list_legal,
        apply=moves.apply,
        observe=observation.observe,
        reveal=hidden.reveal,
        resample=resample.resample,
        settle_match=scoring.settle_match,
    ),
    notation=notation,
    explain=refusals.explain,
    narrate=narration.narrate,
    scene=scene.scene,
    say_move=typed_moves.say_move,
    briefing=briefing,
    table_help=table_help,
    history=History(
        *history.FIELDS,
        version=0,
        longest=history.LONGEST,
        unlogged=history.UNLOGGED,
        note=history.note,
        recall=history.recall,
        moves=notation.write_history,
        retracing=Retracing(retrace.deal_again, retrace.mark_next),
    ),
    put_back=notation.put_back,
    positions=record,
    facts=facts.facts,
    statistics=statistics.statistics,
    roles=statistics.roles,
    void=statistics.void,
    skills={
        "bidding": ["bid"],
        "bid timing": Skill(["bid"], option="live_bids", when=observation.has_cards_to_come),
        "burying": ["bury"],
    },
)
