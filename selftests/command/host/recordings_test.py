# SPDX-License-Identifier: GPL-2.0
"""Stored formats: whole, cut, joined, damaged, and as people pass them on."""

import collections
import gzip
import json
import lzma
import random
import re
import subprocess
from pathlib import Path

from lib import HEADER, JSON_RECORDINGS, REPORTS, V1, call, named, objects, run, tool


def test_each_stored_format_opens_whole():
    assert len(JSON_RECORDINGS) >= 3
    for path in JSON_RECORDINGS:
        calls = [each for each in objects(tool("zstd", "-dcf", path)) if each["type"] == "call"]
        out, err = run("-i", path, "syscalls=all,!exited,!delivered", "stack=0")
        assert len(out.splitlines()) == len(calls) and not err
        counts = collections.Counter(each["name"] for each in calls if each["state"] != "running")
        rows = objects(run("-i", path, "summary", "format=json")[0])
        assert {row["name"]: row["calls"] for row in rows if "calls" in row and ":" not in row["name"]} == counts
        lock = objects(run("-i", path, "contention", "format=json")[0])[0]
        assert (lock["symbol"], lock["kind"], lock["waits"]) == ("cache_lock", "mutex", 5), lock
        assert lock["releasers"][0]["comm"] == "flusher"
        assert re.search(r"^worker;.*;look_up;.*;futex \d{6}$", run("-i", path, "flame")[0], re.M)
        copy = run("-i", path, "record")[0].encode()
        assert run("locks", data=copy) == run("-i", path, "locks")


def test_a_recording_as_people_pass_it_on():
    text = V1.read_bytes()
    forms = [text.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + text, text.replace(b"\n", b"\n \n"),
             text.rstrip(), tool("jq", ".", V1).encode(), tool("jq", "-cS", ".", V1).encode(),
             subprocess.check_output(["zstd", "-qc", V1])]
    for words in [], ["contention"]:
        expected = run(*words, data=text)
        for form in forms[:5] + forms[6:] if not words else forms:
            assert run(*words, data=form) == expected, form[:200]


def test_a_recording_that_was_cut():
    lines = V1.read_bytes().splitlines(keepends=True)
    for rest, where in (lines[11][:90], "in line 12"), (lines[11][:90] + b"\n", "in line 12"), (b"", "after line 11"):
        out, err = run(data=b"".join(lines[:11]) + rest)
        assert len(out.splitlines()) == 10 and f"cut short {where}" in err, err
    assert "cut short" in run("summary", data=b"".join(lines[:11]))[0]
    assert "cut short" in run(data=subprocess.check_output(["zstd", "-qc", V1])[:-2])[1]


def test_a_cut_is_told_of_in_joined_recordings_and_in_copies():
    part = b"".join(V1.read_bytes().splitlines(keepends=True)[:10])
    assert "cut short before line 11" in run(data=part + V1.read_bytes())[1]
    assert "cut short" in run(data=run("record", data=part)[0].encode())[1]


def test_every_report_tells_of_calls_that_a_recording_lacks():
    end = {"type": "end", "lost": 0, "unjudged": 7031, "untracked": 5039}
    for report in [[], *([each] for each in REPORTS)]:
        err = run(*report, data=[HEADER, call("read", 1, 1), end])[1]
        assert "7031" in err and "5039" in err, (report, err)


def test_a_copy_keeps_the_filters_of_its_original():
    original = objects(V1.read_text())[0]["parameters"]
    assert objects(run("-i", V1, "errors=any", "record")[0])[0]["parameters"] == {**original, "errors": "any"}


def test_bad_recordings_name_the_line_and_the_cause():
    good = json.dumps(call("read", 1, 1)).encode() + b"\n"
    with_callers = json.dumps(call("read", 1, 1, frames=named("f")), separators=(",", ":")).encode() + b"\n"
    for data, message in [
            (b"", "it is empty"), (good + b" 12.000 ( 0.1 ms): a/1 read()\n", ":2: it is no JSON object"),
            (good + good[:30] + b"\n" + good, ":2: it is not JSON"), (good.strip() + good, ":1: more follows"),
            *((with_callers.replace(b'"0x1"', b'"0x1"' + junk) + good, ":1: it is not JSON") for junk in (b"//", b"/*")),
            (with_callers.strip() + b"junk\n" + good, ":1: it is not JSON"),
            (good + b'{"a":' + b"[" * 100000, ":2: it is nested more than 16 deep"),
            (good + b'{"a":"' + b"x" * (5 << 20), ":2: an object may have at most 4 MiB"),
            (good.decode().encode("utf-16"), "in UTF-8"), (b'{"type":"call"}\n', ":1: a call needs"),
            (b'{"name":"read"}\n', "holds no calls"),
            (b'{"type":"header","version":2}\n' + good, "version 2")]:
        Path("bad").write_bytes(data)
        assert message in run("-i", "bad", "summary", status=125)[1], message


def test_a_time_that_is_no_number_is_not_taken_for_zero():
    calls = [HEADER, call("read", "1000", "57000"), call("write", None, 1), call("close", 1, "soon")]
    out, err = run("summary", "format=json", data=calls)
    assert [(row.get("name"), row.get("total_ms"), row.get("count")) for row in objects(out)] == \
        [("read", 0.057, None), (None, None, 2)]
    assert "2 events whose ts_ns or dur_ns is not a number, the first in line 3" in err


def test_a_kind_of_line_that_is_not_known_is_told_of():
    out, err = run(data=[HEADER, {"type": "weather"}, call("read", 1, 1, colour="blue")])
    assert " read() = 0" in out and "1 objects were of no known type" in err


def long_recording():
    """Its text fills several frames."""
    lines = V1.read_bytes().splitlines(keepends=True)
    Path("long").write_bytes(b"".join([lines[0], *lines[1:-1] * 12, lines[-1]]))
    run("-i", "long", "-o", "long.zst", "record")
    return Path("long.zst").read_bytes()


def test_a_flipped_bit_never_gives_other_lines():
    packed, chance = long_recording(), random.Random(6)
    expected, refused = run("-i", "long")[0], 0
    assert run(data=packed) == (expected, "")
    for at in [*range(14), *range(len(packed) - 24, len(packed), 2), *chance.sample(range(len(packed)), 40)]:
        damaged = bytearray(packed)
        damaged[at] ^= 1 << chance.randrange(8)
        Path("damaged").write_bytes(damaged)
        done = subprocess.run(["sysbeauty", "-i", "damaged"], capture_output=True, text=True, check=False)
        assert expected.startswith(done.stdout), at
        assert "damaged is damaged" in done.stderr if done.returncode else done.stdout == expected, (at, done.stderr)
        refused += bool(done.returncode)
    assert refused > 40


def test_a_cut_recording_with_a_whole_one_after_it():
    text, packed = V1.read_bytes(), long_recording()
    whole = run(data=text)[0]
    small = subprocess.check_output(["zstd", "-qc", V1])
    for data in [text[:5000] + text, text[:5000] + b"\n" + text, text[:text.index(b"\n", 5000)] + text,
                 text[:text.index(b',"args"', 5000)] + b"\n" + text,
                 packed[:len(packed) * 3 // 4] + small, packed[:-60] + small]:
        out, err = run(data=data)
        assert out.endswith(whole) and out.startswith(whole.splitlines()[0]) and out != whole
        assert err.count("cut short") == 1, err


def test_other_compressions_open_or_are_named():
    text = V1.read_bytes()
    assert run(data=subprocess.check_output(["pzstd", "-qc", V1])) == run(data=text)
    for name, packed in ("gzip", gzip.compress(text)), ("xz", lzma.compress(text)):
        assert f"compressed with {name}; read it with: {name} -dc" in run(data=packed, status=125)[1]
