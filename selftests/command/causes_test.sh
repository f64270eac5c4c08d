#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The causes of errors. failures.py has a check for each cause; the other cases are about where
# causes are sought and kept, and about what looking for them must not do.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # inner shells and jq expand their own
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
hide_debug_files
reload enabled=N
PATH=$BUILT:/usr/bin:$PATH
CGROUP=/sys/fs/cgroup/batch
DANGLES='\[(likely )?because [^ ]*/link is a link to gone, which does not exist\]'

# checks GROUP COUNT: that group of failures.py makes at least so many checks, and all pass.
checks()
{
	sysbeauty -Z format=json -o trace.json -- python3 -IS "$HERE/failures.py" trace.json "$1" >made
	(($(wc -l <made) >= $2)) || fail "only $(wc -l <made) checks were made"
}

test_along_a_path()
{
	checks paths 19
}

test_of_openat2()
{
	checks openat2 9
}

test_with_acls()
{
	python3 -ISc 'import os; os.getxattr(".", "system.posix_acl_access")' 2>err || true
	! grep -q 'not supported' err || skip "needs ACLs on tmpfs"
	checks acls 2
}

test_of_files_and_locks()
{
	checks files 18
}

test_of_programs()
{
	checks programs 13
}

test_of_mounts()
{
	checks mounts 9
	rm -r mnt
	checks busy 5
	checks busy_otherwise 2
	checks space 2
	checks renamed 2
}

test_in_a_container()
{
	checks container 1
}

test_on_a_disk()
{
	need_loop_mounts ext4 quota_v2
	mkfs.ext4 -q -m 20 -O quota,^has_journal image 4M >/dev/null
	checks disk 9
}

# Overlayfs warns if it is asked for the real inode of such a file, and that fails the guest.
test_in_a_container_whose_overlay_has_lost_the_data_of_passwd()
{
	mkdir -p meta/etc data mnt
	truncate -s 100 meta/etc/passwd meta/key
	chmod 600 meta/key
	python3 -ISc 'import os
os.setxattr("meta/etc/passwd", "trusted.overlay.metacopy", b"")
os.setxattr("meta/etc/passwd", "trusted.overlay.redirect", b"/gone")' 2>err ||
		skip "needs xattrs on tmpfs"
	mount -t overlay -o metacopy=on,lowerdir=meta::data overlay mnt 2>err ||
		skip "needs overlayfs with data-only layers"
	trap 'end_jobs; umount -l mnt' EXIT
	sysbeauty -q -Z -e openat -o out -- python3 -ISc 'import os, time
os.chroot("mnt")
os.setuid(4321)
try: os.open("/key", os.O_RDONLY)
except OSError: time.sleep(1000)' &
	eventually grep -qs 'because .*4321 may not read /key' out
}

test_with_an_acl_on_an_idmapped_mount()
{
	[[ $(uname -r) != 5.1[01].* ]] || skip "needs idmapped mounts"
	need_loop_mounts ext4
	mkfs.ext4 -q -O ^has_journal image 4M >/dev/null
	checks idmapped 1
}

test_of_sockets()
{
	checks sockets 11
	checks other_sockets 7
}

test_of_limits_and_privileges()
{
	checks limits 25
}

test_a_container_hits_pids_max_and_then_the_oom_killer()
{
	local enter="echo \$\$ >$CGROUP/job/cgroup.procs" level

	[[ $(</sys/fs/cgroup/cgroup.controllers) == *memory*pids* ]] ||
		skip "needs the memory and pids controllers"
	echo +pids +memory >/sys/fs/cgroup/cgroup.subtree_control
	mkdir -p $CGROUP/job
	read -r level _ </proc/sys/kernel/printk
	# shellcheck disable=SC2064 # the level from before
	trap "echo $level >/proc/sys/kernel/printk; rmdir $CGROUP/job $CGROUP" EXIT
	echo 1 >$CGROUP/pids.max
	echo 8M >$CGROUP/memory.max
	exits 2 sysbeauty -Z -o out unshare --mount sh -c "$enter; /bin/true; :"
	has out ' = -1 EAGAIN .*because pids.max of /batch is 1\]$'
	echo max >$CGROUP/pids.max
	sh -c "$enter; /bin/true; :"

	# The OOM killer prints a stack, which on the console would pass for a fault of the kernel.
	echo 4 >/proc/sys/kernel/printk
	exits 137 sysbeauty -Z -o out sh -c "$enter; exec dd if=/dev/zero of=/dev/null bs=16M count=1"
	echo "$level" >/proc/sys/kernel/printk
	dmesg >log
	lacks log 'WARNING:|BUG:|UBSAN:'
	has out '\+\+\+ killed by SIGKILL \+\+\+ \[because of the OOM killer: memory.max of /batch is 8M\]$'
	exits 137 sysbeauty -Z -o out sh -c "$enter; kill -KILL \$\$"
	has out '\+\+\+ killed by SIGKILL \+\+\+$'
	echo max >$CGROUP/memory.max
	sh -c "$enter; exec dd if=/dev/zero of=/dev/null bs=16M count=1 status=none"
}

test_causes_are_sought_on_a_terminal_and_not_in_a_pipe()
{
	ln -s gone link
	NO_COLOR=1 script -qec 'sysbeauty -e openat failing 1 link' /dev/null >out
	has out "$DANGLES"
	sysbeauty -o out -e openat failing 1 link
	has out '"link".* ENOENT'
	lacks out because
	sysbeauty -o out -Z causes=N failing 1 link
	lacks out because
}

test_both_kinds_of_recording_keep_a_cause()
{
	ln -s gone link
	sysbeauty -e openat stack=0 -o run.sb record -- failing 1 link
	rm link
	sysbeauty -i run.sb -o run.jsonl record
	for file in run.sb run.jsonl; do
		sysbeauty -i $file >out
		has out "directory($TIMING_NOTE)* $DANGLES$"
	done
	same "$PWD/link is a link to gone, which does not exist" \
		"$(jq -r 'select(.cause.likely | type == "boolean").cause.text' run.jsonl)"
}

# The command is stopped during the call, so that it looks only after the change.
test_what_has_changed_since_is_a_guess_or_no_cause()
{
	touch changed mended
	chmod 600 changed mended
	mkfifo gate
	sysbeauty -Z -o out -u nobody sh -c 'read -r _ <gate; cat changed mended; echo' >ended 2>err &
	eventually is_tracing $!
	kill -STOP $!
	echo >gate
	eventually test -s ended
	chmod 640 changed
	chmod 644 mended
	kill -CONT $!
	wait $!
	has out '"changed".* \[likely because nobody may not read .*, which is 0640 root:root\]$'
	has out '"mended".* EACCES'
	lacks out '"mended".*because'
}

test_looking_changes_no_time()
{
	local before

	mkdir mnt
	mount -t tmpfs -o strictatime none mnt
	trap 'umount -l mnt; end_jobs' EXIT
	ln -s gone mnt/link
	printf '#!/absent\n' >mnt/run
	chmod +x mnt/run
	mkfifo gate
	sysbeauty -Z -o out sh -c 'read -r _ <gate; cat mnt/link; mnt/run; echo' >ended 2>err &
	eventually is_tracing $!
	kill -STOP $!
	echo >gate
	eventually test -s ended
	before=$(stat -c %x mnt/link mnt/run)
	nap 0.05
	kill -CONT $!
	wait $!
	has out "$DANGLES"
	has out 'because its interpreter "/absent" does not exist'
	same "$before" "$(stat -c %x mnt/link mnt/run)"
}

# Nobody serves these mounts, so any request to them would hang. They come after the calls.
test_looking_enters_no_dead_mount_and_triggers_no_automount()
{
	need_kernel_modules fuse autofs4
	mkdir fuse auto
	mkfifo gate requests
	sysbeauty -Z -o out sh -c 'read -r _ <gate; cat fuse/x auto/x; echo' >ended 2>err &
	eventually is_tracing $!
	kill -STOP $!
	echo >gate
	eventually test -s ended
	exec 7<>/dev/fuse 8<>requests
	trap 'umount -cl fuse auto; end_jobs' EXIT
	mount -ci -t fuse -o fd=7,rootmode=40000,user_id=0,group_id=0 none "$PWD/fuse"
	mount -ci -t autofs -o fd=8,pgrp=1,minproto=5,maxproto=5 none "$PWD/auto"
	kill -CONT $!
	wait $!
	has err 'no cause could be sought for 2 failed calls'
	lacks err 'took too long'
	! read -rt 0 -u 8 || fail "the automounter was called"
}

# The command is stopped during the calls, so that the worker has them all before it when stepper
# takes hold. They need a link, an ACL, a file's start and the room that is left.
test_looking_keeps_no_mount_busy()
{
	local tracer worker

	mkdir mnt
	mount -t tmpfs -o nr_inodes=4 none mnt
	trap 'umount -l mnt; end_jobs' EXIT
	ln -s gone link
	ln -s gone mnt/link
	mkdir -m 750 mnt/closed
	printf '#!/absent\n' >mnt/run
	chmod +x mnt/run
	mkfifo gate
	sysbeauty -Z -e execve,chdir,mkdir -o out -u nobody sh -c 'cd ./link; read -r _ <gate
		cd ./mnt/link; cd ./mnt/closed; mnt/run; mkdir mnt/new; echo; read -r _ <gate' \
		>ended 2>err &
	tracer=$!
	eventually grep -qsE "$DANGLES" out
	worker=$(pgrep -P $tracer -x sysbeauty-cause)
	kill -STOP $tracer
	echo >gate
	eventually test -s ended
	stepper "$worker" mnt >steps &
	eventually test -s steps
	kill -CONT $tracer
	echo >gate
	wait $tracer
	wait $!
	lacks steps busy
	! grep -q 'took too long' err || skip "the machine is too slow to step through a look"
	has steps 'free at [1-9][0-9]+ stops'
	has out "mnt/link.*$DANGLES"
	has out 'because nobody may not search .*/mnt/closed, which is 0750 root:root'
	has out 'because its interpreter "/absent" does not exist'
	has out 'because .*/mnt has used all of its 4 inodes'
}

test_a_worker_that_hangs_costs_only_its_answer()
{
	local tracer

	ln -s gone link
	mkfifo gate
	# On a slow machine, the search for a locale would use up the time for looking.
	LC_ALL=C sysbeauty -Z -o out sh -c 'cat link; read -r _ <gate; cat link ./link; :' 2>err &
	tracer=$!
	eventually grep -qsE "$DANGLES" out
	kill -STOP "$(pgrep -P $tracer -x sysbeauty-cause)"
	echo >gate
	wait $tracer
	has err 'no cause was sought for 1 failed calls, since a look took too long'
	has out "\"./link\".*$DANGLES"
}

# The newest process is searched first. Its 200,000 fds use up the time before the search reaches
# sleep, which has the file open for writing.
test_a_search_that_runs_out_of_time_is_counted()
{
	cp /bin/true run
	sleep 1000 3>>run &
	python3 -Sc 'import os, resource, signal
resource.setrlimit(resource.RLIMIT_NOFILE, (200100, 200100))
for _ in range(200000): os.dup(0)
open("ready", "w"), signal.pause()' &
	eventually test -e ready
	LC_ALL=C sysbeauty -Z -e execve -o out sh -c './run; :' 2>err
	has out ETXTBSY
	! grep -q 'has it open for writing' out || skip "this machine searches them all in time"
	has err 'no cause was sought for 1 failed calls, since a look took too long'
}

test_each_call_of_a_flood_has_its_cause_or_is_counted()
{
	local skipped

	ln -s gone link
	sysbeauty -Z -o out failing 6000 link/%d 2>err
	same 6000 "$(grep -c '"link/' out)"
	skipped=$(sed -n 's/.*no cause was sought for \([0-9]*\) failed.*/\1/p' err)
	((skipped > 0))
	same 6000 $((skipped + $(grep -cE "$DANGLES" out)))
}

test_both_kinds_of_recording_keep_the_count_of_skipped_causes()
{
	local skipped

	ln -s gone link
	sysbeauty -Z -e openat stack=0 -o run.sb record -- failing 2500 link/%d 2>err
	sysbeauty -i run.sb -o run.jsonl record 2>err
	skipped=$((2500 - $(grep -c 'is a link to gone' run.jsonl)))
	((skipped > 0)) || skip "the machine is too slow to make a flood"
	for file in run.sb run.jsonl; do
		sysbeauty -i $file -o out 2>err
		has err "no cause was sought for $skipped failed calls"
	done
}

run_cases
