"""What `paizhuo serve` adds to a move of `best`, on its standard streams and over HTTP."""

import contextlib
import http.client
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

import psutil
import typer
from timing import print_table

from paizhuo import agents, envs
from paizhuo.agents.bots.protocol import request_for

CASES = [("shengji", "club"), ("shengji", "house"), ("banzipao", "house"), ("gelin", "house")]
Ask = Callable[[bytes], bytes]


@contextlib.contextmanager
def served(game: str, over_http: bool) -> Iterator[tuple[Ask, psutil.Process]]:
    command = [sys.executable, "-m", "paizhuo.app", "serve", game, "best", "--seed=0"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([*command, *["--http=0"] * over_http], **pipes) as server:

        def by_line(request: bytes) -> bytes:
            server.stdin.write(request + b"\n")
            server.stdin.flush()
            return server.stdout.readline()

        def by_post(request: bytes) -> bytes:
            connection.request("POST", "/move", request)
            return connection.getresponse().read()

        try:
            if over_http:
                address = re.search(r"//([\d.:]+)/", server.stdout.readline().decode())
                connection = http.client.HTTPConnection(address[1])
            yield by_post if over_http else by_line, server
        finally:
            server.kill()


def milliseconds(game: str, rules: str, over_http: bool, deals: int) -> tuple[float, float, float]:
    """A move's CPU time here and in the server, and how much longer the server's answer took."""
    agent, here, waited, moves = agents.load("best", game, rules, seed=0), 0.0, 0.0, 0
    with served(game, over_http) as (ask, server):
        for number in range(deals + 1):
            if number == 1:  # the first deal loads the kernels
                here, waited, moves, there = 0.0, 0.0, 0, sum(server.cpu_times()[:2])
            table = envs.Table(game, 0, rules=rules, stream="benchmark", number=number)
            while not table.over:
                request = json.dumps(request_for(view := table.view())).encode()
                began, cpu = time.perf_counter(), time.process_time()
                move = agent.move(view)
                here, between = here + time.process_time() - cpu, time.perf_counter()
                answer = ask(request)
                waited += time.perf_counter() - between - (between - began)
                assert json.loads(answer) == {"move": move}, answer
                table.play(move)
                moves += 1
        there = sum(server.cpu_times()[:2]) - there
    return 1000 * here / moves, 1000 * (there - here) / moves, 1000 * waited / moves


def main(deals: int = 10) -> None:
    """Milliseconds a move, over whole deals. Each answer must be the move that is made here."""
    rows = []
    for game, rules in CASES:
        for way in ("streams", "HTTP"):
            figures = milliseconds(game, rules, way == "HTTP", deals)
            rows.append((f"{game} `{rules}`", way, *(f"{each:.1f}" for each in figures)))
    print_table(("Game", "Over", "CPU in the process", "CPU added", "Wall time added"), *rows)


if __name__ == "__main__":
    typer.run(main)
