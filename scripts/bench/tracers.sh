# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# How each tracer is set up. TRACER WHAT COMMAND... runs COMMAND under it and
# leaves its text in the file "text". WHAT is one of:
#   some      futex, kill and ioctl of COMMAND
#   count     a table of every call of COMMAND, with no lines
#   all       every call of COMMAND and its children, whose name is in $TRACED
#   poll      poll, with the name of each fd
#   stack     futex, with eight callers
#   locks     the same, for a report on contention
#   breakdown COMMAND's context switches and samples, with callers
#   explain   the same for the whole machine, with its wake-ups and calls
#   uring     io_uring's operations
# COMMAND waits at the FIFO "go" until the tracer is ready.

TRACING=/sys/kernel/tracing
FILES=/sys/kernel/debug/sysbeauty

prepare_guest()
{
	# bpftrace goes by the kernel's BTF only if it finds no headers, and it cannot parse these.
	rm "/lib/modules/$(uname -r)/build"
	mkdir /sys/fs/cgroup/bench /dev/shm/bench
	echo $$ >/sys/fs/cgroup/bench/cgroup.procs
	cd /dev/shm/bench || exit
	mkfifo go pause hold
	: >text.errors
}

# copy_files FOLDER N: for git grep. Twice over, so that the second half costs what the first did.
copy_files()
{
	mkdir "files.$2" files.$((2 * $2))
	find "$1" -maxdepth 1 -name '*.h' -size -5 | sort | sed -n "1,$2p" | xargs cp -t "files.$2"
	cp -r "files.$2" files.$((2 * $2))/a
	cp -r "files.$2" files.$((2 * $2))/b
}

as()
{
	sed -u "/^$/d; s/^/$1 /"
}

# delivered TRACER PATTERN COUNT: a lost record is not a cheap one.
delivered()
{
	local lines

	[[ $1 != none && $1 != disabled ]] || return 0
	lines=$(grep -acE -- "$2" text || true)
	if ((lines < $3)) || grep -aiE -m3 '\blost [0-9]|were lost' text text.errors; then
		cat text.errors
		echo "error: $1 delivered $lines of $3 lines like '$2'"
		exit 1
	fi
}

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
	local command options

	case $1 in
	some) options=("syscalls=futex,kill,ioctl") ;;
	all) options=(syscalls=all buffer_size_kb=16384) ;;
	poll) options=(syscalls=poll) ;;
	stack) options=(syscalls=futex stack=8) ;;
	uring) options=(syscalls=%io_uring buffer_size_kb=16384) ;;
	count) options=(syscalls=all lines=N) ;;
	locks)
		trace_disabled "$1" sysbeauty -o text stack=8 contention -- "${@:2}" 2>>text.errors
		return
		;;
	breakdown)
		trace_disabled "$1" sysbeauty -o text breakdown -- "${@:2}" 2>>text.errors
		return
		;;
	explain)
		trace_disabled "$1" sysbeauty -o text "comms=$TRACED" explain -- "${@:2}" 2>>text.errors
		return
		;;
	esac
	"${@:2}" &
	command=$!
	modprobe sysbeauty "${options[@]}" "pids=$command"
	if [[ $1 == count ]]; then
		release
		wait $command
		cat $FILES/summary >text
	else
		cat $FILES/trace_pipe >text &
		finish $command $!
	fi
	rmmod sysbeauty
}

# Its pid filter has a price, so it is used only where the work needs it.
trace_ftrace()
{
	local command call counted=$TRACING/events/raw_syscalls/sys_exit

	"${@:2}" &
	command=$!
	echo 16384 >$TRACING/buffer_size_kb
	echo 0 >$TRACING/options/irq-info
	if [[ $1 == all || $1 == count ]]; then
		echo 1 >$TRACING/options/event-fork
		echo $command >$TRACING/set_event_pid
	fi
	case $1 in
	all) echo 1 >$TRACING/events/syscalls/enable ;;
	count) echo hist:keys=id >$counted/trigger ;;
	uring) printf 'io_uring:io_uring_%s\n' submit_req complete >$TRACING/set_event ;;
	*)
		for call in "$TRACING"/events/syscalls/sys_{enter,exit}_{futex,kill,ioctl}; do
			echo 1 >"$call/enable"
		done
		;;
	esac
	echo $command >ftrace.pid
	cat $TRACING/trace_pipe >text &
	finish $command $!
	[[ $1 != count ]] || cat $counted/hist >text
	: >$counted/trigger
	echo 0 >$TRACING/events/enable
	: >$TRACING/set_event_pid
	: >$TRACING/trace
	rm ftrace.pid
}

# It only records, and its report is not counted.
record_with_perf()
{
	local options=(-q -m 16M --switch-events -e 'cpu-clock/freq=99,call-graph=dwarf/'
		       -e 'sched:sched_switch/call-graph=dwarf/')

	[[ $1 != explain ]] ||
		options+=(-a -e sched:sched_waking -e raw_syscalls:sys_enter -e raw_syscalls:sys_exit)
	trace_none "$1" perf record -o perf.data "${options[@]}" -- "${@:2}" 2>>text.errors
	perf script -i perf.data -G -F comm >text 2>>text.errors
	rm perf.data
}

# A buffer that is larger than the work needs costs it page faults.
trace_perf()
{
	local options=(-m 4M -e "futex,kill,ioctl")

	case $1 in
	all) options=(-m 4M) ;;
	count) options=(-m 4M --summary) ;;
	stack) options=(-m 16M -e futex --call-graph "dwarf,2048" --max-stack 8) ;;
	locks) options=(-m 16M -e futex --call-graph dwarf --max-stack 8) ;;
	breakdown | explain)
		record_with_perf "$@"
		return
		;;
	esac
	trace_none "$1" perf trace -o text "${options[@]}" -- "${@:2}" 2>>text.errors
}

trace_strace()
{
	local options=(--seccomp-bpf -e "trace=futex,kill,ioctl" --decode-fds=path --decode-pids=comm)

	case $1 in
	all) options=() ;;
	count) options=(-c) ;;
	poll) options=(--seccomp-bpf -e trace=poll --decode-fds=path) ;;
	stack) options=(--seccomp-bpf -e trace=futex -k) ;;
	esac
	[[ $1 == count ]] || options+=(-T)
	trace_none "$1" strace -f -o text "${options[@]}" "${@:2}"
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
		program+=$(bpftrace_probes raw_syscalls:sys_{enter,exit} "comm == \"$TRACED\"" call id \
			'args[0]' 'args[1]' 'args[2]')
	elif [[ $1 == count ]]; then
		program+="tracepoint:raw_syscalls:sys_enter /pid == $command/ { @start[tid] = nsecs; }
			  tracepoint:raw_syscalls:sys_exit /pid == $command/ {
				@calls[args->id] = stats(nsecs - @start[tid]); }"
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
