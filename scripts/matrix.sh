#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make matrix: every kernel that we support. Any warning fails a build.
# It can be stopped, and goes on from there while the sources are the same. AFRESH=1 starts anew.
# shellcheck source-path=SCRIPTDIR disable=SC2317 # step() calls the functions
. "$(dirname "$0")/guest/guest.sh"
. "$TOP/scripts/results.sh"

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

unfit_kernels_are_refused()
{
	is_refused minimal CONFIG_TRACEPOINTS= 'with CONFIG_TRACEPOINTS'
	is_refused minimal CONFIG_X86_64= 'x86-64 or arm64'
	is_refused minimal VERSION=4 'Linux 5.10'
	echo '#undef CONFIG_COMPAT' >"$WORK/no_compat.h"
	is_refused 5.10 "KCFLAGS=-include $WORK/no_compat.h" CONFIG_COMPAT
}

# builds KERNEL [MAKE_ARG ...]
builds()
{
	local kernel

	kernel=$(kernel_dir "$1")
	build_module "$1" "$kernel" "${@:2}"
}

export THOROUGH=1 TEST_PACKAGE=1 TIMEOUT=${TIMEOUT:-3600}
open_results matrix
if [[ -z ${KERNELS:-}${TESTS:-} ]]; then
	step builds clang builds clang CC=clang sysbeauty.o
	step builds "no 32-bit calls, cgroups or network" builds minimal
	step builds "unfit kernels" unfit_kernels_are_refused
	step builds "the command on Debian 13" build_command_on trixie
	step builds "the command on Debian sid" build_command_on sid
	step host "each version of the runtimes" "$TOP/scripts/images.sh"
	step builds "lint on 6.1" env KERNELS=6.1 "$TOP/scripts/lint.sh"
fi
KERNELS=${KERNELS:-6.12 6.1 5.10 newest 6.12-rt debug debug-rt arm64} "$TOP/scripts/test.sh"
close_results
