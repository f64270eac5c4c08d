#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make matrix: every kernel that we support. Any warning fails a build.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

say "building with clang"
build_module clang "$(kernel_dir clang)" CC=clang sysbeauty.o
say "building for a kernel with no 32-bit calls, cgroups or network"
build_module minimal "$(kernel_dir minimal)"
export TEST_PACKAGE=1 TIMEOUT=${TIMEOUT:-3600}
KERNELS=${KERNELS:-6.1 6.12 6.12-rt debug-rt newest arm64} "$TOP/scripts/test.sh"
