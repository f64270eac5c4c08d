# SPDX-License-Identifier: GPL-2.0
"""What make says on a machine that lacks the command's libraries."""

import os
import subprocess
from pathlib import Path

TOP = Path(__file__).resolve().parents[3]


def test_missing_libraries_have_the_names_of_the_distribution():
    for release, name in (("ID=debian", "libelf-dev"), ("ID=ubuntu\nID_LIKE=debian", "libelf-dev"),
                          ("ID=fedora", "elfutils-libelf-devel"),
                          ('ID="rocky"\nID_LIKE="rhel centos fedora"', "elfutils-libelf-devel"),
                          ('ID="opensuse-leap"\nID_LIKE="suse opensuse"', "libelf-devel"),
                          ("ID=manjaro\nID_LIKE=arch", "zstd"), ("ID=other", "libzstd")):
        Path("os-release").write_text(release)
        settings = {"PKG_CONFIG_LIBDIR": os.getcwd(), "PKG_CONFIG_PATH": "",
                    "OS_RELEASE": os.path.abspath("os-release"), "DESTDIR": os.path.abspath("root")}
        made = subprocess.run(["make", "-s", "-C", TOP, "install-command"], env=os.environ | settings,
                              capture_output=True, text=True)
        named = made.stderr.partition("these packages: ")[2].partition("\n")[0].split()
        assert made.returncode and named.count(name) == 1 and len(set(named)) == len(named), made.stderr
        assert not os.path.exists("root")
