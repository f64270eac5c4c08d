#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make test [KERNELS='6.1 debug'] [TESTS='futex pid'] [CASES=WORD]: the selftests, in guests.
# With neither KERNELS nor TESTS it runs the host's tests too. QUICK=1 is make check, THOROUGH=1
# adds what only make matrix runs, and RESUME=NAME keeps the results for the next run.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"
. "$TOP/scripts/results.sh"
. "$TOP/scripts/guest/suites.sh"

# build_for KERNEL SUITE...
build_for()
{
	local kernel suite

	kernel=$(kernel_dir "$1")
	build_module "$1" "$kernel"
	command_for "$kernel" >/dev/null
	build_selftests "$kernel" >/dev/null
	need_emulator
	for suite in "${@:2}"; do
		prepare_suite "$suite" "$kernel"
	done
}

# in_background COMMAND...: as soon as a core is free. A guest keeps about one busy.
in_background()
{
	while (($(jobs -rp | wc -l) >= JOBS)); do
		wait -n || true
	done
	"$@" &
}

test_on()
{
	local shares share

	mapfile -t shares < <(shares_for "$1" | sort -rn | cut -d' ' -f2-)
	((${#shares[@]})) || return 0
	# A build takes every core, and would starve a guest beside it.
	wait
	say "building for $1"
	# shellcheck disable=SC2068 # a word for each suite
	attempt "$1" build build_for "$1" ${shares[@]}
	has_passed "$1" build || return 0
	for share in "${shares[@]}"; do
		# shellcheck disable=SC2086 # likewise
		in_background run_share "$1" $share
	done
}

harness_reports_failures()
{
	local report

	report=$(RESULTS='' RESUME='' KERNELS='none neither' "$0" 2>&1) &&
		die "a run with no kernel passed"
	[[ $report == *$'\n0 passed, 2 failed' ]] || die "no totals in: $report"
}

test_on_host()
{
	in_background step host command "$TOP/scripts/command.sh"
	in_background step host "the module's parsers" env FUZZ_RUNS=100000 "$TOP/scripts/fuzz.sh"
	in_background step host "the command's parsers" \
		env FUZZ_RUNS=50000 "$TOP/scripts/fuzz_command.sh"
	in_background step host "a failed build" harness_reports_failures
}

for suite in ${TESTS:-}; do
	"$TOP/selftests/run.sh" --list | grep -x -- "$suite" >/dev/null ||
		die "no suite is called '$suite'; selftests/run.sh --list has them"
done
[[ ${CASES:-} =~ ^[[:alnum:]_]*$ ]] || die "CASES takes one word of a case's name, not '$CASES'"
need_test_packages
open_results ${RESUME:+"$RESUME"}
# Jobs in the background ignore Ctrl-C.
trap 'trap "" TERM; kill -TERM 0; exit 130' INT
for name in ${KERNELS:-6.12}; do
	test_on "$name"
done
[[ -n ${KERNELS:-}${TESTS:-}${QUICK:-} ]] || test_on_host
wait
close_results
