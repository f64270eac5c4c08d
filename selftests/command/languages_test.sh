#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Debian's Python, Java and Go, live. The readers' own tests are in host/languages_test.py, and
# versions_test.sh runs most of these checks with other versions.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # inner shells and jq expand their own
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/reports.sh"
. "$(dirname "$0")/../lib/languages.sh"

need_disposable_machine
hide_debug_files
reload enabled=N
PATH=$BUILT:/usr/bin:$PATH

test_each_call_of_python_s_has_its_line()
{
	python_s_calls_have_their_lines python3
}

test_python_s_frames_are_in_lines_and_in_both_kinds_of_recording()
{
	local line

	line=$(line_of service.py 'return descend')
	sysbeauty -q -e getppid -o calls.sb record -- python3 -S "$PROGRAMS/service.py" deep
	sysbeauty -i calls.sb format=json -o calls.jsonl
	for file in calls.sb calls.jsonl; do
		sysbeauty -i $file -o out
		has out "\[at getppid[^ ]* \(libc.so.6\)( < descend \(service.py:$line\)){32} < \?\]$"
	done
	cp calls.jsonl answer
	in_answer 'any(.[].frames[]?; .function == "_PyEval_EvalFrameDefault" and .engine)'
}

test_python_s_text_stays_text()
{
	sysbeauty -q -k -e getppid -o out python3 -Sc 'import os
def f(): os.getppid()
f.__code__ = f.__code__.replace(co_name="a\x1b[31m]\n", co_filename="/x/b) < c (\udcff.py")
f()'
	has out ' < a\\x1b\\x5b31m\\x5d\\n \(b\\x29 \\x3c c \\x28\\xff.py:2\) < <module> \(<string>:4\)\]$'
}

test_forks_of_an_attached_python_in_a_container_have_their_lines()
{
	local tracer

	mkfifo gate
	unshare --pid --mount-proc --kill-child python3 -Sc 'import os
def child(): os.dup2(0, 101)
open("gate").read()
os.wait() if os.fork() else child()' &
	eventually pgrep -xP $! python3 >pid
	eventually is_asleep_in "$(<pid)" wait_for_partner
	sysbeauty -q -k -e dup2 -p "$(<pid)" -o out &
	tracer=$!
	eventually is_tracing $tracer
	: >gate
	wait $tracer
	has out 'newfd: 101.* < child \(<string>:2\) < <module> \(<string>:4\)\]$'
}

test_a_python_that_a_shell_starts_is_recognised()
{
	sysbeauty -q -k -e dup2,openat -o out sh -c 'python3 -Sc "import os, time
while not os.path.exists(\"stop\"): os.dup2(0, 101), time.sleep(0.1)"; true' &
	eventually grep -qsE 'newfd: 101.* < <module> \(<string>:2\)\]$' out
	touch stop
	wait $!
}

test_forged_frames_are_not_named()
{
	sysbeauty -q -k -e dup2 -o out python3 -Sc 'import ctypes, os, sys
def forge():
	frame = ctypes.c_uint64.from_address(id(sys._getframe()) + 24).value
	caller = ctypes.c_uint64.from_address(frame + 48)
	fake = (ctypes.c_uint64 * 64)()
	fake[4] = fake[6] = ctypes.addressof(fake)
	caller.value = ctypes.addressof(fake)
	os.dup2(0, 101)
	os._exit(0)
forge()'
	has out 'newfd: 101.* < forge \(<string>:8\)( < \? \(Python code that can no longer be named\))+ < \?\]$'
}

test_an_unknown_version_is_said_to_be_so()
{
	start_scene python3 -Sc 'import ctypes, mmap, os, time
version = ctypes.addressof(ctypes.c_ulong.in_dll(ctypes.pythonapi, "Py_Version"))
ctypes.CDLL(None).mprotect(ctypes.c_void_p(version & -mmap.PAGESIZE), 1, 7)
ctypes.c_uint8.from_address(version + 2).value = 99
print("ready", flush=True), time.sleep(1000)'
	exits 0 sysbeauty -o out why $scene
	has out ' at .*\(python3.11\)'
	same 1 "$(grep -c 'cannot read CPython 3.99, which gets only native frames' err)"
	lacks out '<string>'
}

test_python_s_hot_lock_outranks_its_idle_workers()
{
	python_s_hot_lock_comes_first python3
	contention_of python3 -S "$PROGRAMS/service.py" gil
	holds '.kind == "mutex" and (.what | test("GIL"))'
	sysbeauty -q -o out breakdown -- python3 -S "$PROGRAMS/service.py" gil
	has out "at spin \(service.py:"
	lacks out '[0-9]{2}% .*a Python lock'
}

test_python_s_deadlocks()
{
	python_s_deadlocks_are_named python3
}

test_a_lock_whose_holder_sleeps_is_no_deadlock()
{
	start_scene python3 -Sc 'import _thread, time
lock = _thread.allocate_lock()
def get(): lock.acquire()
lock.acquire()
_thread.start_new_thread(get, ()), time.sleep(0.5), print("ready", flush=True), time.sleep(1000)'
	ask_why $scene
	lacks out DEADLOCK
	has out '^python3/[0-9]+ .*sleeps until a time$'
}

test_the_gil_s_holder_is_named()
{
	mkfifo gate
	start_scene python3 -Sc 'import _thread, ctypes, time
def spin():
	while True: pass
_thread.start_new_thread(spin, ()), print("ready", flush=True), ctypes.PyDLL(None).open(b"gate", 0)'
	eventually is_asleep_in $scene wait_for_partner
	# The waiter wakes every 5 ms, so a look can find it running.
	eventually eval 'ask_why $scene && grep -q "GIL" out && grep -q "GIL" answer'
	in_answer "map(select(.on == \"mutex\").for[].tid) == [$scene]"
	lacks out DEADLOCK
}

test_java_s_deadlocks_in_a_container()
{
	java_s_deadlocks_are_named unshare --pid --mount-proc --kill-child java
}

test_java_s_locks()
{
	skip_under_checkers "looks are too rare to fall into waits of 2 ms"
	java_s_locks_are_told_apart java
}

test_goroutines()
{
	goroutines_are_followed shelf
}

run_cases
