#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The other party of each kind of wait. What is right comes from programs/waits.c, and from the
# shell's own pids.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq and inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/reports.sh"
. "$(dirname "$0")/../lib/causes.sh"

need_disposable_machine
hide_debug_files
reload enabled=N
PATH=$BUILT:$PATH
export STUCK=waits

# need_symbol NAME FEATURE
need_symbol()
{
	grep -qw "$1" /proc/kallsyms || skip "this kernel has no $2"
}

need_terminals()
{
	mkdir -p /dev/pts
	mountpoint -q /dev/pts || mount -t devpts none /dev/pts
}

test_terminals()
{
	need_terminals
	scene terminal stopped -- 'first terminal'
	has answer '"what":"stopped by Ctrl-S"'
	scene terminal full -- 'first terminal second' 'second timer'
	scene terminal input -- 'first terminal second' 'second timer'
	same true "$(jq 'select(.comm == "first").idle' answer)"
}

test_git_and_ssh_on_a_stopped_terminal()
{
	need_terminals
	command -v ssh >/dev/null || skip "needs ssh"
	/usr/bin/python3 -Sc 'import os, subprocess
master, own = os.openpty()
os.write(master, b"\x13")
subprocess.Popen(["git", "--version"], stdout=own)
subprocess.Popen(["ssh", "-V"], stderr=own)
os.wait()' &
	answers $! 'python3 child git,ssh' 'git terminal' 'ssh terminal'
	sysbeauty why git >out
	has out '^git/[0-9]+ write\(.*stopped by Ctrl-S'
	has out '^  of git --version$'
	pkill -x 'git|ssh'
}

test_datagrams()
{
	local cycle=('first socket second' 'second socket first')

	scene datagrams -- "${cycle[@]}" 'deadlock first,second'
	has answer '"type":"deadlock","likely":false'
	end_jobs
	scene datagrams named -- "${cycle[@]}" 'deadlock first,second'
	has answer '"type":"deadlock","likely":true'
	scene datagrams timed -- "${cycle[@]}"
	scene udp -- 'first socket second' 'second timer'
}

test_a_full_listen_queue()
{
	scene backlog -- 'first socket second' 'second timer'
	has answer 'the listen queue is full'
}

test_splices()
{
	scene splicer empty -- 'first pipe writer' 'writer timer'
	for call in splice tee vmsplice; do
		scene splicer $call -- 'first pipe reader' 'reader timer'
	done
	[[ $(uname -r) == 5.10.* ]] || scene splicer sendfile -- 'first pipe reader' 'reader timer'
}

test_polls_are_followed_only_to_who_owes_something()
{
	for kind in reply ring; do
		scene $kind -- 'first poll second' 'second timer'
		same '[true,false]' "$(jq -c 'select(.comm == "first") | [.likely, .idle]' answer)"
		scene $kind answered -- 'first poll'
	done
	scene output -- 'first poll second' 'second timer'
	scene output private -- 'first poll'
}

test_semaphores_and_queues_in_another_namespace()
{
	for kind in semaphore messages posix_queue; do
		unshare -i waits $kind &
		answers $! 'first ipc second' 'second timer'
		jq -r 'select(.comm == "first").what' answer >>whats
	done
	same 'semaphore 1 of key 0x5b5b is 0
the queue of key 0x5b5c has 0 messages
the queue /jobs is empty' "$(<whats)"
	scene posix_semaphore -- 'first ipc'
	has answer 'the semaphore /slots is 0'
}

test_locks_of_the_c_library()
{
	scene stream -- 'first thread second' 'second mutex first' 'deadlock first,second'
	scene handler -- 'first mutex first' 'deadlock first'
	sysbeauty why $! >out
	has out 'waits for itself'
	has out ' < on_tick[^<]*< signal handler \(libc[^<]*< '
}

test_the_holder_of_a_kernel_lock_in_a_hang()
{
	need_symbol handle_userfault userfaultfd
	need_symbol rwsem_down_write_slowpath "rwsems with owners"
	# Even a fatal signal does not end the wait of "first".
	trap 'pkill -x second; end_jobs' EXIT
	scene inode_lock -- 'first kernel_lock second' 'second page_fault'
	same "the inode lock of $PWD/file" "$(jq -r 'select(.comm == "first").what' answer)"
	sysbeauty pids=$! blocked >out
	has out " first/$! write\(.*\[inode lock held by second/[0-9]+\]"
	pkill -x second
	wait
	scene inode_lock shared -- 'first kernel_lock second' 'second page_fault'
	has answer "the position lock of $PWD/file"
}

# rm has the lock of a directory while it waits for that of a file. A second such pair is on a
# directory that the paths only pass through, and so holds up nobody else.
test_the_holder_of_a_lock_along_a_path()
{
	local file holder

	need_symbol handle_userfault userfaultfd
	need_symbol rwsem_down_write_slowpath "rwsems with owners"
	mkdir -p srv/mnt other
	mount -t tmpfs none srv/mnt
	trap 'pkill -x holder; umount -l srv/mnt; end_jobs' EXIT
	mkdir srv/mnt/spool
	ln -s srv/mnt link
	ln -s "$(command -v rm)" bystander
	ls link/ >/dev/null
	for file in srv/file srv/mnt/spool/file; do
		waits locked_file $file &
		eventually eval 'holder=$(pgrep -P $! -x holder) && is_asleep_in $holder handle_userfault'
	done
	./bystander srv/file &
	eventually is_asleep_in $! vfs_unlink
	rm "$PWD/srv/mnt/spool/file" &
	eventually is_asleep_in $! vfs_unlink
	mkdir other/../link/spool/new &
	answers $! 'mkdir kernel_lock rm' 'rm kernel_lock holder' 'holder page_fault'
	same "the directory lock,the inode lock,$holder" "$(jq -rs '[(.[] |
		select(.on == "kernel_lock").what), (.[] | select(.comm == "holder").pid)] | join(",")' answer)"
}

test_the_holder_of_a_kernel_lock_in_a_trace()
{
	need_symbol handle_userfault userfaultfd
	need_symbol rwsem_down_write_slowpath "rwsems with owners"
	need_symbol __traceiter_contention_begin contention_begin
	sysbeauty -q -o recording.sb record -- waits inode_lock brief
	sysbeauty -i recording.sb >out
	has out ' first/[0-9]+ write\(.*\[inode lock held by second/[0-9]+\]'
	same 1 "$(grep -c 'lock held by second' out)"
	sysbeauty -i recording.sb format=json >out
	has out '"owner":\{[^}]*"comm":"second"[^}]*"kernel_lock":"inode"'
	sysbeauty -i recording.sb breakdown >out
	has out "% kernel_lock +the inode lock of $PWD/file, held by second/[0-9]+"
	sysbeauty -i recording.sb explain >out
	has out 'second/[0-9]+, through the inode lock'
}

test_a_pid_namespace_that_is_ending()
{
	waits namespace &
	eventually eval "grep -qs zap_pid_ns /proc/[0-9]*/stack"
	answers "$(pgrep -P $! -x first)" 'first child reaper' 'reaper timer'
}

test_a_core_dump_that_is_not_read()
{
	local pattern

	pattern=$(</proc/sys/kernel/core_pattern)
	# shellcheck disable=SC2064 # the old pattern is known only here
	trap "echo '$pattern' >/proc/sys/kernel/core_pattern; pkill -x tail" EXIT
	# The kernel starts it under the machine's first root, which has no libraries.
	cp "$(command -v busybox)" tail
	echo "|/proc/$$/root$PWD/tail -f /dev/null" >/proc/sys/kernel/core_pattern
	stuck join &
	answers $! 'first thread second' 'second mutex first' 'deadlock first,second'
	kill -ABRT $!
	eventually pgrep -x tail
	eventually sh -c "sysbeauty why $! >out; grep -q 'likely waits for the reader tail/' out"
	has out 'writes a core dump'
	has out 'waits for the core dump of '
}

# retries_are_a_wait COMM FILE COMMAND...: COMMAND gives up on FILE, and exits with 1.
retries_are_a_wait()
{
	local recording

	exits 1 sysbeauty -q stack=0 -o recording.sb record -- "${@:3}"
	sysbeauty -i recording.sb -o recording.jsonl record
	for recording in recording.sb recording.jsonl; do
		sysbeauty -i $recording format=json breakdown >all
		(($(time_of "$1" file_lock) > $(time_of "$1" timer)))
	done
	sysbeauty -i recording.sb format=json explain >paths
	has paths "\"on\":\"file_lock\",\"what\":\"$PWD/$2\""
	exits 1 sysbeauty -q format=json -o top.json top -- "${@:3}"
	has top.json '"call":"(clock_nanosleep|p?select6?)".*"on":"file_lock"'
}

test_sqlite_and_apt_keep_trying_for_a_lock()
{
	local connect='import sqlite3, sys, time
db = sqlite3.connect("db", timeout=1000)
db.execute("begin exclusive")
open("locked", "w")
time.sleep(1000)' lock='import fcntl, time
lock = open("lock-frontend", "w")
fcntl.lockf(lock, fcntl.LOCK_EX)
time.sleep(1000)'

	ln -s /usr/bin/python3 holder
	./holder -Sc "$connect" &
	eventually test -e locked
	/usr/bin/python3 -Sc "$connect" &
	answers $! 'python3 file_lock holder' 'holder timer'
	has answer "keeps trying to lock $PWD/db"
	kill $!
	retries_are_a_wait python3 db /usr/bin/python3 -Sc "${connect/1000/1}"

	# This one has the file open, and sleeps as briefly, but wants no lock.
	/usr/bin/python3 -Sc 'import time
db = open("db")
while True: time.sleep(0.2)' &
	answers $! 'python3 timer'
	kill $!

	command -v apt-get >/dev/null || skip "needs apt"
	touch status
	# Another container has a file of its own under that path.
	ln -s /usr/bin/python3 bystander
	unshare -m sh -c 'mount -t tmpfs none "$PWD" && cd "$PWD" && exec "/proc/$PPID/cwd/bystander" -Sc "$0"' "$lock" &
	eventually grep -q " $! " /proc/locks
	./holder -Sc "$lock" &
	eventually grep -q " $! " /proc/locks
	apt-get -qq -o "Dir::State::status=$PWD/status" -o DPkg::Lock::Timeout=1000 check >/dev/null &
	answers $! 'apt-get file_lock holder' 'holder timer'
	kill $!
	exits 100 sysbeauty -q format=json -o all breakdown -- \
		apt-get -qq -o "Dir::State::status=$PWD/status" -o DPkg::Lock::Timeout=2 check >/dev/null
	has all "\"on\":\"file_lock\",\"what\":\"$PWD/lock-frontend\",\"idle\":false"
}

test_fsync_behind_a_heavy_writer()
{
	slow_disk
	ln -s "$(command -v dd)" bulk
	./bulk if=/dev/zero of=disk/bulk bs=256k count=200 oflag=direct status=none &
	eventually test -s disk/bulk
	sh -c 'while :; do exec /usr/bin/python3 -Sc "import os
fd = os.open(\"disk/log\", os.O_CREAT | os.O_WRONLY)
while os.write(fd, bytes(8192)): os.fsync(fd)"; done' &
	eventually sh -c "sysbeauty why $! >out; grep -q 'likely held up by the writes of bulk/' out"
}

test_the_whole_machine_and_a_cgroup_under_memory_high()
{
	limited_group cache memory cache/memory.high 8M
	# It has to keep asking for more. Older kernels hold a thread back only as it leaves the kernel.
	in_group cache tail /dev/zero &
	eventually grep -q over_high /proc/$!/stack
	for whom in '' '' cgroup=/cache; do
		sysbeauty why $whom >out
		has out "^tail/$![ ;].*memory.high of /cache is 8M"
	done
}

run_cases
