#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Loading, unloading, and parameters given to modprobe.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine

test_defaults()
{
	local name value

	reload
	while read -r name value; do
		same "$value" "$(<"$PARAMETERS/$name")"
	done <<-'END'
		enabled Y
		syscalls %futex,%perf,%pid,ioctl
		follow Y
		show_prefix Y
		show_zeros Y
		time mono
		buffer_size_kb 2048
		overwrite Y
		pids
	END
}

test_only_root_has_access()
{
	reload
	same 600 "$(stat -c %a $PARAMETERS/* | sort -u)"
	same 400 "$(stat -c %a $FILES/* | sort -u)"
}

test_modinfo_explains_every_parameter()
{
	local file

	reload
	modinfo -p sysbeauty >described
	for file in "$PARAMETERS"/*; do
		has described "^${file##*/}:.{20}"
	done
}

test_parameters_at_load()
{
	reload syscalls=kill pids=$BASHPID follow=n show_prefix=0 buffer_size_kb=64
	same N "$(<$PARAMETERS/follow)"
	kill -CONT $BASHPID
	sh -c 'kill -CONT $$'
	grep -v '^#' $FILES/trace | cut -d: -f2- >lines
	same " load_test.sh/$BASHPID kill(pid: $BASHPID (load_test.sh), sig: CONT) = 0" "$(<lines)"
}

test_filters_hold_from_the_first_call()
{
	sleep 1000 &
	eventually grep -q nanosleep /proc/$!/stack
	set -- $!
	# Enough that some tids are odd and some even.
	for _ in 1 2 3 4; do
		while :; do read -rt 0.001 || true; done <> <(:) &
	done
	reload syscalls=all "pids=$1"
	same 0 "$(stat_of calls)"
}

test_a_bad_value_refuses_the_load()
{
	local bad

	unload
	for bad in syscalls=futex,nosuch pids=4194303 time=noon buffer_size_kb=0 follow=maybe; do
		exits 1 modprobe sysbeauty comms=a "$bad"
		[[ ! -e $PARAMETERS && ! -e $FILES ]]
		dmesg | tail -n 3 >log
		has log "sysbeauty: ${bad%=*}: \"${bad##*[=,]}\": ."
	done
}

test_a_huge_buffer_is_refused_quietly()
{
	(($(awk '/MemAvailable/ { print $2 }' /proc/meminfo) < 2000000 * $(nproc))) ||
		skip "this machine has the memory"
	unload
	exits 1 modprobe sysbeauty buffer_size_kb=1048576
	reload
	exits 1 tee $PARAMETERS/buffer_size_kb <<<1048576 >/dev/null
	same 2048 "$(<$PARAMETERS/buffer_size_kb)"
	dmesg >log
	has log 'buffer_size_kb: "1048576": not enough free memory'
	lacks log 'oom-kill|Out of memory|allocation failure'
}

test_an_open_file_holds_the_module()
{
	local file

	reload keep=1s
	for file in "$FILES"/*; do
		exec 3<"$file"
		exits 1 rmmod sysbeauty
		exec 3<&-
	done
	rmmod sysbeauty
}

test_a_reader_is_killed_mid_read()
{
	local round reader

	reload syscalls=all
	while :; do kill -0 $$; done &
	for round in 1 2 3; do
		cat $FILES/trace_pipe >"out$round" &
		reader=$!
		eventually test -s "out$round"
		kill -KILL $reader
		wait $reader 2>/dev/null || true
	done
	rmmod sysbeauty
}

test_cat_does_not_feed_itself()
{
	reload syscalls=all
	cat $FILES/trace_pipe >out &
	eventually test -s out
	kill -0 $!
	eventually grep -q "kill(pid: $! " out
	sed -n "/kill(pid: $! /,\$p" out >since
	lacks since "cat/$! "
}

test_relays_are_muted_unless_named()
{
	reload syscalls=kill
	setsid cat $FILES/trace_pipe >out &
	eventually test /proc/$!/fd/3 -ef $FILES/trace_pipe
	kill -CONT $!
	sh -c "kill -0 $!"
	eventually grep -q 'sh/.* sig: 0' out
	lacks out SIGCONT
	echo $BASHPID >$PARAMETERS/pids
	kill -WINCH $!
	eventually grep -q SIGWINCH out
}

test_disabled_means_no_probe()
{
	reload syscalls=kill
	kill -CONT $$
	echo N >$PARAMETERS/enabled
	kill -WINCH $$
	has $FILES/trace SIGCONT
	lacks $FILES/trace SIGWINCH
	same 0 "$(stat_of threads)"
}

run_cases
