# SPDX-License-Identifier: GPL-2.0
"""Usage: own_accounts.py FOLDER python|java|go PROGRAM [OPTION ...]

Runs a scene from selftests/programs with a runtime, and saves an image of its memory in FOLDER, with
the runtime's own account of it. The functions here also compare such an image with its account.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[2] / "programs"
# From module/shared/stream.h.
UNTOLD, MUTEX, RWLOCK, SEMAPHORE, CONDITION, JOIN, PARK, SLEEP = range(8)


def output_of(*words):
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE, text=True).stdout


def lines_until_ready(process):
    return "".join(iter(process.stdout.readline, "ready\n"))


def run_scene(language, program, options):
    """Returns the image and the account. It works in the current folder."""
    source = shutil.copy(PROGRAMS / {"python": "bank.py", "java": "Bank.java", "go": "shelf.go"}[language], ".")
    command = [program, *options, source]
    if language == "java":
        output_of(Path(program).with_name("javac"), source)
        command = [program, "-Xbatch", "-Xmx64m", *options, "Bank"]
    elif language == "go":
        output_of(program, "build", "-trimpath", "-ldflags=-s", *options, source)
        command = ["./shelf"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            account = process.stdout.readline() if language == "python" else lines_until_ready(process)
            time.sleep(0.3)
            output_of("memory_image", "save", process.pid, "image")
            if language == "java":
                account = output_of(Path(program).with_name("jstack"), process.pid)
        finally:
            process.kill()
    return Path("image").read_bytes(), account


def check_python(answer, account):
    account = json.loads(account)
    threads = {each["tid"]: each for each in answer["threads"]}
    tids = {each["name"]: int(tid) for tid, each in account["threads"].items()}
    frames = lambda each: [[frame["function"], frame["file"], frame["line"]] for frame in each["frames"]]
    assert len(tids) == 7 and len(threads) == 8
    for tid, own in account["threads"].items():
        assert frames(threads[int(tid)]) == own["frames"] and "cut" not in threads[int(tid)], (threads[int(tid)], own)
    lock = lambda name: threads[tids[name]]["lock"]
    assert (lock("first")["owner"], lock("second")["owner"]) == (tids["second"], tids["first"])
    assert lock("first")["address"] != lock("second")["address"]
    assert (lock("auditor")["class"], lock("auditor")["owner"]) == ("Lock", 0)
    assert {name: frames(group) for group in answer["tasks"] for name in group["names"]} == account["tasks"]
    assert sorted(group["count"] for group in answer["tasks"]) == [1, 3]


def check_java(answer, account):
    threads = {each["tid"]: each for each in answer["threads"]}
    blocks = re.findall(r'^"(.*?)" #\d+ .*? nid=(\w+) (.*?)\n\n', account.split("Found one")[0], re.M | re.S)
    tids = {name: int(nid, 0) for name, nid, _ in blocks if name != "Attach Listener"}
    assert len(tids) > 15 and set(tids.values()) == set(threads)
    for name, nid, text in (block for block in blocks if block[0] in tids):
        ours = threads[int(nid, 0)]
        own = [(function, int(line or 0)) for function, line in re.findall(r"\tat (.*?)\(.*?(?::(\d+))?\)", text)
               if not re.search(r"\$\$Lambda|LambdaForm\$|\$Holder\.", function)]
        assert [(each["function"], each["line"]) for each in ours["frames"]] == own and "cut" not in ours, (ours, own)
        if "lack" in answer:
            continue
        assert ours["name"] == name
        awaited = re.search(r"- (?:waiting to lock|parking to wait for|waiting to re-lock in wait\(\)) +<(\w+)> \(a (.*)\)", text)
        assert not awaited or (int(ours["lock"]["address"], 16), ours["lock"]["class"]) == (int(awaited[1], 16), awaited[2])
    lock = lambda name: threads[tids[name]]["lock"]
    held = re.findall(r'^"(.*)":\n  waiting (.*)\n  which is held by "(.*)"', account, re.M)
    assert len(held) >= 4
    for waiter, how, holder in held:
        assert "ownable" in how and "lack" in answer or lock(waiter)["owner"] == tids[holder], (waiter, lock(waiter))
    if "lack" not in answer:
        assert (lock("recipient")["kind"], lock("recipient")["owner"]) == (MUTEX, tids["postman"])
        assert lock("auditor 帳簿")["owner"] == tids["transfer-from-savings"]
        assert (lock("main")["kind"], lock("main")["owner"]) == (JOIN, tids["transfer-from-savings"])
        assert (lock("reader")["kind"], lock("reader")["absent_owner"]) == (RWLOCK, "forgetful")
        assert [lock(name)["kind"] for name in ("postman", "pool-1-thread-1")] == [SLEEP, PARK]


def check_go(answer, account):
    stock, orders, prices, results, fd = account.split("\n")[0].split()
    groups = {name: group for group in answer["tasks"] for name in group["names"]}
    blocks = re.findall(r"^goroutine (\d+) \[(.*?)\]:\n(.*?)(?:^created by|\n\n)", account, re.M | re.S)
    # The dump hides the runtime's own functions, or has the names under which they are linked.
    is_shown = lambda name: not re.match(r"runtime\.|.*\.runtime_", name)
    assert len(blocks) == 10 and {id for id, _, _ in blocks} == set(groups), (blocks, groups)
    for id, state, text in blocks[1:]:
        own = [(name, file, int(line)) for name, file, line in re.findall(r"^(\S+)\(.*\n\t(\S+):(\d+)", text, re.M)]
        ours = [(each["function"], each["file"], each["line"]) for each in groups[id]["frames"]]
        assert [each for each in ours if is_shown(each[0])] == [each for each in own if is_shown(each[0])], (ours, own)
        assert groups[id]["state"] == state and "cut" not in groups[id]
    waits = {group["wait"]: (group["count"], sorted(group["objects"])) for group in answer["tasks"]}
    assert len(waits.pop("group")[1]) == 1
    assert waits == {"mutex": (2, sorted([stock, orders])), "rwlock": (1, [prices]), "send": (1, [results]),
                     "input": (1, [fd]), "sleep": (1, []), "select": (3, [])}, waits


def check(language, image, account):
    """Returns the version that the reader has recognised."""
    Path("image").write_bytes(image)
    attached, answer = map(json.loads, output_of("memory_image", "show", "image").splitlines())
    assert attached["known"], attached
    globals()[f"check_{language}"](answer, account)
    return attached["version"]


def main(folder, language, program, *options):
    image, account = run_scene(language, program, options)
    name = re.sub(r"\W+", "-", " ".join([language, check(language, image, account).split()[1], *options])).removesuffix("-S")
    os.makedirs(folder, exist_ok=True)
    Path(folder, f"{name}.txt").write_text(account)
    output_of("zstd", "-19qf", "image", "-o", Path(folder, f"{name}.zst"))
    print(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
