# SPDX-License-Identifier: GPL-2.0
"""Usage: service.py lock|gil|popen"""

import subprocess
import sys
import threading
import time

lock, done = threading.Lock(), []


def get():
    while not done:
        with lock:
            pass
        time.sleep(0.01)


def spin():
    while not done:
        pass


if sys.argv[1] == "popen":
    subprocess.Popen(["seq", "1000000"], stdout=subprocess.PIPE).wait()
for _ in range(4):
    threading.Thread(target=get if sys.argv[1] == "lock" else spin).start()
for _ in range(8):
    with lock:
        time.sleep(0.1)
    time.sleep(0.03)
done.append(True)
