#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Recordings and the reports, where that takes the module. A run inside a run traces the same
# calls, so what it says live is what the outer one's recording must say.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
hide_debug_files
PATH=$BUILT:$PATH

# run NAME ARGUMENT...: traces the process that waits at the gate, with what record would capture.
run()
{
	sysbeauty -o "$1" -p "$traced" environment=names "${@:2}" &
	eventually is_tracing $!
}

at_the_gate()
{
	mkfifo gate
	sh -c "read -r line <gate; exec $1" >/dev/null 2>&1 &
	traced=$!
	eventually grep -q 'fifo\|partner' /proc/$traced/stack
}

# Each run dates the call at the gate its own way, and their durations differ by nanoseconds.
comparable()
{
	sed -E '/\( +\?\)/d; s/\( *[0-9.]+ ms\)//; s/^[0-9T:.-]+Z//' | ${ARRANGE:-cat}
}

agree()
{
	local format

	for format in zst sb; do
		diff <(comparable <"$1") <(sysbeauty -i recording.$format "${@:2}" | comparable)
	done
	(($(wc -l <"$1") > 1))
}

test_lines_and_filters_are_as_they_were_live()
{
	reload enabled=N
	at_the_gate "sh -c 'ls -l / absent; kill -USR1 \$\$'"
	run recording.zst record
	run recording.sb
	run plain
	run named -k
	run short show_prefix=N show_zeros=N time=wall stack=3
	run failed -Z syscalls=%file,%desc,!statx
	run by_path -P /etc/passwd paths='*/absent,/lib*'
	run classes syscalls=%process,%signal,%pid,%memory,%creds comms=l*,sh
	echo >gate
	wait
	zstd -tq recording.zst
	same '600 600' "$(stat -c %a recording.{zst,sb} | xargs)"
	agree plain stack=0
	agree named
	agree failed stack=0 -Z syscalls=%file,%desc,!statx
	agree by_path stack=0 -P /etc/passwd paths='*/absent,/lib*'
	agree plain stack=0 "pids=$traced"
	agree classes stack=0 syscalls=%process,%signal,%pid,%memory,%creds comms=l*,sh
	agree short show_prefix=N show_zeros=N time=wall stack=3
}

test_pids_follows_a_child_that_was_there_before_the_recording()
{
	reload enabled=N
	sh -c 'sleep 1000; exit' &
	traced=$!
	eventually is_asleep_in $traced do_wait
	run recording record
	kill $!
	wait $!
	sysbeauty -i recording "pids=$traced" >out
	has out ' sleep/[0-9]+ clock_nanosleep'
	sysbeauty -i recording "pids=$traced" follow=N >out
	lacks out ' sleep/'
}

constants()
{
	grep -oE '\b[A-Z][A-Z0-9_]+\b' | sort -u
}

# These suites pass each constant that the decoders know.
test_short_names_are_as_they_were_live()
{
	local suite file shell=$BASHPID

	reload
	sysbeauty -o live -p $shell 'comms=test' show_prefix=N buffer_size=32M format=text \
		environment=names &
	eventually is_tracing $!
	sysbeauty -o recording -p $shell 'comms=test' stack=0 buffer_size=32M record &
	eventually is_tracing $!
	sysbeauty -o recording.sb -p $shell 'comms=test' stack=0 buffer_size=32M &
	eventually is_tracing $!
	for suite in exec file futex ipc memory mount notify perf pid poll sched signal socket stat system time; do
		env -C "$BUILT" "./${suite}_test" >/dev/null 2>&1 || true
	done
	# shellcheck disable=SC2046 # a word for each
	kill -INT $(jobs -p)
	wait
	for file in recording{,.sb}; do
		diff <(constants <live) <(sysbeauty -i "$file" show_prefix=N | constants)
	done
	has live 'op: WAKE\|PRIVATE_FLAG'
}

# agree_in_numbers REPORT RECORDING: to a thousandth, and for percentiles, to twice their 7%.
agree_in_numbers()
{
	sysbeauty -i "$2" format=json "$1" >recorded
	jq -n --slurpfile live "$1" --slurpfile recorded recorded '
		def rows: map(select(.name != "openat") | del(.waker)) | sort_by(.name, .address);
		($live | rows) as $a | ($recorded | rows) as $b | ([$a, $b | paths(scalars)] | unique)[] as $path |
		[$a, $b | getpath($path)] | select(.[0] != .[1]) |
		select(all(type == "number") and (.[0] - .[1] | fabs) <=
			0.002 + .[0] * if $path[-1] | test("^p[59]") then 0.14 else 0.001 end | not) | [$path, .]' >differences
	lacks differences .
	has recorded .
}

test_reports_are_as_they_were_live()
{
	local file

	reload enabled=N
	at_the_gate 'service mutex'
	run recording.zst record
	run recording.sb
	run summary format=json summary
	run locks format=json locks
	run contention format=json contention
	run chosen symbols=Cache::get
	echo >gate
	wait
	for file in recording.{zst,sb}; do
		agree_in_numbers summary "$file"
		agree_in_numbers locks "$file"
		agree_in_numbers contention "$file"
	done
	# Each run also reads the clock itself, so calls on two CPUs can end in either order.
	ARRANGE='sort -s -k3,3' agree chosen stack=0 symbols=Cache::get
}

test_a_snapshot_consumes_nothing()
{
	unload
	exits 125 sysbeauty -o snapshot snapshot
	has err 'nothing is being recorded'
	reload syscalls=dup2 comms=service stack=8
	service names
	sysbeauty -o snapshot snapshot
	sysbeauty -o snapshot.sb snapshot
	has $FILES/trace 'newfd: 101'
	same 0 "$(stat_of consumed)"
	sysbeauty -i snapshot >out
	has out 'newfd: 101.* < store::Cache::lookup\(int, char\) \(service.cc:'
	sysbeauty -i snapshot.sb | diff out -
}

# kill_while_recording FILE
kill_while_recording()
{
	sysbeauty -o "$1" syscalls=kill record &
	eventually is_tracing $!
	kill -CONT $$
	eventually sh -c "sysbeauty -i $1 2>/dev/null | grep -q SIGCONT"
	kill -KILL $!
	wait $! 2>/dev/null || true
	exits 0 sysbeauty -i "$1" summary >out
	has err 'cut short'
	has out '^kill +[1-9]'
}

test_a_kill_or_a_full_disk_leaves_a_readable_file()
{
	reload enabled=N
	kill_while_recording killed.zst
	kill_while_recording killed.sb

	mkdir small
	mount -t tmpfs -o size=16k none small
	trap 'umount small' EXIT
	exits 125 sysbeauty -o small/full record ls -l / >/dev/null
	has err 'No space left'
	exits 0 sysbeauty -i small/full >out
	has err 'cut short in line'
	has out execve

	rm small/full
	exits 125 sysbeauty -o small/full.sb find /usr/share/doc -ls >/dev/null
	has err 'No space left'
	exits 0 sysbeauty -i small/full.sb >out
	has err 'cut short after byte'
	has out execve
}

test_metrics_of_the_flight_recorder()
{
	unload
	exits 125 sysbeauty metrics
	reload syscalls=write comms=dd lines=N
	dd if=/dev/zero of=/dev/null count=42 status=none
	sysbeauty -o out.prom metrics
	has out.prom '^sysbeauty_calls_total\{call="write"\} 42$'
	has out.prom '^sysbeauty_lost_total 0$'
	same '644 out.prom' "$(stat -c '%a %n' out.prom*)"
}

test_live_flame_timeline_and_latency()
{
	reload enabled=N
	sysbeauty -o out flame sleep 0.3
	has out '^sleep;.*;clock_nanosleep (29|[3-9][0-9])[0-9]{4}$'
	sysbeauty -o out timeline sh -c 'sleep 0.3; echo' >/dev/null
	same true "$(jq '.traceEvents | any(.ph == "X" and .name == "wait4") and any(.ph == "f")' out)"
	sysbeauty -o out -e write latency dd if=/dev/zero of=/dev/null count=42 status=none
	has out '^write: 42 calls$'
}

screen_has()
{
	tmux -S socket capture-pane -p >screen
	grep -qE -- "$1" screen
}

test_top_in_a_terminal_that_shrinks()
{
	reload enabled=N
	cp /bin/bash $'a\e[2Jb'
	$'./a\e[2Jb' -c 'while kill -0 $$; do sleep 0.2; done' &
	tmux -S socket new-session -d -x 100 -y 12 "sysbeauty -p $! -e kill top; echo status \$?; sleep 1000"
	trap 'tmux -S socket kill-server; end_jobs' EXIT
	eventually screen_has "^ *$! a.x1b.x5b2Jb +kill +[0-9]+ +[0-9.]+ +[a-z]* +0 +[0-9.]+ +[0-9.]+$"
	tmux -S socket resize-window -x 40 -y 5
	eventually screen_has "^ *$! a.x1b.x5> kill +[0-9]+$"
	[[ -z ${VERBOSE:-} ]] || cat screen
	tmux -S socket send-keys q
	eventually screen_has '^status 0$'
}

run_cases
