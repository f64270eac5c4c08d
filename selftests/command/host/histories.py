# SPDX-License-Identifier: GPL-2.0
"""Writes made-up histories of threads as the events of a recording. Times are in milliseconds."""

from lib import HEADER, call, objects, run

MS = 1000000
BASE = 1000


class Thread:
    def __init__(self, world, tid, comm, pid=None, since=0):
        self.world, self.tid, self.comm, self.pid = world, tid, comm, pid or tid
        self.since = self.until = since
        world.threads.append(self)

    def keys(self):
        return {"pid": self.pid, "tid": self.tid, "comm": self.comm}

    def record(self, kind, start, end, **more):
        self.world.events.append((end, {
            "type": kind, **self.keys(), "ts_ns": self.world.ns(start), "dur_ns": round((end - start) * MS),
            "watched_ns": self.world.ns(self.since), "ran_ns": self.world.ns(self.until), **more}))
        self.until = end

    def sleep(self, start, end, name, waker=None, fd=None, exiting=False, runnable=0, **more):
        """A waker is a thread, or None for a timer."""
        if waker:
            more["waker"] = {**waker.keys(), "ts_ns": self.world.ns(end), "exiting": exiting}
        self.record("sleep", start, end + runnable, call=name, args={"fd": fd} if fd else {},
                    sleep_ns=round((end - start) * MS), runqueue_ns=runnable * MS,
                    woken_by="thread" if waker else "timer", **more)

    def fork(self, time, tid, comm):
        child = Thread(self.world, tid, comm, since=time)
        child.sleep(time, time, None, self, flags=["birth"])
        return child

    def exit(self, time):
        self.record("sample", time, time, flags=["last"])
        self.world.threads.remove(self)

    def use(self, name, time, socket):
        fd, serves = socket
        self.world.events.append((time, call(name, self.world.ns(time), 1, args={"fd": fd}, ret=1, result="1",
                                             serves=serves) | self.keys()))

    def read(self, time, socket):
        self.use("read", time, socket)

    def write(self, time, socket):
        self.use("write", time, socket)


class World:
    def __init__(self, grace=1):
        """The recording goes on for @grace after the last event."""
        self.events, self.threads, self.nr_ports, self.grace = [], [], 40000, grace

    @staticmethod
    def ns(time):
        return round((BASE + time) * MS)

    def connection(self, port):
        """Returns the client's end and the server's."""
        self.nr_ports += 1
        ends = [f"127.0.0.1:{self.nr_ports}", f"127.0.0.1:{port}"]
        return (f"3<TCP:[{' '.join(ends)}]>", False), (f"4<TCP:[{' '.join(ends[::-1])}]>", True)

    def recording(self, command=None):
        end = max(time for time, _ in self.events) + self.grace
        for thread in list(self.threads):
            thread.record("sample", end, end, flags=["unfinished"])
        self.threads.clear()
        header = HEADER | ({"parameters": {"from_exec": str(command.pid)}} if command else {})
        return [header] + [event for _, event in sorted(self.events, key=lambda each: each[0])]

    def explain(self, *words, command=None):
        paths = [each for each in objects(run("format=json", *words, "explain", data=self.recording(command))[0])
                 if each["type"] == "path"]
        for path in paths:
            time = path["ts_ns"]
            for step in path["steps"]:
                assert step["ts_ns"] == time and step["dur_ns"] > 0, path
                time += step["dur_ns"]
            assert time == path["ts_ns"] + path["dur_ns"], path
        return paths


def totals(path):
    """Returns the milliseconds of each "COMM ON" in the path."""
    sums = {}
    for step in path["steps"]:
        key = f"{step['comm']} {step['on']}"
        sums[key] = sums.get(key, 0) + step["dur_ns"]
    return {key: round(ns / MS) for key, ns in sums.items() if round(ns / MS)}
