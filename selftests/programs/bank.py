# SPDX-License-Identifier: GPL-2.0
"""Usage: bank.py [Lock]. Threads and tasks that wait in many ways, two of them in a deadlock.

Once all are waiting, it prints its own account of them as one line of JSON.
"""

import asyncio
import concurrent.futures
import json
import queue
import sys
import threading
import time
import traceback

make_lock = threading.Lock if sys.argv[1:] == ["Lock"] else threading.RLock
savings, checking, ledger = make_lock(), make_lock(), threading.Lock()
both_hold_one = threading.Barrier(2)
tasks = []


def transfer(source, target):
    with source:
        both_hold_one.wait()
        with target:
            pass


class Audit:
    def __init__(self):
        sorted([1], key=self.prüfe_帳簿)

    def prüfe_帳簿(self, _):
        return next(entries())


def entries():
    yield (
        ledger
        .acquire()
    )


async def fetch():
    await asyncio.Event().wait()


async def serve():
    tasks.extend(asyncio.create_task(fetch(), name=f"fetch-{i}") for i in range(3))
    tasks.append(asyncio.current_task())
    await tasks[0]


def awaits(coroutine):
    while hasattr(coroutine, "cr_frame"):
        yield coroutine.cr_frame, coroutine.cr_frame.f_lineno
        coroutine = coroutine.cr_await


def described(frames):
    return [[frame.f_code.co_name, frame.f_code.co_filename, line] for frame, line in frames]


def account():
    frames = sys._current_frames()
    return {"threads": {each.native_id: {"name": each.name, "frames": described(traceback.walk_stack(frames[each.ident]))}
                        for each in threading.enumerate() if each is not threading.main_thread()},
            "tasks": {each.get_name(): described(awaits(each.get_coro()))[::-1] for each in tasks}}


def start(name, target, *args):
    thread = threading.Thread(name=name, target=target, args=args)
    thread.start()
    return thread


ledger.acquire()
first = start("first", transfer, savings, checking)
start("second", transfer, checking, savings)
start("auditor", Audit)
start("consumer", queue.Queue().get)
start("watcher", threading.Event().wait)
start("loop", asyncio.run, serve())
pool = concurrent.futures.ThreadPoolExecutor(1, "pool")
pool.submit(int)
earlier = []
while earlier[-3:] != [account()] * 3 or len(tasks) < 4:
    earlier.append(account())
    time.sleep(0.1)
print(json.dumps(earlier[-1]), flush=True)
first.join()
