#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The kernel's own futex and pidfd selftests, which make stress builds in UPSTREAM.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
[[ -d ${UPSTREAM:-} ]] || skip_all "needs the kernel's selftests, which make stress builds"

verdicts()
{
	local command status

	for command; do
		status=0
		# shellcheck disable=SC2086 # a program and its options
		"$UPSTREAM"/$command >output 2>&1 || status=$?
		echo "$command: $status $(grep -oE '^(not )?ok' output | xargs)"
	done
}

same_traced_and_untraced()
{
	unload
	# Whichever run came first would wait for the files.
	cat "$UPSTREAM"/{futex,pidfd}_* /lib/*/libc.so.6 >/dev/null
	verdicts "$@" >untraced
	reload syscalls=all pids=$BASHPID buffer_size_kb=32768
	verdicts "$@" >traced
	echo N >$PARAMETERS/enabled
	# Only now: on the one CPU, a reader would make their waits of 30 ms time out.
	cat $FILES/trace >lines
	same 0 "$(stat_of lost)"
	diff untraced traced
	has traced ': 0 ok'
	sed 's/^/# /' traced
}

test_futex()
{
	same_traced_and_untraced futex_requeue_pi{,' -b',' -b -l',' -b -o',' -l -t 500000'} \
		futex_requeue_pi_{mismatched_ops,signal_restart} futex_{requeue,waitv,wait} \
		futex_wait_{timeout,wouldblock,uninitialized_heap,private_mapped_file}
	has lines 'FUTEX_CMP_REQUEUE_PI.*\[woke '
	lacks lines ' futex\(uaddr: [^ ]+ op: [^ ]*0x| syscall_[0-9]'
}

test_pidfd()
{
	# One case forks until pid 1000 comes round again.
	echo 1100 >/proc/sys/kernel/pid_max
	same_traced_and_untraced pidfd_{test,fdinfo_test,open_test,'poll_test 100',wait} \
		pidfd_{getfd,setns}_test
	has lines 'pidfd_send_signal\(pidfd: [0-9]+<pidfd:'
	lacks lines ' syscall_[0-9]|_IOC\('
}

run_cases
