"""Games for the card table's tests: played up to a position, saved, and gone on with."""

import itertools
import secrets

from fastapi.testclient import TestClient

from paizhuo import agents, envs
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.app.table.review.hints import Adviser
from paizhuo.app.table.saved.games import GameDetails, GameWriter, saved_games
from paizhuo.app.table.web import routes, server

SEED = 5
HOME = "http://127.0.0.1:8000"


def new_client():
    """It calls a new server's application directly, with no socket."""
    return TestClient(server.application(routes.for_play(Lobby(seed=SEED))), HOME)


def advance(session, steps=1):
    """The heuristic makes the person's moves."""
    player = agents.load("heuristic", session.game.name)
    for _ in range(steps):
        session.play(player.move(session.live.table)) if session.is_my_turn else session.go_on()


def finish_deal(session):
    advance(session)
    while not session.frame.over:
        advance(session)


def resumed(*named):
    """The latest saved game, at a table that was started with these agents."""
    return Lobby(named=named).resume(saved_games()[0])


def played_until(table, is_reached=lambda _: False, agent="heuristic"):
    """The table, played on by an agent until it is as wanted or over."""
    player = agents.load(agent, table.game.name, table.rules, 0)
    while not table.over and not is_reached(table):
        table.play(player.move(table))
    return table


def before_the_end(table):
    """The heuristic's game, one move short of its end."""
    return list(envs.Table.replay(played_until(table).record()))[-2]


def saved(table, seat=None, agent="heuristic"):
    """The name of a saved game in this position. By default the person is to move."""
    record, seat = table.record(), table.seat if seat is None else seat
    ends = filter(None, (each.ended_returns() for each in envs.Table.replay(record)))
    details = GameDetails(
        game=table.game.name,
        rules=table.game.rulebook.describe(table.rules),
        agent=agent,
        seat=seat,
        match="deals" in record,
        seed=SEED,
        number=len(saved_games()),
        series=secrets.token_hex(8),
        returns=[each[seat] for each in ends],
        over=table.over,
    )
    writer = GameWriter(details.game)
    writer.save(record, details)
    return writer.name


def script_values(monkeypatch, worth, margin=0.01):
    """In place of playouts, each move is worth `worth(view, move)`, give or take the margin."""

    def evaluate(_, view, moves=None):
        values = {
            move: worth(view, move) for move in moves or itertools.islice(view.legal_moves(), 6)
        }
        top, *others = sorted(values, key=values.get, reverse=True)

        def described(move, gap):
            value, loss = values[move], values[top] - values[move]
            figures = value, value - margin, value + margin, loss, loss - gap, loss + gap
            return agents.MoveValue(move, *figures, 0.25)

        return [described(top, 0), *(described(move, margin) for move in others)]

    monkeypatch.setattr(Adviser, "_evaluate", evaluate)
