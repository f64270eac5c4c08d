#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The sysbeauty command.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
hide_debug_files

settings()
{
	grep -r '' $PARAMETERS | sort
}

test_a_command_from_execve_to_exit_and_nothing_else()
{
	unload
	exits 3 sysbeauty syscalls=%process -- sh -c '/bin/true; exit 3'
	head -n 1 err >first
	tail -n 1 err >last
	has first 'execve\(filename: "[^"]*/sh", argv: \["sh", "-c", "/bin/true; exit 3"\].* = 0( \[[^]]*\])*$'
	has last 'sh/[0-9]+ \+\+\+ exited with 3 \+\+\+$'
	has err 'true/[0-9]+ exit_group'
	same 2 "$(grep -c execve err)"
	[[ ! -e $PARAMETERS ]]
}

test_arguments_input_user_and_output_file()
{
	reload
	echo input | sysbeauty -o 'my log' -u nobody syscalls=write -- \
		sh -c 'cat; id -un; printf "<%s>" "$@"' - 'a b' '' '"$x*' >out
	same $'input\nnobody\n<a b><><"$x*>' "$(<out)"
	same 600 "$(stat -c %a 'my log')"
	has 'my log' 'id/[0-9]+ write\(fd: 1<'
}

test_exit_statuses()
{
	reload
	touch plain
	exits 127 sysbeauty syscalls=kill -- no-such-command
	exits 126 sysbeauty syscalls=kill -- ./plain
	exits 137 sysbeauty syscalls=kill -- sh -c 'kill -KILL $$'
}

test_it_says_why_and_leaves_things_as_they_were()
{
	reload show_zeros=N
	settings >before
	exits 125 sysbeauty sycalls=futex -- true
	has err "unknown parameter 'sycalls'"
	exits 125 sysbeauty stack=2 syscalls=futex,fuetx -- true
	has err 'syscalls.*fuetx.*no such syscall'
	has err 'did you mean futex'
	echo kept >file
	exits 125 sysbeauty -o file stack=99 -- touch ran
	same kept "$(<file)"
	[[ ! -e ran ]]
	cp "$(command -v sysbeauty)" copy
	exits 125 setpriv --reuid 65534 ./copy -- true
	has err 'only root'
	exits 125 unshare -m sh -c 'umount -l /sys/kernel/debug; sysbeauty -- true'
	has err 'mount -t debugfs'
	settings | diff before -
}

test_someone_else_s_trace_is_left_alone()
{
	reload comms=mine syscalls=kill
	cp /bin/bash mine
	./mine -c 'kill -CONT $$'
	settings >before
	exits 0 sysbeauty syscalls=exit_group true 3<$FILES/trace_pipe
	has err 'true/[0-9]+ exit_group'
	exits 0 sysbeauty syscalls=exit_group -- true
	settings | diff before -
	has $FILES/trace 'mine/[0-9]+ kill'
	sleep 1000 &
	eventually sh -c "sysbeauty blocked | grep -q 'sleep/$! clock_nanosleep'"
}

test_runs_that_start_together_each_have_their_own()
{
	local count

	unload
	for count in 11 12 13 14; do
		sysbeauty -o $count -c -e write dd if=/dev/zero of=/dev/null count=$count status=none &
	done 2>/dev/null
	for count in 11 12 13 14; do
		wait -n
	done
	for count in 11 12 13 14; do
		has $count "^write +$count "
	done
}

test_the_command_gets_what_it_would_have_had()
{
	local look='ls /proc/$$/fd; grep -E "^(Sig(Ign|Blk)|Umask)" /proc/self/status; cat /proc/$$/limits
		nice; tr "\0" "\n" </proc/$$/environ | grep -v ^_='

	reload enabled=N
	export -f settings
	trap '' USR1 HUP
	env my-var=1 bash -c "$look" 7</dev/null 8</dev/null <&- >untraced
	env my-var=1 sysbeauty -k -o log -e kill bash -c "$look" 7</dev/null 8</dev/null <&- >traced
	has traced '^my-var=1$'
	diff untraced traced
}

test_a_kill_leaves_nothing()
{
	reload enabled=N
	settings >before
	sysbeauty -k syscalls=%process >out &
	eventually is_tracing $!
	/bin/true
	eventually grep -q exit_group out
	kill -KILL $!
	wait $! 2>/dev/null || true
	settings | diff before -
	eventually sh -c '! grep -qs ^sysbeauty- /proc/[0-9]*/comm'
	rmmod sysbeauty
}

test_in_a_pid_namespace()
{
	reload
	exits 0 unshare -pf --mount-proc sysbeauty -e exit_group ls >out
	has err 'ls/[0-9]{3,} exit_group'
	unshare -pf --mount-proc sh -c 'sleep 1000 & until sysbeauty pids=$! blocked | grep nanosleep; do :; done' >out
	has out '^ *[0-9.]+ .*: sleep/[0-9]{3,} clock_nanosleep'
}

test_strace_s_habits_and_units()
{
	reload
	echo hello >file
	exits 1 sysbeauty -f -y -T -tt -Z -e trace=%net,file cat absent
	has err '^[0-9-]{10}T[0-9:.]{15}Z .* openat\(.*"absent".* = -1 ENOENT'
	lacks err '\) = [0-9]'
	exits 0 sysbeauty -s 3 -P file -e '!close' cat file /dev/null >/dev/null
	has err 'read\(fd: 3<.*/file>, buf: "hel"\.\.\.'
	lacks err 'close|/dev/null"'
	exits 0 sysbeauty min_duration=1.5s buffer_size=1M -e /nanosleep sh -c 'sleep 0.01; sleep 1.6'
	same 1 "$(grep -c nanosleep err)"
}

test_a_run_with_p_ends_with_its_process()
{
	local reader

	unload
	mkfifo gate
	cat gate &
	reader=$!
	sysbeauty -p $reader >out &
	eventually is_tracing $!
	: >gate
	wait $!
	has out "cat/$reader \+\+\+ exited with 0"
}

test_a_terminal_gets_an_opening_line_and_colour()
{
	reload
	TERM=xterm script -qec 'sysbeauty -Z cat absent' out >/dev/null || true
	has out '^sysbeauty: tracing cat \(pid [0-9]+\) with syscalls=all errors=any'
	has out $'\e\\[31m = -1 ENOENT'
	NO_COLOR=1 TERM=xterm script -qec 'sysbeauty -Z cat absent' out >/dev/null || true
	has out ' = -1 ENOENT'
	lacks out $'\e'
}

test_a_full_disk_is_an_error_and_the_command_still_ends()
{
	reload
	exits 125 sysbeauty -o /dev/full sh -c 'sleep 0.3; touch ran'
	has err 'cannot write the trace: No space left'
	[[ -e ran ]]

	sysbeauty -o /dev/full sh -c 'until [ -e told ]; do sleep 0.1; done' 2>err &
	eventually grep -q 'sh goes on untraced' err
	touch told
	wait $! || true
}

test_a_key_reaches_a_command_in_a_group_of_its_own()
{
	local status=0

	reload
	{
		eventually test -e started
		printf '\3'
	} | script -qec 'exec sysbeauty -o trace timeout 120 sh -c "touch started; exec sleep 600"' \
		out >/dev/null || status=$?
	same $((128 + $(kill -l INT))) $status
}

test_usr1_gives_the_report_and_is_passed_on()
{
	local status=0

	reload
	sysbeauty -c -o out sh -c 'touch started; exec sleep 600' &
	eventually test -e started
	kill -USR1 $!
	wait $! || status=$?
	same $((128 + $(kill -l USR1))) $status
	has out '^execve '
}

test_another_run_is_not_taken_for_the_module_s_own_counts()
{
	reload enabled=N
	sysbeauty -c -o out sleep 600 &
	eventually is_tracing $!
	exits 125 sysbeauty metrics >counts
	has err 'nothing is being counted'
	kill $!
	wait $! || true
}

ready_fds()
{
	grep -oP 'ready: \K[^<]*' "$1" | xargs
}

test_epoll_s_ready_fds()
{
	local poller

	reload
	for settings in '' format=json 'syscalls=epoll_*wait' 'errors=!any stack=2' 'format=json -e /epoll_p?wait'; do
		# shellcheck disable=SC2086 # one word for each
		(set -f && sysbeauty -o out $settings "$BUILT/poller")
		same '20 21' "$(ready_fds out)"
	done
	mkfifo input
	"$BUILT/poller" wait <>input &
	poller=$!
	eventually grep -q poll /proc/$poller/stack
	unload
	sysbeauty -p $poller >out &
	eventually is_tracing $!
	echo >input
	wait $!
	has out "= 1 .*\[ready: 0<$PWD/input>\]"
}

has_ready_fds()
{
	local line count=0

	# With no new process, which could take the id that the program wants.
	while read -r line; do
		[[ $line != *ready:* ]] || count=$((count + 1))
	done <out
	((count == $1))
}

# Each program waits for a byte of input after each of its two events.
test_ready_fds_through_a_second_fd_and_with_an_id_that_is_used_again()
{
	local program

	reload
	mkfifo input
	exec 3<>input
	for program in 'poller dup' reuser; do
		for calls in all 'epoll_*wait'; do
			: >out
			# shellcheck disable=SC2086 # with its argument
			sysbeauty -o out "syscalls=$calls" "$BUILT"/$program <input &
			for count in 1 2; do
				eventually has_ready_fds $count
				echo >&3
			done
			wait $!
			same '20 21' "$(ready_fds out)"
		done
	done
}

test_attaching_begins_with_blocked_and_ends_with_running_calls()
{
	local sleeper

	unload
	mkfifo first second
	cat first second &
	sleeper=$!
	eventually grep -q 'fifo\|partner' /proc/$sleeper/stack
	sysbeauty pids=$sleeper >out &
	eventually is_tracing $!
	: >first
	eventually grep -q 'close(fd: 3<.*/first>' out
	kill -TERM $!
	wait $!
	head -n 1 out >start
	tail -n 1 out >end
	has start '\( +\?\): cat/.*"first".*\) \.\.\.$'
	has end 'ms\): cat/.*"second".*\) \.\.\.$'
	[[ ! -e $PARAMETERS ]]
}

test_losses_are_reported()
{
	reload
	exits 0 sysbeauty buffer_size_kb=1 -- dd if=/dev/zero of=/dev/null bs=1 count=2000
	has err '^CPU:[0-9]+ \[LOST [0-9]+ EVENTS\]$'
	has err '^sysbeauty: [0-9]+ calls were lost'
}

test_summary_of_a_command_and_of_a_tracing_module()
{
	reload
	exits 0 sysbeauty summary -- dd if=/dev/zero of=/dev/null bs=1 count=500 status=none
	has err '^write +500 +0 '
	lacks err 'write\('
	reload syscalls=kill
	kill -CONT $$
	sysbeauty summary >out
	has out '^kill +1 '
	exits 0 sysbeauty pids=$$ summary >out
	has err 'filters do not apply'
}

test_one_function_s_calls()
{
	unload
	exits 0 sysbeauty symbols=load_config stack=4 -- "$BUILT/app"
	same "$(head -n 1 err)" "$(<err)"
	has err 'newfd: 101.* < load_config\+0x[0-9a-f]+ \(app\) < start_up.* < main'
}

test_another_version_is_installed()
{
	local module

	reload
	module=$(modinfo -n sysbeauty)
	cp "$module" saved
	sed -i 's/srcversion=./srcversion=x/' "$module"
	sysbeauty blocked >out 2>err || true
	cp saved "$module"
	has err 'another version is installed'
}

test_help_version_and_manual_agree()
{
	local name manual reference

	reload
	same "sysbeauty $(</sys/module/sysbeauty/version)" "$(sysbeauty --version)"
	sysbeauty --help >out
	has out '^Usage: sysbeauty'
	manual=$(<"$PROJECT/docs/sysbeauty.8") reference=$(<"$PROJECT/docs/parameters.md")
	for name in "$PARAMETERS"/*; do
		[[ ${manual//\\f[BIR]/ } =~ [^a-z_]${name##*/}[^a-z_] ]] || fail "the manual lacks $name"
		[[ $reference == *"\`${name##*/}\`"* ]] || fail "parameters.md lacks $name"
	done
}

run_cases
