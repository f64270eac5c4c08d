#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# catch under stress-ng, with triggers firing. Neither its memory nor the module's may grow.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/catches.sh"

need_disposable_machine
hide_debug_files
ulimit -c 0
ROUNDS=${SOAK_ROUNDS:-2}

# round N: under load, fires two triggers, and waits until both have been saved.
round()
{
	local before

	before=$(wc -l <caught)
	stress-ng -q --pthread 1 --pthread-max 8 --pipe 1 --sock 1 --futex 1 --fork 1 --dup 1 -t 5 &
	{ sh -c 'kill -SEGV $$' || true; } 2>/dev/null
	echo 2>/dev/null >/dev/full || true
	wait $! || true
	eventually has_caught $((before + 2))
	eventually sh -c '! pgrep -f "for-catc[h]" >/dev/null && ! ls saved/*.part >/dev/null 2>&1'
}

# The memory for symbols is a cache with a limit of its own, and threads come and go. So do the
# instances of a search for deadlocks, which is why this takes the least of several looks.
module_kb()
{
	for _ in {1..10}; do
		echo $((($(stat_of history_bytes) + $(stat_of other_bytes)) / 1024))
		nap 0.5
	done | sort -n | sed -n 1p
}

command_kb()
{
	sed -n 's/^RssAnon:\s*\([0-9]*\).*/\1/p' "/proc/$catcher/status"
}

test_memory_stays_flat()
{
	local module command i

	reload enabled=N
	start_catch --on crash,deadlock,request=50ms,error=ENOSPC --keep 1s --max-size 8M history_size=256K
	for ((i = 0; i < ROUNDS; i++)); do round; done
	module=$(module_kb) command=$(command_kb)
	for ((i = 0; i < ROUNDS; i++)); do round; done
	echo "# KiB of the module: $module, then $(module_kb); of the command: $command, then $(command_kb)"
	echo "# $(wc -l <caught) recordings"
	(($(module_kb) <= module * 11 / 10 && $(command_kb) <= command * 3 / 2))
	stop_catch
	same 0 "$(stat_of history_bytes)"
	lacks told 'not saved|cannot'
}

run_cases
