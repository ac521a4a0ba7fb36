"""Brings the label of a weights file from an earlier release up to today's format."""

import json
from collections.abc import Mapping
from typing import Any

from torch import Tensor

from .classes import KINDS, SOURCES

_TRUNK = {"width": 128, "blocks": 1}
_FEATURED = _TRUNK | {"option_width": 48, "option_blocks": 0}
_DEFAULTS_OF_FORMAT_1 = {"options": _FEATURED, "summary": _FEATURED, "plain": _TRUNK, "table": {}}


def migrated_label(metadata: Mapping[str, str], tensors: Mapping[str, Tensor]) -> dict[str, str]:
    """The file's metadata as this release would write it. Its `format` stays."""
    if metadata.get("format") == "1":
        return _from_format_1(metadata, tensors)
    network, source = json.loads(metadata["network"]), metadata["source"]
    if network.get("kind") in KINDS:
        network["kind"] = KINDS[network["kind"]]
    return {**metadata, "network": json.dumps(network), "source": SOURCES.get(source, source)}


def _from_format_1(metadata: Mapping[str, str], tensors: Mapping[str, Tensor]) -> dict[str, str]:
    """Those weights are of a built-in model, and read neither rules nor a history."""
    network = json.loads(metadata["network"])
    kind = network.get("kind", "options")
    settings = {name: network.get(name, size) for name, size in _DEFAULTS_OF_FORMAT_1[kind].items()}
    interface = {
        "rule_inputs": [],
        "history_version": None,
        "features": tensors["described.scale"].numel() if "described.scale" in tensors else 0,
        "embedding": settings.get("width"),
    }
    parts: dict[str, Any] = {
        "network": {"kind": kind, "cutoff": network.get("cutoff", 0.0), "settings": settings},
        "heads": network.get("guide"),
        "interface": interface,
        "rule_sets": [json.loads(metadata["rules"])],
    }
    return {**metadata, "source": ""} | {name: json.dumps(part) for name, part in parts.items()}
