# SPDX-License-Identifier: GPL-2.0
"""Usage: run.py WORD. The tests of the command that need no module, and have WORD in their names."""

import importlib
import multiprocessing
import os
import sys
import tempfile
import traceback
from pathlib import Path

from lib import Skip

CASES = {name[5:]: case for path in sorted(Path(__file__).parent.glob("*_test.py"))
         for name, case in vars(importlib.import_module(path.stem)).items()
         if name.startswith("test_") and sys.argv[1] in name}


def verdict_on(name):
    """Returns what went wrong, the verdict, and the rest of its line."""
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        try:
            CASES[name]()
        except Skip as reason:
            return "", "ok", f"{name} # SKIP {reason}"
        except Exception:
            return traceback.format_exc(), "not ok", name
    return "", "ok", name


def main():
    failed = not CASES
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool:
        for number, (trouble, verdict, text) in enumerate(pool.imap(verdict_on, CASES), 1):
            print(f"{trouble}# {verdict} {number} {text}", flush=True)
            failed |= verdict != "ok"
    sys.exit(failed)


main()
