# SPDX-License-Identifier: GPL-2.0
"""Brief lines from recordings."""

import re

from lib import HEADER, JSON_RECORDINGS, V1, call, run


def test_brief_durations_take_five_columns():
    shown = {0: "  0us", 999_999: "999us", 1_000_000: "1.0ms", 9_999_999: "9.9ms", 10_000_000: " 10ms",
             10**9: "1.00s", 12_340_000_000: "12.3s", 10**11: " 100s", 10**13: "   2h", 6_500: "  6us"}
    calls = [call("sync", 5_000_000 + i * 250_000, ns) for i, ns in enumerate(shown)]
    lines = run("style=brief", data=[HEADER, *calls, call("sync", 3_800_000, 0)])[0].splitlines()
    assert [line[7:12] for line in lines[:-1]] == list(shown.values())
    assert [line[:6] for line in (lines[0], lines[5], lines[-1])] == ["   0.0", "   1.2", "  -1.2"]


def test_brief_lines_come_from_json_too():
    status = "{ st_mode: S_IFREG|0644, st_size: 7, st_ino: 9 }"
    failed = {"ret": -2, "error": "ENOENT", "result": "-1 ENOENT No such file or directory"}
    text = run("style=brief", data=[
        HEADER, call("newfstatat", 1, 0, args={"dfd": "AT_FDCWD", "filename": '"/a"', "statbuf": status, "flag": "0"}),
        call("open", 1, 0, args={"filename": '"/O_A|O_B"', "flags": "O_RDONLY|O_CLOEXEC"}, **failed)])[0]
    assert [line.split("t2/2 ")[1] for line in text.splitlines()] == [
        'newfstatat("/a", { S_IFREG|0644, st_size: 7, ... }) = 0',
        'open("/O_A|O_B", O_RDONLY|CLOEXEC) = -1 ENOENT']


def test_brief_lines_only_leave_out():
    for path in [*JSON_RECORDINGS, V1.with_suffix(".sb")]:
        full, brief = (run("-i", path, f"style={style}")[0].splitlines() for style in ("full", "brief"))
        assert len(full) == len(brief) and sum(map(len, brief)) < sum(map(len, full))
        for whole, short in zip(full, brief):
            rest = iter(whole)
            assert all(each in rest for each in re.sub(r"^ *\S+ +\S+ |\.\.\.", "", short)), (whole, short)
        assert run("-i", path, "format=json", "style=brief") == run("-i", path, "format=json")


def test_brief_lines_are_coloured_like_full_ones():
    text = run("style=brief", "--color=always", data=[
        HEADER, call("close", 1, 0, args={"fd": "9"}, ret=-9, error="EBADF", result="-1 EBADF Bad file descriptor")])[0]
    assert text == "\033[2m   0.0   0us\033[0m t2/2\033[1m close\033[0m(fd: 9)\033[31m = -1 EBADF\033[0m\n"
    assert "choose from full brief" in run("-i", V1, "style=short", status=125)[1]
