#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The sysbeauty command.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine

settings()
{
	grep -r '' $PARAMETERS | sort
}

is_tracing()
{
	grep -qs Y $PARAMETERS/enabled
}

test_a_command_from_execve_to_exit_and_nothing_else()
{
	unload
	exits 3 sysbeauty syscalls=%process -- sh -c '/bin/true; exit 3'
	head -n 1 err >first
	tail -n 1 err >last
	has first 'execve\(filename: "[^"]*/sh", argv: \["sh", "-c", "/bin/true; exit 3"\].* = 0( \[program [^]]*\])?$'
	has last 'sh/[0-9]+ \+\+\+ exited with 3 \+\+\+$'
	has err 'true/[0-9]+ exit_group'
	same 2 "$(grep -c execve err)"
	[[ ! -e $PARAMETERS ]]
}

test_arguments_input_user_and_output_file()
{
	reload
	# shellcheck disable=SC2016 # it must arrive as it is
	echo input | sysbeauty -o 'my log' -u nobody syscalls=write -- \
		sh -c 'cat; id -un; printf "<%s>" "$@"' - 'a b' '' '"$x*' >out
	# shellcheck disable=SC2016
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
	exits 125 sysbeauty true
	has err 'put -- before a command'
	exits 125 setpriv --reuid 65534 sh -s -- -- true <"$PROJECT/scripts/sysbeauty"
	has err 'only root'
	exits 125 unshare -m sh -c 'umount -l /sys/kernel/debug; sysbeauty -- true'
	has err 'mount -t debugfs'
	exits 125 sysbeauty -- true 3<$FILES/trace_pipe
	has err 'another program is reading'
	settings | diff before -
}

test_taking_over_needs_force()
{
	reload comms=mine enabled=Y
	settings >before
	exits 125 sysbeauty -- true
	has err 'comms=mine.*--force'
	exits 0 sysbeauty --force syscalls=exit_group -- true
	has err 'true/[0-9]+ exit_group'
	settings | diff before -
}

test_attaching_begins_with_blocked_and_ends_with_running_calls()
{
	local sleeper

	unload
	mkfifo first second
	cat first second &
	sleeper=$!
	eventually grep -q 'fifo\|partner' /proc/$sleeper/wchan
	sysbeauty pids=$sleeper >out &
	eventually is_tracing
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
	local name

	reload
	same "sysbeauty $(</sys/module/sysbeauty/version)" "$(sysbeauty --version)"
	sysbeauty --help >out
	has out '^Usage: sysbeauty'
	for name in "$PARAMETERS"/*; do
		has "$PROJECT/docs/sysbeauty.8" "\b${name##*/}\b"
		has "$PROJECT/docs/parameters.md" "\`${name##*/}\`"
	done
}

run_cases
