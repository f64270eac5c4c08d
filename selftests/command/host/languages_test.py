# SPDX-License-Identifier: GPL-2.0
"""The readers of runtimes, against each runtime's own account of itself."""

import json
import shutil
import subprocess
from pathlib import Path

import own_accounts
from lib import PROJECT, Skip

IMAGES = PROJECT / "selftests/command/images"


def need_program():
    if not shutil.which("memory_image"):
        raise Skip("memory_image is not built when coverage is counted")


def versions_in_images(language):
    need_program()
    return {own_accounts.check(language, subprocess.check_output(["zstd", "-dc", image]),
                               image.with_suffix(".txt").read_text())
            for image in IMAGES.glob(f"{language}-*.zst")}


def check_live(language, program):
    need_program()
    own_accounts.check(language, *own_accounts.run_scene(language, Path(program).resolve(), []))


def test_python_s_images_agree_with_its_tracebacks():
    assert versions_in_images("python") == {f"CPython 3.{minor}" for minor in (9, 10, 12, 13, 14)}


def test_java_s_images_agree_with_jstack():
    assert versions_in_images("java") == {f"HotSpot {major}" for major in (21, 23, 25)}


def test_go_s_images_agree_with_its_dumps():
    assert versions_in_images("go") == {f"Go 1.{minor}" for minor in (20, 22, 25, 27)}


def test_a_length_that_grows_once_it_has_been_checked_does_no_harm():
    """If a reader uses the huge second reading as a size, ASan aborts memory_image."""
    need_program()
    for image in IMAGES.glob("*.zst"):
        subprocess.run(["zstd", "-dqf", image, "-o", "image"], check=True)
        attached, answer = map(json.loads, own_accounts.output_of("memory_image", "waver", "image").splitlines())
        assert attached["known"] and answer["tasks" if image.name.startswith("go") else "threads"], image


def test_debian_s_python_agrees_with_its_tracebacks():
    check_live("python", "/usr/bin/python3")


def test_debian_s_java_agrees_with_jstack():
    check_live("java", "/usr/bin/java")


def test_debian_s_go_agrees_with_its_dump():
    check_live("go", "/usr/bin/go")
