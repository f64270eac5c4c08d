#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The jobs of docs/howto.md. Each must print the lines that the page shows, but for numbers.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/lib.sh"

need_disposable_machine
PATH=$BUILT:$PATH

without_numbers()
{
	sed -E 's/0x[0-9a-f]+/N/g; s/[0-9]+(\.[0-9]+)?/N/g; s/ +/ /g; s/^ //; s/\( /(/'
}

# shows COMMAND FILE: what the page prints after "# COMMAND" is in FILE.
shows()
{
	awk -v command="# $1" '/^(#|```)/ { on = $0 == command; next } on' "$HERE/../docs/howto.md" |
		without_numbers >expected
	[[ -z ${VERBOSE:-} ]] || cat "$2"
	[[ -s expected ]] || fail "the page does not run '$1'"
	without_numbers <"$2" >seen
	! grep -vxFf seen expected || fail "those lines are not among:"$'\n'"$(<"$2")"
}

test_find_the_slow_lock()
{
	unload
	sysbeauty -o out locks -- slow
	shows 'sysbeauty locks -- ./slow' out
	sysbeauty -o out syscalls=futex symbols=cache_lock stack=3 -- slow
	[[ $(uname -m) == x86_64 ]] || skip "libc's frames are another architecture's"
	shows 'sysbeauty syscalls=futex symbols=cache_lock stack=3 -- ./slow' out
}

is_deadlocked()
{
	[[ $(cat "/proc/$1"/task/*/syscall | grep -c ' 0x80 0x2 ') == 2 ]]
}

test_explain_a_hang()
{
	unload
	hang &
	eventually is_deadlocked $!
	sysbeauty pids=$! blocked >out
	shows 'sysbeauty pids=412 blocked' out
}

test_find_the_killer()
{
	local victim

	unload
	cp /bin/bash watchdog
	sleep 1000 &
	victim=$!
	disown
	sysbeauty target=$victim syscalls=%signal,exited >out &
	eventually grep -qs Y $PARAMETERS/enabled
	./watchdog -c "kill $victim"
	eventually grep -q 'killed by' out
	kill $!
	wait $!
	shows 'sysbeauty target=412 syscalls=%signal,exited' out
}

test_see_why_a_profiler_fails()
{
	(($(</proc/sys/kernel/perf_event_paranoid) == 3)) || skip "the page shows Debian's default"
	unload
	sysbeauty -o out -u nobody syscalls=%perf errors=any -- perf stat -e task-clock true \
		2>/dev/null || true
	shows 'sysbeauty -u nobody syscalls=%perf errors=any -- perf stat -e task-clock true' out
}

run_cases
