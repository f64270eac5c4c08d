#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make coverage: the lines of module/ that the selftests run, by the debug kernel's gcov.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/lib.sh"

WANTED=90

rm -rf "$WORK"/counts.* "$WORK/coverage.txt"
KERNELS=coverage TIMEOUT=${TIMEOUT:-7200} "$TOP/scripts/test.sh"
cd "$WORK/coverage" || exit
for counts in "$WORK"/counts.*; do
	cp -r "$counts/module" .
	find module -name "*.gcda" -exec gcov --stdout {} + >>"$WORK/coverage.txt"
done

# A line has run if it did so in any guest, as part of any object.
awk -F: -v wanted=$WANTED -v list="$WORK/uncovered" '
	$3 == "Source" { file = $4; ours = sub(/.*\/coverage\/module\//, "module/", file) }
	ours && $1 ~ /[0-9#]/ && $2 + 0 { ran[file ":" $2 + 0] += $1 + 0 }
	END {
		for (line in ran) {
			total++
			if (ran[line])
				covered++
			else
				print line | "sort -V >" list
		}
		printf "%d of %d lines, %.1f%%; the others are listed in %s\n", covered, total,
		       100 * covered / total, list
		exit 100 * covered < wanted * total
	}' "$WORK/coverage.txt"
