# SPDX-License-Identifier: GPL-2.0
"""changes, on made-up runs whose differences are known."""

import json
import random
from pathlib import Path

from lib import HEADER, JSON_RECORDINGS, V1, call, objects, run

MS = 1_000_000
ERRNO = {"ENOENT": 2, "EINTR": 4, "EAGAIN": 11, "EACCES": 13, "EPERM": 1, "ENOSPC": 28,
         "ECONNREFUSED": 111, "EINPROGRESS": 115}
PEER = "3<TCP:[127.0.0.1:40001 127.0.0.1:5432]>"


def step(name, error=None, took=1000, tid=1, raw=(), **args):
    more = {key: args.pop(key) for key in ("ret", "result", "cwd", "frames") if key in args}
    if error:
        more.update(error=error, ret=-ERRNO[error], result=f"-1 {error}")
    return call(name, 0, took, tid, args=args, raw=[hex(each) for each in raw], **more)


def opens(path, error=None, flags=0, real=None, cwd="", **more):
    return step("openat", error, raw=(0, 0, flags), dfd=f"AT_FDCWD<{cwd}>" if cwd else "AT_FDCWD",
                filename=f'"{path}"', ret=3, result=f"3<{real or path}>", **more)


def execs(*argv, env=()):
    return step("execve", filename=f'"/bin/{argv[0]}"', argv=json.dumps(argv),
                envp=json.dumps(env).replace('"..."', "..."))


def status(path, size, date=0):
    return step("fstat", fd=f"3<{path}>", statbuf=f"{{ st_mode: S_IFREG|0644, st_size: {size}, "
                f"st_mtime: {{ tv_sec: {date}, tv_nsec: 0 }} }}")


def connects(port, error=None):
    return step("connect", error, raw=(3,), fd="3<TCP:[9]>",
                uservaddr=f"{{ sin_family: AF_INET, sin_port: {port}, sin_addr: 127.0.0.1 }}")


def ends(code):
    return {"type": "exit", "pid": 1, "tid": 1, "comm": "t1", "status": code, "signal": None}


def store(name, steps, header=HEADER):
    now = MS
    with open(name, "w", encoding="utf-8") as file:
        print(json.dumps(header), file=file)
        for each in steps:
            print(json.dumps({**each, "ts_ns": now}), file=file)
            now += each.get("dur_ns", 0)


def report(good, bad, *words):
    store("good", good)
    store("bad", bad)
    return run("-i", "good", "-i", "bad", *words, "changes")[0]


def found(good, bad):
    """Each difference as one string, in the report's order. A .sb file must give the same."""
    text = report(good, bad, "format=json")
    for name in "good", "bad":
        run("-i", name, "-o", f"{name}.sb", "record")
    again = run("-i", "good.sb", "-i", "bad.sb", "format=json", "changes")[0]
    assert again.splitlines()[:-1] == text.splitlines()[:-1], (text, again)
    return [f"{each['where']} {each['name']}" if each["type"] == "time_change" else
            f"{each['action']} {each['name']}: " + " -> ".join(
                ", ".join(seen["outcome"] for seen in each[side]) for side in ("good", "bad"))
            for each in objects(text)[:-1]]


def test_changes_puts_a_cause_before_its_effects():
    start = [execs("app"), opens("/etc/a")]
    assert found([*start, opens("/etc/b"), opens("/etc/c"), ends(0)],
                 [*start, opens("/etc/b", "EACCES"), opens("/usr/messages"), ends(1)]) == [
        "open /etc/b: succeeded -> EACCES", "open /usr/messages:  -> succeeded",
        "open /etc/c: succeeded -> ", "end of t1: exited with 0 -> exited with 1"]
    assert found([*start, opens("/plugin"), ends(0)], [*start, ends(1)])[0] == \
        "open /plugin: succeeded -> "


def test_changes_ignores_order_counts_and_timing():
    steps = [opens(f"/src/{i}.c", tid=1 + i % 7) for i in range(200)]
    other = random.Random(1).sample(steps * 2, 400)
    assert found(steps, [*other, step("read", "EAGAIN", fd=PEER), step("poll", "EINTR")]) == []
    assert found(steps, [*other, step("flock", "EAGAIN", fd="3</lock>")]) == ["flock /lock:  -> EAGAIN"]
    assert found([*steps, opens("/dev/urandom")], steps) == []
    assert found([opens("/dev/urandom")], [opens("/dev/urandom", "ENOENT")]) == [
        "open /dev/urandom: succeeded -> ENOENT"]


def test_changes_ignores_ids_and_temporary_names():
    def job(pid, letters, digits, port, home):
        temporary = f"/tmp/cc{letters}.s"
        return [execs("cc"), opens("a.c", cwd=home, real=f"{home}/a.c", tid=pid),
                opens(temporary, flags=0o302), execs("as", temporary), opens(f"/proc/{pid}/stat"),
                opens(f"/run/app.{pid}"), opens(f"/log/{digits}"), connects(port)]

    good = job(4711, "Ab3xYz", 1798905753, 41000, "/home/me")
    assert found(good, job(5822, "q9RRtw", 1798905999, 52000, "/srv")) == []
    assert "/home/me and /srv were taken to be the same" in report(good, job(5, "bbbbbb", 1, 1, "/srv"))
    assert found([opens("/v/1234"), connects(80)], [opens("/v/1235"), connects(81)]) == [
        "open /v/1235:  -> succeeded", "open /v/1234: succeeded -> ",
        "connect to 127.0.0.1:81:  -> succeeded", "connect to 127.0.0.1:80: succeeded -> "]


def test_changes_compares_values_only_if_both_have_them():
    def job(*env):
        return [execs("make", env=env), execs("cc", env=env)]

    assert found(job("A=1", "B=2", "SSH_TTY=1"), job("A=1", "B=3", "SSH_TTY=2")) == ["variable B: 2 -> 3"]
    assert found(job("A=1", "B=secret"), job("A", "C")) == ["variable C:  -> set", "variable B: set -> "]
    text = report(job("A=1", "B=secret"), job("A", "C"))
    assert "environment=values" in text and "secret" not in text
    assert found(job("A", "B"), job("A", "...")) == []
    assert "only in part" in report(job("A", "B"), job("A", "..."))
    assert "variables were not compared" in report(job("A"), [opens("/a")])


def test_changes_tells_versions_of_a_file_apart():
    def loads(size, date, build=None):
        frames = [{"path": "/l.so", "address": "0x1", "build_id": build}] if build else []
        return [status("/l.so", size, date), step("mmap", raw=(0, 0, 5), fd="3</l.so>"),
                step("getuid", frames=frames)]

    assert found(loads(10, 0), loads(11, 1)) == ["size of /l.so: 10 bytes -> 11 bytes"]
    assert found(loads(10, 0), loads(10, 86400)) == [
        "date of /l.so: 1970-01-01T00:00:00Z -> 1970-01-02T00:00:00Z"]
    assert found(loads(10, 0, "ab"), loads(10, 5, "ab")) == []
    assert found(loads(10, 0, "ab"), loads(10, 0, "cd")) == ["build id of /l.so: ab -> cd"]
    assert found([status("/data", 1, 0)], [status("/data", 1, 9)]) == []
    log = step("write", fd="3</log>")
    assert found([status("/log", 1), log], [status("/log", 2), log]) == []


def test_changes_follows_a_connect_that_does_not_wait():
    def asks(error):
        return step("getsockopt", raw=(3, 1, 4), fd="3<TCP:[9]>", optname="SO_ERROR", optval=f"[{error}]")

    begins = connects(5432, "EINPROGRESS")
    subject = "connect to 127.0.0.1:5432: succeeded -> "
    assert found([begins, asks(0)], [connects(5432)]) == []
    assert found([begins, asks(0)], [begins, asks("ECONNREFUSED")]) == [subject + "ECONNREFUSED"]
    assert found([begins, step("write", raw=(3,), fd=PEER)], [begins]) == [subject + "no answer by the end"]
    assert found([connects(5432)], [begins, step("close", raw=(3,), fd=PEER)]) == [
        subject + "closed before any answer"]


def test_changes_reports_failures_signals_and_arguments():
    signal = {"type": "signal", "pid": 1, "tid": 1, "comm": "t1", "info": "{ }"}
    assert found([step("setuid"), step("write", fd="3</f>")],
                 [step("setuid", "EPERM"), step("write", "ENOSPC", fd="3</f>"), step("getuid"),
                  {**signal, "signal": "SIGCHLD"}, {**signal, "signal": "SIGPIPE"}]) == [
        "setuid : succeeded -> EPERM", "write /f: succeeded -> ENOSPC", "signal SIGPIPE:  -> delivered"]
    assert found([execs("cc", "a b")], [execs("cc", "a", "b")]) == ["arguments of /bin/cc: cc 'a b' -> cc a b"]


def test_changes_finds_where_time_went():
    def job(ms):
        return [step("read", took=ms * MS, fd=PEER, tid=2), step("wait4", took=ms * MS + 5)]

    def loop(ms):
        return [step("epoll_wait", took=ms * MS, ret=1, epfd="4<anon_inode:[eventpoll]>"), step("read", fd=PEER)]

    assert found(job(10), job(900)) == found(loop(900), loop(10)) == ["peer 127.0.0.1:5432"]
    assert "+890.0 ms waiting for 127.0.0.1:5432: 10.0 ms -> 900.0 ms" in report(job(10), job(900))
    assert found(job(10)[1:], job(900)[1:]) == ["wait wait4"]
    assert found(job(1), job(40)) == found(job(1000), job(1900)) == []


def test_changes_fits_a_screen_and_counts_the_rest():
    good = [execs("app", env=[f"V{i}" for i in range(40)]), *[opens(f"/good/{i}x") for i in range(50)]]
    bad = [execs("app"), *[connects(port) for port in range(80, 110)],
           *[execs(f"tool{i}x") for i in range(9)]]
    text, everything = report(good, bad), report(good, bad, "--all")
    counted = sum(int(line.split()[1]) for line in text.splitlines() if "--all lists" in line)
    assert len(text.splitlines()) <= 24, text
    assert text.count(" -> ") + counted == everything.count(" -> ") == 40 + 50 + 30 + 9


def test_changes_keeps_names_as_text():
    text = report([opens("/a")], [opens("/a"), opens(r"/\x1b[2J\n")], "--all")
    assert r"/\x1b[2J\n" in text and "\x1b" not in text


def test_changes_says_what_it_could_not_see():
    store("good", [{**opens("/a"), "raw": None}, {"type": "remark", "kind": "incomplete", "text": "since"}])
    store("bad", [opens("/a"), {"type": "lost", "cpu": 0, "count": 7}],
          {**HEADER, "parameters": {"syscalls": "%file"}})
    text = run("-i", "good", "-i", "bad", "changes")[0]
    assert "bad: 7 calls were lost" in text and "different filters: none -> syscalls=%file" in text
    assert "good: 1 calls lack some of their arguments" in text and "good: the history" in text


def test_changes_finds_none_in_a_stored_recording_and_itself():
    for path in [*JSON_RECORDINGS, V1.with_suffix(".sb")]:
        assert run("-i", path, "-i", path, "changes")[0].startswith("No differences"), path
    assert run("-i", V1, "changes", data=V1.read_bytes())[0].startswith("No differences")


def test_changes_refuses_bad_input():
    Path("text").write_text("hello\n", encoding="utf-8")
    for words, message in [
            (["changes"], "compares two recordings"), (["-i", V1, "changes"], "compares two recordings"),
            (["-i", V1, "-i", V1, "-i", V1, "changes"], "or two for changes"),
            (["-i", V1, "-i", V1, "summary"], "-i takes one file"), (["-i", V1, "-i", V1], "-i takes one file"),
            (["-i", "-", "-i", "-", "changes"], "only one of the recordings"),
            (["-i", V1, "-i", "absent", "changes"], "cannot read absent"),
            (["-i", "text", "-i", V1, "changes"], "text"),
            (["-i", V1, "-i", V1, "pids=1", "changes"], "pids does not apply"),
            (["-i", V1, "-i", V1, "comms=nobody", "changes"], "no calls to compare"),
            (["-i", V1, "-i", "text", "-o", "text", "changes"], "would overwrite")]:
        assert message in run(*words, status=125)[1], words
