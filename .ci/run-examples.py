"""Runs the examples of some pages of the docs as they are printed, each page in a new folder.

python .ci/run-examples.py PAGE[#HEADING]...

`check-install` runs this with the Python of an installed wheel. A block that the page says to save
"as `NAME`:" is saved, other Python is run, and so is each `python` or `paizhuo` command that has no
placeholder. `paizhuo train` gets Ctrl-C after its first update.
"""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

BLOCK = re.compile(r"(?:as\s+`([\w.]+)`:\s+)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PROGRAMS = {"python": sys.executable, "paizhuo": str(Path(sys.executable).with_name("paizhuo"))}
PLACEHOLDER = re.compile(r"(?<= )[A-Z]+(?= |\.|$)")
INTERRUPTED = 130
PATIENCE = 1200
"""Seconds, for one example. The first of each game compiles it."""


def run_page(page: Path, heading: str, folder: Path) -> None:
    for module in page.parent.glob("kuhn*.py"):  # the guide's fourth game
        shutil.copy(module, folder)
    count, part = 0, page.read_text(encoding="utf-8")
    if heading:
        part = part.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    for name, language, text in BLOCK.findall(part):
        if name:
            (folder / name).write_text(text, encoding="utf-8")
            continue
        if language == "python":
            (folder / "example.py").write_text(text, encoding="utf-8")
            text = "python example.py"
        for words in commands(text) if language in ("", "python") else ():
            print(f"{page.name}: {shlex.join(words)}", flush=True)
            special = {("paizhuo", "train"): begin_training, ("paizhuo", "notebooks"): open_jupyter}
            special.get((words[0], words[1]), finish)([PROGRAMS[words[0]], *words[1:]], folder)
            count += 1
    assert count, f"{page} has no example"


def commands(text: str) -> list[list[str]]:
    """Without their optional parts, such as `[--json]`."""
    lines = [re.sub(r" \[--[^]]*\]", "", line) for line in text.replace("\\\n", " ").splitlines()]
    ours = [line for line in lines if line.partition(" ")[0] in PROGRAMS]
    return [shlex.split(line, comments=True) for line in ours if not PLACEHOLDER.search(line)]


def finish(command: list[str], folder: Path) -> None:
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE)


def begin_training(command: list[str], folder: Path) -> None:
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr or ():
            print(line, end="", file=sys.stderr)
            if "Ctrl-C saves and stops" in line:
                process.send_signal(signal.SIGINT)
    assert process.returncode in (0, INTERRUPTED), command


def open_jupyter(command: list[str], folder: Path) -> None:
    """On the loopback address, with no browser and none of this machine's Jupyter settings."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = {"ip": "127.0.0.1", "port": port, "port_retries": 0, "allow_root": True}
    settings = {"ServerApp": server, "LabApp": {"open_browser": False}}
    (home := folder / "jupyter").mkdir()
    (home / "jupyter_server_config.json").write_text(json.dumps(settings))
    (home / "jupyter_lab_config.json").write_text(json.dumps(settings))
    places = {f"JUPYTER_{each}_DIR": str(home) for each in ("CONFIG", "DATA", "RUNTIME")}
    token, deadline = os.urandom(16).hex(), time.monotonic() + PATIENCE
    environment = os.environ | places | {"JUPYTER_TOKEN": token}
    client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    client.addheaders = [("Authorization", f"token {token}")]
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            while not any(home.glob("jpserver-*.json")) or not is_listening(port):
                assert process.poll() is None and time.monotonic() < deadline, command
                time.sleep(0.5)
            assert b"JupyterLab" in client.open(f"http://127.0.0.1:{port}/lab").read()
            listed = json.load(client.open(f"http://127.0.0.1:{port}/api/contents"))["content"]
            assert [each["type"] for each in listed] == ["notebook"] * 5, listed
        finally:
            process.terminate()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


for argument in sys.argv[1:]:
    file, _, section = argument.partition("#")
    with tempfile.TemporaryDirectory() as temporary:
        run_page(Path(file), section, Path(temporary))
