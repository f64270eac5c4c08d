# SPDX-License-Identifier: GPL-2.0
"""why, on snapshots of described scenes. why_replay.c runs all of its steps but collecting."""

import copy
import gzip
import ipaddress
import json
import os
import random
import re
import shutil
import stat
import struct
import subprocess
from pathlib import Path

from lib import PROJECT, Skip, call, named, objects

# From module/debugfs/control.h and command/system/system.h.
READS, WRITES, HAS_LOCKS, LISTENS, IS_CONNECTION, READ_TIMES_OUT = 1, 2, 4, 8, 0x10, 0x20
WILL_ACT, KEEPS_ALIVE = 0x80, 0x100
OTHER, PIPE, TCP, UNIX, EPOLL, TIMER, IO_URING = range(7)
CLASS_POSIX = 2
MACHINE_PASS, FIRST_PASS, SECOND_PASS = range(3)
FUTEX_WAIT_PRIVATE, FUTEX_WAIT_BITSET_PRIVATE = 0x80, 0x89
ALL_CLEAR = "no deadlock, and no uninterruptible sleep of a second or more\n"


class Scene:
    """A machine that does not change, unless a test changes the facts of one pass."""

    def __init__(self, host_offset=0):
        self.facts = {"observer": [{"sees_all": not host_offset}]}
        self.changes = [{}, {}, {}]
        self.host_offset = host_offset
        self.asked = []

    def add(self, key, *elements):
        self.facts.setdefault(key, []).extend(elements)

    def status(self, tid):
        return self.facts[f"status tid={tid}"][0]

    def id(self, tid):
        return {"pid": self.status(tid)["pid"] + self.host_offset, "tid": tid + self.host_offset,
                "comm": self.status(tid)["comm"]}

    def thread(self, tid, comm, pid=None, **more):
        status = {"tid": tid, "pid": pid or tid, "comm": comm, "state": "S", **more}
        if not pid:
            self.add("processes", tid)
        self.add(f"threads pid={pid or tid}", tid)
        self.add(f"status tid={tid}", status)
        self.add(f"final_status tid={tid}", status)
        self.add(f"host_id tid={tid}", tid + self.host_offset)
        self.add(f"local_id tid={tid + self.host_offset}", tid)

    def sleeps(self, tid, name, *registers, **more):
        raw = [hex(each % 2**64) for each in registers] or ["0x0"]
        event = call(name, 1, 1, **self.id(tid), state="running", raw=raw, **more)
        for key in "sleepers", f"sleepers pid={self.status(tid)['pid']}":
            self.add(key, {"tid": tid, "event": event})

    def locks(self, tid, symbol, owner, timeout=0, likely=False, **more):
        address = 0x1000 + 64 * owner
        self.sleeps(tid, "futex", address, FUTEX_WAIT_PRIVATE, 2, timeout,
                    args={"uaddr": f"{address:#x}<{symbol}>", "op": "FUTEX_WAIT", "val": "2"},
                    owner={**self.id(owner), "likely": likely}, **more)

    def opens(self, pid, fd, **file):
        self.add("open_fds", {"pid": pid, "fd": fd, **file})
        for tid in self.facts[f"threads pid={pid}"]:
            self.add(f"fd tid={tid} fd={fd}", file)

    def pipe_end(self, pid, fd, flags, kind=PIPE):
        self.opens(pid, fd, inode=7, mode=stat.S_IFIFO, kind=kind, flags=flags, text="pipe:[7]")

    def socket(self, pid, kind, local, remote, flags=IS_CONNECTION, network=1, **more):
        """It gets fd 3, and the pid as its inode. Its text has no address, which must not matter."""
        self.opens(pid, 3, inode=pid, mode=stat.S_IFSOCK, kind=kind, flags=READS | WRITES | flags,
                   network=network, local=local, remote=remote, text=f"socket{pid}", **more)

    def run(self, form, *pids, status=0):
        if not shutil.which("why_replay"):
            raise Skip("why_replay is not built when coverage is counted")
        Path("scene").write_text(json.dumps([{**self.facts, **each} for each in self.changes]))
        # GLib's own allocator would hide leaks from the sanitizer.
        done = subprocess.run(["why_replay", form, "scene", *map(str, pids)], capture_output=True,
                              text=True, check=False, env={**os.environ, "G_SLICE": "always-malloc"})
        assert done.returncode == status, done.stderr[-3000:]
        self.asked = done.stderr.splitlines()
        return done.stdout

    def waits(self, *pids):
        """Returns what each thread waits on and for whom, by its tid."""
        found = [each for each in objects(self.run("json", *pids)) if each["type"] == "wait"]
        assert len(found) == len({each["tid"] for each in found})
        return {each["tid"]: (each["on"], [other["tid"] for other in each["for"]]) for each in found}

    def cycles(self, *pids):
        """Returns the tids of each cycle, and whether it is only likely. Text has to agree."""
        found = [each for each in objects(self.run("json", *pids)) if each["type"] == "deadlock"]
        lines = [line for line in self.run("text", *pids).splitlines() if "DEADLOCK" in line]
        assert lines == [
            "DEADLOCK" + " (likely)" * each["likely"] + ": " +
            "".join("{comm}/{tid} -> {lock} -> ".format(**link) for link in each["cycle"]) +
            "{comm}/{tid}".format(**each["cycle"][0]) for each in found]
        return [([link["tid"] for link in each["cycle"]], each["likely"]) for each in found]


def two_mutexes(**second):
    scene = Scene()
    scene.thread(10, "first")
    scene.thread(11, "second", pid=10)
    scene.locks(10, "b", 11, frames=named("pthread_mutex_lock", "transfer", "main", "_start"))
    scene.locks(11, "a+0x8", 10, **second)
    return scene


def full_pipe(kind=PIPE, host_offset=0):
    """A parent waits for its child, which writes to a pipe that only the parent could read."""
    scene = Scene(host_offset)
    scene.thread(10, "parent")
    scene.thread(20, "child", parent=10)
    scene.pipe_end(10, 3, READS, kind)
    scene.pipe_end(20, 4, WRITES, kind)
    scene.sleeps(10, "wait4", 20)
    scene.sleeps(20, "write", 4)
    return scene


def end(address, port):
    return {"address": list(ipaddress.ip_address(address).packed), "port": port}


def two_readers(client, server, **of_server):
    """The ends of a TCP connection both read. Each is given as its local and its remote end."""
    scene = Scene()
    for pid, comm in (10, "client"), (20, "server"):
        scene.thread(pid, comm)
        scene.sleeps(pid, "read", 3)
    scene.socket(10, TCP, *client, unread=5)
    scene.socket(20, TCP, *server, **of_server)
    return scene


def test_why_renders_a_cycle_of_mutexes():
    scene = two_mutexes()
    assert scene.run("text", 10) == """\
first/10 futex(uaddr: 0x12c0<b>, ...)
  at pthread_mutex_lock (app) < transfer (app) < main (app)
└ held by second/11 futex(uaddr: 0x1280<a+0x8>, ...)
  └ held by first/10, shown above
DEADLOCK: first/10 -> b -> second/11 -> a+0x8 -> first/10
"""
    assert scene.run("full", 10).splitlines()[:2] == [
        "first/10 futex(uaddr: 0x12c0<b>, op: FUTEX_WAIT, val: 2)",
        "  at pthread_mutex_lock (app) < transfer (app) < main (app) < _start (app)"]
    assert scene.waits(10) == {10: ("mutex", [11]), 11: ("mutex", [10])}
    assert scene.cycles(10) == scene.cycles() == [([10, 11], False)]


def test_why_doubts_a_guessed_owner_and_rejects_a_timed_wait():
    assert two_mutexes(likely=True).cycles(10) == [([10, 11], True)]
    assert two_mutexes(timeout=0x5000).cycles(10) == []
    assert two_mutexes(timeout=0x5000).run("text") == ALL_CLEAR


def test_why_needs_both_passes_to_agree():
    for change in {"switches": 1}, {"state": "R"}:
        scene = two_mutexes()
        scene.changes[SECOND_PASS]["final_status tid=11"] = [{**scene.status(11), **change}]
        assert scene.cycles(10) == []
    for number in FIRST_PASS, SECOND_PASS:
        scene = two_mutexes()
        scene.changes[number]["sleepers pid=10"] = scene.facts["sleepers pid=10"][:1]
        assert scene.cycles(10) == []


def test_why_finds_exactly_the_cycles_of_random_owners():
    chance = random.Random(5)
    for _ in range(8):
        scene, tids = Scene(), range(10, 40)
        owners = {tid: chance.choice(tids) for tid in tids if chance.random() < 0.9}
        for tid in tids:
            scene.thread(tid, "t")
        for tid, owner in owners.items():
            scene.locks(tid, f"of{owner}", owner)
        expected = []
        for tid in tids:
            path = [tid]
            while path[-1] in owners and owners[path[-1]] not in path:
                path.append(owners[path[-1]])
            if owners.get(path[-1]) == tid == min(path):
                expected.append((path, False))
        assert sorted(scene.cycles()) == expected


def test_why_follows_a_child_to_its_pipe():
    scene = full_pipe()
    assert scene.waits(10) == {10: ("child", [20]), 20: ("pipe", [10])}
    assert scene.cycles(10) == [([10, 20], False)]


def test_why_sees_what_could_still_drain_a_pipe():
    assert full_pipe(kind=OTHER).cycles(10) == []

    scene = full_pipe()
    scene.thread(11, "spare", pid=10)
    scene.sleeps(11, "nanosleep")
    assert scene.cycles(10) == []

    scene = full_pipe()
    scene.add("open_fds", {**scene.facts["open_fds"][0], "pid": 30})
    assert scene.cycles(10) == [], "a reader that has gone may have read"
    scene.thread(30, "spare", state="R")
    assert scene.waits(10)[20] == ("pipe", [10, 30]) and scene.cycles(10) == []

    scene = full_pipe()
    scene.status(10)["has_handlers"] = True
    assert scene.cycles(10) == [([10, 20], False)]
    scene.add("timer_signal pid=10", 1)
    assert scene.cycles(10) == []
    assert "parent/10 wait4(); the signal of its own timer can end this\n" in scene.run("text", 10)


def test_why_doubts_a_cycle_if_an_fd_may_be_hidden():
    assert full_pipe(host_offset=1000).cycles(10) == [([1010, 1020], True)]

    scene = full_pipe()
    scene.opens(20, 5, inode=9, kind=IO_URING, text="ring")
    assert scene.cycles(10) == [([10, 20], True)]

    scene = full_pipe()
    scene.thread(30, "bystander")
    scene.socket(30, UNIX, {"inode": 30}, {})
    assert scene.cycles(10) == [([10, 20], False)]
    scene.add("queued_fds tid=30 fd=3", 1)
    assert scene.cycles(10) == [([10, 20], True)]


def test_why_joins_the_ends_of_a_tcp_connection():
    client = end("127.0.0.1", 4000), end("127.0.0.1", 80)
    server = end("::ffff:127.0.0.1", 80), end("::ffff:127.0.0.1", 4000)
    assert two_readers(client, server).cycles(10) == [([10, 20], False)]
    for flag, cycles in (KEEPS_ALIVE, [([10, 20], True)]), (WILL_ACT, []), (READ_TIMES_OUT, []):
        assert two_readers(client, server, flags=IS_CONNECTION | flag).cycles(10) == cycles

    # Each network namespace has its own loopback, but other addresses can join two of them.
    assert two_readers(client, server, network=2).waits(10) == {10: ("socket", [])}
    client = end("2001:db8::1", 4000), end("2001:db8::2", 80)
    assert two_readers(client, client[::-1], network=2).cycles(10) == [([10, 20], False)]
    assert two_readers(client, server).run("text", 10) == (
        "client/10 read(); waits for the remote peer [2001:db8::2]:80; "
        "5 bytes unread, 0 unacknowledged\n")


def test_why_finds_the_listener_that_has_not_accepted():
    name = {"address": list(b'\0a "name"')}
    client = end("127.0.0.1", 4000), end("127.0.0.1", 80)
    for kind, ends, bound in ((TCP, client, end("0.0.0.0", 80)), (TCP, client, end("::", 80)),
                              (UNIX, ({"inode": 10}, name), name)):
        scene = Scene()
        scene.thread(10, "client")
        scene.thread(20, "server", state="R")
        scene.socket(10, kind, *ends)
        scene.socket(20, kind, bound, {}, flags=LISTENS)
        scene.sleeps(10, "read", 3)
        assert scene.run("text", 10) == (
            "client/10 read()\n└ likely waits to be accepted by server/20; running\n")


def test_why_names_only_the_holders_of_conflicting_ranges():
    scene = Scene()
    held = {20: (0, 9, True), 30: (10, 19, True), 40: (15, 30, False), 10: (12, 12, True)}
    for pid, (start, last, is_exclusive) in held.items():
        scene.thread(pid, "db")
        scene.opens(pid, 3, inode=5, mode=stat.S_IFREG, flags=HAS_LOCKS, text="/db")
        scene.add(f"held_locks tid={pid} fd=3",
                  {"class": CLASS_POSIX, "start": start, "end": last, "exclusive": is_exclusive})
    for kind, holders in ("F_RDLCK", [30]), ("F_WRLCK", [30, 40]):
        asking = copy.deepcopy(scene)
        asking.sleeps(10, "fcntl", 3, 7)
        asking.facts["sleepers pid=10"][0]["file_lock"] = {
            "type": int(kind == "F_WRLCK"), "start": 10, "len": 10}
        assert asking.waits(10)[10] == ("file_lock", holders)


def test_why_reads_the_writer_of_an_rwlock():
    for readers, wait in (3, ("rwlock", [11])), (8, ("rwlock", [])):
        scene = Scene()
        scene.thread(10, "reader")
        scene.thread(11, "writer", pid=10, state="R")
        scene.sleeps(10, "futex", 0x1008, FUTEX_WAIT_BITSET_PRIVATE, 3, args={"uaddr": "0x1008"},
                     frames=named("pthread_rwlock_rdlock"))
        scene.add("memory pid=10 tid=10 size=28 address=4096",
                  *struct.pack("7I", readers, 0, 3, 1, 0, 0, 11))
        assert scene.waits(10)[10] == wait


def test_why_groups_alike_threads_in_text_and_lists_each_in_json():
    scene = Scene()
    scene.thread(10, "holder", state="R")
    for tid in range(11, 16):
        scene.thread(tid, "worker", pid=10)
        scene.locks(tid, "cache", 10)
    assert scene.run("text", 10) == """\
holder/10; running
5 threads like worker/11 futex(uaddr: 0x1280<cache>, ...)
└ held by holder/10, shown above
"""
    assert scene.waits(10) == {10: ("running", []), **{tid: ("mutex", [10]) for tid in range(11, 16)}}


def test_why_lists_the_other_ends_of_an_epoll():
    scene = Scene()
    scene.thread(10, "loop")
    scene.pipe_end(10, 3, READS)
    for pid in range(20, 25):
        scene.thread(pid, "w")
        scene.pipe_end(pid, 4, WRITES)
    scene.sleeps(10, "epoll_wait", 5)
    scene.add("epoll_fds tid=10 fd=5", 3, -1)
    assert scene.run("text", 10) == """\
loop/10 epoll_wait(); polls 1 more than these
  polls 3<pipe:[7]>, with the other end in w/20, w/21, w/22 and 2 more
"""
    assert objects(scene.run("json", 10))[0]["fds"] == [
        {"fd": "3<pipe:[7]>", "for": [scene.id(pid) for pid in range(20, 25)]}]


def test_why_shows_only_an_uninterruptible_sleep_that_lasts():
    scene = Scene()
    scene.thread(10, "cat", state="D")
    scene.sleeps(10, "openat")
    scene.add("kernel_stack pid=10 tid=10", *b"request_wait_answer fuse_lookup")
    assert scene.run("text") == (
        "cat/10 openat() in request_wait_answer < fuse_lookup; a FUSE server has not answered\n")
    assert objects(scene.run("json"))[0]["slept_in"] == ["request_wait_answer", "fuse_lookup"]
    scene.changes[FIRST_PASS]["status tid=10"] = [{**scene.status(10), "switches": 1}]
    assert scene.run("text") == ALL_CLEAR


def test_why_asks_once_and_only_for_what_it_needs():
    scene = two_mutexes(timeout=0x5000)
    scene.thread(20, "bystander")
    scene.run("text", 10)
    assert sorted(scene.asked) == sorted(f"pass 1: {key}" for key in [
        "threads pid=10", "sleepers pid=10", "command pid=10",
        *(f"{fact} tid={tid}" for fact in ("status", "host_id", "local_id") for tid in (10, 11))])


def test_why_follows_a_long_chain_with_bounded_indentation():
    scene, tids = Scene(), range(10, 1010)
    for tid in tids:
        scene.thread(tid, "t")
    for tid in tids[:-1]:
        scene.locks(tid, "next", tid + 1)
    lines = scene.run("text", 10).splitlines()
    assert len(lines) == len(tids) and max(map(len, lines)) < 120
    assert sum("sleepers" in each for each in scene.asked) < 30


def test_why_notices_a_process_that_has_ended():
    assert Scene().run("text", 10, status=125) == ""


PYTHON, JAVA, GO = 1, 2, 3
LOCK_MUTEX = 1


def runtime_scene(language, *threads, **more):
    """Each of the threads is its account. It sleeps on a futex, or in the call that it names."""
    scene = Scene()
    for tid, account in enumerate(threads, 10):
        scene.thread(tid, f"t{tid}", 10 if tid > 10 else None)
        account.update(tid=tid, frames=[{"function": "work", "file": "app", "line": tid}])
        frames = named("PyThread_acquire_lock_timed", "_PyEval_EvalFrameDefault")
        scene.sleeps(tid, account.pop("call", "futex"), 0x1000 * tid, FUTEX_WAIT_BITSET_PRIVATE, 0,
                     account.pop("timeout", 0), args={"uaddr": hex(0x1000 * tid)}, frames=frames)
    scene.tell = lambda **answer: list(json.dumps({"language": language, "threads": threads, **more, **answer}).encode())
    scene.facts["runtime_and_tasks pid=10"] = scene.tell()
    return scene


def lock(address, owner=0, **more):
    return {"lock": {"address": hex(address), "class": "L", "kind": LOCK_MUTEX if owner else 0, "owner": owner, **more}}


def is_deadlocked(scene):
    return [each["likely"] for each in objects(scene.run("json", 10)) if each["type"] == "deadlock"]


def test_why_takes_a_runtime_s_word_for_an_owner():
    assert is_deadlocked(runtime_scene(JAVA, lock(1, 11), lock(2, 10))) == [False]
    assert not is_deadlocked(runtime_scene(JAVA, lock(1, 11, timed=True), lock(2, 10)))
    # One busy lock, read at two moments.
    assert not is_deadlocked(runtime_scene(JAVA, lock(1, 11), lock(1, 10)))
    # Their owners are virtual threads, which have no ids.
    assert not is_deadlocked(runtime_scene(JAVA, lock(1, kind=LOCK_MUTEX), lock(2, kind=LOCK_MUTEX)))


def test_why_lets_a_stuck_thread_wake_only_to_retry():
    for retries in True, False:
        scene = runtime_scene(JAVA, {**lock(1, 11, retries=retries), "timeout": retries}, lock(2, 10))
        scene.facts["final_status tid=10"] = [{**scene.status(10), "switches": 5}]
        assert is_deadlocked(scene) == [False] * retries


def test_why_finds_java_s_deadlock_while_a_waiter_is_awake():
    def cycles(language, awake_in, *pids):
        waiters = ({**lock(tid, 21 - tid, retries=True), "timeout": 1} for tid in (10, 11))
        scene = runtime_scene(language, *waiters, {"timeout": 1})
        scene.facts["runtime pid=10"] = scene.tell()
        for number in awake_in:
            for key in "sleepers", "sleepers pid=10":
                scene.changes[number][key] = [each for each in scene.facts[key] if each["tid"] != 11]
        return scene.cycles(*pids)

    for passes in [MACHINE_PASS], [FIRST_PASS], [SECOND_PASS], [FIRST_PASS, SECOND_PASS]:
        assert cycles(JAVA, passes) == cycles(JAVA, passes, 10) == [([10, 11], False)], passes
    # A thread that waited for the GIL a moment ago may be at work by now.
    assert cycles(PYTHON, [], 10) and not cycles(PYTHON, [SECOND_PASS], 10)


def test_why_guesses_at_a_deadlock_of_locks_without_owners():
    sleeper = lambda: {"call": "nanosleep"}
    assert is_deadlocked(runtime_scene(PYTHON, lock(1))) == [True]
    assert is_deadlocked(runtime_scene(PYTHON, lock(1), lock(2), sleeper())) == [True]
    assert not is_deadlocked(runtime_scene(PYTHON, lock(1), lock(1), sleeper()))
    assert not is_deadlocked(runtime_scene(PYTHON, lock(1), {**lock(2), "timeout": 1}))
    assert not is_deadlocked(runtime_scene(PYTHON, lock(1), lock(2), {"call": "fsync"}))
    moved = runtime_scene(PYTHON, lock(1), lock(2))
    moved.changes[SECOND_PASS]["status tid=11"] = [{**moved.status(11), "switches": 1}]
    assert not is_deadlocked(moved)


def test_why_sees_goroutines_move_between_its_passes():
    group = lambda sum: [{"count": 100, "state": "semacquire", "wait": "mutex", "names": ["7"], "objects": ["0x10", "0x20"], "sum": sum}]
    scene = runtime_scene(GO, {}, tasks=group("0x1"))
    assert is_deadlocked(scene) == [True]
    scene.changes[SECOND_PASS]["runtime_and_tasks pid=10"] = scene.tell(tasks=group("0x2"))
    assert not is_deadlocked(scene)


def test_why_counts_in_text_what_it_does_not_show():
    scene = runtime_scene(PYTHON, *({**lock(address), "timeout": 1} for address in range(1, 31)))
    text = scene.run("text", 10)
    assert text.count("waits for") == 10 and "also waiting: 20 threads; --all lists them" in text
    assert scene.run("full", 10).count("waits for") == 30 == len(scene.waits(10))


def test_why_has_a_row_for_each_call_that_a_signal_can_interrupt():
    """Only a call that sleeps can fail with EINTR, and the man pages list those that do."""
    rows = set(re.findall(r"^(?:FOLLOWED|ENDS)\((\w+),", (PROJECT / "command/model/sleeping_calls.def").read_text(), re.M))
    calls = set(re.findall(r"^CALL\((\w+),", (PROJECT / "module/shared/calls.def").read_text(), re.M))
    # Each of these fails so only if its file system sleeps, as every call on a file may.
    in_file_systems = {"chown", "chown32", "fchown", "fchown32", "fchownat", "lchown", "lchown32", "fallocate",
                       "ftruncate", "ftruncate64", "statfs", "statfs64", "fstatfs", "fstatfs64", "ustat"}
    # These only share a page with a call that sleeps, or fail so without sleeping.
    others = {"dup", "perf_event_open"}
    interruptible = set()
    for name in calls:
        page = Path(f"/usr/share/man/man2/{name}.2.gz")
        errors = re.search(r"^\.SH ERRORS$(.*?)^\.SH ", gzip.open(page, "rt").read(), re.M | re.S) if page.exists() else None
        if errors and re.search(r"^\.BR? EINTR", errors[1], re.M):
            interruptible.add(name)
    if not interruptible:
        raise Skip("needs the man pages of section 2")
    assert {"read", "semop", "flock"} <= interruptible
    assert interruptible - in_file_systems - others - rows == set(), interruptible - in_file_systems - others - rows
