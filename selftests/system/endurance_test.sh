#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Leaks, over many loads and under stress-ng.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/stress.sh"

# In KiB, of the kinds that a module can leak.
kernel_memory()
{
	sleep 5
	echo 3 >/proc/sys/vm/drop_caches
	awk '/^(SUnreclaim|VmallocUsed|Percpu|KernelStack):/ { sum += $2 } END { print sum }' /proc/meminfo
}

# Over the second half, when caches are full.
growth_under_stress_ng()
{
	local before stressors=(--{dup,epoll,flock,fork,futex,io-uring,mmap,open,pipe,poll}"=1"
				--{pthread,rename,sem,signal,sock,sockpair}"=1")

	stress-ng -q -t $((STRESS_NG_SECONDS / 2)) "${stressors[@]}" >&2 || return
	before=$(kernel_memory)
	stress-ng -q -t $((STRESS_NG_SECONDS / 2)) "${stressors[@]}" >&2 || return
	echo $(($(kernel_memory) - before))
}

test_memory_under_stress_ng()
{
	local untraced traced

	[[ -n ${STRESS_NG_SECONDS:-} ]] || skip "takes minutes; set STRESS_NG_SECONDS"
	unload
	untraced=$(growth_under_stress_ng)
	reload syscalls=all stack=8 string_size=256 'paths=!/none/*'
	cat $FILES/trace_pipe >/dev/null &
	traced=$(growth_under_stress_ng)
	echo "# kernel memory grew by $untraced KiB untraced, and by $traced over $(stat_of calls) calls"
	(($(stat_of calls) > 10000 && traced < (untraced > 0 ? untraced : 0) + 8192))
}

# Starting modprobe and rmmod would take most of the time.
test_loads_under_load()
{
	unload
	repeat "$BUILT/storm" 10 "$SEED"
	nice -n -20 "$BUILT/reload" "$(modinfo -n sysbeauty)" "$STRESS_LOADS" \
		"syscalls=all comms=storm buffer_size_kb=64 stack=1"
	stop_repeating
}

run_cases
