#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions. Usage: measure.sh CALLS HEADERS TRACER...
# Prints "TRACER KIND OWN ALL MACHINE" for report.awk.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
. "$(dirname "$0")/tracers.sh"

calls=$1 headers=$2
shift 2
N=4000 N_DEEP=200 N_POLL=200 N_FILES=200

# The traced workload waits at "hold" while a process that no filter names makes calls.
bystander()
{
	: >pause
	[[ ! -e ftrace.pid ]] || cat ftrace.pid >$TRACING/set_event_pid
	"$calls" futex:$N | sed 's/^futex/bystander/' >bystander
	: >hold
}

common_calls()
{
	local call

	bystander &
	"trace_$1" some "$calls" -w go {getuid,futex,kill,ioctl}:$N mutex:$((N / 4)) \
		-w pause -w hold >results
	wait
	cat results bystander | as "$1"
	for call in futex kill ioctl; do
		delivered "$1" "$call\(" $((8 * N))
	done
}

real_program()
{
	TRACED=git "trace_$1" all "$calls" -w go program:$N_FILES >results
	as "$1" <results
	delivered "$1" 'openat\(|call\( 101 ' $((8 * N_FILES))
}

counting()
{
	TRACED=calls "trace_$1" count "$calls" -w go futex:$N >results
	sed 's/^futex/counted/' results | as "$1"
	delivered "$1" 'futex|\b202\b' 1
}

many_fds()
{
	"trace_$1" poll "$calls" -w go poll:$N_POLL >results
	as "$1" <results
	delivered "$1" 'poll\(' $((8 * N_POLL))
}

callers()
{
	"trace_$1" stack "$calls" -w go deep:$N_DEEP >results
	as "$1" <results
	delivered "$1" 'do_futex|descend' $((8 * N_DEEP))
}

# With no reader, whose wake-ups would blur the comparison.
one_futex_figure()
{
	"$calls" -w go "${@:2}" futex:$N >results &
	modprobe sysbeauty syscalls=futex buffer_size_kb=16384 "pids=${MORE_PIDS:-}$!"
	release
	wait $!
	cat /sys/kernel/debug/sysbeauty/trace >text
	rmmod sysbeauty
	sed "s/^futex/$1/" results | as sysbeauty
	delivered sysbeauty 'futex\(' $((8 * N))
}

# Of calls that none of $1 instances wants.
unwanted_figures()
{
	modprobe sysbeauty enabled=N
	(
		for ((i = 0; i < $1; i++)); do
			exec {instance}<>/dev/sysbeauty
			for setting in syscalls=futex tids=1 enabled=Y; do
				echo $setting >&$instance
			done
		done
		"$calls" {getuid,futex}:$N | sed "s/ /_in$1 /" | as sysbeauty
	)
	rmmod sysbeauty
}

cpu_spent()
{
	sed -n 's/^usage_usec //p' /sys/fs/cgroup/bench/cpu.stat
}

# read_cost KIND FILE: of one line.
read_cost()
{
	local before after

	before=$(cpu_spent)
	cat "/sys/kernel/debug/sysbeauty/$2" >text
	after=$(cpu_spent)
	echo "sysbeauty $1 0 $(((after - before) * 1000 / $(wc -l <text)))"
}

# From a full ring of $1 KiB.
read_trace()
{
	modprobe sysbeauty syscalls=futex "buffer_size_kb=$1"
	"$calls" futex:$(($1 * 2)) >/dev/null
	read_cost "read$1" trace
	rmmod sysbeauty
}

# Of $1 threads that fell asleep before the module came.
read_blocked()
{
	"$calls" -t "$1" -w go -w hold &
	release
	sleep 1
	modprobe sysbeauty pids=$!
	read_cost "blocked$1" blocked
	rmmod sysbeauty
	: >hold
	wait $!
	delivered sysbeauty ' pause\(' "$1"
}

scale()
{
	local i sleepers=()

	one_futex_figure pids1
	one_futex_figure threads10 -t 10
	one_futex_figure threads10000 -t 10000
	for ((i = 1; i < 500; i++)); do
		/run/busybox sleep 100000 &
		sleepers+=($!)
	done
	MORE_PIDS=$(printf %s, "${sleepers[@]}") one_futex_figure pids500
	kill "${sleepers[@]}"
	wait 2>/dev/null || true
	unwanted_figures 1
	unwanted_figures 8
	read_trace 2048
	read_trace 20480
	read_blocked 1000
	read_blocked 10000
}

prepare_guest
copy_files "$headers" $N_FILES

for tracer; do
	echo "==> measuring $tracer"
	common_calls "$tracer"
	[[ $tracer == disabled ]] || real_program "$tracer"
	[[ $tracer == disabled ]] || counting "$tracer"
	[[ ! $tracer =~ ^(none|sysbeauty|strace)$ ]] || many_fds "$tracer"
	[[ ! $tracer =~ ^(none|sysbeauty|perf|strace)$ ]] || callers "$tracer"
	[[ $tracer != sysbeauty ]] || scale
done
