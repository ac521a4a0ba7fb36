"""Reads from an earlier release's checkpoint what today's would have noted."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import safetensors

from ...envs.system.files import parse_toml
from ..weights.run_folder import RunFiles, metadata_of


def checkpoint_notes(run: RunFiles) -> dict[str, str]:
    """Its metadata, with `snapshots` and `sources`, which came after 0.4.0."""
    notes = metadata_of(run.checkpoint)
    if "snapshots" not in notes:  # before 0.4.0 there was no config here, and no snapshot
        config = parse_toml(notes.get("config", ""))
        notes["snapshots"] = str(config.get("snapshots", {}).get("keep", 0))
    if "sources" not in notes:
        notes["sources"] = json.dumps(_imitated(run))
    return notes


def _imitated(run: RunFiles) -> dict[str, str]:
    """Of all that a run reads, 0.4.0 kept the digest only of what it imitates, as a tensor."""
    imitate = run.settings().get("imitate", {})
    if not (name := imitate.get("teacher") or imitate.get("records")):
        return {}
    with safetensors.safe_open(run.checkpoint, "np") as file:
        digest = bytes(file.get_tensor("training.source").tolist()).hex()
    return {} if digest == hashlib.sha256(b"").hexdigest() else {str(name): digest}


def settings_shown_by(training: Mapping[str, Any]) -> dict[str, Any]:
    """Before 0.4.0 a checkpoint did not hold its config, but its tensors show this much of it."""
    settings: dict[str, Any] = {}
    if "games.numbers" in training:
        settings["games"] = training["games.numbers"].shape[-1]
    if moments := [name for name in training if name.startswith("optimiser.")]:
        has_axes = any(name.endswith(".row_axes") for name in moments)
        settings["optimiser"] = "soap" if has_axes else "adam"
    return settings
