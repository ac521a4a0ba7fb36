"""Plays and draws once through every library that training and the arena leave untouched.

`check-install` runs this with a run's folder, in an environment that has the extras.
"""

import io
import json
import socket
import sys
import threading
import urllib.request
from pathlib import Path

import gymnasium
import pyspiel
from PIL import Image
from sb3_contrib import MaskablePPO

import paizhuo.envs.openspiel  # noqa: F401 (registers the game)
from paizhuo import agents, arena, envs
from paizhuo.app.common import loopback
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.app.table.web import routes, server
from paizhuo.arena import plots
from paizhuo.envs.adapters import CardEnv
from paizhuo.train.sb3 import CardVecEnv

for game in envs.GAMES:
    env, agent = CardEnv(game, history=True), agents.load("random", game)
    env.reset(seed=0)
    for _ in env.agent_iter():
        seen = env.last()[0]
        env.step(None if env.table.over else agent.act(seen["observation"], seen["action_mask"]))
    picture = env.table.picture()
    assert Image.open(io.BytesIO(picture.png())).width > 100 and "<svg" in picture.svg()
    assert env.table.view(0).text("zh") != env.table.view(0).text("en")

vector = gymnasium.make_vec("paizhuo/banzipao-v0", 2, opponent="best")
vector.step(vector.reset(seed=0)[1]["action_mask"].argmax(axis=1))
MaskablePPO("MlpPolicy", CardVecEnv("banzipao", 2), n_steps=4, batch_size=8).learn(8)
pyspiel.random_sim_test(pyspiel.load_game("paizhuo_gelin"), 1, serialize=True, verbose=False)

listener = socket.create_server((loopback.LOOPBACK, 0))
table = loopback.new_server(server.application(routes.for_play(Lobby(seed=0))))
threading.Thread(target=table.run, args=([listener],), daemon=True).start()
home = f"http://{loopback.LOOPBACK}:{listener.getsockname()[1]}"
browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
choice = {"game": "gelin", "rules": "house", "agent": "random", "seat": 0, "match": False}
sit_down = urllib.request.Request(f"{home}/api/sittings", json.dumps(choice).encode())
sit_down.add_header("Content-Type", "application/json")
assert b"<html" in browser.open(home, timeout=60).read()
assert json.load(browser.open(sit_down, timeout=600))["key"]

result = arena.tournament("banzipao", [sys.argv[1], "heuristic", "random"], 20)
result.save("results")
for figure in (plots.payoffs(result), plots.ratings(result), plots.learning_curves(sys.argv[1])):
    figure.savefig("plot.png")
    assert Path("plot.png").stat().st_size > 1000
