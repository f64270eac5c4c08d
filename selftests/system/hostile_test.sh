#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A hostile program, and a kernel whose allocations fail.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/stress.sh"

FAILSLAB=/sys/kernel/debug/failslab

# Only allocations made on the module's behalf, which on x86-64 has the top of memory.
aim_failures()
{
	[[ -e $FAILSLAB/require-start ]] || skip "the kernel cannot inject faults by caller"
	echo 0 >$FAILSLAB/verbose
	echo N >$FAILSLAB/ignore-gfp-wait
	for kind in $FAILSLAB /sys/kernel/debug/fail_page_alloc; do
		echo 0xffffffffa0000000 >"$kind/require-start"
		echo 0xffffffffff000000 >"$kind/require-end"
	done
	# vmalloc() recovers if it cannot allocate a struct vmap_area, but 6.12 also warns.
	tee /sys/kernel/slab/*/failslab <<<1 >/dev/null
	echo 0 >/sys/kernel/slab/vmap_area/failslab
	echo Y >$FAILSLAB/cache-filter
	# If 9p cannot close a file that the module read, the guest's root is lost for good.
	grep -w -A2 p9_client_clunk /proc/kallsyms >clunk || return 0
	sed -n '1s/^\(\w*\).*/0x\1/p' clunk >$FAILSLAB/reject-start
	sed -n '3s/^\(\w*\).*/0x\1/p' clunk >$FAILSLAB/reject-end
}

test_a_hostile_program()
{
	reload syscalls=all uids="$(id -u nobody)" string_size=256 stack=4 buffer_size_kb=256
	cat $FILES/trace_pipe >lines &
	run_hostile "$STRESS_THREADS"
	echo N >$PARAMETERS/enabled
	eventually grep -qx 'buffered: 0' $FILES/stats
	counts_add_up
	has lines ' hostile/[0-9]+ '
	head -n -1 lines | grep -avE '^ *[0-9.]+ \([ 0-9.?ms]+\): [^ ]+/[0-9]+ |^CPU:.*EVENTS\]$' >odd || true
	lacks odd .
}

# The storm passes no such number, so only the module could have added one.
test_no_file_shows_a_kernel_address()
{
	local file storm

	reload syscalls=all comms=storm stack=8 buffer_size_kb=512
	"$BUILT/storm" 3 "$SEED" &
	storm=$!
	eventually grep -q ' 0x' $FILES/locks
	for file in blocked trace locks summary stats; do
		cat "$FILES/$file"
	done >lines
	wait $storm
	has lines 'storm/[0-9]+ futex\(uaddr: 0x'
	grep -aoE 'ffff[0-9a-f]{12}|1844[0-9]{16}' lines |
		grep -vE '^(f{13}|18446744073709551)' >addresses || true
	lacks addresses .
}

test_each_allocation_fails_at_load()
{
	local n status=0 refused=0 module

	aim_failures
	module=$(modinfo -n sysbeauty)
	for ((n = 1 + SEED % STRESS_STRIDE; status != 3; n += STRESS_STRIDE)); do
		unload
		status=0
		"$BUILT/load_failing" "$module" $n \
			"buffer_size_kb=16 pids=$$ comms=a* paths=/a symbols=main cgroup=/" || status=$?
		case $status in
		0 | 3) [[ -r $FILES/stats && -r $FILES/trace && -r $FILES/blocked ]] ;;
		1)
			[[ ! -e $FILES && ! -e $PARAMETERS ]] || fail "a refused load left its files"
			refused=$((refused + 1))
			;;
		*) fail "the load failed by itself" ;;
		esac
	done
	echo "# $refused loads refused, of $n allocations"
	((refused))
}

test_allocations_fail_while_tracing()
{
	local status=0

	aim_failures
	reload syscalls=all buffer_size_kb=256 stack=4
	echo -1 >$FAILSLAB/times
	echo 20 >$FAILSLAB/probability
	repeat allow_failure rewrite_a_parameter
	repeat kill_a_reader
	"$BUILT/storm" "$STRESS_SECONDS" "$SEED" || status=$?
	# An instance takes some tens of allocations.
	echo 2 >$FAILSLAB/probability
	"$BUILT/tenants" "$STRESS_SECONDS" "$SEED" || status=$?
	echo 0 >$FAILSLAB/probability
	same 0 $status
	stop_repeating
	counts_add_up
}

run_cases
