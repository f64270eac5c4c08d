# SPDX-License-Identifier: GPL-2.0
"""What the tests on the host share."""

import json
import os
import subprocess
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[3]
BUILT = Path(os.environ["BUILT"])
JSON_RECORDINGS = sorted(path for path in (PROJECT / "selftests/command/recordings").iterdir() if path.suffix != ".sb")
V1 = PROJECT / "selftests/command/recordings/version-1.jsonl"
REPORTS = "summary locks contention latency top timeline flame metrics record".split()
HEADER = {"type": "header", "version": 1}


class Skip(Exception):
    """Its text is the reason."""


def tool(*words, **options):
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE,
                          text=True, **options).stdout


def run(*words, data=None, status=0):
    if isinstance(data, list):
        data = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in data).encode()
    done = subprocess.run(["sysbeauty", *(["-i", "-"] if data is not None else []), *map(str, words)],
                          input=data, capture_output=True, check=False)
    assert done.returncode == status, (words, done.returncode, done.stderr[-3000:])
    return done.stdout.decode(), done.stderr.decode()


def objects(text):
    return [json.loads(line) for line in text.splitlines()]


def call(name, start, duration, tid=2, **more):
    return {"type": "call", "state": "done", "ts_ns": start, "wall_us": 0, "dur_ns": duration,
            "cpu": 0, "pid": 1, "tid": tid, "comm": f"t{tid}", "name": name, "args": {},
            "raw": None, "ret": 0, "result": "0", "error": None, "notes": [], **more}


def named(*functions):
    return [{"path": "/app", "address": "0x1", "function": name} for name in functions]


def futex(op, start, end, tid, **more):
    return call("futex", start, end - start, tid, args={"uaddr": "0x1000"},
                raw=["0x1000", hex(op), "0x2"], frames=named("pthread_mutex_lock", f"f{tid}"), **more)
