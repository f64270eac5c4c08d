#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Real programs, under strace and sysbeauty at once. strace_compare.py judges the two.
# shellcheck source-path=SCRIPTDIR disable=SC2317 # run_cases calls the functions
. "$(dirname "$0")/../lib/lib.sh"

command -v strace >/dev/null || skip_all "needs strace"
command -v python3 >/dev/null || skip_all "needs python3"
need_disposable_machine
trap unload EXIT

# compare COMMAND...
compare()
{
	command -v "$1" >/dev/null || skip "needs $1"
	reload syscalls=all pids=$BASHPID 'comms=!strace' buffer_size_kb=8192 string_size=32
	# Each call wakes strace twice, which is slow between emulated CPUs.
	LC_ALL=C taskset -c 0 \
		strace --follow-forks --output-separately --no-abbrev -o theirs "$@" >out
	cat $FILES/trace >ours
	python3 -BIS "$HERE/strace_compare.py" ours theirs.*
}

test_coreutils()
{
	compare sh -ec 'mkdir -p a/b; seq 99 >a/f; cp -a a c; ln -s f a/l; mv c d; ls -l a | sort
		touch a/f; chmod 600 a/f; stat -f .; ! cat none 2>&1; timeout 9 sleep 0.01; rm -r d'
}

test_tar()
{
	mkdir -p tree/sub copy
	seq 9999 >tree/sub/file
	ln -s sub/file tree/link
	mkfifo tree/fifo
	compare sh -ec 'tar -cf - tree | tar -xpf - -C copy'
}

test_git()
{
	command -v git >/dev/null || skip "needs git"
	echo text >file
	compare sh -ec 'git init -q .; git add file
		git -c user.name=A -c user.email=a@example.org -c maintenance.auto=0 commit -qm first'
}

test_python()
{
	compare python3 -IS "$HERE/strace_workload.py" files
}

test_server_and_client()
{
	compare python3 -IS "$HERE/strace_workload.py" network
}

test_perf_stat()
{
	compare perf stat -o counts -e task-clock,page-faults true
}

run_cases
