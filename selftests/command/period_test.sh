#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A run leaves out nothing that it was asked about: waits that began earlier or do not end, calls
# that a filter implies, children that outlive COMMAND, and what a flight recorder holds.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
hide_debug_files
PATH=$BUILT:$PATH

# attach FILE WORD...: starts a run, and adds it to $runs.
attach()
{
	sysbeauty -q -o "$@" 2>"$1.err" &
	runs+=($!)
	eventually is_tracing $!
}

end_runs()
{
	local run

	for run in "${runs[@]}"; do
		kill -INT "$run"
		wait "$run"
	done
}

test_a_deadlock_that_the_module_has_seen_begin()
{
	local victim

	reload
	hang &
	victim=$!
	eventually grep -q DEADLOCK $FILES/blocked
	for report in contention flame record timeline; do
		attach $report -p $victim $report
	done
	end_runs
	same 2 "$(grep -c ' mutex 0x.*_lock> in ' contention)"
	same 2 "$(grep -cE ';futex [0-9]+$' flame)"
	sysbeauty -i record contention >replayed
	same 2 "$(grep -c 'still held by' replayed)"
	same 2 "$(grep -c '"name":"futex".*"dur":[1-9].*"(began)":"before tracing"' timeline)"
}

test_a_read_that_never_ends_and_a_poll_that_began_earlier()
{
	local reader poller

	reload enabled=N
	mkfifo silent input
	cat <>silent &
	reader=$!
	poller wait <>input &
	poller=$!
	eventually is_asleep_in $reader pipe_read
	eventually is_asleep_in $poller epoll
	for report in summary flame record timeline; do
		attach $report -p $reader,$poller $report
	done
	nap 1
	echo >input
	wait $poller
	end_runs
	for report in summary latency top; do
		sysbeauty -i record $report >"replayed.$report"
	done
	for file in summary flame.err replayed.*; do
		has "$file" ' 1 read had not returned at the end, after [0-9]{4,}\.[0-9]{3} ms$'
		has "$file" ' 1 epoll_p?wait began before tracing, and went on for [0-9]{4,}\.[0-9]{3} ms$'
	done
	for call in read 'epoll_p?wait'; do
		has flame ";$call [0-9]{7,}$"
		has timeline "\"name\":\"$call\".*\"dur\":[0-9]{7,}.*\"\(began\)\":\"before tracing\""
	done
}

test_an_exec_that_gives_a_thread_its_name_did_not_begin_earlier()
{
	reload syscalls=execve comms=true
	nap 0.2
	/bin/true
	has $FILES/summary '^execve +1 '
	lacks $FILES/summary 'began before'
}

test_a_filter_without_a_command_selects_all_calls()
{
	local group=/sys/fs/cgroup/period

	reload enabled=N
	mkdir -p $group
	attach by_path -P "$PWD/absent"
	attach by_error errors=ENOENT
	attach by_cgroup cgroup=/period
	(echo 0 >$group/cgroup.procs && exits 1 cat absent)
	end_runs
	for file in by_path by_error by_cgroup; do
		has $file 'cat/[0-9]+ openat\(.*"absent".* = -1 ENOENT'
	done
}

test_filters_on_outcomes_leave_out_signals_and_ends_but_for_a_death()
{
	reload enabled=N
	for filter in -Z "-P$PWD/file" min_duration=1h; do
		exits 0 sysbeauty -o out "$filter" sh -c '/bin/true; sh -c "kill \$\$"; exit 0'
		lacks out '\-\-\- SIG|exited with'
		has out 'sh/[0-9]+ \+\+\+ killed by SIGTERM'
	done
}

test_children_that_outlive_the_command()
{
	local script='(read -r line <gate; cat /etc/passwd >/dev/null) & echo $! >child; exit 3'

	reload enabled=N
	mkfifo gate
	exits 3 sysbeauty -o out sh -c "$script"
	has err "^sysbeauty: left running, and no longer traced: sh/$(<child); -f "
	echo >gate
	rm child
	exits 3 sysbeauty -f -o out sh -c "$script" &
	eventually grep -qs 'exited with 3' out
	echo >gate
	wait $!
	has out 'cat/[0-9]+ openat\(.*"/etc/passwd"'
	lacks err 'left running'
}

test_the_documented_flight_recorder_keeps_calls()
{
	# shellcheck disable=SC2046 # a word for each option
	reload $(grep -oP "^echo 'options sysbeauty \K[^']*" "$PROJECT/docs/recordings.md")
	exits 1 cat absent
	sysbeauty -o snapshot -Z comms=cat snapshot
	has snapshot '"name":"openat".*absent'
	reload syscalls=all lines=N
	exits 125 sysbeauty -o snapshot snapshot
	has err 'lines=N'
	has snapshot absent
}

test_a_snapshot_has_one_number_for_its_losses()
{
	reload syscalls=all buffer_size=4K
	dd if=/dev/zero of=/dev/null bs=1 &
	eventually eval '(($(stat_of lost)))'
	sysbeauty -o snapshot snapshot
	same true "$(jq -s '(map(select(.type == "lost").count) | add) == .[-1].lost' snapshot)"
}

test_a_run_and_the_flight_recorder_each_keep_their_own()
{
	local unit=$PROJECT/scripts/systemd/sysbeauty-recorder.service

	unload
	attach out syscalls=kill
	sed -n 's/^ExecStart=//p' "$unit" | sh -e
	same 'Y %futex,%perf,%pid,ioctl' "$(<$PARAMETERS/enabled) $(<$PARAMETERS/syscalls)"
	sed -n 's/^ExecStop=//p' "$unit" | sh -e
	kill -CONT $$
	sed -n 's/^ExecStart=//p' "$unit" | sh -e
	end_runs
	has out 'kill\(.*SIGCONT'
	same Y "$(<$PARAMETERS/enabled)"
}

test_modprobe_takes_the_command_s_spellings()
{
	reload min_duration=500ms buffer_size=1M
	same '500000 1024' "$(<$PARAMETERS/min_duration_us) $(<$PARAMETERS/buffer_size_kb)"
	unload
	exits 1 modprobe sysbeauty min_duration=500
}

test_strace_s_options_for_lines_and_summaries()
{
	reload enabled=N
	exits 0 sysbeauty --seccomp-bpf --decode-fds=all --quiet=exit -e signal=USR1 -e trace=%%stat -C \
		-S name sh -c 'trap : USR1 USR2; kill -USR2 $$; kill -USR1 $$; stat /' >/dev/null
	has err ' --- SIGUSR1 '
	has err ' statx\('
	has err '^statx +1 '
	lacks err 'SIGUSR2|SIGCHLD|exited with|kill'
	exits 0 sysbeauty -c -S calls dd if=/dev/zero of=/dev/null count=99 status=none
	grep -E '^[a-z_0-9]+ +[0-9]' err | sort -csrn -k2,2
}

run_cases
