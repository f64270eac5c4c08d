# SPDX-License-Identifier: GPL-2.0
""".sb recordings: converted, extended, cut, joined and damaged."""

import json
import random
import re
import struct
import subprocess
from pathlib import Path

import sb
from lib import HEADER, JSON_RECORDINGS, PROJECT, REPORTS, V1, call, objects, run, tool

SAMPLE = PROJECT / "selftests/command/recordings/version-1.sb"


def converted(*words, data=None):
    run(*words, "-o", "made.sb", data=data)
    return Path("made.sb").read_bytes()


def test_json_comes_back_from_sb_as_it_was():
    for path in JSON_RECORDINGS[1:]:
        original = [each for each in objects(tool("zstd", "-dcf", path)) if each["type"] not in ("header", "end")]
        copy = objects(run("format=json", data=converted("-i", path))[0])
        # The note of the callers is written anew from the frames, with their names.
        for each in original + copy:
            each["notes"] = [note for note in each.get("notes", []) if not note.startswith("at ")]
        assert copy == original


def test_reports_and_options_read_both_formats_alike():
    for path in JSON_RECORDINGS:
        converted("-i", path)
        for words in [[], ["show_prefix=N", "show_zeros=N", "time=wall", "stack=2"], ["paths=*slow"],
                      *([each] for each in REPORTS)]:
            assert run("-i", "made.sb", *words) == run("-i", path, *words), (path, words)


def test_the_stored_sample_opens_whole():
    """A guest has recorded programs/slow.c, whose workers wait for cache_lock."""
    messages = list(sb.parts(b"".join(sb.chapters(SAMPLE.read_bytes()))))
    out, err = run("-i", SAMPLE, "format=json")
    assert [each["ts_ns"] for each in objects(out) if each["type"] == "call"] == \
        [struct.unpack_from("<Q", fixed)[0] for kind, fixed, _ in messages if kind == sb.CALL] and not err
    lock = objects(run("-i", SAMPLE, "contention", "format=json")[0])[0]
    assert (lock["symbol"], lock["kind"], lock["releasers"][0]["comm"]) == ("cache_lock", "mutex", "flusher")
    assert "op: WAKE|PRIVATE_FLAG" in run("-i", SAMPLE, "show_prefix=N")[0]
    assert re.search(r" execve\(", run("-i", SAMPLE, "paths=*/slow")[0])


def handmade(*more, text=b"fd\x003\0", grown=b"", name=1):
    event = struct.pack("<3Qq6QIii6H", 5_000_000, 2000, 0, 7, *[0] * 6, 0, 0, 0, 2, 0, name, 0, 0, 0)
    return sb.recording(
        sb.part(sb.HEADER, struct.pack("<I", 1), b"0.2.0\0\0"),
        sb.part(sb.NAME, struct.pack("<HHII", 1, 0, 0, 0), b"read\0") +
        sb.part(sb.THREAD, struct.pack("<HHII", 2, 0, 10, 11), b"cat\0") +
        sb.part(sb.CALL, event + grown, sb.part(sb.ARGUMENTS, rest=text) + b"".join(more[1:]) +
                sb.part(sb.RESULT, rest=b"7\0")) + b"".join(more[:1]),
        sb.part(sb.END, bytes(32)))


def test_a_file_made_from_the_description_and_what_later_releases_may_add():
    line = "     5.000 ( 0.002 ms): cat/11 read(fd: 3) = 7\n"
    assert run(data=handmade()) == (line, "")
    assert run(data=handmade(b"", sb.part(999, b"new", b"part"), grown=b"members", text=b"fd\0\x1e3\1\0")) == (line, "")
    out, err = run(data=handmade(sb.part(999, b"a sample")))
    assert out == line and "1 objects were of no known type" in err
    newer = sb.recording(sb.part(sb.HEADER, struct.pack("<I", 2)))
    assert "version 2" in run(data=newer, status=125)[1]


def test_a_crafted_file_cannot_reach_the_terminal():
    out, _ = run(data=handmade(text=b"f\x1b[2Jd\0a\nb\xc2\x9b\xe2\x80\xae\xff\0"))
    assert out.count("\n") == 1 and out[:-1].isascii() and out[:-1].isprintable(), out
    for data, status in (handmade(sb.part(sb.LINES, rest=b"\x1b[2J\n")), 0), (handmade(name=9), 125):
        out, err = run(data=data, status=status)
        assert "\x1b" not in out and "is damaged" in err


def several_chapters():
    """Returns a recording of 9,000 calls, whose numbers are their times, and its blocks."""
    chance = random.Random(7)
    calls = [call("write", at, 1, args={"buf": f'"{chance.randbytes(8).hex() * 14}"'}) for at in range(1, 9001)]
    data = converted(data=[HEADER, *calls])
    blocks = list(sb.blocks(data))
    assert sum(flags & 1 for _, flags, _ in blocks) >= 5
    return data, blocks


def rows_of(data, status=0):
    out, err = run("summary", "format=json", data=data, status=status)
    return {row.get("name", row.get("what")): row.get("calls", row.get("count")) for row in objects(out)}, err


def test_damage_costs_only_the_rest_of_its_chapter():
    (data, blocks), chance = several_chapters(), random.Random(8)
    counts = [sum(kind == sb.CALL for kind, _, _ in sb.parts(each)) for each in sb.chapters(data)]
    starts = [at for at, flags, _ in blocks if flags & 1]
    for at in [0, 9, 40, *(start + 3 for start in starts[1:]), len(data) - 1, *chance.sample(range(len(data)), 12)]:
        damaged = bytearray(data)
        damaged[at] ^= 1 << chance.randrange(8)
        rows, err = rows_of(bytes(damaged))
        chapter = sum(start <= at for start in starts) - 1
        assert 9000 - counts[chapter] <= rows["write"] < 9000 + (not counts[chapter]), (at, rows)
        assert "is damaged" in err and rows["damaged parts of the recording are left out"] == 1, (at, err)

    damaged[len(data) // 2] ^= 1
    whole, part = (run(data=bytes(each))[0].splitlines() for each in (data, damaged))
    assert set(part) < set(whole) and part[-1] == whole[-1]
    assert "cut short" in run("summary", data=converted(data=bytes(damaged)))[0]
    without_a_block = data[:blocks[3][0]] + data[blocks[4][0]:]
    assert "is damaged" in rows_of(without_a_block)[1]


def test_a_file_whose_calls_are_all_damaged_is_an_error():
    data = bytearray(converted(data=[HEADER, call("read", 10, 5)]))
    data[len(data) // 2] ^= 1
    assert "no calls that can be read" in run(data=bytes(data), status=125)[1]


def test_a_cut_gives_all_whole_blocks():
    data, blocks = several_chapters()
    small = converted("-i", V1)
    for end in blocks[5][0], blocks[5][0] + 3, blocks[5][0] + 20, blocks[6][0] - 1:
        kept = sum(kind == sb.CALL for kind, _, _ in sb.parts(b"".join(sb.chapters(data[:blocks[5][0]]))))
        for rest in b"", small:
            rows, err = rows_of(data[:end] + rest)
            assert rows["write"] - rows_of(small)[0].get("write", 0) * bool(rest) == kept > 0, (end, rows)
            assert err.count("cut short") == 1 and "damaged" not in err and ("futex" in rows) == bool(rest), err


def test_sb_as_people_pass_it_on():
    data = converted("-i", V1)
    expected = run(data=data)
    for form in data + b"\n", data + bytes(512), subprocess.check_output(["zstd", "-qc"], input=data):
        assert run(data=form) == expected
    assert run(data=data + data) == (expected[0] * 2, "")
    for form in data.replace(b"\n", b"\r\n"), data.replace(b"\r\n", b"\n"), re.sub(b"\r?\n", b"\r\n", data):
        assert "line ends converted" in run(data=form, status=125)[1]
    assert "holds no calls that can be read" in run(data=data[:20], status=125)[1]


def test_a_name_that_ends_in_sb_is_only_for_recordings():
    assert "is for a recording" in run("-i", V1, "-o", "out.sb", "summary", status=125)[1]
    assert not Path("out.sb").exists()
    header = json.loads(run("record", data=converted("-i", V1, "errors=any"))[0].splitlines()[0])
    original = objects(V1.read_text())[0]
    assert (header["kernel"], header["parameters"]) == (original["kernel"], {**original["parameters"], "errors": "any"})
