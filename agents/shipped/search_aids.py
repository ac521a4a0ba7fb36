"""Reads the folder `search`: what the shipped networks are given in order to look ahead."""

import tomllib

import safetensors.torch
import torch

from ...envs import Game
from .. import shipped
from ..neural.agent import SearchAids
from ..neural.card_beliefs import CardBeliefs
from ..neural.search_heads import SearchSettings
from ..weights.files import load_networks

FOLDER = shipped.FOLDER / "search"


def search_aids(game: Game) -> SearchAids | None:
    if not (file := FOLDER / f"{game.name}.toml").exists():
        return None
    settings = SearchSettings(**tomllib.loads(file.read_text("utf-8")))
    with torch.random.fork_rng(devices=[]):
        beliefs = CardBeliefs(game, settings.width).eval()
    beliefs.load_state_dict(
        safetensors.torch.load_file(FOLDER / f"{game.name}-beliefs.safetensors")
    )
    if not (playouts := FOLDER / f"{game.name}-playouts.safetensors").exists():
        return SearchAids(settings, beliefs, None)
    ((player, _),) = load_networks(playouts, game, None, "the playouts")
    player.trained_rules = None
    return SearchAids(settings, beliefs, player)
