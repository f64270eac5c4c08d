#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# io_uring's operations, against the counts of the program that made them.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"

command -v fio >/dev/null || skip_all "needs fio"
need_disposable_machine
[[ -e /sys/kernel/tracing/events/io_uring/io_uring_req_failed ]] ||
	skip_all "this kernel does not show io_uring's operations"

# agrees READ WRITE FIO_OPTION...: READ and WRITE are the opcodes that fio is to use.
agrees()
{
	local report name kib

	reload syscalls=%io_uring comms=fio buffer_size_kb=1024
	fio --name=job --filename="$PWD/data" --size=2M --bs=4k --rw=randrw --iodepth=16 --thread \
		--ioengine=io_uring --output-format=terse --output=terse "${@:3}"
	cat "$FILES/trace" >lines
	# Fields 6 and 47 are the KiB that it read and wrote.
	IFS=';' read -ra report <terse
	same 2048 $((report[5] + report[46]))
	for name in "$1 ${report[5]}" "$2 ${report[46]}"; do
		kib=${name#* } name=io_uring:${name% *}
		same $((kib / 4)) "$(grep -c " fio/[0-9]* $name(fd: [0-9]*<$PWD/data>, .* = 4096$" lines)"
		has "$FILES/summary" "^$name +$((kib / 4)) +0 "
	done
	same '512 0 0' "$(stat_of calls) $(stat_of lost) $(stat_of untracked)"
	unload
}

test_plain()
{
	agrees READV WRITEV --nonvectored=0
}

test_registered_and_by_workers()
{
	agrees READ_FIXED WRITE_FIXED --fixedbufs --registerfiles --force_async=2
}

test_polled()
{
	agrees READ WRITE --sqthread_poll --nonvectored=1
}

run_cases
