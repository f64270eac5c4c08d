# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a command costs in the guest that counts instructions.

prepare_guest()
{
	mkdir /sys/fs/cgroup/bench /dev/shm/bench
	echo $$ >/sys/fs/cgroup/bench/cgroup.procs
	cd /dev/shm/bench || exit
	mount -t tmpfs none /usr/lib/debug 2>/dev/null || true
	modprobe sysbeauty enabled=N
}

cpu_spent()
{
	sed -n 's/^usage_usec //p' /sys/fs/cgroup/bench/cpu.stat
}

# cost COMMAND...: in thousands of instructions, with its children, when the caches are warm.
cost()
{
	local before

	"$@" >/dev/null 2>&1
	before=$(cpu_spent)
	"$@" >text 2>&1
	echo $(($(cpu_spent) - before))
}
