# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016 # jq and inner shells expand their own
#
# Planting causes of slowness, and reading the answers of breakdown.

CGROUPS=/sys/fs/cgroup

show()
{
	[[ -z ${VERBOSE:-} ]] || cut -c -400 "$1"
}

# near EXPECTED SEEN PERCENT
near()
{
	local difference=$(($2 - $1))

	((${difference#-} * 100 <= $1 * $3)) || fail "expected $1 within $3%, saw $2"
}

clean_up_causes()
{
	end_jobs
	! mountpoint -q disk || umount -l disk
	[[ -z ${group:-} ]] || eventually sh -c "find $CGROUPS/$group -depth -type d -delete 2>/dev/null"
}

# limited_group GROUP CONTROLLER FILE VALUE: until the end of the case.
limited_group()
{
	trap clean_up_causes EXIT
	echo "+$2" 2>/dev/null >$CGROUPS/cgroup.subtree_control || skip "needs the $2 controller"
	group=${1%%/*}
	mkdir -p "$CGROUPS/$1"
	[[ $1 != */* ]] || echo "+$2" >"$CGROUPS/$group/cgroup.subtree_control"
	echo "$4" >"$CGROUPS/$3"
}

# in_group GROUP COMMAND...: it replaces the shell, so run it in the background.
in_group()
{
	echo 0 >"$CGROUPS/$1/cgroup.procs"
	exec "${@:2}"
}

cgroup_stat()
{
	sed -n "s/^$2 //p" "$CGROUPS/$1"
}

# Mounts a file system on "disk", whose device does 4 MB or 100 requests in a second.
slow_disk()
{
	need_loop_mounts ext4
	truncate -s 64M image
	mkfs.ext4 -q -E lazy_itable_init=0,lazy_journal_init=0 image
	mkdir disk
	mount -o loop image disk
	limited_group slow io slow/io.max "$(mountpoint -d disk) wbps=4000000 riops=100"
	trap 'echo 0 >$CGROUPS/cgroup.procs; clean_up_causes' EXIT
	echo 0 >$CGROUPS/slow/cgroup.procs
}

# record_in GROUP COMMAND...
record_in()
{
	sysbeauty -q -o recording.sb record -- sh -c 'echo 0 >$0 && exec "$@"' \
		"$CGROUPS/$1/cgroup.procs" "${@:2}"
}

# record_from_gate PID [SECONDS]: of a process that waits at the FIFO "gate", until it ends.
record_from_gate()
{
	sysbeauty -q -o recording.sb -p "$1" record &
	eventually is_tracing $!
	: >gate
	[[ -z ${2:-} ]] || { nap "$2" && kill -INT $! 2>/dev/null; } || true
	wait $!
}

# comes_first COMM ON WHAT: in the text, and in JSON, whose threads it leaves in "threads".
comes_first()
{
	sysbeauty -i recording.sb breakdown >out
	show out
	grep -A2 "^$1/" out | sed -n 3p >first
	has first "^ *[0-9.]+ +[0-9]+% $2 +$3( |$)"
	sysbeauty -i recording.sb format=json breakdown >all
	lacks all '"on":"unknown"'
	jq -es 'all(.wall_ns == ([.parts[].ns] | add))' all >/dev/null || fail "the parts do not add up"
	jq -c --arg comm "$1" 'select(.comm == $comm)' all >threads
}

# time_of COMM ON: in nanoseconds.
time_of()
{
	jq -s --arg comm "$1" --arg on "$2" \
		'[.[] | select(.comm == $comm).parts[] | select(.on == $on).ns] | add // 0' all
}

# explain_recording ARGUMENT...: leaves the text in "out", and the slowest path's JSON in "first".
explain_recording()
{
	sysbeauty -i recording.sb "$@" explain >out
	show out
	sysbeauty -i recording.sb "$@" format=json explain >paths
	jq -es 'length > 0 and all(.dur_ns == ([.steps[].dur_ns] | add))' paths >/dev/null ||
		fail "the steps do not cover the time: $(<out)"
	head -n 1 paths >first
}

# largest_is COMM ON MILLISECONDS: the planted cause, whose true length that is.
largest_is()
{
	local comm on ns

	read -r comm on ns < <(jq -r '.steps | group_by([.comm, .on]) | max_by(map(.dur_ns) | add) |
		"\(.[0].comm) \(.[0].on) \(map(.dur_ns) | add)"' first)
	[[ "$comm $on" == "$1 $2" ]] || fail "expected $1 $2 to be the largest step: $(<out)"
	(near "$3" $((ns / 1000000)) 10) || fail "in: $(<out)"
	has out '← the largest$'
}

# goes_through COMM...: those lie between the subject and the longest step.
goes_through()
{
	same "$*" "$(jq -r '.steps | max_by(.dur_ns) | [.via[].comm] | join(" ")' first)"
}

# never_blames COMM: unless it held a lock of the kernel's that the path really waited for.
never_blames()
{
	same 0 "$(jq --arg comm "$1" '[.steps[] | select(any(., .via[]; .comm == $comm) and
		all(., .via[]; .over.on != "kernel"))] | length' first)"
}

is_listening()
{
	grep -q ":$(printf %04X "$1") 0*:0000 0A" /proc/net/tcp
}

# start_recording [FILTER...]: of the whole machine by default.
# shellcheck disable=SC2120
start_recording()
{
	sysbeauty -q -o recording.sb "$@" record &
	recorder=$!
	eventually is_tracing $recorder
}

stop_recording()
{
	kill -INT "$recorder"
	wait "$recorder"
}
