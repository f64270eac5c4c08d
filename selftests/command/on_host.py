# SPDX-License-Identifier: GPL-2.0
"""The command, from recordings and with no module. scripts/command.sh runs this."""

import collections
import gzip
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILT = Path(os.environ["BUILT"])
RECORDINGS = sorted((HERE / "recordings").iterdir())
V1 = HERE / "recordings" / "version-1.jsonl"
REPORTS = "summary locks contention latency top timeline flame metrics record".split()
HEADER = {"type": "header", "version": 1}


def tool(*words, **options):
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE,
                          text=True, **options).stdout


def run(*words, data=None, status=0):
    if isinstance(data, list):
        data = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in data).encode()
    done = subprocess.run(["sysbeauty", *(["-i", "-"] if data is not None else []), *map(str, words)],
                          input=data, capture_output=True, check=False)
    assert done.returncode == status, (words, done.returncode, done.stderr[-3000:])
    return done.stdout.decode(), done.stderr.decode()


def objects(text):
    return [json.loads(line) for line in text.splitlines()]


def call(name, start, duration, tid=2, **more):
    return {"type": "call", "state": "done", "ts_ns": start, "wall_us": 0, "dur_ns": duration,
            "cpu": 0, "pid": 1, "tid": tid, "comm": f"t{tid}", "name": name, "args": {},
            "raw": None, "ret": 0, "result": "0", "error": None, "notes": [], **more}


def named(*functions):
    return [{"path": "/app", "address": "0x1", "function": name} for name in functions]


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


def test_each_stored_format_opens_whole():
    assert len(RECORDINGS) >= 2
    for path in RECORDINGS:
        calls = [each for each in objects(path.read_text()) if each["type"] == "call"]
        out, err = run("-i", path, "syscalls=all,!exited,!delivered", "stack=0")
        assert len(out.splitlines()) == len(calls) and not err
        counts = collections.Counter(each["name"] for each in calls if each["state"] != "running")
        rows = objects(run("-i", path, "summary", "format=json")[0])
        assert {row["name"]: row["calls"] for row in rows if ":" not in row["name"]} == counts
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


def test_p_and_pids_add_up_in_either_order():
    calls = [call("read", pid, 1, pid=pid) for pid in (1, 2, 3)]
    for words in ("-p", "1", "pids=2"), ("pids=2", "-p", "1"):
        assert [each["pid"] for each in objects(run(*words, "format=json", data=calls)[0])] == [1, 2]


def test_output_through_a_link_to_a_log_and_past_a_limit():
    with tempfile.TemporaryDirectory() as folder:
        real, link, log = (Path(folder, name) for name in ("real", "link", "log"))
        real.write_text("old")
        link.symlink_to(real)
        run("-o", link, "metrics", data=[call("read", 1, 1), {"type": "call"}], status=125)
        assert real.read_text() == "old"
        run("-o", link, "metrics", data=[call("read", 1, 1)])
        assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o644 and "read" in real.read_text()

        log.write_text("earlier\n")
        tool("sh", "-c", f"sysbeauty -i {V1} -o /dev/stdout summary >>{log}")
        assert log.read_text() == "earlier\n" + run("-i", V1, "summary")[0]

        status = tool("sh", "-c", f"ulimit -f 1; sysbeauty -i {V1} -o {folder}/m metrics 2>&1; echo $?")
        assert status.endswith("File too large\n125\n"), status
        assert sorted(os.listdir(folder)) == ["link", "log", "real"]


def test_bad_recordings_name_the_line_and_the_cause():
    good = json.dumps(call("read", 1, 1)).encode() + b"\n"
    for data, message in [
            (b"", "it is empty"), (good + b" 12.000 ( 0.1 ms): a/1 read()\n", ":2: it is no JSON object"),
            (good + good[:30] + b"\n" + good, ":2: it is not JSON"), (good.strip() + good, ":1: more follows"),
            (good + b'{"a":' + b"[" * 100000, ":2: it is nested more than 16 deep"),
            (good + b'{"a":"' + b"x" * (5 << 20), ":2: an object may have at most 4 MiB"),
            (good.decode().encode("utf-16"), "in UTF-8"), (b'{"type":"call"}\n', ":1: a call needs"),
            (b'{"name":"read"}\n', "holds no calls"),
            (b'{"type":"header","version":2}\n' + good, "version 2")]:
        Path("bad").write_bytes(data)
        assert message in run("-i", "bad", "summary", status=125)[1], message


def test_a_kind_of_line_that_is_not_known_is_told_of():
    out, err = run(data=[HEADER, {"type": "weather"}, call("read", 1, 1, colour="blue")])
    assert " read() = 0" in out and "1 objects were of no known type" in err


def test_bad_words_get_the_nearest_right_one():
    for words, message in [
            (["sumary"], "did you mean summary?"), (["sycalls=read"], "did you mean syscalls?"),
            (["--colour=never"], "did you mean --color?"), (["-Q"], "unknown option -Q"),
            (["syscalls=opnat"], "did you mean openat?"), (["-e", "trace=%fiel"], "did you mean %file?"),
            (["errors=ENOETN"], "did you mean ENOENT?"), (["format=jsno"], "did you mean json?"),
            (["ops=FUTEX_WIAT"], "did you mean FUTEX_WAIT?"), (["min_duration=10"], "10ms"),
            (["min_duration=3 parsecs"], "10ms"), (["stack=99"], "0 to 32"), (["-p", "x"], "no process id"),
            (["-s", "1K"], "string_size does not apply"), (["paths=/etc"], "paths does not apply"), (["uids=0"], "uids does not apply"),
            (["blocked"], "takes no -i"), (["-o", V1], "would overwrite"), (["-o"], "needs a value")]:
        assert message in run("-i", V1, *words, status=125)[1], (words, message)


def test_filters():
    calls = [call("read", 1, 999_999), call("openat", 2, 1_000_000, tid=3, error="ENOENT"),
             call("futex", 3, 5, args={"op": "FUTEX_WAKE|FUTEX_PRIVATE_FLAG"}, pid=7,
                  frames=named("store::Cache<int>::flush(Cache::Key) const", "main")),
             call("wait4", 4, 5, tid=4, comm="a-long-thread-n", error="ERESTARTSYS")]
    for words, kept in [
            ("min_duration=1ms", [2]), ("min_duration_us=999", [1, 2]), ("-e file", [2]), ("-e !read,futex", [2, 4]),
            ("syscalls=%FUTEX,Open*,", [2, 3]), ("-Z", [2]), ("errors=EINTR", [4]), ("-z", [1, 3]),
            ("errors=!ENOENT", []), ("ops=FUTEX_WAIT", [1, 2, 4]), ("-p 7", [3]), ("tids=!2", [2, 4]),
            ("comms=a-long-thread-name", [4]), ("symbols=Cache::flush", [3]), ("symbols=!main", [1, 2, 4]),
            ("symbols=Cache<int>::flush", [3]), ("symbols=flush(Cache::Key)", [3]), ("symbols=store::*", [3]),
            ("symbols=Key", []), ("symbols=ache::flush", []), ("symbols=libc.so.6:main", [])]:
        out, _ = run("format=json", *words.split(), data=calls)
        assert [each["ts_ns"] for each in objects(out)] == kept, words


def futex(op, start, end, tid, **more):
    return call("futex", start, end - start, tid, args={"uaddr": "0x1000"},
                raw=["0x1000", hex(op), "0x2"], frames=named("pthread_mutex_lock", f"f{tid}"), **more)


def test_blame_follows_the_rule():
    """The rule, instant by instant: a moment of waiting goes to the next unlock."""
    chance = random.Random(3)
    unlocks = sorted((at * 10, chance.randrange(2, 7)) for at in chance.sample(range(1, 500), 60))
    events, expected = [futex(1, at, at + 4, tid) for at, tid in unlocks], collections.Counter()
    for at, waker in unlocks:
        since = chance.randrange(max(at - 900, 0), at)
        events.append(futex(0, since, at + 7, 9, waited_ns=at + 7 - since, woken_ns=at,
                            waker={"pid": 1, "tid": waker, "comm": f"t{waker}"}))
        for moment in range(since, at):
            expected[f"t{next(tid for time, tid in unlocks if time > moment)}"] += 1
    chance.shuffle(events)
    lock, = objects(run("contention", "format=json", data=[HEADER, *events])[0])
    assert {each["comm"]: each["total_ns"] for each in lock["releasers"]} == expected
    row, = objects(run("locks", "format=json", data=[HEADER, *events])[0])
    assert row["holder"].split("/")[0] == expected.most_common(1)[0][0]


def test_an_unknown_kind_is_not_idle():
    wait = {**futex(9, 0, 50, 2, waited_ns=50), "frames": named("home_made_lock")}
    lock, = objects(run("contention", "format=json", data=[HEADER, wait])[0])
    assert (lock["kind"], lock["idle"]) == ("unknown", False)


def test_kinds_go_by_functions_and_not_by_their_parameters():
    for op, functions, kind in [(9, ["pthread_cond_wait", "take(pthread_mutex_t*, Block*)"], "condition"),
                                (0, ["syscall", "g_cond_wait"], "unknown"), (0, [None, "malloc"], "mutex")]:
        frames = [{**frame, "path": "/lib/libc.so.6"} for frame in named(*functions)]
        wait = {**futex(op, 0, 50, 2, waited_ns=50), "frames": frames}
        assert objects(run("contention", "format=json", data=[HEADER, wait])[0])[0]["kind"] == kind


def test_percentiles_and_histograms():
    chance = random.Random(4)
    times = sorted(int(chance.lognormvariate(14, 2)) for _ in range(1000))
    calls = [call("read", 1, each) for each in times]
    row, = objects(run("summary", "format=json", data=calls)[0])
    for key, expected in ("p50_ms", times[499]), ("p99_ms", times[989]), ("total_ms", sum(times)):
        assert abs(row[key] * 1e6 / expected - 1) < 0.07, key
    buckets = objects(run("latency", "format=json", data=calls)[0])[0]["buckets"]
    assert sum(bucket["count"] for bucket in buckets) == len(times)
    for bucket in buckets:
        assert bucket["count"] == sum(bucket["from_ns"] <= each < bucket["to_ns"] for each in times)


def test_the_timeline_has_a_slice_a_call_and_arrows_that_start_and_end_in_slices():
    recorded = [each for each in objects(V1.read_text()) if each["type"] == "call"]
    for words, calls in ([], recorded), (["comms=worker"], [c for c in recorded if c["comm"] == "worker"]):
        events = json.loads(run("-i", V1, "timeline", *words)[0])["traceEvents"]
        slices = [each for each in events if each["ph"] == "X"]
        assert sorted((each["tid"], round(each["ts"] * 1000)) for each in slices if "call" in each["cat"]) == \
            sorted((each["tid"], each["ts_ns"]) for each in calls)
        ends = [each for each in events if each["ph"] in "sf"]
        assert len(ends) == 2 * sum("waker" in each for each in calls) > 0
        for end in ends:
            assert any(s["tid"] == end["tid"] and s["ts"] <= end["ts"] <= s["ts"] + s["dur"] for s in slices)


def test_pprof_reads_the_profile():
    run("-i", V1, "flame", "-o", "sleep.pb.gz")
    gzip.decompress(Path("sleep.pb.gz").read_bytes())
    top = tool("go", "tool", "pprof", "-top", "-unit=us", "sleep.pb.gz")
    slept = sum(each.get("sleep_ns", 0) for each in objects(V1.read_text())) / 1000
    assert abs(float(re.search(r"of ([\d.]+)us total", top)[1]) - slept) < 1 and " look_up" in top, top


def test_names_stay_text_in_every_format():
    name = 'a;b "c"\\ \n\x1b[2J\u202e\x00}'
    calls = [call(name, 1, 5000, comm=name, sleep_ns=4000, args={name: name}, result=name, notes=[name],
                  frames=named(name)), {"type": "lost", "cpu": 0, "count": 77}]
    for report in [], *([each] for each in REPORTS):
        out, err = run("--color=never", *report, data=calls)
        assert not re.search("[\0-\x09\x0b-\x1f\u202e]", out + err) and "77" in err, report
        assert report == ["flame"] or "77" in out, report
    assert len(run(data=calls)[0].splitlines()) == 2
    assert run("flame", data=calls)[0].count(";") == 2
    json.loads(run("timeline", data=calls)[0])
    tool("promtool", "check", "metrics", input=run("metrics", data=calls)[0])
    tool("promtool", "check", "metrics", input=run("-i", V1, "metrics")[0])


def test_wild_values_break_no_report():
    chance, recorded = random.Random(5), objects(V1.read_text())[1:-1]
    wild = [None, True, 0, -1, 2**63 - 1, 2**70, 1e300, 0.5, "", "x", "0x", "<", "\\", [], {}, [None], {"tid": 1}]

    def mutated(value):
        if chance.random() < 0.05:
            return chance.choice(wild)
        if isinstance(value, dict):
            return {key: mutated(each) for key, each in value.items()}
        return [mutated(each) for each in value] if isinstance(value, list) else value

    events = [{**dict(each, **{key: mutated(value) for key, value in each.items()}),
               **{key: each[key] for key in ("state", "name") if key in each}} for each in recorded * 30]
    for report in [], ["show_prefix=N", "--color=always", "time=wall"], *([each] for each in REPORTS):
        assert run(*report, data=events)[0]


def test_completion():
    def completed(line):
        script = f"""source /usr/share/bash-completion/bash_completion; source {HERE}/../../scripts/sysbeauty.bash
            COMP_LINE=$1 COMP_POINT=${{#1}}; read -ra COMP_WORDS <<<"${{1//=/ = }}"
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _sysbeauty sysbeauty; echo "${{COMPREPLY[*]}}" """
        return tool("bash", "-c", script, "-", line).split()

    assert completed("sysbeauty conte") == ["contention"]
    assert completed("sysbeauty -k string") == ["string_size="]
    assert completed("sysbeauty syscalls=read,%fi") == ["read,%file"]
    assert completed("sysbeauty -e trace=mkdira") == ["mkdirat"]


def test_help_and_the_manual_agree():
    manual = (HERE / "../../docs/sysbeauty.8").read_text().replace("\\-", "-")
    words = re.findall(r"^  (-{0,2}\w+) ", run("--help")[0], re.M)
    assert len(words) > 40
    for word in words:
        assert re.search(rf"(?<![\w-]){word}\b|fB{word}\b", manual), word


def main():
    cases = [(name[5:], case) for name, case in globals().items() if name.startswith("test_")]
    failed = False
    for number, (name, case) in enumerate(cases, 1):
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            try:
                case()
                print(f"# ok {number} {name}", flush=True)
            except (AssertionError, subprocess.CalledProcessError) as error:
                sys.excepthook(type(error), error, error.__traceback__)
                print(f"# not ok {number} {name}", flush=True)
                failed = True
    sys.exit(failed)


main()
