# SPDX-License-Identifier: GPL-2.0
"""explain and breakdown on made-up histories, whose answers are known."""

import errno
import fcntl
import random

from histories import MS, Thread, World, totals
from lib import V1, call, objects, run

TICKS = 300


def random_history(seed):
    """Returns the world, and for each thread and tick what it did: a state, or the waker of its sleep."""
    chance, world = random.Random(seed), World(grace=0)
    threads = [Thread(world, tid, f"t{tid}") for tid in range(10, 10 + chance.randint(2, 7))]
    did, asleep_since = {thread: [] for thread in threads}, {}
    for tick in range(TICKS):
        running = [thread for thread in threads if thread not in asleep_since]
        for thread, since in list(asleep_since.items()):
            if chance.random() < 0.1 or tick == TICKS - 1:
                waker = chance.choice(running + [None])
                # Each sleep is for another thing, so that none carries on the one before.
                thread.sleep(since, tick, "read" if waker else "nanosleep", waker, f"3<pipe:[{tick}]>")
                did[thread] += [waker or "timer"] * (tick - since)
                del asleep_since[thread]
                did[thread].append("running")
        for thread in running:
            if chance.random() < 0.2 and tick < TICKS - 2:
                asleep_since[thread] = tick
            else:
                did[thread].append("running")
    threads[0].exit(TICKS)
    return world, threads, did


def holder_at(did, thread, tick, via=()):
    """The rule, without any of its refinements, for one moment."""
    state = did[thread][tick]
    if isinstance(state, Thread):
        return holder_at(did, state, tick, via + (thread.tid,))
    return thread.tid, state, list(via[1:])


def test_the_walk_agrees_with_the_rule_applied_to_each_moment():
    for seed in range(40):
        world, threads, did = random_history(seed)
        (path,) = world.explain(command=threads[0])
        seen = [(step["tid"], step["on"], [each["tid"] for each in step["via"]])
                for step in path["steps"] for _ in range(step["dur_ns"] // MS)]
        assert seen == [holder_at(did, threads[0], tick) for tick in range(TICKS)], seed


def test_breakdown_adds_up_to_each_life():
    for seed in range(10):
        world, threads, did = random_history(seed)
        seen = {each["tid"]: each for each in objects(run("format=json", "breakdown", data=world.recording())[0])}
        for thread in threads:
            parts = seen[thread.tid]["parts"]
            assert sum(part["ns"] for part in parts) == seen[thread.tid]["wall_ns"] == TICKS * MS
            for state in "running", "timer":
                assert sum(part["ns"] for part in parts if part["on"] == state) == did[thread].count(state) * MS


def test_a_kernel_lock_has_its_file_though_the_call_sleeps_again():
    world = World()
    writer, holder = Thread(world, 10, "writer"), Thread(world, 11, "holder")
    owner = {**holder.keys(), "kernel_lock": "inode"}
    writer.sleep(1, 101, "write", holder, owner=owner, flags=["goes_on"])
    writer.sleep(102, 152, "write", holder, fd="3</srv/log>", owner=owner)
    run("-o", "run.sb", "record", data=world.recording())
    threads = objects(run("-i", "run.sb", "format=json", "breakdown")[0])
    assert [(part["what"], part["ns"]) for thread in threads for part in thread["parts"]
            if part["on"] == "kernel_lock"] == [("the inode lock of /srv/log, held by holder/11", 150 * MS)]


def test_a_lost_sleep_is_unknown_time_in_both_reports():
    world = World()
    app = Thread(world, 10, "app")
    for start in 10, 40, 70:
        app.sleep(start, start + 20, "nanosleep")
    app.exit(100)
    del world.events[1]
    (thread,) = objects(run("format=json", "breakdown", data=world.recording())[0])
    assert {part["on"]: part["ns"] // MS for part in thread["parts"]} == {"timer": 40, "unknown": 30, "running": 30}
    assert totals(world.explain(command=app)[0]) == {"app timer": 40, "app unknown": 30, "app running": 30}


def test_parallel_children_that_ended_earlier_are_not_on_the_path():
    world = World()
    make = Thread(world, 10, "make")
    slow, quick = make.fork(10, 11, "slow"), make.fork(20, 12, "quick")
    quick.exit(500)
    make.sleep(30, 500, "wait4", quick, exiting=True)
    slow.exit(1000)
    make.sleep(600, 1000, "wait4", slow, exiting=True)
    make.exit(1010)
    assert totals(world.explain(command=make)[0]) == {"make running": 20, "slow running": 990}


def test_a_needless_wake_up_blames_nobody():
    world = World()
    app, writer, meddler = Thread(world, 10, "app"), Thread(world, 11, "writer"), Thread(world, 12, "meddler")
    app.sleep(10, 900, "read", meddler, "3<pipe:[7]>")
    app.sleep(901, 1000, "read", writer, "3<pipe:[7]>")
    app.exit(1010)
    assert totals(world.explain(command=app)[0]) == {"app running": 20, "writer running": 990}


def test_a_signal_that_interrupts_a_timer_is_not_its_cause():
    world = World()
    app = Thread(world, 10, "app")
    background = app.fork(1, 11, "background")
    background.exit(900)
    app.sleep(10, 900, "nanosleep", background, exiting=True)
    app.sleep(901, 1000, "nanosleep")
    app.exit(1010)
    assert totals(world.explain(command=app)[0]) == {"app running": 21, "app timer": 989}


def test_a_killed_child_is_not_blamed_on_a_thread_that_ended_long_before():
    world = World()
    app = Thread(world, 10, "app")
    child = app.fork(1, 11, "child")
    Thread(world, 12, "helper", 11).exit(100)
    child.record("sample", 1000, 1000, flags=["last", "killed"])
    world.threads.remove(child)
    app.sleep(10, 1000, "wait4", child, exiting=True)
    app.exit(1010)
    assert totals(world.explain(command=app)[0]) == {"app running": 20, "child running": 990}


def test_a_close_is_no_reply_and_ends_no_request_of_another_process():
    world = World()
    client, parent = Thread(world, 10, "client"), Thread(world, 11, "parent")
    worker, reaper = Thread(world, 12, "worker"), Thread(world, 13, "reaper", 12)
    asked, served = world.connection(80)
    client.write(1, asked)
    worker.read(2, served)
    parent.use("close", 3, served)
    worker.write(995, served)
    reaper.use("close", 996, served)
    client.sleep(2, 995, "read", worker, asked[0])
    client.read(997, asked)
    assert totals(world.explain("-p", 10)[0]) == {"worker running": 994, "client running": 2}
    assert totals(world.explain("-p", 12)[0]) == {"worker running": 993}


def loop_with_traffic(sleeps, timer=False):
    """A loop serves one request in 1 s, and many others meanwhile, which go to a bystander."""
    world = World()
    loop, store, bystander, noise = (Thread(world, 10 + i, name)
                                     for i, name in enumerate("loop store bystander noise".split()))
    (_, served), (to_store, at_store) = world.connection(80), world.connection(5432)
    (by_noise, from_noise), (to_other, at_other) = world.connection(80), world.connection(6379)
    loop.read(0, served)
    if not timer:
        loop.write(1, to_store)
        store.read(2, at_store)
        store.sleep(3, 996, "nanosleep")
        store.write(997, at_store)
        loop.read(999, to_store)
    for time in range(10, 990, 100):
        noise.write(time, by_noise)
        if sleeps:
            loop.sleep(max(time - 7, 2), time + 1, "epoll_wait", noise)
        loop.read(time + 2, from_noise)
        loop.write(time + 3, to_other)
        bystander.read(time + 4, at_other)
        bystander.write(time + 80, at_other)
        if sleeps:
            loop.sleep(time + 5, time + 80, "epoll_wait", bystander)
        loop.read(time + 81, to_other)
        loop.write(time + 82, from_noise)
    if sleeps:
        loop.sleep(993, 997, "epoll_wait", None if timer else store)
    loop.write(1000, served)
    return world


def test_other_traffic_through_a_loop_is_not_blamed_whether_that_sleeps_or_not():
    for sleeps in True, False:
        slow, other, *_ = loop_with_traffic(sleeps).explain("-p", 10)
        assert totals(slow) == {"loop running": 4, "store running": 3, "store timer": 993}, sleeps
        assert (slow["requests"], slow["median_ns"] // MS) == (11, 80)
        assert totals(other)["bystander running"] == 77


def test_a_loop_s_own_timer_is_only_likely():
    slow = loop_with_traffic(sleeps=True, timer=True).explain("-p", 10)[0]
    assert totals(slow) == {"loop running": 3, "loop timer": 997}
    assert slow["steps"][0]["likely"]


def pool(is_queued):
    """One thread reads a request at 500. Another answers it at 1000, after it has served someone else."""
    world = World()
    reader, worker, store = Thread(world, 10, "reader"), Thread(world, 11, "worker", 10), Thread(world, 12, "store")
    (_, earlier), (_, served), (to_store, at_store) = (world.connection(port) for port in (80, 80, 5432))
    done = 900 if is_queued else 490
    reader.read(450, earlier)
    worker.write(451, to_store)
    store.read(452, at_store)
    store.write(460, at_store)
    worker.sleep(452, 460, "read", store, to_store[0])
    worker.read(461, to_store)
    worker.write(done, earlier)
    reader.read(500, served)
    if not is_queued:
        worker.sleep(491, 510, "read", reader, "5<anon_inode:[eventfd]>")
    worker.sleep(max(done, 510) + 1, 999, "nanosleep")
    worker.write(1000, served)
    return next(path for path in world.explain("-p", 10) if path["ts_ns"] > world.ns(499))


def test_a_worker_s_last_job_counts_only_while_the_request_is_queued_behind_it():
    assert totals(pool(is_queued=False)) == {"reader running": 10, "worker running": 2, "worker timer": 488}
    first = pool(is_queued=True)["steps"][0]
    assert (first["what"], round(first["dur_ns"] / MS)) == ("in a queue behind other requests", 400)


def test_a_client_s_request_to_another_machine():
    world = World()
    app = Thread(world, 10, "app")
    socket = ("3<TCP:[10.0.0.1:40000 10.0.0.2:5432]>", False)
    app.write(10, socket)
    app.record("sleep", 11, 500, call="read", args={"fd": socket[0]}, sleep_ns=489 * MS, woken_by="device")
    app.read(501, socket)
    (path,) = world.explain()
    assert path["what"] == "a request from app/10 to TCP 10.0.0.2:5432"
    assert totals(path) == {"app socket": 490, "app running": 1}, path


def test_a_connection_that_carries_several_requests_is_said_to():
    world = World()
    app = Thread(world, 10, "app")
    served = world.connection(80)[1]
    for time in 0, 100:
        app.read(time, served)
        app.write(time + 200, served)
    assert "cannot be separated" in run("explain", data=world.recording())[0]


def test_a_loss_does_not_join_two_requests():
    world = World()
    app = Thread(world, 10, "app")
    served = world.connection(80)[1]
    app.read(0, served)
    world.events.append((500, {"type": "lost", "cpu": 0, "count": 2}))
    app.write(1000, served)
    assert not world.explain()
    assert "1 requests are left out" in run("explain", data=world.recording())[0]


def test_histories_that_contradict_themselves_are_still_covered_exactly():
    for seed in range(60):
        chance, world = random.Random(seed), World()
        threads = [Thread(world, 10 + i, chance.choice(["", "a", "b"]), 10 + i // 2) for i in range(6)]
        sockets = [end for port in (80, 80, 81) for end in world.connection(port)]
        for time in range(200):
            thread, start = chance.choice(threads), time + chance.randint(-20, 5)
            if chance.random() < 0.5:
                thread.use(chance.choice(["read", "write", "close", "connect"]), start, chance.choice(sockets))
                continue
            thread.sleep(start, start + chance.choice([0, 1, 3, 40]),
                         chance.choice(["read", "epoll_wait", "futex", "wait4", "nanosleep", None]),
                         chance.choice(threads + [None]), chance.choice(sockets)[0], exiting=chance.random() < 0.2,
                         flags=chance.choice([[]] * 20 + [["birth"], ["last"], ["last", "killed"], ["goes_on"]]))
        assert world.explain() and world.explain(command=threads[0])
        for words in ["explain"], ["breakdown"], ["timeline", "--path"]:
            assert "CRITICAL" not in run(*words, data=world.recording())[1]


def test_the_text_fits_one_screen():
    world, threads, _ = random_history(3)
    for command in threads[0], None:
        lines = run("explain", data=world.recording(command))[0].splitlines()
        assert 3 < len(lines) <= 45 and "← the largest" in "".join(lines), lines


def test_a_recording_without_sleeps_is_refused():
    for report in "explain", "breakdown":
        assert "has no sleeps" in run("-i", V1, report, status=125)[1]


def test_a_sleep_between_two_tries_for_a_file_lock_is_a_wait_for_that():
    def states(*steps, command="fcntl"):
        """A step is a sleep, or a request: its file, its first byte, and whether it is granted."""
        world = World(grace=0)
        app = Thread(world, 10, "app")
        app.record("sample", 0.5, 0.5)
        for index, step in enumerate(steps):
            time = 100 * index + 1
            if isinstance(step, str):
                app.sleep(time, time + 50, "clock_nanosleep", flags=["unfinished"] * (step == "cut"))
                continue
            path, start, is_granted = step
            lock = f"{{ l_type: F_WRLCK, l_whence: SEEK_SET, l_start: {start}, l_len: 1 }}"
            world.events.append((time, call(
                command, world.ns(time), 1, args={"fd": f"3<{path}>", "arg": lock},
                raw=["0x3", hex(fcntl.F_SETLK if command == "fcntl" else fcntl.LOCK_EX | fcntl.LOCK_NB)] + ["0x0"] * 4,
                **({} if is_granted else {"ret": -errno.EAGAIN, "error": "EAGAIN"})) | app.keys()))
        thread, = objects(run("format=json", "breakdown", data=world.recording())[0])
        waits = [part for part in thread["parts"] if part["on"] == "file_lock"]
        assert all(part["likely"] and not part["idle"] and part["what"] == "/db" for part in waits), waits
        return [sum(part["ns"] for part in thread["parts"] if part["on"] == on) // (50 * MS)
                for on in ("file_lock", "timer")]

    refused, granted, other_byte = ("/db", 7, False), ("/db", 7, True), ("/db", 8, True)
    for command in "fcntl", "flock":
        assert states(refused, "sleep", refused, "sleep", granted, "sleep", command=command) == [2, 1]
    assert states(other_byte, refused, other_byte, "sleep", other_byte, refused) == [1, 0]
    assert states(refused, "sleep", refused, "cut") == [2, 0]
    # It gives up, gets the lock without sleeping, wants another lock, or comes back much later.
    assert states(refused, "sleep", refused, "sleep") == [1, 1]
    assert states(refused, "cut") == [0, 1]
    assert states(refused, granted, "sleep", granted) == [0, 1]
    assert states(refused, "sleep", other_byte) == [0, 1]
    assert states(refused, "sleep", ("/log", 7, False)) == [0, 1]
    assert states(refused, "sleep", "sleep", refused) == [0, 2]
