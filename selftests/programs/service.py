# SPDX-License-Identifier: GPL-2.0
"""Usage: service.py lock|gil|popen|reuse|deep"""

import os
import queue
import subprocess
import sys
import threading
import time

lock, done = threading.Lock(), []


def get():
    while not done:
        with lock:  # the waiter
            pass
        time.sleep(0.01)


def flush():
    lock.acquire()
    time.sleep(0.1)
    lock.release()  # the releaser


def spin():
    while not done:
        pass


def descend(depth):
    return descend(depth - 1) if depth else os.getppid()


if sys.argv[1] == "popen":
    subprocess.Popen(["seq", "1000000"], stdout=subprocess.PIPE).wait()
if sys.argv[1] == "reuse":
    # Each function is freed before the next is made, so that they get the same addresses.
    for number in range(10, 60):
        scope = {"os": os}
        exec(compile("\n" * (number % 7) + f"def f{number}(): os.dup2(0, 1{number})\nf{number}()", f"/gen{number}/the/same/end.py", "exec"), scope)
        scope.clear()
    os._exit(0)
if sys.argv[1] == "deep":
    descend(100)
    os._exit(0)
for _ in range(3):
    threading.Thread(target=queue.Queue().get, daemon=True).start()
for _ in range(3):
    threading.Thread(target=get if sys.argv[1] == "lock" else spin).start()
for _ in range(8):
    flush()
    time.sleep(0.03)
done.append(True)
