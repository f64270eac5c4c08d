# SPDX-License-Identifier: GPL-2.0
"""Usage: watch_file.py FILE. Prints "watching", and then a line when inotify reports anything."""
import _ctypes
import os
import sys

IN_ALL_EVENTS = 0xfff

libc = _ctypes.dlopen(None)
watcher = _ctypes.call_function(_ctypes.dlsym(libc, "inotify_init"), ())
assert _ctypes.call_function(_ctypes.dlsym(libc, "inotify_add_watch"),
                             (watcher, os.fsencode(sys.argv[1]), IN_ALL_EVENTS)) >= 0
print("watching", flush=True)
print(os.read(watcher, 4096), flush=True)
