"""What each legal action would do, as a network is told it. Points are in twentieths."""

import numpy as np

from ...envs.gelin.observe.history import KIND_OF_ACTION, VERBS
from ...envs.gelin.rules.lines import (
    CARDS,
    FACES,
    HIDDEN_COLOUR,
    LINES,
    LINES_USED,
    NO_CARD,
    NUMBERS,
    Line,
    as_assassin,
    colour_of,
    number_of,
    rank_of,
    value_of,
)
from ...envs.gelin.rules.moves import TRIANGLE, line_and_card
from ...envs.gelin.rules.state import BOOST, CHECK, DECLINE, HIDE, KING, NO_LINE, STAB, SUPPORT
from ...envs.kernels.arrays import scratch
from ...envs.kernels.bits import first_set, has
from ...envs.kernels.compiling import kernel
from ...envs.kernels.layout import Field, Layout
from ...envs.kernels.row import Row, Rows
from .analysis.appraisal import (
    Appraisal,
    appraise,
    best_formations,
    best_other_use,
    formation_duels,
    reserve_gains,
)
from .analysis.card_plan import plan_losses
from .analysis.outlook import Outlook, read_outlook, their_ranks
from .analysis.rival_choices import GUESSES, Guesses, guess, worth_against, worth_under
from .analysis.situation import (
    NO_BELIEFS,
    OWN,
    RANKS,
    THEIRS,
    KnownCards,
    seen_line,
    with_assassin,
    with_pile,
)

VERSION = 2
POINT = 20
FEWEST_CORNERS, MOST_CORNERS = 3, 17

FEATURES = Layout(
    Field("kind", (len(VERBS),), "hide, stab, support, king, boost, decline, check, raise"),
    Field("gain", (), "the expected points that it adds", POINT, -127),
    Field("other_use", (), "the best gain among the card's other uses", POINT),
    Field("duel", (), "the expected points of its duel afterwards", 2 * POINT, -127),
    Field("formation", (), "for `hide`, the triangle's best sum less the best card's", POINT, -127),
    Field("outlook", (), "the expected points of all the unsettled duels, in fifths", POINT, -127),
    Field("kill", (), "the chance of a kill on its line, or of a `king` succeeding, in %", 50),
    Field("can_kill", (), "that chance is not zero"),
    Field("number", (NUMBERS,), "its card's number"),
    Field("promoted", (), "the card is promoted"),
    Field("adds", (), "it stabs in the hidden card's colour"),
    Field("green", (), "the line is a Green; for a stab, if it hides the same number"),
    Field("digit", (), "that Green's rank, from 1 to 10", 10),
    Field("rus", (), "it is a Green Rus"),
    Field("stabbed", (2,), "the own and the opponent's line in its duel has an assassin"),
    Field("supported", (2,), "a support"),
    Field("boosted", (2,), "a boost"),
    Field("facing_raise", (), "the opponent has raised on that duel"),
    Field("killed", (), "the chance that the own stab in that duel has killed, in %", 50),
    Field("corners", (2, MOST_CORNERS - FEWEST_CORNERS + 1), "their sum, on each of those lines"),
    Field("under", (GUESSES,), "the duel's points under each likely assassin", 2 * POINT, -127),
    Field("against", (GUESSES,), "its points against each likely hidden card", 2 * POINT, -127),
    Field("kills", (GUESSES,), "the own assassin has that card's number"),
    Field("as_assassin", (), "for `hide`, the best gain that the card could make by a stab", POINT),
    Field("plan_loss", (), "what the best use of the whole hand loses by it", POINT, -127),
)


@kernel
def describe(o: Row, actions: np.ndarray, features: np.ndarray) -> None:
    describe_under(o, NO_BELIEFS, actions, features)


@kernel
def describe_under(o: Row, beliefs: Rows, actions: np.ndarray, features: np.ndarray) -> None:
    """As `describe`, with these beliefs about the face-down cards."""
    chances = scratch(RANKS, np.float32)
    outlook = read_outlook(o, beliefs, chances)
    gains, prospect = np.empty(len(actions)), 5 * outlook.standing.sum()
    guesses = guess(o, outlook, own_lines(o, actions), their_lines(o, actions))
    for choice in range(len(actions)):
        f, appraisal = features[choice], appraise(o, outlook, actions[choice], chances)
        gains[choice] = appraisal.gain
        f.gain, f.duel = POINT * appraisal.gain, POINT * appraisal.duel
        f.kill, f.can_kill = 100 * appraisal.kill, appraisal.kill > 0
        f.outlook = prospect
        describe_move(o, outlook.cards, actions[choice], appraisal, f)
        describe_guesses(o, outlook, guesses, actions[choice], f)
    others = best_other_use(actions, gains)
    for choice in range(len(actions)):
        features[choice].other_use = POINT * others[choice]
    if actions[-1] < STAB:
        describe_formation(o, outlook, actions, chances, features)
    elif actions[0] < BOOST:
        reserves = reserve_gains(o, outlook, chances)
        describe_plans(outlook.cards.hand, actions, gains, reserves, features)
    elif actions[0] >= CHECK:
        facing = FACES[first_set(o.line)]
        killed = their_ranks(o, outlook.cards, facing, seen_line(o, THEIRS, facing), chances)
        for choice in range(len(actions)):
            features[choice].killed = 100 * killed


@kernel
def describe_plans(
    hand: int, actions: np.ndarray, gains: np.ndarray, reserves: np.ndarray, features: np.ndarray
) -> None:
    losses = np.empty(len(actions))
    plan_losses(hand, actions, gains, reserves, losses)
    for choice in range(len(actions)):
        features[choice].plan_loss = min(POINT * losses[choice], 127)


@kernel
def describe_formation(
    o: Row, outlook: Outlook, actions: np.ndarray, chances: np.ndarray, features: np.ndarray
) -> None:
    duels = formation_duels(o, outlook, chances)
    worth = best_formations(o, outlook, duels)
    for choice, action in enumerate(actions):
        stab = best_stab(o, outlook, action, chances)
        features[choice].as_assassin = POINT * stab
        for later in range(TRIANGLE - first_set(o.line) % TRIANGLE):
            duels[later, action - HIDE] -= stab  # a hidden card is lost to the hand
    plans = best_formations(o, outlook, duels)
    best, best_plan = worth[actions].max(), plans[actions].max()
    for choice, action in enumerate(actions):
        features[choice].formation = max(POINT * (worth[action] - best), -127)
        features[choice].plan_loss = min(POINT * (best_plan - plans[action]), 127)


@kernel
def describe_move(o: Row, cards: KnownCards, action: int, appraisal: Appraisal, f: Row) -> None:
    f.kind[KIND_OF_ACTION[action] - 1] = 1
    line, card = line_and_card(action)
    if card != NO_CARD:
        f.number[number_of(card) - 1], f.promoted = 1, has(cards.promoted, card)
    if KING <= action < BOOST or action == DECLINE:
        return
    rank = appraisal.rank
    if STAB <= action < SUPPORT:
        f.adds = colour_of(card) == HIDDEN_COLOUR[line]
        hidden = value_of(card, cards.promoted, cards.ten)
        rank = rank_of(with_pile(seen_line(o, THEIRS, line), hidden, 0, 0), cards.ten)
        line = FACES[line]
    elif action < STAB or action >= CHECK:
        line = first_set(o.line)
        if action >= CHECK:
            rank = rank_of(seen_line(o, OWN, line), cards.ten)
    f.green, f.digit, f.rus = rank >= cards.ten, max(rank - cards.ten, 0), rank == 2 * cards.ten
    for side in (OWN, THEIRS):
        own = line if side == OWN else FACES[line]
        f.stabbed[side], f.supported[side] = o.stabbed[side, own], o.supported[side, own]
        f.boosted[side] = o.boost[side, own] > 0
        f.corners[side, o.corners[side, own] - FEWEST_CORNERS] = 1
    f.facing_raise = o.raised[THEIRS, FACES[line]]


@kernel
def own_line_of(o: Row, action: int) -> int:
    """The own line that an action adds to or bets on, or `NO_LINE`."""
    if action < STAB or action >= CHECK:
        return first_set(o.line)
    return line_and_card(action)[0] if action >= SUPPORT else NO_LINE


@kernel
def own_lines(o: Row, actions: np.ndarray) -> int:
    lines = 0
    for action in actions:
        if own_line_of(o, action) != NO_LINE:
            lines |= 1 << own_line_of(o, action)
    return lines


@kernel
def their_lines(o: Row, actions: np.ndarray) -> int:
    """The opponent's lines that the actions stab or bet against."""
    lines = 0
    for action in actions:
        if STAB <= action < SUPPORT:
            lines |= 1 << line_and_card(action)[0]
        elif action >= CHECK:
            lines |= 1 << FACES[first_set(o.line)]
    return lines


@kernel
def best_stab(o: Row, outlook: Outlook, hide: int, chances: np.ndarray) -> float:
    best = 0.0
    for line in range(LINES):
        if has(LINES_USED[o.mini], line):
            best = max(best, appraise(o, outlook, STAB + CARDS * line + hide - HIDE, chances).gain)
    return best


@kernel
def describe_guesses(o: Row, outlook: Outlook, guesses: Guesses, action: int, f: Row) -> None:
    (line, card), cards, own_line = line_and_card(action), outlook.cards, own_line_of(o, action)
    if STAB <= action < SUPPORT:
        assassin = as_assassin(card, cards.promoted, cards.ten, line)
        theirs = with_assassin(seen_line(o, THEIRS, line), assassin)
        describe_against(o, outlook, guesses, line, theirs, f)
    elif action >= CHECK:
        facing = FACES[own_line]
        describe_against(o, outlook, guesses, facing, seen_line(o, THEIRS, facing), f)
    if own_line != NO_LINE and (action < STAB or o.stabbed[OWN, own_line]):
        own, value = seen_line(o, OWN, own_line), value_of(card, cards.promoted, cards.ten)
        hidden, support = (value, 0) if action < STAB else (own.hidden, own.support + value)
        own = with_pile(own, hidden, support, own.boost + o.to_boost)
        for index in range(GUESSES):
            if guesses.threats[own_line, index] != NO_CARD:
                threat = guesses.threats[own_line, index]
                f.under[index] = POINT * worth_under(outlook, own_line, own, threat)


@kernel
def describe_against(
    o: Row, outlook: Outlook, guesses: Guesses, line: int, theirs: Line, f: Row
) -> None:
    for index in range(GUESSES):
        hidden = guesses.favourites[line, index]
        if hidden != NO_CARD:
            f.against[index] = POINT * worth_against(o, outlook, line, theirs, hidden)
            f.kills[index] = abs(theirs.assassin) == number_of(hidden)
