# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the caller exits with it

missed=0

# row TITLE FROM TO BOUND [GOAL]: a row of a table, with the ratio of the two figures.
row()
{
	awk -v title="$1" -v from="$2" -v to="$3" -v bound="$4" -v goal="${5:-$4}" 'BEGIN {
		missed = !from || !to || to > from * bound
		printf "| %s | %d | %d | %.2f | %.2f%s | %.2f%s |\n", title, from, to,
		       from ? to / from : 0, bound, missed ? " MISSED" : "", goal,
		       (to > from * goal ? ", not reached" : "")
		exit missed
	}' || missed=1
}

# figure TITLE VALUE BOUND: a row of a table whose bounds are not ratios.
figure()
{
	local verdict=

	((${2:-0} && ${2:-0} <= $3)) || verdict=' MISSED' missed=1
	echo "| $1 | $2 | $3$verdict |"
}
