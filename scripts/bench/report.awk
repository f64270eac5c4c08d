# SPDX-License-Identifier: GPL-2.0
#
# Turns "TRACER KIND OWN ALL [MACHINE]" lines into the table of docs/performance.md that "part"
# names. Exits with 1 if a ratio misses its bound, but with "wall" there are none.

(NF == 4 || NF == 5) && $4 ~ /^-?[0-9.]+$/ {
	cost[$1, $2, "own"] = $3
	cost[$1, $2, "all"] = $4
	# The machine includes the cgroup, so a smaller figure is housekeeping in the shorter rounds.
	cost[$1, $2, "machine"] = $5 > $4 ? $5 : $4
	next
}

NF {
	print >"/dev/stderr"
}

function added(tracer, kind, figure)
{
	return cost[tracer, kind, figure] - cost["none", kind, figure]
}

# The bound guards against regressions. Where no goal is given, the bound is also the goal.
function judged(ratio, bound, goal,    fails)
{
	if (wall)
		return " | |"
	fails = ratio > bound || ratio <= 0
	missed += fails
	goal = goal ? goal : bound
	return sprintf(" %.2f%s | %.2f%s |", bound, fails ? " MISSED" : "", goal,
		       (ratio > goal ? ", not reached" : ""))
}

function verdict(ratio, bound, goal)
{
	return sprintf("%.2f |", ratio) judged(ratio, bound, goal)
}

# To the cheapest of the peers that "against" names, or 0 if none of them was run.
function ratio_of(kind, figure, against,    i, best)
{
	for (i = 1; i <= count; i++)
		if (index(against, tracers[i]) && (tracers[i], kind, figure) in cost &&
		    (best == "" || added(tracers[i], kind, figure) < best))
			best = added(tracers[i], kind, figure)
	return best ? added("sysbeauty", kind, figure) / best : 0
}

function heading()
{
	print "| " unit " added | Untraced | sysbeauty | ftrace | perf trace | bpftrace | strace | Ratio | At most | Goal |"
	print "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
}

# A row that goes through to text is counted in two ways, and the worse ratio stands.
function row(title, kind, figure, against, bound, goal,    i, ratio, text)
{
	text = "| " title " | " sprintf("%d", cost["none", kind, figure]) " |"
	for (i = 1; i <= count; i++)
		if ((tracers[i], kind, figure) in cost)
			text = text sprintf(" %d |", added(tracers[i], kind, figure) + 0.5)
		else
			text = text " |"
	ratio = ratio_of(kind, figure, against)
	if (figure == "all" && ratio_of(kind, "machine", against) > ratio)
		ratio = ratio_of(kind, "machine", against)
	print text, ratio ? verdict(ratio, bound, goal) : "| | |"
}

function context_switch(title, tracer, bound,    more, fails)
{
	more = added(tracer, "switch", "own")
	fails = !wall && (more > bound || more <= 0)
	missed += fails
	printf "| %s | %d | %d | %d%s |\n", title, cost["none", "switch", "own"], more + 0.5, bound,
	       fails ? " MISSED" : ""
}

function sampling(bound,    percent, fails)
{
	percent = 100 * added("sysbeauty", "spin", "own") / cost["none", "spin", "own"]
	fails = !wall && (percent > bound || percent <= 0)
	missed += fails
	printf "\nbreakdown takes %.2f%% of a busy CPU; at most %.1f%%%s\n", percent, bound,
	       fails ? " MISSED" : ""
}

function scale(title, from, to, figure, bound)
{
	printf "| %s | %d | %d | %s\n", title, cost["sysbeauty", from, figure],
	       cost["sysbeauty", to, figure],
	       verdict(cost["sysbeauty", to, figure] / cost["sysbeauty", from, figure], bound)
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

function calls_table(    i, kinds, idle)
{
	heading()
	row("a call that is not selected", "getuid", "own", peers, 0.68)
	# strace never touches a process that it did not start or attach to.
	row("a selected call of another process", "bystander", "own", "ftrace perf bpftrace", 0.85)
	row("futex, in the traced task", "futex", "own", "ftrace", 0.48, 0.35)
	row("futex, only counted", "counted", "all", peers, 0.7)
	row("futex, through to text", "futex", "all", peers, 0.14, 0.1)
	row("kill, through to text", "kill", "all", peers, 0.2, 0.15)
	row("ioctl, through to text", "ioctl", "all", peers, 0.3, 0.18)
	row("futex with 8 callers, through to text", "deep", "all", peers, 0.13, 0.1)
	row("a turn at a contended mutex, through to text", "mutex", "all", peers, 0.35)
	row("`poll` of 32 files, with their names", "poll", "all", peers, 0.15)
	row("a file of git grep, every call through to text", "program", "all", peers, 0.4, 0.22)

	if (("disabled", "futex", "own") in cost) {
		# Timer ticks move one figure by up to an instruction, so this is the mean of four.
		for (i = split("getuid futex kill ioctl", kinds); i; i--)
			idle += added("disabled", kinds[i], "own") / 4
		printf "\nLoaded with enabled=N, it adds %.1f to a call.\n", idle
		if (idle >= 1 && !wall)
			missed = 1
	}
}

function scale_table()
{
	print "\n| " unit ", untraced work included | From | To | Ratio | At most | Goal |"
	print "|---|--:|--:|--:|--:|--:|"
	scale("a futex call, from 10 to 10,000 traced threads", "threads10", "threads10000", "own", 1.1)
	scale("a futex call, from 1 to 500 entries in pids", "pids1", "pids500", "own", 1.1)
	scale("a call that is not selected, from 1 to 8 instances", "getuid_in1", "getuid_in8", "own", 1.01)
	scale("a selected call of another process, from 1 to 8 instances", "futex_in1", "futex_in8",
	      "own", 1.01)
	scale("a line of trace, from the default ring to ten times that", "read2048", "read20480",
	      "all", 1.1)
	scale("a line of blocked, from 1,000 to 10,000 threads", "blocked1000", "blocked10000",
	      "all", 1.1)
}

function servers_table()
{
	heading()
	row("a `GET` from redis, every call through to text", "redis-server", "all", peers, 0.4)
	row("a file from nginx, every call through to text", "nginx", "all", peers, 0.4)
	row("a read of fio on io_uring, through to text", "fio", "all", peers, 0.5)
	row("a turn at a contended mutex, for `contention`", "contention", "all", peers, 0.33, 0.33)
	row("a `GET` from redis, for `breakdown`", "breakdown", "all", peers, 1)
	row("a file from nginx, for `explain`", "explain", "all", peers, 1)
}

function worst_table()
{
	print "| Instructions | The longer probe | Both |"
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
	worst("16 instances: endless frames of an interpreter, each with new code", "crowd_interpreter")
}

END {
	count = split("sysbeauty ftrace perf bpftrace strace", tracers)
	peers = "ftrace perf bpftrace strace"
	unit = wall ? "Nanoseconds" : "Instructions"

	if (part == "calls") {
		calls_table()
		scale_table()
	} else if (part == "servers") {
		servers_table()
	} else if (part == "worst") {
		worst_table()
	} else if (part == "switch") {
		print "| " unit " added | Untraced | sysbeauty | At most |"
		print "|---|--:|--:|--:|"
		context_switch("a wake-up and a context switch between untraced threads", "sysbeauty", 60)
		context_switch("the same, while another process has `sleeps=Y`", "unwatched", 60)
		context_switch("the same between threads with `sleeps=Y`, without callers", "watched", 500)
		sampling(0.5)
	} else {
		printf "With two busy CPUs a recorded futex call takes %.2f times as long as with one; " \
		       "an untraced one, %.2f times.\n",
		       cost["sysbeauty", "cpus2", "all"] / cost["sysbeauty", "cpus1", "all"],
		       cost["none", "cpus2", "all"] / cost["none", "cpus1", "all"]
	}
	exit !!missed
}
