#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in a guest with two real CPUs, since instruction counts cannot see a cache
# line bounce. Usage: contention.sh CALLS. Prints "TRACER cpusN 0 NANOSECONDS".
set -euo pipefail

calls=$1
mkdir /sys/fs/cgroup/bench

# The best of three, of the slowest CPU's time for a call.
busy()
{
	local cpu

	for _ in 1 2 3; do
		for ((cpu = 0; cpu < $2; cpu++)); do
			taskset -c $cpu "$calls" -s futex:100000 &
		done | sort -k2 -n | tail -n 1
	done | sort -k2 -n | awk -v name="$1 cpus$2" 'NR == 1 { print name, 0, $2 }'
}

busy none 1
busy none 2
modprobe sysbeauty syscalls=futex
busy sysbeauty 1
busy sysbeauty 2
