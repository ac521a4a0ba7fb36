"""Green Poker (格林扑克): a two-player game of hidden lines, assassins and bets."""

from ..core.game import Game
from ..kernels.loops import Kernels
from .observe import history, observation, resample, statistics
from .position import record
from .rules import chance, moves, showdown, state
from .text import briefing, facts, narration, notation, refusals, scene, words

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
    returns=(-moves.LARGEST_RETURN, moves.LARGEST_RETURN),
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
        settle_match=showdown.settle_match,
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
    facts=facts.facts,
    statistics=statistics.statistics,
    roles=statistics.roles,
    skills={"hiding": ["hide"], "assassination": ["assassinate", "boost"], "betting": ["bet"]},
    chance=chance,
)
