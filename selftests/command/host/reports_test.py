# SPDX-License-Identifier: GPL-2.0
"""The reports, from recordings."""

import collections
import gzip
import json
import random
import re
from pathlib import Path

from histories import Thread, World
from lib import HEADER, REPORTS, V1, call, futex, named, objects, run, tool


def test_blame_follows_the_rule():
    """The rule, instant by instant: a moment of waiting goes to the next unlock."""
    chance = random.Random(3)
    unlocks = sorted((at * 10, chance.randrange(2, 7)) for at in chance.sample(range(1, 500), 60))
    events, expected = [futex(1, at, at + 4, tid) for at, tid in unlocks], collections.Counter()
    for at, waker in unlocks:
        since = chance.randrange(max(at - 900, 0), at)
        events.append(futex(0, since, at + 7, 9, waited_ns=at + 7 - since, woken_ns=at,
                            waker={"pid": 1, "tid": waker, "comm": f"t{waker}"}))
        for moment in range(since, at):
            expected[f"t{next(tid for time, tid in unlocks if time > moment)}"] += 1
    chance.shuffle(events)
    lock, = objects(run("contention", "format=json", data=[HEADER, *events])[0])
    assert {each["comm"]: each["total_ns"] for each in lock["releasers"]} == expected
    row, = objects(run("locks", "format=json", data=[HEADER, *events])[0])
    assert row["holder"].split("/")[0] == expected.most_common(1)[0][0]


def test_an_unknown_kind_is_not_idle():
    wait = {**futex(9, 0, 50, 2, waited_ns=50), "frames": named("home_made_lock")}
    lock, = objects(run("contention", "format=json", data=[HEADER, wait])[0])
    assert (lock["kind"], lock["idle"]) == ("unknown", False)


def test_kinds_go_by_functions_and_not_by_their_parameters():
    for op, functions, kind in [(9, ["pthread_cond_wait", "take(pthread_mutex_t*, Block*)"], "condition"),
                                (0, ["syscall", "g_cond_wait"], "unknown"), (0, [None, "malloc"], "mutex")]:
        frames = [{**frame, "path": "/lib/libc.so.6"} for frame in named(*functions)]
        wait = {**futex(op, 0, 50, 2, waited_ns=50), "frames": frames}
        assert objects(run("contention", "format=json", data=[HEADER, wait])[0])[0]["kind"] == kind


def test_percentiles_and_histograms():
    chance = random.Random(4)
    times = sorted(int(chance.lognormvariate(14, 2)) for _ in range(1000))
    calls = [call("read", 1, each) for each in times]
    row, = objects(run("summary", "format=json", data=calls)[0])
    for key, expected in ("p50_ms", times[499]), ("p99_ms", times[989]), ("total_ms", sum(times)):
        assert abs(row[key] * 1e6 / expected - 1) < 0.07, key
    buckets = objects(run("latency", "format=json", data=calls)[0])[0]["buckets"]
    assert sum(bucket["count"] for bucket in buckets) == len(times)
    for bucket in buckets:
        assert bucket["count"] == sum(bucket["from_ns"] <= each < bucket["to_ns"] for each in times)


def test_the_timeline_has_a_slice_a_call_and_arrows_that_start_and_end_in_slices():
    recorded = [each for each in objects(V1.read_text()) if each["type"] == "call"]
    for words, calls in ([], recorded), (["comms=worker"], [c for c in recorded if c["comm"] == "worker"]):
        events = json.loads(run("-i", V1, "timeline", *words)[0])["traceEvents"]
        slices = [each for each in events if each["ph"] == "X"]
        assert sorted((each["tid"], round(each["ts"] * 1000)) for each in slices if "call" in each["cat"]) == \
            sorted((each["tid"], each["ts_ns"]) for each in calls)
        ends = [each for each in events if each["ph"] in "sf"]
        assert len(ends) == 2 * sum("waker" in each for each in calls) > 0
        for end in ends:
            assert any(s["tid"] == end["tid"] and s["ts"] <= end["ts"] <= s["ts"] + s["dur"] for s in slices)


def test_pprof_reads_the_profile():
    run("-i", V1, "flame", "-o", "sleep.pb.gz")
    gzip.decompress(Path("sleep.pb.gz").read_bytes())
    top = tool("go", "tool", "pprof", "-top", "-unit=us", "sleep.pb.gz")
    slept = sum(each.get("sleep_ns", 0) for each in objects(V1.read_text())) / 1000
    assert abs(float(re.search(r"of ([\d.]+)us total", top)[1]) - slept) < 1 and " look_up" in top, top


def test_names_stay_text_in_every_format():
    name = 'a;b "c"\\ \n\x1b[2J\u202e\x00}'
    calls = [call(name, 1, 5000, comm=name, sleep_ns=4000, args={name: name}, result=name, notes=[name],
                  frames=named(name)), {"type": "lost", "cpu": 0, "count": 77}]
    for report in [], *([each] for each in REPORTS):
        out, err = run("--color=never", *report, data=calls)
        assert not re.search("[\0-\x09\x0b-\x1f\u202e]", out + err) and "77" in err, report
        assert report == ["flame"] or "77" in out, report
    assert len(run(data=calls)[0].splitlines()) == 2
    assert run("flame", data=calls)[0].count(";") == 2
    json.loads(run("timeline", data=calls)[0])
    tool("promtool", "check", "metrics", input=run("metrics", data=calls)[0])
    tool("promtool", "check", "metrics", input=run("-i", V1, "metrics")[0])


def test_wild_values_break_no_report():
    chance, recorded = random.Random(5), objects(V1.read_text())[1:-1]
    wild = [None, True, 0, -1, 2**63 - 1, 2**70, 1e300, 0.5, "", "x", "0x", "<", "\\", [], {}, [None], {"tid": 1}]

    def mutated(value):
        if chance.random() < 0.05:
            return chance.choice(wild)
        if isinstance(value, dict):
            return {key: mutated(each) for key, each in value.items()}
        return [mutated(each) for each in value] if isinstance(value, list) else value

    events = [{**dict(each, **{key: mutated(value) for key, value in each.items()}),
               **{key: each[key] for key in ("state", "name") if key in each}} for each in recorded * 30]
    for report in [], ["show_prefix=N", "--color=always", "time=wall"], *([each] for each in REPORTS):
        assert run(*report, data=events)[0]


def test_top_names_lost_time_after_the_program_that_a_process_has_become():
    world = World()
    thread = Thread(world, 10, "sh")
    thread.sleep(1, 1, None, runnable=5)
    thread.comm = "awk"
    thread.sleep(10, 10, None, runnable=900)
    rows = objects(run("top", "format=json", data=world.recording())[0])
    assert [(row["comm"], row["on"], row["lost_ms"]) for row in rows] == [("awk", "runnable", 905)]


def test_a_wait_for_the_gil_is_known_without_its_symbol():
    """A condition variable of glibc has two futexes, side by side."""
    def wait(start, address, symbol=""):
        return {**futex(0x89, start, start + 50, 2, waited_ns=50), "args": {"uaddr": address + symbol},
                "raw": [address, "0x89", "0x0"], "frames": named("pthread_cond_timedwait")}

    events = [wait(0, "0xa5b8e8", "<_PyRuntime+0x188>"), wait(100, "0xa5b8e8"), wait(200, "0xa5b8ec"),
              wait(300, "0xb56c40")]
    locks = objects(run("contention", "format=json", data=[HEADER, *events])[0])
    assert [(lock["what"], lock["waits"], lock["idle"]) for lock in locks] == [
        ("Python's GIL", 3, False), (None, 1, True)]


def test_kinds_of_newer_and_older_runtimes():
    """The names are those that nm gives for programs of Rust 1.97, glibc 2.31 and musl 1.2."""
    rust = "<std::sys::sync::"
    for op, path, functions, more, kind in [
            (0x89, "/app", ["syscall", rust + "condvar::futex::Condvar>::wait"], {}, "condition"),
            (0x89, "/app", ["syscall", "<std::thread::thread::Thread>::park"], {}, "park"),
            (0x89, "/app", ["syscall", rust + "rwlock::futex::RwLock>::read_contended"], {}, "rwlock"),
            (0x80, "/lib/libc-2.31.so", [None, "malloc"], {}, "mutex"),
            (0x80, "/lib/ld-musl-x86_64.so.1", [None], {"has_futex": True}, "condition"),
            (0x80, "/lib/ld-musl-x86_64.so.1", [None], {}, "join")]:
        frames = [{**frame, "path": path, **more} for frame in named(*functions)]
        wait = {**futex(op, 0, 50, 2, waited_ns=50), "frames": frames}
        assert objects(run("contention", "format=json", data=[HEADER, wait])[0])[0]["kind"] == kind, functions


def test_calls_that_began_earlier_or_did_not_end():
    calls = [HEADER, call("poll", 9_000_000, None, state="entry_unseen", waited_ns=3_000_000),
             call("read", 9_000_000, None, tid=3, state="running", waited_ns=8_000_000)]
    for report in "summary", "latency", "top":
        assert [(each["name"], each["state"], each["total_ms"])
                for each in objects(run(report, "format=json", data=calls)[0]) if each.get("type") == "partial"] == \
            [("read", "running", 8), ("poll", "entry_unseen", 3)]
    assert run("flame", data=calls)[0] == "t2;poll 3000\nt3;read 8000\n"
    slices = [each for each in json.loads(run("timeline", data=calls)[0])["traceEvents"] if each["ph"] == "X"]
    assert [(each["ts"], each["dur"]) for each in slices] == [(6000, 3000), (1000, 8000)]


def test_time_that_no_unlock_ended_says_why():
    waker = {"pid": 1, "tid": 3, "comm": "t3"}
    events = [HEADER, futex(1, 1100, 1101, 3), futex(0, 1000, 1300, 2, waited_ns=300, woken_ns=1100, waker=waker),
              futex(0, 2000, 2300, 2, waited_ns=300, error="ETIMEDOUT", ret=-110),
              futex(0, 3000, 3400, 2, state="running")]
    assert re.findall(r"(\d+)% (?!waited in)(\w+ \w+)", run("contention", data=events)[0]) == \
        [("10", "released by"), ("30", "timed out"), ("40", "still waiting"), ("20", "waiting for")]


def test_a_later_process_with_the_same_id_is_another():
    def wait(start):
        return futex(0, start, start + 10, 1, waited_ns=10)

    gone = {"type": "exit", "ts_ns": 50, "pid": 1, "tid": 1, "comm": "t1", "status": 0}
    fork = call("fork", 50, 1, pid=9, tid=9, ret=1, result="1 (t1)")
    for between, waits in ([], [2]), ([gone], [1, 1]), ([fork], [1, 1]), ([call("execve", 50, 1, tid=1)], [1, 1]):
        rows = objects(run("locks", "format=json", data=[HEADER, wait(10), *between, wait(90)])[0])
        assert [row["waits"] for row in rows] == waits, between
        for filtered in "syscalls=futex", "symbols=f1":
            rows = objects(run("locks", "format=json", filtered, data=[HEADER, wait(10), *between, wait(90)])[0])
            assert [row["waits"] for row in rows if "waits" in row] == waits, (between, filtered)


def test_what_is_dropped_to_bound_memory_is_summed_up():
    """One lock and one process stand out among 17,000 that each wait once."""
    events = [HEADER]
    for pid in range(2, 17002):
        wait = call("futex", pid * 10**7, 1000, pid=pid, tid=pid, args={"uaddr": "0x10"}, raw=["0x10", "0x0"],
                    waited_ns=1000, sleep_ns=1000)
        events += [wait, *[{**wait, "pid": 1, "tid": 1, "comm": "hot", "waited_ns": 5000, "sleep_ns": 5000}] * (pid % 100 == 2)]
    run("-o", "churn.sb", data=events)
    for report, key in ("locks", "waits"), ("contention", "waits"), ("top", "calls"):
        *rows, dropped = objects(run("-i", "churn.sb", report, "format=json")[0])
        assert (rows[0]["pid"], rows[0][key]) == (1, 170) and len(rows) <= 8192
        assert sum(row[key] for row in rows) + dropped["count"] == 17170, (report, dropped)
    out, err = run("-i", "churn.sb", "flame")
    assert "hot;futex 850\n" in out and "(others)" in err
    assert sum(int(line.split()[-1]) for line in out.splitlines()) == 17850


def test_a_lock_that_grows_slowly_among_many_keeps_all_its_waits():
    def wait(at, address, ns):
        return call("futex", at * 10**8, ns, args={"uaddr": hex(address)}, raw=[hex(address), "0x0"], waited_ns=ns)

    events = [HEADER]
    for at in range(1, 15001):
        events += [wait(at, 0x10000 + 4 * at, 10**7), *[wait(at, 0x1000, 2 * 10**5)] * (at % 150 == 0)]
    first, *_, dropped = objects(run("locks", "format=json", data=events)[0])
    assert (first["address"], first["waits"]) == ("0x1000", 100)
    assert "any lock may lack up to" in dropped["what"]


def test_a_culprit_is_found_after_many_harmless_threads():
    def turn(at, tid, held, function):
        end = at + held
        return [{**futex(1, end, end + 5, tid), "frames": named("pthread_mutex_unlock", function)},
                futex(0, at, end + 2, 2, waited_ns=held + 2, woken_ns=end + 1,
                      waker={"pid": 1, "tid": tid, "comm": f"t{tid}"})]

    events = [HEADER] + [each for tid in range(10, 1510) for each in turn(tid * 100, tid, 10, "quick")]
    events += turn(10**6, 5000, 10**9, "slow_flush") + turn(2 * 10**9, 5000, 10, "slow_flush")
    assert "100% released by slow_flush" in run("contention", data=events)[0]
    assert objects(run("locks", "format=json", data=events)[0])[0]["waker"] == "t5000"


def test_an_arrow_starts_in_a_call_that_slept_after_it_woke():
    waker = {"pid": 1, "tid": 3, "comm": "t3"}
    events = [HEADER, call("read", 100, 120, sleep_ns=100, woken_ns=210, waker=waker),
              call("write", 200, 900, tid=3, sleep_ns=800)]
    assert "(wakes)" not in run("timeline", data=events)[0]
    assert "(wakes)" in run("timeline", data=events[:2])[0]
