# SPDX-License-Identifier: GPL-2.0
"""format=json, as Python's parser reads it. json_test.sh runs this."""

import ctypes
import errno
import json
import os
import re
import signal
import subprocess
import time

FILES, PARAMETERS, BUILT = (os.environ[name] for name in ("FILES", "PARAMETERS", "BUILT"))


def put(**settings):
    for name, value in settings.items():
        with open(f"{PARAMETERS}/{name}", "w") as parameter:
            parameter.write(f"{value}\n")


def read(name, form):
    put(format=form)
    with open(f"{FILES}/{name}", encoding="utf-8", errors="strict") as file:
        return file.read().split("\n")[:-1]


def objects(name):
    return [json.loads(line) for line in read(name, "json")]


def as_text(call):
    arguments = ", ".join(f"{name}: {value}" for name, value in call["args"].items())
    end = {"running": "...", "noreturn": "= ?"}.get(call["state"], f"= {call['result']}")
    notes = "".join(f" [{note}]" for note in call["notes"])
    return f"{call['comm']}/{call['tid']} {call['name']}({arguments}) {end}{notes}"


def in_child(action):
    child = os.fork()
    if not child:
        try:
            action()
        finally:
            os._exit(7)
    os.waitpid(child, 0)
    return child


def misbehave():
    ctypes.CDLL(None).prctl(15, b'"\\\n\xff\xc3\xa9,')
    os.access(bytes(range(1, 256)), os.R_OK)
    os.open(b'x"\\>\x1b\xe2\x80\xae', os.O_CREAT)
    os.waitpid(-1, 0)


put(pids=os.getpid(), syscalls="all", stack=2, enabled="Y", clear=1)
before = time.time()
child = in_child(misbehave)
killed = in_child(lambda: os.kill(os.getpid(), signal.SIGTERM))
put(enabled="N", stack=0)

texts = [line.split("): ", 1)[1] for line in read("trace", "text") if line[0] != "#"]
put(show_prefix="N", show_zeros="N")
records = objects("trace")
put(show_prefix="Y", show_zeros="Y")
assert len(records) == len(texts) > 10
for record, line in zip(records, texts):
    assert record["type"] != "call" or as_text(record) == line, (record, line)

wait = next(r for r in records if r.get("name") == "wait4" and r["tid"] == child)
# Any call has the keys for its time off the CPU if the machine was busy.
keys = [key for key in wait if key not in ("sleep_ns", "runqueue_ns")]
assert keys == ("type state ts_ns wall_us dur_ns cpu pid tid comm name args raw ret result "
                "error notes frames frames_cut").split()[:len(keys)] and "frames" in wait
libc = wait["frames"][0]
described = subprocess.check_output(["readelf", "-n", libc["path"]], text=True)
assert libc["path"].endswith("/libc.so.6") and f"Build ID: {libc['build_id']}\n" in described
symbols = subprocess.check_output(["nm", "-D", libc["path"]], text=True)
start = int(libc["address"], 16) - libc["offset"]
assert re.search(rf"^0*{start:x} . {libc['symbol']}@", symbols, re.M), libc
assert (wait["ret"], wait["error"], wait["state"]) == (-errno.ECHILD, "ECHILD", "done")
assert wait["raw"][0].endswith("ffffffff") and len(wait["raw"]) == 6
assert before < wait["wall_us"] / 1e6 < time.time() and wait["ts_ns"] < time.monotonic_ns()
assert wait["comm"] == r'\"\\\n\xffé\x2c'
ends = {r["pid"]: (r["status"], r["signal"]) for r in records if r["type"] == "exit"}
assert ends == {child: (7, None), killed: (None, "SIGTERM")}, ends
assert any(r["type"] == "signal" and r["signal"] == "SIGTERM" for r in records)
last = next(r for r in records if r.get("state") == "noreturn")
assert last["ret"] is last["result"] is last["dur_ns"] is None

for call in (r for r in records if "sleep_ns" in r):
    off_cpu = call["sleep_ns"] + call["runqueue_ns"]
    assert off_cpu <= call["dur_ns"] and (off_cpu or call["dur_ns"] >= 10_000_000), call
    assert "frames" not in call or list(call)[-1 - ("frames_cut" in call)] == "frames", call

rows = {row["name"]: row for row in objects("summary")}
assert list(rows["wait4"]) == read("summary", "text")[0].split()
assert (rows["wait4"]["errors"], rows["exit_group"]["p50_ms"]) == (1, None)

put(syscalls="futex", enabled="Y", clear=1)
subprocess.run([f"{BUILT}/slow"], check=True)
calls = [r for r in objects("trace") if "<cache_lock>" in r["args"]["uaddr"]]
waited = next(r for r in calls if r["comm"] == "worker" and "waker" in r)
assert (waited["waker"]["comm"], waited["waker"]["pid"]) == ("flusher", waited["pid"])
woken = {key: waited[key] for key in ("pid", "tid", "comm")}
assert any(r["tid"] == waited["waker"]["tid"] and r.get("woke") == [woken] for r in calls)

put(syscalls="futex,getppid", buffer_size_kb=1, enabled="Y", clear=1)
subprocess.run([f"{BUILT}/slow"], check=True)
in_child(lambda: [os.getppid() for _ in range(100)])
assert any(r["type"] == "lost" and r["count"] > 50 for r in objects("trace"))
lock = objects("locks")[0]
assert list(lock) == read("locks", "text")[0].split() + ["holder"]
assert lock["holder"] == lock["waker"]
assert lock["address"].endswith("<cache_lock>") and re.fullmatch(r"flusher/\d+", lock["waker"])

with subprocess.Popen(["sleep", "1000"]) as sleeper:
    sleeper.send_signal(signal.SIGSTOP)
    os.waitpid(sleeper.pid, os.WUNTRACED)
    while not objects("blocked"):
        time.sleep(0.1)
    paused, = objects("blocked")
    sleeper.kill()
assert (paused["type"], paused["state"], paused["tid"]) == ("paused", "stopped", sleeper.pid)

with subprocess.Popen([f"{BUILT}/hang"]) as hang:
    while not any(r["type"] == "deadlock" for r in objects("blocked")):
        time.sleep(0.1)
    *calls, deadlock = objects("blocked")
    hang.kill()
assert deadlock["likely"] and {call["state"] for call in calls} == {"running"}
assert [(link["comm"], link["lock"]) for link in deadlock["cycle"]] == [
    ("transfer", "journal_lock"), ("audit", "accounts_lock")]
owners = {call["comm"]: call["owner"] for call in calls if "owner" in call}
assert owners["audit"] == {"pid": hang.pid, "tid": hang.pid, "comm": "transfer", "likely": True}
