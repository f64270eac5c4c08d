#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Under the command, the traced program and the rest of the machine go on as they would without.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
hide_debug_files
reload enabled=N
PATH=$BUILT:$PATH

test_a_pipe_that_the_command_closes_is_closed()
{
	mkfifo gate
	sysbeauty -o out sh -c 'exec >&- 3>&-; read -r line <gate' 3>&1 | { cat && touch at_end; } &
	eventually test -e at_end
	echo >gate
	wait $!
}

test_the_command_can_unmount_where_it_was_started()
{
	mkdir volume
	mount -t tmpfs none volume
	exits 0 env -C volume sysbeauty -o /dev/null sh -c 'cd /; umount "$OLDPWD"'
}

test_ctrl_c_ends_a_loop_of_the_shell()
{
	{
		eventually test -e started
		printf '\3'
	} | SHELL=/bin/bash script -qec 'for i in 1 2; do
		sysbeauty -o trace sh -c "[ -e started ] && touch again; touch started; exec sleep $((i == 1 ? 600 : 0))"
	done' out >/dev/null || true
	[[ -e started && ! -e again ]]
}

test_a_signal_reaches_the_command_once()
{
	for target in '' -; do
		setsid sysbeauty -o out listener "got$target" &
		eventually test -e "got$target"
		kill -USR1 -- "$target$!"
		wait $!
		same signal "$(<"got$target")"
	done
}

test_a_signal_to_all_that_are_named_sysbeauty_is_passed_on()
{
	sysbeauty -o out listener got &
	eventually test -e got
	# shellcheck disable=SC2046 # a word for each
	kill $(grep -lsaE '^sysbeauty' /proc/[0-9]*/{comm,cmdline} | cut -d/ -f3 | sort -u)
	wait $!
	same signal "$(<got)"
}

test_sigterm_is_passed_on_and_ends_a_run_whose_output_is_blocked()
{
	local status=0

	mkfifo full
	exec 3<>full
	sysbeauty -o full listener got 2>err &
	eventually is_asleep_in $! pipe_write
	kill $!
	eventually test -s got
	wait $! || status=$?
	same 125 $status
	has err 'the rest of the trace was dropped: the output was blocked'
}

# The reader is mostly stopped, so that it has far more to do at the signal than it has time for.
test_after_sigterm_a_recording_ends_and_counts_what_it_dropped()
{
	local run deadline

	mkfifo gate
	sh -c 'read -r line <gate; exec dd if=/dev/zero of=/dev/null bs=1 count=60000 status=none' &
	sleep 1000 &
	sysbeauty -o out -p "$(jobs -p | xargs)" -e write buffer_size=128M record 2>err &
	run=$!
	eventually is_tracing $run
	kill -STOP $run
	echo >gate
	wait %1
	kill -TERM $run
	for ((deadline = SECONDS + 8; SECONDS < deadline;)); do
		kill -CONT $run
		sleep 0.02
		kill -STOP $run
		sleep 0.5
	done
	kill -CONT $run
	wait $run
	has err '^sysbeauty: [0-9]+ calls were dropped'
	same 60000 $(($(grep -c '"name":"write"' out) + $(tail -n 1 out | grep -oP '"lost":\K[0-9]+')))
}

test_the_reader_takes_no_more_than_a_fair_share()
{
	sysbeauty -o out -e kill record &
	eventually is_tracing $!
	same "$(nice)" "$(cut -d' ' -f19 /proc/$!/stat)"
}

test_names_keep_no_mount_busy_and_are_read_unnoticed()
{
	mkdir volume
	mount -t tmpfs none volume
	trap 'end_jobs; umount -q volume || true' EXIT
	cp "$BUILT/service" volume
	mkfifo input
	exec 3<>input
	volume/service names <input 3>&- &
	eventually is_asleep_in $! pipe_read
	python3 -IS "$HERE/watch_file.py" volume/service >events 3>&- &
	eventually test -s events
	sysbeauty -k -e dup2 comms=service >out 3>&- &
	eventually is_tracing $!
	echo >&3
	eventually grep -qs 'service.cc:' out
	same watching "$(<events)"
	exec 3>&-
	wait %1
	umount volume
}

test_a_debuginfod_server_that_never_answers()
{
	objcopy -g "$BUILT/service" service
	busybox ip link set lo up
	python3 -IS -c 'import _socket, time
server = _socket.socket(); server.bind(("127.0.0.1", 8003)); server.listen(9)
print("listening", flush=True); time.sleep(1000)' >server &
	eventually test -s server
	DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_URLS=http://127.0.0.1:8003 \
		exits 0 sysbeauty -k -e dup2 ./service names
	has err ' < store::Cache::lookup\(int, char\)\+0x'
	same 1 "$(grep -c 'the server was too slow' err)"
	lacks err 'took too long'
}

test_without_libkmod_a_loaded_module_is_enough()
{
	exits 3 unshare -m sh -c 'mount --bind /dev/null "$(realpath /usr/lib/*/libkmod.so.2)"
		exec sysbeauty -e exit_group sh -c "sleep 0.5; exit 3"'
	has err 'sh/[0-9]+ exit_group'
}

test_the_output_can_go_to_a_command()
{
	exits 0 sysbeauty -o '|grep exit_group >kept' true
	has kept 'true/[0-9]+ exit_group'
}

run_cases
