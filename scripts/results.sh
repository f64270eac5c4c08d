# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The results of a run. RESULTS has a folder for each kernel and one for the host, and in those a
# file of KTAP for each suite or step. Its last two lines are the time and the verdict.

# open_results [NAME]: with a NAME, what has passed for the same sources and settings is kept.
open_results()
{
	local state

	[[ -z ${RESULTS:-} ]] || return 0
	if (($#)); then
		state=$( (cd "$TOP" && git ls-files -zco --exclude-standard | xargs -0 cksum 2>&1
			  test_settings) | cksum | cut -d' ' -f1) || true
		RESULTS=$WORK/results/$1/$state
		[[ -z ${AFRESH:-} && -d $RESULTS ]] || rm -rf "$WORK/results/$1"
		mkdir -p "$RESULTS"
		grep -rLE '^ok ' "$RESULTS" | xargs -r rm || true
	else
		RESULTS=$(mktemp -d)
		# shellcheck disable=SC2064 # a child that opens its own must not change it
		trap "rm -r ${RESULTS@Q}" EXIT
	fi
	export RESULTS RESULTS_OWNER=$$
}

# What some tests can be told, as assignments.
test_settings()
{
	env | grep -E '^(SEED|STRESS_\w+|DKMS_IN_GUEST|TEST_PACKAGE|PATIENCE|TIMEOUT|VERBOSE|CASES)=\w+$' |
		sort | xargs || true
}

# has_passed WHERE NAME
has_passed()
{
	grep -qs '^ok ' "$RESULTS/$1/$2"
}

# keep_result WHERE NAME FILE: it is shown in full if it has failed, or with VERBOSE=1.
keep_result()
{
	local verdict=ok

	mkdir -p "$RESULTS/$1"
	mv "$3" "$RESULTS/$1/$2"
	has_passed "$1" "$2" || verdict=FAILED
	{
		flock 9
		[[ $verdict == ok && -z ${VERBOSE:-} ]] || cat "$RESULTS/$1/$2"
		printf '%-6s %-9s %-40s %5s s\n' $verdict "$1" "$2" \
			"$(sed -n 's/^# seconds: //p' "$RESULTS/$1/$2")"
	} 9>"$WORK/output.lock"
}

# attempt WHERE NAME COMMAND...: a failure counts as a failed test, and the run goes on. COMMAND may
# print lines of KTAP. Never use it in a condition, where errors within COMMAND would be ignored.
attempt()
{
	local log began=$SECONDS status

	log=$(mktemp)
	set +e
	(
		set -e
		"${@:3}"
	) >"$log" 2>&1
	status=$?
	set -e
	if ((status)) && ! grep -aq '^# not ok' "$log"; then
		echo "# not ok 1 $2" >>"$log"
	elif ! grep -aqE '^# (not )?ok' "$log"; then
		echo "# ok 1 $2" >>"$log"
	fi
	echo "# seconds: $((SECONDS - began))" >>"$log"
	if ((status)); then echo "not ok 1 $2"; else echo "ok 1 $2"; fi >>"$log"
	keep_result "$1" "$2" "$log"
}

# step WHERE NAME COMMAND...: an attempt, unless it has passed before.
step()
{
	has_passed "$1" "$2" || attempt "$@"
}

# Prints the table, in the run that opened the results, and fails unless all is well.
close_results()
{
	((RESULTS_OWNER == $$)) || return 0
	(cd "$RESULTS" && find . -type f -printf '%P\0' | sort -zV |
		xargs -0r awk -f "$TOP/scripts/results.awk") || return
	[[ -n $(ls -A "$RESULTS") ]] || die "nothing was run"
}
