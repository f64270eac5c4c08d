#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Storms of calls, while parameters, readers, instances and CPUs come and go.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/stress.sh"

replug_a_cpu()
{
	local online=/sys/devices/system/cpu/cpu1/online

	sleep 1
	[[ ! -e $online ]] || { echo 0 >$online && sleep 0.5 && echo 1 >$online; }
}

run_the_peers()
{
	local events=/sys/kernel/tracing/events/raw_syscalls/enable

	echo 1 >$events
	# It gives up if a CPU goes away while it starts.
	allow_failure perf stat -a -e 'raw_syscalls:*,sched:sched_waking' -o /dev/null sleep 1
	echo 0 >$events
}

test_the_programs_pass_untraced()
{
	unload
	"$BUILT/storm" 1 "$SEED"
	STRESS_SECONDS=1 run_hostile 10
}

test_all_at_once()
{
	reload syscalls=all buffer_size_kb=256
	repeat rewrite_a_parameter
	repeat kill_a_reader
	repeat kill_a_reader
	repeat replug_a_cpu
	repeat run_the_peers
	run_hostile 10 &
	"$BUILT/storm" "$STRESS_SECONDS" "$SEED"
	wait $!
	stop_repeating
	counts_add_up
}

test_instances_come_and_go()
{
	reload enabled=N
	"$BUILT/storm" "$STRESS_SECONDS" "$SEED" &
	"$BUILT/tenants" "$STRESS_SECONDS" "$SEED" "$(modinfo -n sysbeauty)"
	wait $!
	[[ ! -e /dev/sysbeauty ]]
}

# It may find that a process has gone, but must neither crash nor see a deadlock.
ask_why()
{
	local status=0

	sysbeauty stack=0 why "$@" >>answers 2>&1 || status=$?
	((status < 128)) || fail "why ended with $status: $(tail -n 5 answers)"
}

# This shell waits for the storm, so the answer goes through all of its processes.
test_why_while_processes_come_and_go()
{
	local shell=$BASHPID

	reload enabled=N
	repeat ask_why
	repeat ask_why "$shell"
	# Under the debug kernel, one answer can take longer than one storm.
	for _ in {1..20}; do
		"$BUILT/storm" "$STRESS_SECONDS" "$SEED"
		! grep -qsE 'storm/[0-9]+ ' answers || break
	done
	stop_repeating
	has answers 'storm/[0-9]+ '
	lacks answers '^DEADLOCK'
}

run_cases
