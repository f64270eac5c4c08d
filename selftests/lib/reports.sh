# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016 # jq expands its own variables
#
# Reading the answers of why and contention.

# One line for each thread, "COMM ON COMM,COMM", and one for each cycle.
digest()
{
	sysbeauty format=json why "$@" >answer
	jq -r 'if .type == "wait" then "\(.comm) \(.on) \([.for[].comm] | sort | join(","))"
		else "deadlock \([.cycle[].comm] | sort | join(","))" end' answer | sed 's/ $//' | sort >seen
	[[ -z ${NEVER:-} ]] || lacks seen "$NEVER"
}

is_answer()
{
	digest "$1"
	[[ $(<seen) == "$(printf '%s\n' "${@:2}" | sort)" ]] && return
	((SECONDS < give_up)) || fail "expected ${*:2}, saw: $(<seen)"
	return 1
}

# answers PID LINE...: once all have fallen asleep. A deadlock that is not expected never shows.
answers()
{
	local give_up=$((SECONDS + ${PATIENCE:-60})) NEVER=deadlock

	[[ $* != *deadlock* ]] || NEVER=
	eventually is_answer "$@"
	[[ -z ${VERBOSE:-} ]] || sysbeauty why "$1" | cat
}

# scene NAME [VARIANT] -- LINE...
scene()
{
	local words=("$1")

	[[ $2 == -- ]] || words+=("$2")
	"${STUCK:-stuck}" "${words[@]}" &
	answers $! "${@:${#words[@]}+2}"
}

# Leaves the text in out, and the first lock's JSON in first.
contention_of()
{
	sysbeauty -o recording syscalls=%futex record -- "$@" 2>err
	lacks err lost
	sysbeauty -i recording contention >out
	sysbeauty -i recording format=json contention >all
	head -n 1 all >first
	[[ -z ${VERBOSE:-} ]] || cat out
}

holds()
{
	jq -e "$1" first >/dev/null || fail "not so: $1"$'\n'"$(<out)"
}

# blames KIND WAITER RELEASER: functions, as patterns.
blames()
{
	holds ".kind == \"$1\" and (.idle | not)"
	holds ".waiters[0].comm == \"worker\" and any(.waiters[0].frames[]; .function // \"\" | test(\"$2\"))"
	holds ".releasers[0].comm == \"flusher\" and any(.releasers[0].frames[]; .function // \"\" | test(\"$3\"))"
	holds '([.releasers[] | select(.comm == "flusher").total_ns] | add) > .total_ns / 2'
	holds '([.waiters[].total_ns] | add) == .total_ns and ([.releasers[].total_ns] | add) <= .total_ns'
}

# only_idles PROGRAM: both reports, on a build of programs/idle.c.
only_idles()
{
	contention_of "$1"
	jq -r 'select(.total_ns > 200000000 or .idle and .kind == "condition") |
		"\(.waiters[0].comm) \(.kind) \(.idle)"' all | sort -u >seen
	same $'first join true\npool condition true' "$(<seen)"
	same 0 "$(jq -s 'map(select(.kind == "unknown")) | length' all)"
	"$1" hang &
	answers $! 'first thread second' 'pool condition' 'second timer'
}
