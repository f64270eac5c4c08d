# SPDX-License-Identifier: GPL-2.0
"""Names for addresses, against those of addr2line and of Go."""

import os
import random
import re
import shutil
from pathlib import Path

from lib import BUILT, call, objects, run, tool


def build_id_of(path):
    found = re.search(r"Build ID: (\w+)", tool("readelf", "-n", path))
    return found and found[1]


def returns_in(path, most=400):
    lines = tool("objdump", "-d", "--no-show-raw-insn", "-j", ".text", path).splitlines()
    found = [int(after.split(":")[0], 16) for line, after in zip(lines, lines[1:])
             if re.search(r"\t(call|bl) ", line.replace("\tbl\t", "\tbl ")) and re.match(r" +\w+:", after)]
    return random.Random(1).sample(found, min(most, len(found)))


def names_at(path, addresses, build_id=None):
    status = os.stat(path)
    file = {"path": str(path), "build_id": build_id or build_id_of(path),
            "stamp": f"{status.st_size}-{status.st_ctime_ns}"}
    out, err = run("-k", "format=json",
                   data=[call("read", 1, 1, frames=[{**file, "address": hex(at)}]) for at in addresses])
    assert not err, err
    return [each["frames"] for each in objects(out)]


def stem(name):
    """Without what the tools write differently: return types, scopes, arguments and suffixes."""
    name = re.sub(r"operator ?(\(\)|[^\w(]+|new|delete)|\(anonymous namespace\)| const\b|::h[0-9a-f]{16}", "", name)
    while (shorter := re.sub(r"<[^<>]*>|\([^()]*\)|\[[^][]*\]|\{[^{}]*\}", "", name.replace("->", ""))) != name:
        name = shorter
    return (re.findall(r"\w+", re.split(r"\.(?:cold|isra|part|constprop|llvm|abi0)", name)[0]) or [""])[-1]


def compare_with_addr2line(path, described=None, program="addr2line"):
    addresses = returns_in(described or path)
    answers = re.split(r"^0x\w+\n", tool(program, "-afiCe", described or path,
                                         *(hex(at - 1) for at in addresses)), flags=re.M)[1:]
    with_lines = 0
    for at, frames, answer in zip(addresses, names_at(path, addresses), answers, strict=True):
        functions, places = answer.splitlines()[::2], answer.splitlines()[1::2]
        expected = [(os.path.basename(file), int(line)) if line.isdigit() and int(line) else None
                    for file, line in (place.split(" (disc")[0].rsplit(":", 1) for place in places)]
        if not any(expected):
            continue
        with_lines += 1
        ours = [frame["line"] and (os.path.basename(frame["file"]), frame["line"]) for frame in frames]
        if len(expected) > 24:
            continue
        assert ours == expected, (hex(at), frames, answer)
        for frame, function in zip(frames, functions):
            if not re.search("closure|lambda|operator|_Z|\\$", frame["function"] + function):
                assert stem(frame["function"].replace("\\x5b", "[").replace("\\x5d", "]")) == stem(function), \
                    (hex(at), frame, function)
    assert with_lines > 30, with_lines


def test_names_from_gcc():
    compare_with_addr2line(BUILT / "service", program="llvm-addr2line")


def test_names_from_clang():
    compare_with_addr2line(BUILT / "service_clang", program="llvm-addr2line")


def test_names_from_rustc():
    compare_with_addr2line(BUILT / "service_rust", program="llvm-addr2line")


def test_names_from_go_stripped_or_not():
    compare_with_addr2line(BUILT / "service_go", program="llvm-addr2line")
    tool("objcopy", "-S", BUILT / "service_go", "stripped")
    addresses = returns_in(BUILT / "service_go")
    told = tool("go", "tool", "addr2line", BUILT / "service_go",
                input="".join(f"{at - 1:x}\n" for at in addresses)).splitlines()
    frames = [frame for frame, in names_at(Path("stripped").resolve(), addresses)]
    for frame, function, place in zip(frames, told[::2], told[1::2], strict=True):
        assert frame["function"].replace("\\x5b", "[").replace("\\x5d", "]") == function, (frame, function)
        assert not frame["line"] or f"{frame['file']}:{frame['line']}" == place, (frame, place)
    assert sum(bool(frame["line"]) for frame in frames) > len(frames) / 2


def strip(source, *options):
    tool("objcopy", "--only-keep-debug", source, "app.debug")
    tool("objcopy", "-S", *options, "--add-gnu-debuglink=app.debug", source, "app")
    return Path("app").resolve()


def knows_lines(path):
    return any(frame["line"] for frames in names_at(path, returns_in(path, 20)) for frame in frames)


def test_a_debug_file_must_match():
    for options in [], ["-R", ".note.gnu.build-id"]:
        app = strip(BUILT / "service", *options)
        compare_with_addr2line(app, BUILT / "service", "llvm-addr2line")
        tool("objcopy", "--only-keep-debug", BUILT / "service_clang", "app.debug")
        assert not knows_lines(app)


def test_a_file_of_the_same_name_must_be_the_same():
    frames = names_at(BUILT / "service", returns_in(BUILT / "service", 20), build_id="00112233")
    assert not any(frame["function"] for frame, in frames)


def test_minidebuginfo():
    tool("objcopy", "--only-keep-debug", "-R", ".debug_*", BUILT / "service", "mini")
    tool("xz", "mini")
    tool("objcopy", "-S", "--add-section", ".gnu_debugdata=mini.xz", BUILT / "service", "app")
    start = re.search(r"^(\w+) . store::Cache::get\(int\)$", tool("nm", "-C", BUILT / "service"), re.M)[1]
    (frame,), = names_at(Path("app").resolve(), [int(start, 16) + 3])
    assert (frame["function"], frame["offset"]) == ("store::Cache::get(int)", 3), frame


def test_a_debug_file_that_dwz_has_split():
    shutil.copy(BUILT / "service", "app")
    shutil.copy(BUILT / "service", "twin")
    tool("dwz", "-m", Path("common").resolve(), "app", "twin")
    compare_with_addr2line(Path("app").resolve(), BUILT / "service", "llvm-addr2line")


def test_damaged_files_cost_only_names():
    chance, addresses = random.Random(2), returns_in(BUILT / "service", 10)
    for attempt in range(12):
        image = bytearray((BUILT / "service").read_bytes())
        for _ in range(300):
            image[chance.randrange(4096, len(image))] = chance.randrange(256)
        Path(f"app{attempt}").write_bytes(image)
        file = {"path": os.path.abspath(f"app{attempt}"), "build_id": build_id_of(BUILT / "service")}
        out, _ = run("-k", data=[call("read", 1, 1, frames=[{**file, "address": hex(at)}]) for at in addresses])
        assert len(out.splitlines()) == len(addresses) and not re.search("[\0-\x09\x0b-\x1f]", out)
