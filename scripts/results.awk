# SPDX-License-Identifier: GPL-2.0
#
# The table at the end of a run, from files of KTAP that are named WHERE/SUITE.

FNR == 1 {
	where = FILENAME
	sub(/\/.*/, "", where)
	if (!suites[where]++)
		order[++count] = where
}

/^# seconds: / {
	seconds[where] += $3
}

/^# not ok [0-9]/ {
	failed[where]++
	failures = failures "failed: " FILENAME ": " $0 "\n"
}

/^# ok [0-9]/ && !/# SKIP/ {
	passed[where]++
}

/^# (ok [0-9]|1\.\.0).*# SKIP/ {
	skipped[where]++
	sub(/^# (ok [0-9]+|1\.\.0) /, "")
	print "skipped: " FILENAME ": " $0
}

END {
	printf "%s\n%-9s %6s %7s %7s %7s %7s\n", failures, "", "suites", "passed", "failed",
	       "skipped", "seconds"
	for (i = 1; i <= count; i++) {
		where = order[i]
		printf "%-9s %6d %7d %7d %7d %7d\n", where, suites[where], passed[where],
		       failed[where], skipped[where], seconds[where]
		all_passed += passed[where]
		all_failed += failed[where]
		all_skipped += skipped[where]
	}
	printf "%d passed, %d failed%s\n", all_passed, all_failed,
	       all_skipped ? ", " all_skipped " skipped" : ""
	exit all_failed || !all_passed
}
