"""Starts the ranks of a run, on the loopback address."""

import os
import socket
import sys

from support import ROOT

LOOPBACK = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
LOOPBACK["PYTHONPATH"] = os.pathsep.join([str(ROOT / "tests"), *sys.path])


def torchrun(ranks=2):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    return [
        "-m",
        "torch.distributed.run",
        f"--nproc-per-node={ranks}",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
