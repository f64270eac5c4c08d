#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# sysbeauty why. What is right comes from programs/stuck.c, and from the shell's own pids.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/reports.sh"

need_disposable_machine
hide_debug_files
reload enabled=N
PATH=$BUILT:$PATH

test_rwlocks_in_a_cycle()
{
	scene rwlocks -- 'first rwlock second' 'second rwlock first' 'deadlock first,second'
	has answer '"type":"deadlock","likely":true'
	sysbeauty why >out
	has out "^DEADLOCK \(likely\): first/$! -> tables.* -> second/[0-9]+ -> tables.* -> first/$!$"
}

test_a_timed_wait_is_no_deadlock()
{
	scene rwlocks timed -- 'first rwlock second' 'second rwlock first'
	scene unix timed -- 'first socket second' 'second socket first'
	sysbeauty why >out
	same 'no deadlock, and no uninterruptible sleep of a second or more' "$(<out)"
}

test_locks_that_are_let_go_are_no_deadlock()
{
	stuck turns &
	eventually sh -c "grep -qx second /proc/$!/task/*/comm"
	for _ in {1..10}; do
		NEVER=deadlock digest $!
		same 2 "$(wc -l <seen)"
	done
}

test_joining_a_thread_that_wants_our_mutex()
{
	scene join -- 'first thread second' 'second mutex first' 'deadlock first,second'
}

test_the_thread_that_glibc_parks_after_a_pi_deadlock()
{
	scene pi -- 'first mutex second' 'second mutex first' 'deadlock first,second'
	has answer 'parked by glibc'
}

test_waiting_for_a_child_that_has_filled_our_pipe()
{
	scene pipe -- 'first child second' 'second pipe first' 'deadlock first,second'
	has answer '"type":"deadlock","likely":false'
}

test_a_spare_reader_is_no_deadlock()
{
	scene pipe spare -- 'first child second,spare' 'second pipe first,spare' 'spare timer'
	scene pipe thread -- 'first child second' 'second pipe first' 'spare timer'
}

test_a_pipe_to_oneself_is_a_deadlock_only_with_no_signal_handler()
{
	scene self -- 'first pipe first' 'deadlock first'
	scene self handler -- 'first pipe first'
}

test_sockets()
{
	scene unix -- 'first socket second' 'second socket first' 'deadlock first,second'
	scene tcp -- 'first socket second' 'second socket first' 'deadlock first,second'
	scene tcp unaccepted -- 'first socket second' 'second timer'
}

test_tcp_that_is_only_slow_is_no_deadlock()
{
	for variant in paced corked impatient; do
		scene tcp $variant -- 'first socket second' 'second socket first'
		end_jobs
	done
	scene tcp flooded -- 'first socket second' 'second socket first' 'deadlock first,second'
	has answer '"type":"deadlock","likely":false'
	scene tcp kept_alive -- 'first socket second' 'second socket first' 'deadlock first,second'
	has answer '"type":"deadlock","likely":true'
}

test_a_timer_whose_signal_has_a_handler_can_end_a_wait()
{
	scene unix alarm -- 'first socket second' 'second socket first'
	scene unix watchdog -- 'first socket second' 'second socket first' 'deadlock first,second'
	flock --close db flock --timeout 1000 db true &
	answers $! 'flock child flock' 'flock file_lock flock'
}

is_named()
{
	grep -qsx "$1" /proc/[0-9]*/comm
}

# The holder is process 1 of its namespace, and so is the second waiter.
test_a_shared_lock_that_is_held_in_another_pid_namespace()
{
	for lock in mutex rwlock; do
		unshare -pf --kill-child sharer holder $lock $lock &
		eventually is_named holder
		sharer waiter $lock $lock &
		answers $! "waiter $lock holder" 'holder timer'
		# With the writer's id, a thread gets EDEADLK from an rwlock.
		if [[ $lock == mutex ]]; then
			unshare -pf --kill-child sharer waiter $lock $lock &
			answers $! 'unshare child waiter' "waiter $lock holder" 'holder timer'
		fi
		end_jobs
		eventually eval '! is_named holder'
	done
}

test_a_mutex_that_was_locked_at_a_fork()
{
	stuck inherited &
	eventually eval "grep -qsx third /proc/[0-9]*/task/*/comm"
	answers "$(grep -lx second /proc/[0-9]*/comm | cut -d/ -f3)" 'second timer' 'third mutex first'
	has answer "\"likely inherited locked from first/$!, at a fork\""
}

test_a_second_waiter_for_a_file_lock()
{
	flock --no-fork db sleep 1000 &
	eventually is_asleep_in $! nanosleep
	for _ in 1 2; do
		flock db true &
		eventually is_asleep_in $! lock
	done
	answers $! 'flock file_lock sleep' 'sleep timer'
}

test_files_of_one_inode_number_in_two_subvolumes()
{
	command -v mkfs.btrfs >/dev/null || skip "needs btrfs-progs"
	need_loop_mounts btrfs
	truncate -s 128M image
	mkfs.btrfs -q image >/dev/null
	mkdir srv
	mount -o loop image srv
	trap 'end_jobs; umount -l srv' EXIT
	btrfs -q subvolume create srv/a
	btrfs -q subvolume create srv/b
	flock --no-fork srv/a/db tail -f /dev/null &
	flock --no-fork srv/b/db sleep 1000 &
	eventually is_asleep_in $! nanosleep
	same "$(stat -c %i srv/a/db)" "$(stat -c %i srv/b/db)"
	flock srv/b/db true &
	answers $! 'flock file_lock sleep' 'sleep timer'
}

test_file_locks()
{
	for kind in flock posix ofd; do
		mkdir $kind
		cd $kind
		scene $kind -- 'first child second' 'second file_lock first' 'deadlock first,second'
	done
	scene lease -- 'first file_lock second' 'second timer'
}

test_vfork()
{
	scene vfork -- 'first child second' 'second timer'
	sysbeauty pids=$! blocked >out
	has out " first/$! (vfork|clone)\("
}

test_a_pipe_that_an_orphan_keeps_open()
{
	sh -c 'sleep 1000 &' | cat &
	answers $! 'cat pipe sleep' 'sleep timer'
	kill "$(jq 'select(.comm == "sleep").pid' answer)"
}

test_make_on_a_child_behind_a_lock()
{
	flock --no-fork db sleep 1000 &
	eventually grep -q FLOCK /proc/locks
	printf 'all:\n\tflock db true\n' >Makefile
	make -s &
	answers $! 'make child flock' 'flock file_lock sleep' 'sleep timer'
	sysbeauty why $! >out
	has out "^make/$! wait4\("
	has out '^└ waits for its child flock/[0-9]+ flock\(fd: 3<.*/db>, cmd: LOCK_EX\)$'
	has out '^  └ held by sleep/[0-9]+ clock_nanosleep\('
}

test_python_waits_for_a_child_with_a_full_pipe()
{
	/usr/bin/python3 "$PROJECT/selftests/programs/service.py" popen &
	answers $! 'python3 child seq' 'seq pipe python3' 'deadlock python3,seq'
}

test_threads_that_wait_alike_are_shown_once_in_text()
{
	local lines=('service thread flusher' 'flusher timer')

	[[ -e $BUILT/service ]] || skip "it is built only for x86-64"
	for _ in {1..12}; do lines+=('pool condition'); done
	for _ in {1..8}; do lines+=('worker mutex flusher'); done
	service hang &
	answers $! "${lines[@]}"
	sysbeauty why $! >out
	has out '^12 threads like pool/[0-9]+ futex\(uaddr: 0x[0-9a-f]+, \.\.\.\); waits on a condition'
	has out '^8 threads like worker/'
	has out ' at pthread_mutex_lock[^<]* < store::Cache::get\(int\) \(service.cc:[0-9]+\)'
}

test_running_stopped_and_polling_threads()
{
	yes >/dev/null &
	answers $! 'yes running'
	kill -STOP $!
	answers $! 'yes stopped'
	has answer 'stopped by SIGSTOP'
	sleep 1000 | poller wait &
	answers $! 'poller poll'
	same sleep "$(jq -r '.fds[0].for[0].comm' answer)"
}

test_from_outside_and_inside_a_pid_namespace()
{
	unshare -pf --kill-child --mount-proc stuck join &
	answers $! 'unshare child first' 'first thread second' 'second mutex first' 'deadlock first,second'
	unshare -pf --mount-proc sh -c 'stuck pipe &
		until sysbeauty why $! | grep DEADLOCK; do sleep 0.1; done' >out
	has out '^DEADLOCK \(likely\): first/[0-9]{3,} -> child -> second/'
}

is_in_state()
{
	grep -qs "^State:.$2" /proc/"$1"/task/*/status
}

test_a_frozen_file_system_and_a_held_mmap_lock()
{
	local writer

	need_loop_mounts ext4
	truncate -s 16M image
	mkfs.ext4 -q image
	mkdir srv
	mount -o loop image srv
	trap 'fsfreeze -u srv; end_jobs; umount -l srv' EXIT
	head -c 4096 /dev/zero >srv/mapped
	mkfifo input fault map
	exec 5<>input 6<>fault 7<>map
	cat input >srv/a &
	writer=$!
	stuck mmap <fault 3<>srv/mapped 4<map &
	eventually sh -c "grep -qx third /proc/$!/task/*/comm"
	# In read(), by its number on x86-64 or arm64.
	eventually grep -qE '^(0|63) 0x3 ' /proc/$writer/syscall
	fsfreeze -f srv
	echo >&5
	answers $writer 'cat kernel'
	same "$PWD/srv is likely frozen" "$(jq -r .remark answer)"
	same percpu_rwsem_wait "$(jq -r '.slept_in[0]' answer)"
	sysbeauty why >out
	has out "^cat/$writer write\(.* in percpu_rwsem_wait < .*; $PWD/srv is likely frozen$"

	echo >&6
	eventually is_in_state $! D
	echo >&7
	eventually grep -q vm_mmap_pgoff /proc/$!/task/*/stack
	exits 137 timeout -s KILL --foreground 1 cat /proc/$!/cmdline
	digest $!
	has seen '^mapper kernel(_lock)?$'
	has seen '^second page_fault$'
	same 4 "$(wc -l <seen)"
}

test_a_dead_fuse_mount()
{
	need_kernel_modules fuse
	mkdir dead
	exec 9<>/dev/fuse
	mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 dead dead
	trap 'exec 9>&-; end_jobs; umount -l dead' EXIT
	cat dead/file 9>&- &
	eventually pgrep -x cat
	sleep 1000 &
	exec 9>&-
	answers "$(pgrep -nx cat)" 'cat kernel sleep' 'sleep timer'
	has answer 'a FUSE server has not answered'
}

test_bad_input()
{
	exits 125 sysbeauty why 4000000
	has err '4000000.*no such process'
	exits 125 sysbeauty why nginx
	has err 'no process is named nginx'
	exits 125 sysbeauty why 12x
	has err '"12x" is no process id'
	exits 125 sysbeauty uids=0 why
	has err 'uids does not apply to why'
}

run_cases
