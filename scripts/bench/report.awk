# SPDX-License-Identifier: GPL-2.0
#
# Turns "TRACER KIND OWN ALL" lines into the tables of docs/performance.md.
# Exits with 1 if a ratio misses its bound.

NF == 4 && $4 ~ /^-?[0-9.]+$/ {
	cost[$1, $2, "own"] = $3
	cost[$1, $2, "all"] = $4
}

function added(tracer, kind, part)
{
	return cost[tracer, kind, part] - cost["none", kind, part]
}

function verdict(ratio, bound)
{
	if (ratio > bound)
		missed = 1
	return sprintf("%.2f | %.2f%s |", ratio, bound, ratio > bound ? " MISSED" : "")
}

# The ratio is to the cheapest of the peers that "against" names.
function row(title, kind, part, against, bound,    i, best, text)
{
	text = "| " title " | " sprintf("%d", cost["none", kind, part]) " |"
	for (i = 1; i <= count; i++) {
		if (!((tracers[i], kind, part) in cost)) {
			text = text " |"
			continue
		}
		text = text sprintf(" %d |", added(tracers[i], kind, part) + 0.5)
		if (index(against, tracers[i]) && (best == "" || added(tracers[i], kind, part) < best))
			best = added(tracers[i], kind, part)
	}
	print text, best == "" ? "| |" : verdict(added("sysbeauty", kind, part) / best, bound)
}

function context_switch(title, bound,    more)
{
	more = added("sysbeauty", "switch", "own")
	if (more > bound || more <= 0)
		missed = 1
	printf "| %s | %d | %d | %d%s |\n", title, cost["none", "switch", "own"], more + 0.5, bound,
	       (more > bound || more <= 0 ? " MISSED" : "")
}

function scale(title, from, to, part, bound)
{
	printf "| %s | %d | %d | %s\n", title, cost["sysbeauty", from, part],
	       cost["sysbeauty", to, part],
	       verdict(cost["sysbeauty", to, part] / cost["sysbeauty", from, part], bound)
}

# The bound is on one probe, and for an ordinary call on both together.
function worst(title, name, is_ordinary,    probe, call)
{
	probe = cost["sysbeauty", "worst_" name, "own"]
	call = cost["sysbeauty", "worst_" name, "all"]
	printf "| %s | %d | %d |", title, probe, call
	if (!probe || (is_ordinary ? call : probe) > 250000) {
		printf " MISSED"
		missed = 1
	}
	print ""
}

END {
	count = split("sysbeauty ftrace perf bpftrace strace", tracers)
	peers = "ftrace perf bpftrace strace"

	print "| Instructions added | Untraced | sysbeauty | ftrace | perf trace | bpftrace | strace | Ratio | At most |"
	print "|---|--:|--:|--:|--:|--:|--:|--:|--:|"
	row("a call that is not selected", "getuid", "own", peers, 0.85)
	# strace never touches a process that it did not start or attach to.
	row("a selected call of another process", "bystander", "own", "ftrace perf bpftrace", 0.85)
	row("futex, in the traced task", "futex", "own", "ftrace", 0.5)
	row("futex, through to text", "futex", "all", peers, 1 / 4)
	row("kill, through to text", "kill", "all", peers, 1 / 3)
	row("ioctl, through to text", "ioctl", "all", peers, 1 / 3)
	row("futex with 8 callers, through to text", "deep", "all", peers, 1 / 4)
	row("a turn at a contended mutex, through to text", "mutex", "all", peers, 1)
	row("a file of git grep, every call through to text", "program", "all", peers, 1)

	if (("disabled", "futex", "own") in cost) {
		# Timer ticks move one figure by up to an instruction, so this is the mean of four.
		for (i = split("getuid futex kill ioctl", kinds); i; i--)
			idle += added("disabled", kinds[i], "own") / 4
		printf "\nLoaded with enabled=N, it adds %.1f to a call.\n", idle
		if (idle >= 1)
			missed = 1
	}

	print "\n| Instructions added | Untraced | sysbeauty | At most |"
	print "|---|--:|--:|--:|"
	context_switch("a wake-up and a context switch between untraced threads", 60)

	print "\n| Instructions, untraced work included | From | To | Ratio | At most |"
	print "|---|--:|--:|--:|--:|"
	scale("a futex call, from 10 to 10,000 traced threads", "threads10", "threads10000", "own", 1.1)
	scale("a futex call, from 1 to 500 entries in pids", "pids1", "pids500", "own", 1.1)
	scale("a call that is not selected, from 1 to 8 instances", "getuid_in1", "getuid_in8", "own", 1.01)
	scale("a selected call of another process, from 1 to 8 instances", "futex_in1", "futex_in8",
	      "own", 1.01)
	scale("a line of trace, from the default ring to ten times that", "read2048", "read20480",
	      "all", 1.1)
	scale("a line of blocked, from 1,000 to 10,000 threads", "blocked1000", "blocked10000",
	      "all", 1.1)

	print "\n| Instructions | The longer probe | Both |"
	print "|---|--:|--:|"
	worst("`poll` of 32 sockets, under four globs", "sockets", 1)
	worst("`select` of 96 directories", "files", 1)
	worst("the same, 2,100 deep", "deep", 1)
	worst("the same, under 20,000 stacked mounts", "mounts", 1)
	worst("the same, 40 deep, under 340 globs", "many_globs")
	worst("long paths, under a glob that backtracks", "long_glob")
	worst("400 globs in `comms`", "long_names")
	worst("`sendmmsg` of 1,024 buffers, read twice", "buffers")
	worst("the same, all unreadable", "faults")
	worst("the same, passing 14,336 fds", "rights")
	worst("the 1,024 buffers on a netlink socket", "netlink")
	worst("`read` of 200 fanotify events", "file_events")
	worst("`execve` of 1,099 arguments, read twice", "arguments")
	worst("unknown files, and a stack that points into 1,000 mappings", "cold_stack")
	worst("64 callers, under 500 entries in `symbols`", "many_symbols")
	worst("`futex_waitv` on 128 futexes, with that stack", "futexes")
	worst("callers, while the mmap lock is held", "locked")
	worst("the globs, the directories and that stack, in one probe", "everything")
	worst("16 instances: the 1,024 buffers", "crowd_buffers")
	worst("16 instances: the 128 futexes", "crowd_futexes")
	worst("16 instances: the 64 callers", "crowd_symbols")
	worst("16 instances: the globs, the directories and that stack", "crowd_everything")

	if (("none", "cpus1", "all") in cost)
		printf "\nWith two busy CPUs a recorded futex call takes %.2f times as long as with one; " \
		       "an untraced one, %.2f times.\n",
		       cost["sysbeauty", "cpus2", "all"] / cost["sysbeauty", "cpus1", "all"],
		       cost["none", "cpus2", "all"] / cost["none", "cpus1", "all"]
	exit missed
}
