# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# How each tracer is set up. TRACER WHAT COMMAND... runs COMMAND under it and
# leaves its text in the file "text". WHAT is one of:
#   some    futex, kill and ioctl of COMMAND
#   all     every call of COMMAND and its children
#   stack   futex, with eight callers
# COMMAND waits at the FIFO "go" until the tracer is ready.

TRACING=/sys/kernel/tracing

release()
{
	: >go
}

# Wait for process $1, then for reader $2 to go quiet.
finish()
{
	release
	wait "$1"
	sleep 2
	kill -"${3:-TERM}" "$2"
	wait "$2" 2>/dev/null || true
}

trace_none()
{
	"${@:2}" &
	release
	wait $!
}

trace_disabled()
{
	modprobe sysbeauty enabled=N
	trace_none "$@"
	rmmod sysbeauty
}

trace_sysbeauty()
{
	local command options=("syscalls=futex,kill,ioctl")

	[[ $1 != all ]] || options=(syscalls=all buffer_size_kb=16384)
	[[ $1 != stack ]] || options=(syscalls=futex stack=8)
	"${@:2}" &
	command=$!
	modprobe sysbeauty "${options[@]}" "pids=$command"
	cat /sys/kernel/debug/sysbeauty/trace_pipe >text &
	finish $command $!
	rmmod sysbeauty
}

# Its pid filter has a price, so it is used only where the work needs it.
trace_ftrace()
{
	local command call

	"${@:2}" &
	command=$!
	echo 16384 >$TRACING/buffer_size_kb
	if [[ $1 == all ]]; then
		echo 1 >$TRACING/options/event-fork
		echo $command >$TRACING/set_event_pid
		echo 1 >$TRACING/events/syscalls/enable
	else
		for call in "$TRACING"/events/syscalls/sys_{enter,exit}_{futex,kill,ioctl}; do
			echo 1 >"$call/enable"
		done
	fi
	echo $command >ftrace.pid
	cat $TRACING/trace_pipe >text &
	finish $command $!
	echo 0 >$TRACING/events/enable
	: >$TRACING/set_event_pid
	: >$TRACING/trace
	rm ftrace.pid
}

trace_perf()
{
	local options=(-e "futex,kill,ioctl")

	[[ $1 != all ]] || options=()
	[[ $1 != stack ]] || options=(-e futex --call-graph dwarf --max-stack 8)
	trace_none "$1" perf trace -m 64M -o text "${options[@]}" -- "${@:2}" 2>>text.errors
}

trace_strace()
{
	local options=(--seccomp-bpf -e "trace=futex,kill,ioctl" --decode-fds=path --decode-pids=comm)

	[[ $1 != all ]] || options=()
	[[ $1 != stack ]] || options=(--seccomp-bpf -e trace=futex -k)
	trace_none "$1" strace -f -T -o text "${options[@]}" "${@:2}"
}

# One line a call, with its arguments, result and duration, as the others give.
bpftrace_probes()
{
	local enter=$1 exit=$2 who=$3 name=$4 i=0 saved='' shown='' format='' argument

	for argument in "${@:5}"; do
		saved+=", (uint64)args->$argument" shown+=", \$c.$((++i))" format+=" %lx"
	done
	printf %s "tracepoint:$enter /$who/ { @${name}[tid] = (nsecs$saved); }
	      tracepoint:$exit /$who/ { \$c = @${name}[tid];
		printf(\"%lu %lu %s/%d $name($format) = %ld\\n\", \$c.0, nsecs - \$c.0, comm, tid$shown, args->ret); }"
}

trace_bpftrace()
{
	local command program='BEGIN { printf("ready\n"); }' call

	"${@:2}" &
	command=$!
	if [[ $1 == all ]]; then
		program+=$(bpftrace_probes raw_syscalls:sys_{enter,exit} 'comm == "git"' call id \
			'args[0]' 'args[1]' 'args[2]')
	else
		for call in 'futex uaddr op val' 'kill pid sig' 'ioctl fd cmd arg'; do
			# shellcheck disable=SC2086 # a name and its arguments
			program+=$(bpftrace_probes "syscalls:sys_"{enter,exit}"_${call%% *}" \
				"pid == $command" $call)
		done
	fi
	: >text
	BPFTRACE_PERF_RB_PAGES=4096 bpftrace -B full -o text -e "$program" 2>>text.errors &
	until grep -qs 'ep_poll\|epoll' /proc/$!/wchan; do
		kill -0 $! || { cat text text.errors && exit 1; }
		sleep 1
	done
	finish $command $! INT
}
