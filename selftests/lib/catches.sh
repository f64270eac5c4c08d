# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running catch, and looking at what it has saved.

# start_catch ARGUMENT...: its lines go to the file "caught", and its recordings to "saved".
start_catch()
{
	sysbeauty -o "${DIRECTORY:-saved}" "format=${FORMAT:-json}" catch "$@" >caught 2>told &
	catcher=$!
	eventually grep -q 'keeping the last' told
}

has_caught()
{
	(($(wc -l <caught) >= $1))
}

# await_catch N TRIGGER COMM: the Nth catch is that. Its recording becomes recording.sb.
await_catch()
{
	eventually has_caught "$1"
	sed -n "$1p" caught >line
	[[ -z ${VERBOSE:-} ]] || cat line
	if [[ ${FORMAT:-} == text ]]; then
		has line "^[0-9]{2}:[0-9]{2}:[0-9]{2} $2: ${3/\*/[a-z]+}/[0-9]+ .*; saved /.*-$2.sb$"
		install -m644 "$(sed 's/.*; saved //' line)" recording.sb
		return
	fi
	[[ $(jq -r '"\(.type) \(.trigger) \(.comm)"' line) == "caught $2 "$3 ]] ||
		fail "expected $2 of $3: $(<caught)"
	install -m644 "$(jq -r .file line)" recording.sb
}

stop_catch()
{
	kill -INT "$catcher"
	wait "$catcher"
}

# elsewhere ARGUMENT...: reads recording.sb with no privileges, and no view of the processes.
elsewhere()
{
	cp "$(command -v sysbeauty)" reader
	unshare --pid --fork --mount-proc setpriv --reuid 65534 --regid 65534 --clear-groups \
		./reader -i recording.sb "$@" >out 2>err || fail "-i $*: $(<err)"
	[[ -z ${VERBOSE:-} || $* == *json* ]] || tail -n 30 out | cut -c-240
}

# run_out_of_memory: dd is killed in a cgroup of 8M. The kernel's report would pass for a fault.
run_out_of_memory()
{
	local group=/sys/fs/cgroup/tight level

	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $group
	echo 8M >$group/memory.max
	read -r level _ </proc/sys/kernel/printk
	echo 4 >/proc/sys/kernel/printk
	exits 137 sh -c "echo 0 >$group/cgroup.procs; exec dd if=/dev/zero of=/dev/null bs=16M count=1"
	echo "$level" >/proc/sys/kernel/printk
	eventually rmdir $group
}
