# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the shell selftests share. A case is a function named test_*; it runs in
# a subshell, in a fresh directory, and fails at the first command that does. CASES narrows them.

FILES=/sys/kernel/debug/sysbeauty
PARAMETERS=/sys/module/sysbeauty/parameters
export FILES PARAMETERS
# The test's own folder, the top of the source, and where the programs to trace were built.
HERE=$(realpath "$(dirname "$0")")
export HERE PROJECT=${HERE%/*/*} BUILT=$PWD
PATH=$PATH:$PROJECT/command/build:/usr/sbin:/sbin
KSFT_SKIP=4
NAP=/dev/shm/sysbeauty.nap
# A busy machine can add these to any call.
export TIMING_NOTE=' \[(waited [0-9.]+ ms for a CPU|(on a CPU for|slept in|[a-z]+ lock held by) [^]]+)\]'

skip_all()
{
	echo "1..0 # SKIP $*"
	exit $KSFT_SKIP
}

skip()
{
	echo "$*" >"$SKIP_FILE"
	exit 0
}

fail()
{
	echo "# ${BASH_SOURCE[-1]##*/}:${BASH_LINENO[-4]}: $*" >&2
	exit 1
}

# For tests that unload the module, or change the machine for good.
need_disposable_machine()
{
	[[ -n ${SYSBEAUTY_DISPOSABLE:-} ]] || skip_all "changes the machine; set SYSBEAUTY_DISPOSABLE=1"
}

# skip_under_checkers REASON: KASAN and kmemleak make a guest several times slower.
skip_under_checkers()
{
	[[ ! -e /sys/kernel/debug/kmemleak ]] || skip "under this kernel's checkers, $1"
}

# So that libc is as on a server. Reading its debug file takes seconds under emulation.
hide_debug_files()
{
	[[ ! -d /usr/lib/debug ]] || mount -t tmpfs none /usr/lib/debug
	trap 'umount /usr/lib/debug 2>/dev/null' EXIT
}

# A guest has only its kernel's build folder, beside which its package lies unpacked.
need_kernel_modules()
{
	modprobe -qa "$@" ||
		modprobe -qa -d "$(dirname "$(readlink "/lib/modules/$(uname -r)/build")")/root" "$@" ||
		skip "needs the kernel modules $*"
}

# need_loop_mounts MODULE...: older kernels keep the checksum of ext4 and btrfs in a module too.
need_loop_mounts()
{
	(SKIP_FILE=/dev/null need_kernel_modules crc32c_generic) 2>/dev/null
	need_kernel_modules loop "$@"
}

unload()
{
	[[ ! -d $PARAMETERS ]] || rmmod sysbeauty
}

reload()
{
	unload
	modprobe sysbeauty "$@"
}

# watch SETTING...: the calls that programs/app.c makes, afresh, with the files that the cache has.
watch()
{
	local setting

	for setting in syscalls=dup2,dup3 comms='app*' pids= symbols= addr_range=0 stack=0 lines=Y \
		buffer_size_kb=2048 "$@" enabled=Y clear=1; do
		[[ $(<"$PARAMETERS/${setting%%=*}") == "${setting#*=}" ]] ||
			echo "${setting#*=}" >"$PARAMETERS/${setting%%=*}"
	done
}

# frames N: the functions in the note of the call that had N for its new fd.
frames()
{
	grep -oP "newfd: $1\b.*\[at \K.*(?=\]$)" $FILES/trace | sed -E 's/(\+0x\w+)? \([^)]*\)//g'
}

same()
{
	[[ $1 == "$2" ]] || fail "expected '$1', saw '$2'"
}

# has FILE REGEX, lacks FILE REGEX
has()
{
	grep -aqE -- "$2" "$1" || fail "no line of $1 matches '$2':"$'\n'"$(tail -n 20 "$1")"
}

lacks()
{
	[[ -r $1 ]] || fail "cannot read $1"
	! grep -aE -m5 -- "$2" "$1" >&2 || fail "a line of $1 matches '$2'"
}

# exits STATUS COMMAND...: its standard error goes to the file err.
exits()
{
	local status=0

	"${@:2}" 2>err || status=$?
	[[ $status == "$1" ]] || fail "'${*:2}' exited with $status, not $1: $(tail -n 5 err)"
}

# nap SECONDS: sleep(1), without the cost of starting a program under emulation.
nap()
{
	[[ -p $NAP ]] || mkfifo "$NAP" 2>/dev/null || true
	read -rt "$1" <>"$NAP" || true
}

# eventually COMMAND...: a wait for the system to get somewhere, not a measure of speed.
eventually()
{
	local deadline=$((SECONDS + ${PATIENCE:-120}))

	while ((SECONDS < deadline)); do
		"$@" && return
		nap 0.1
	done
	fail "never true: $*"
}

# is_tracing PID: that run of the command is in its main loop, its only poll of several fds.
is_tracing()
{
	local call count

	read -r call _ count _ 2>/dev/null <"/proc/$1/syscall" || return
	[[ $HOSTTYPE:$call == @(x86_64:7|aarch64:73) ]] && ((count > 1))
}

# is_asleep_in PID PATTERN: one of its threads is, by the kernel's functions.
is_asleep_in()
{
	local stack

	for stack in /proc/"$1"/task/*/stack; do
		[[ ! $(<"$stack") =~ $2 ]] || return 0
	done 2>/dev/null
	return 1
}

# randomise_addresses: until the end of the case. Some guests boot without, to run faster.
randomise_addresses()
{
	local setting=/proc/sys/kernel/randomize_va_space

	# shellcheck disable=SC2064 # the value from before
	trap "echo $(<$setting) >$setting; end_jobs" EXIT
	echo 2 >$setting
}

stat_of()
{
	sed -n "s/^$1: //p" $FILES/stats
}

end_jobs()
{
	local job

	for job in $(jobs -p); do
		kill -KILL "$job" 2>/dev/null || true
		wait "$job" 2>/dev/null || true
	done
}

# They would keep the output open, and so the whole run from ending.
end_orphans_in()
{
	local link

	while read -r link; do
		kill -KILL "${link//[^0-9]/}" 2>/dev/null
	done < <(find /proc/[0-9]*/cwd -maxdepth 0 -lname "$1*" 2>/dev/null)
}

run_cases()
{
	local cases name n=0 failed=0 dir status

	((EUID == 0)) || skip_all "needs root"
	mapfile -t cases < <(compgen -A function test_ | grep -E "${CASES:-}")
	echo "TAP version 13"
	echo "1..${#cases[@]}"
	for name in "${cases[@]}"; do
		n=$((n + 1))
		dir=$(mktemp -d /dev/shm/sysbeauty.XXXXXX)
		chmod 755 "$dir"
		SKIP_FILE=$dir/.skip
		(
			set -eE
			trap 'echo "# line $LINENO failed: $BASH_COMMAND" >&2' ERR
			trap end_jobs EXIT
			cd "$dir"
			"$name"
		)
		status=$?
		end_orphans_in "$dir"
		if ((status)); then
			echo "not ok $n ${name#test_}"
			failed=1
		elif [[ -e $SKIP_FILE ]]; then
			echo "ok $n ${name#test_} # SKIP $(<"$SKIP_FILE")"
		else
			echo "ok $n ${name#test_}"
		fi
		rm -rf "$dir"
	done
	return $failed
}
