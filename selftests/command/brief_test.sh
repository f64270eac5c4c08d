#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Brief lines of real programs: beside strace's, and alike from every source.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"
. "$HERE/../lib/peer.sh"

need_disposable_machine
hide_debug_files
PATH=$BUILT:$PATH
HEAD='^ *[0-9]+\.[0-9] +[0-9.]+[um]?s '

# A busy machine adds these notes to any call, so the bytes of a trace would depend on the load.
without_delays()
{
	sed -E "s/$TIMING_NOTE//g"
}

# is_no_longer: than strace's trace in the file theirs, and it has about as many lines.
is_no_longer()
{
	local ours theirs

	ours=$(without_delays <ours | wc -c) theirs=$(wc -c <theirs)
	echo "# $ours bytes ($(wc -c <ours) with the notes on delays), and $theirs from strace"
	[[ -z ${VERBOSE:-} ]] || cat ours
	((ours <= theirs)) || fail "$ours bytes are more than strace's $theirs"
	(($(wc -l <ours) * 10 >= $(grep -vc 'resumed>' theirs) * 9)) || fail "lines are missing"
	lacks ours '[[:cntrl:]]'
}

# beside_strace COMMAND...
beside_strace()
{
	strace -f -y -T -o theirs "$@" >/dev/null
	sysbeauty -o ours style=brief -- "$@" >/dev/null
	is_no_longer
}

test_ls_is_no_longer_than_with_strace()
{
	beside_strace ls -l "$PROJECT/docs"
}

test_git_is_no_longer_than_with_strace()
{
	git init -q tree 2>/dev/null
	touch tree/{a,b,c}
	git -C tree add a b
	beside_strace git -C tree status
}

test_curl_is_no_longer_than_with_strace()
{
	serve 2 0
	beside_strace curl -s --noproxy '*' "$URL"
}

test_python_is_no_longer_than_with_strace()
{
	beside_strace /usr/bin/python3 -c pass
}

test_a_threaded_server_is_no_longer_than_with_strace()
{
	ask 20 &
	strace -f -y -T -o theirs peer "$PORT" 20 0
	wait $!
	ask 20 &
	sysbeauty -o ours style=brief -- peer "$PORT" 20 0
	is_no_longer
}

# calls FILE: the calls of ls, without their times. Starts count from different moments, and a
# second instance ends each call a nanosecond later.
calls()
{
	sed -nE '/ execve\(/d; s/^ *[0-9]+\.[0-9] [^/]* (ls\/)/\1/p' "$1"
}

test_the_module_and_a_recording_give_the_same_lines()
{
	touch a $'b\n"c'
	reload syscalls=all comms=ls style=brief
	exits 2 sysbeauty -o run.sb stack=0 causes=N sleeps=N record -- ls -l . absent >/dev/null
	cat $FILES/trace >module
	sysbeauty -i run.sb style=brief >recorded
	has module "$HEAD"'ls/[0-9]+ statx\(.*"b\\n\\"c".* \{ S_IFREG\|0644, stx_size: 0, \.\.\. \}\)'
	has recorded '^   0\.0 .* execve\("[^"]*/ls", \["ls", "-l", "\.", "absent"\], \["'
	diff <(calls module) <(calls recorded)
}

test_a_terminal_gets_brief_lines_unless_asked()
{
	local choice full=' ms\): cat/[0-9]+ openat\(dfd: AT_FDCWD, filename: "/dev/null", flags: '

	NO_COLOR=1 script -qec 'sysbeauty -e openat cat /dev/null' out >/dev/null
	has out '^sysbeauty: tracing cat .*; -s 80 shows data, and -v full lines'
	has out "$HEAD"'cat/[0-9]+ openat\("/dev/null", O_RDONLY\) = 3'
	for choice in -v style=full; do
		NO_COLOR=1 script -qec "sysbeauty $choice -e openat cat /dev/null" out >/dev/null
		has out "$full"
	done
	exits 0 sysbeauty -e openat cat /dev/null
	has err "$full"
}

run_cases
