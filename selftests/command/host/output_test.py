# SPDX-License-Identifier: GPL-2.0
"""Where -o writes, and where it refuses to."""

import gzip
import os
import tempfile
from pathlib import Path

from lib import V1, Skip, call, run, tool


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


def plant(path, make):
    """Makes path as another user would."""
    if os.geteuid():
        raise Skip("needs root, to make files of another user")
    make(path)
    os.lchown(path, 4711, 4711)


def test_another_user_s_link_is_refused_anywhere_in_the_path():
    Path("secret").mkdir()
    Path("secret/m.prom").write_text("root's")
    plant("m.prom", lambda path: os.symlink("secret/m.prom", path))
    plant("folder", lambda path: os.symlink("secret", path))
    plant("dangling", lambda path: os.symlink("secret/new", path))
    os.symlink("folder/m.prom", "ours")
    for path in "m.prom", "folder/m.prom", "folder/new", "dangling", "ours", "secret/../folder/./m.prom":
        for report in "metrics", "summary":
            assert "link of another user's" in run("-i", V1, "-o", path, report, status=125)[1]
    assert os.listdir("secret") == ["m.prom"] and Path("secret/m.prom").read_text() == "root's"


def test_another_user_s_file_is_refused_unless_that_user_ran_sudo():
    plant("theirs", lambda path: Path(path).write_text("kept"))
    for report in "metrics", "summary":
        assert "belongs to another user" in run("-i", V1, "-o", "theirs", report, status=125)[1]
    assert Path("theirs").read_text() == "kept"
    tool("env", "SUDO_UID=4711", "sysbeauty", "-i", V1, "-o", "theirs", "summary")
    assert Path("theirs").read_text() == run("-i", V1, "summary")[0]


def test_another_user_s_directory_takes_a_new_file_but_no_hard_link():
    plant("theirs", os.mkdir)
    for _ in "created", "replaced":
        run("-i", V1, "-o", "theirs/m.prom", "metrics")
    assert os.listdir("theirs") == ["m.prom"]
    Path("secret").write_text("root's")
    os.link("secret", "theirs/trace")
    assert "hard link" in run("-i", V1, "-o", "theirs/trace", status=125)[1]
    assert Path("secret").read_text() == "root's"


def test_output_to_a_pipe_or_a_command():
    expected = run("-i", V1)[0]
    assert tool("bash", "-c", f"sysbeauty -i {V1} -o >(cat); wait $!") == expected
    assert run("-i", V1, "-o", "|cat")[0] == expected
    run("-i", V1, "-o", "|gzip >out.gz")
    assert gzip.decompress(Path("out.gz").read_bytes()).decode() == expected
    assert os.listdir() == ["out.gz"]
    assert "has failed" in run("-i", V1, "-o", "|cat >/dev/null; false", status=125)[1]


def test_a_name_promises_no_compression_that_the_file_lacks():
    assert "|gzip >out.gz" in run("-i", V1, "-o", "out.gz", "record", status=125)[1]
    assert not os.listdir()
    run("-i", V1, "-o", "out.zst", "timeline")
    assert tool("zstd", "-dc", "out.zst") == run("-i", V1, "timeline")[0]
