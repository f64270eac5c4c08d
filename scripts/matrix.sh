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
say "building for kernels that will not do"
for lack in 'CONFIG_TRACEPOINTS= with CONFIG_TRACEPOINTS' 'CONFIG_X86_64= x86-64 or arm64' \
	'VERSION=4 Linux 5.10'; do
	build_module unfit "$(kernel_dir minimal)" "${lack%% *}" >"$WORK/unfit.log" 2>&1 &&
		die "the module built with ${lack%% *}"
	reason=$(grep -v '^make' "$WORK/unfit.log" || true)
	[[ $reason == *"sysbeauty needs"*"${lack#* }"* && $reason != *$'\n'* ]] ||
		die "not a one-line reason: $reason"
done
export TEST_PACKAGE=1 TIMEOUT=${TIMEOUT:-3600}
KERNELS=${KERNELS:-5.10 6.1 6.12 6.12-rt debug-rt newest arm64} "$TOP/scripts/test.sh"
