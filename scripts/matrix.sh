#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make matrix: every kernel that we support. Any warning fails a build.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

# is_refused KERNEL MAKE_ARG REASON
is_refused()
{
	local reason

	build_module unfit "$(kernel_dir "$1")" "$2" >"$WORK/unfit.log" 2>&1 &&
		die "the module built with $2"
	reason=$(grep -v '^make' "$WORK/unfit.log" || true)
	[[ $reason == *"sysbeauty needs"*"$3"* && $reason != *$'\n'* ]] ||
		die "not a one-line reason: $reason"
}

say "building with clang"
build_module clang "$(kernel_dir clang)" CC=clang sysbeauty.o
say "building for a kernel with no 32-bit calls, cgroups or network"
build_module minimal "$(kernel_dir minimal)"
say "building for kernels that will not do"
is_refused minimal CONFIG_TRACEPOINTS= 'with CONFIG_TRACEPOINTS'
is_refused minimal CONFIG_X86_64= 'x86-64 or arm64'
is_refused minimal VERSION=4 'Linux 5.10'
echo '#undef CONFIG_COMPAT' >"$WORK/no_compat.h"
is_refused 5.10 "KCFLAGS=-include $WORK/no_compat.h" CONFIG_COMPAT
export TEST_PACKAGE=1 TIMEOUT=${TIMEOUT:-3600}
KERNELS=${KERNELS:-5.10 6.1 6.12 6.12-rt debug-rt newest arm64} "$TOP/scripts/test.sh"
