#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make coverage [ONLY=module|command]: the lines that the selftests run.
# shellcheck source-path=SCRIPTDIR disable=SC2317 # each part is called by its name
. "$(dirname "$0")/guest/guest.sh"

WANTED=90
OF_OTHER_SOFTWARE='requests|soak|software|systemd|versions'
export TIMEOUT=${TIMEOUT:-7200}

# tally PART: from "FILE:LINE COUNT" on standard input. A line has run if it did so anywhere.
tally()
{
	awk -v wanted=$WANTED -v "part=$1" -v "list=$WORK/uncovered.$1" '
		{ ran[$1] += $2 }
		END {
			for (line in ran) {
				total++
				if (ran[line])
					covered++
				else
					print line | "sort -V >" list
			}
			printf "%s: %d of %d lines, %.1f%%; the others are listed in %s\n", part,
			       covered, total, 100 * covered / total, list
			exit 100 * covered < wanted * total
		}'
}

# By the debug kernel's gcov.
cover_module()
{
	local counts

	KERNELS=coverage "$TOP/scripts/test.sh"
	cd "$WORK/coverage" || exit
	for counts in "$WORK"/counts.*; do
		cp -r "$counts/module" .
		find module -name "*.gcda" -exec gcov --stdout {} +
	done | awk -F: '
		$3 == "Source" { file = $4; ours = sub(/.*\/coverage\/module\//, "module/", file) }
		ours && $1 ~ /[0-9#]/ && $2 + 0 { print file ":" $2 + 0, $1 + 0 }' | tally module
}

# By clang's counters, on the host and in guests.
cover_command()
{
	local command suites

	export COUNT_COMMAND=1
	command=$(build_counting_command)
	LLVM_PROFILE_FILE=$WORK/counts.host/%m%c.profraw "$TOP/scripts/command.sh"
	suites=$(cd "$TOP/selftests/command" && basename -s _test.sh -- *_test.sh |
		grep -vxE "$OF_OTHER_SOFTWARE" | xargs)
	KERNELS=6.12 TESTS="$suites strace" "$TOP/scripts/test.sh"
	llvm-profdata merge -o "$command/profile" "$WORK"/counts.*/*.profraw
	llvm-cov export -format=lcov -instr-profile "$command/profile" "$command/sysbeauty" |
		awk -F '[:,]' -v "top=$TOP/" '
			$1 == "SF" { file = substr($2, length(top) + 1) }
			$1 == "DA" { print file ":" $2, $3 }' | tally command
}

for part in ${ONLY:-module command}; do
	[[ $(type -t "cover_$part") == function ]] || die "ONLY takes: module command"
	rm -rf "$WORK"/counts.*
	"cover_$part"
done
