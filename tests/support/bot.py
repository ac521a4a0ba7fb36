"""A bot that makes the first legal move: `bot.py [FAULT]`. It notes each request in `asked/PID`."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

fault = sys.argv[1] if sys.argv[1:] else ""
WRONG = {
    "nonsense": "hello there",
    "list": "[1]",
    "number": '{"move": 3}',
    "illegal": '{"move": "9S 9S 9S 9S 9S"}',
    "error": '{"error": "I give up"}',
    "endless": "x" * 2**21,
}
Path("asked").mkdir(exist_ok=True)
if fault == "stubborn":  # its child and itself outstay their input
    child = subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(60)"])
    Path(f"asked/{child.pid}").touch()
for count, line in enumerate(sys.stdin):
    with Path(f"asked/{os.getpid()}").open("a") as log:
        log.write(line)
    answer = json.dumps({"move": json.loads(line)["legal"][0]})
    if count == 2:
        print("my last words", file=sys.stderr, flush=True)
        answer = WRONG.get(fault, answer)
        if fault == "dies":
            sys.exit(3)
        time.sleep(60 * (fault == "hangs"))
    if fault == "untidy":
        print("." * 100_000, file=sys.stderr)
        answer = f"\r\n\ufeff{answer}\r"
    sys.stdout.buffer.write(f"{answer}\n".encode())
    sys.stdout.flush()
time.sleep(60 * (fault == "stubborn"))
