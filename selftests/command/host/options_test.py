# SPDX-License-Identifier: GPL-2.0
"""The command line, and filters on what has been recorded."""

import re

from lib import PROJECT, V1, call, named, objects, run, tool


def test_p_and_pids_add_up_in_either_order():
    calls = [call("read", pid, 1, pid=pid) for pid in (1, 2, 3)]
    for words in ("-p", "1", "pids=2"), ("pids=2", "-p", "1"):
        assert [each["pid"] for each in objects(run(*words, "format=json", data=calls)[0])] == [1, 2]


def test_bad_words_get_the_nearest_right_one():
    for words, message in [
            (["sumary"], "did you mean summary?"), (["sycalls=read"], "did you mean syscalls?"),
            (["--colour=never"], "did you mean --color?"), (["-Q"], "unknown option -Q"),
            (["syscalls=opnat"], "did you mean openat?"), (["-e", "trace=%fiel"], "did you mean %file?"),
            (["errors=ENOETN"], "did you mean ENOENT?"), (["format=jsno"], "did you mean json?"),
            (["ops=FUTEX_WIAT"], "did you mean FUTEX_WAIT?"), (["min_duration=10"], "10ms"),
            (["min_duration=3 parsecs"], "10ms"), (["stack=99"], "0 to 32"), (["-p", "x"], "no process id"),
            (["-s", "1K"], "string_size does not apply"), (["uids=0"], "uids does not apply"),
            (["-i", V1], "-i takes one file"), (["summary", "locks"], "both reports"), (["--force"], "unknown option"),
            (["-e", "inject=read:error=EIO"], "never changes"), (["-X", "raw"], "no meaning here"),
            (["--status=detached"], "no meaning here"), (["--decode-fds=none"], "no meaning here"),
            (["-e", "signal=SIGNOPE"], "SIGNOPE"), (["-c", "-S", "colour"], "no column"), (["-S", "calls"], "needs -c"),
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


def kept_by(words, events):
    return [each["ts_ns"] for each in objects(run("format=json", *words.split(), data=events)[0])]


def signal(start, name):
    return {"type": "signal", "ts_ns": start, "pid": 1, "tid": 1, "comm": "t1", "signal": name, "info": "{}"}


def end(start, **how):
    return {"type": "exit", "ts_ns": start, "pid": 1, "tid": 1, "comm": "t1", **how}


def test_strace_s_sets():
    names = "stat lstat fstat newfstatat statx statfs fstatfs getpid".split()
    events = [*(call(name, at, 1) for at, name in enumerate(names, 1)), call("read", 9, 1, error="EIO"),
              signal(10, "SIGCHLD"), signal(11, "SIGUSR1"), signal(12, "SIGRT_2"), end(13, status=0),
              end(14, signal="SIGKILL")]
    for words, kept in [
            ("-e %stat", [1]), ("-e trace=%lstat,%pure", [2, 8]), ("-e %fstat", [3, 4, 5]), ("-e %%stat", [1, 2, 3, 4, 5]),
            ("-e %statfs", [6]), ("-e %%statfs", [6, 7]), ("-e read -e signal=usr1,34", [9, 11, 12]),
            ("-e signal=!SIGCHLD -e none", [11, 12]), ("-e %signal,read --signal=none", [9]),
            ("--status=failed", [9, 14]), ("-e %stat,read --status=!failed", [1]), ("-e read --status=all", [9]),
            ("-e %process,read --quiet=exit --seccomp-bpf --decode-fds=path,socket", [9])]:
        assert kept_by(words, events) == kept, words


def test_relative_times_and_a_sorted_summary_after_the_lines():
    calls = [call("write", 1_000_000, 5), call("write", 3_500_000, 5), call("read", 3_000_000, 900_000)]
    assert [line.split()[0] for line in run("-r", data=calls)[0].splitlines()] == ["0.000", "2.500", "-0.500"]
    for order, first in ("time", "read"), ("calls", "write"), ("name", "read"):
        lines = run("-C", "-S", order, data=calls)[0].splitlines()
        assert lines[:3] == run(data=calls)[0].splitlines() and lines[4].split()[0] == first


def test_paths():
    calls = [call("openat", 1, 1, args={"dfd": "AT_FDCWD</etc>", "filename": '"./ssl/../passwd"'}),
             call("read", 2, 1, args={"fd": "3</etc/passwd (deleted)>"}),
             call("write", 3, 1, args={"fd": "1</dev/null>", "buf": '"/etc/passwd 3</etc/passwd>"'}),
             call("unlink", 4, 1, args={"pathname": '"passwd"'}, cwd="/etc"),
             call("futex", 5, 1, args={"uaddr": "0x4060<passwd>"}),
             call("connect", 6, 1, args={"uservaddr": "{ sin_family: AF_INET, sin_port: 80, sin_addr: 127.0.0.1 }"}),
             call("accept", 7, 1, result="4<TCPv6:[[::ffff:127.0.0.1]:80 [::ffff:127.0.0.1]:999]>"),
             call("sendto", 8, 1, args={"fd": '5<UNIX:[1 2:"/run/a\\x3eb"]>'}), end(9, status=0)]
    for words, kept in [("-P /etc/passwd", [1, 2, 4]), ("paths=*passwd,!*(deleted)", [1, 4]), ("paths=/etc", []),
                        ("paths=127.0.0.1:80", [6, 7]), ("-P /run/a>b", [8]), ("paths=!/etc/*", [3, 5, 6, 7, 8])]:
        assert kept_by(words, calls) == kept, words


def test_pids_follows_children():
    def fork(start, parent, child, **more):
        return call("vfork", start, 15, pid=parent, tid=parent, **{"ret": child, "result": f"{child} (sh)", **more})

    def work(start, pid, **more):
        return call("read", start, 1, pid=pid, tid=pid, **more)

    # The child runs before its parent's call returns, and its id is later another process's.
    events = [work(11, 20), fork(10, 10, 20), fork(30, 20, 2, result="2 (sh, host 30)"), work(50, 30), work(51, 2),
              work(60, 40, ancestors=[39, 10, 1]), fork(70, 99, 20), work(90, 20), call("read", 95, 1, pid=10, tid=12)]
    for words, kept in [("pids=10", [11, 10, 30, 50, 60, 95]), ("pids=10 follow=N", [10, 95]), ("pids=30", [50]),
                        ("pids=!10", [51, 70, 90]), ("pids=10,!20", [10, 60, 95]), ("pids=12", [11, 10, 30, 50, 60, 95])]:
        assert kept_by(words, events) == kept, words


def test_completion():
    def completed(line):
        script = f"""source /usr/share/bash-completion/bash_completion; source {PROJECT}/scripts/sysbeauty.bash
            COMP_LINE=$1 COMP_POINT=${{#1}}; read -ra COMP_WORDS <<<"${{1//=/ = }}"
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _sysbeauty sysbeauty; echo "${{COMPREPLY[*]}}" """
        return tool("bash", "-c", script, "-", line).split()

    assert completed("sysbeauty conte") == ["contention"]
    assert completed("sysbeauty -k string") == ["string_size="]
    assert completed("sysbeauty syscalls=read,%fi") == ["read,%file"]
    assert completed("sysbeauty -e trace=mkdira") == ["mkdirat"]


def test_help_and_the_manual_agree():
    manual = (PROJECT / "docs/sysbeauty.8").read_text().replace("\\-", "-")
    words = re.findall(r"^  (-{0,2}\w+) ", run("--help")[0], re.M)
    assert len(words) > 40
    for word in words:
        assert re.search(rf"(?<![\w-]){word}\b|fB{word}\b", manual), word
