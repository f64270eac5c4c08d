#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make test [KERNELS='6.1 6.12 debug'] [TESTS='futex pid']: the selftests, in guests.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

# These leave a machine unfit for the others, so each gets a boot of its own.
ALONE=" lockdown install stress upstream "
# These are slow, and one kernel is enough for what they try. TESTS can name them for any.
declare -A ONLY_ON=([install]=6.12 [upstream]=none)
# The settings of the tests that have any.
SETTINGS=$(env | grep -E '^(SEED|STRESS_[A-Z]+|DKMS_IN_GUEST|TIMEOUT|VERBOSE)=[0-9]+$' | xargs || true)

passed=0 failed=0 skipped=0

# run_tests NAME KERNEL_DIR TEST...
run_tests()
{
	local name=$1 kernel=$2 log=$results/log status=0 ok skip bad

	shift 2
	say "testing on $name: $*"
	run_guest "$kernel" "$WORK/$name/sysbeauty.ko" "${TIMEOUT:-1200}" \
		"PATH=$TOP/scripts:\$PATH INSTALL=$WORK/install UPSTREAM=$CACHE/upstream $SETTINGS \
		 $TOP/selftests/run.sh $built $*" | tee "$log" || status=$?

	# The cases are one level down in the KTAP; a program's own verdict counts if it is bad.
	ok=$(grep -acE '^# ok [0-9]' "$log" || true)
	skip=$(grep -acE '^# ok [0-9].*# SKIP' "$log" || true)
	bad=$(grep -acE '^# not ok [0-9]' "$log" || true)
	if ((!bad && (status || !ok))); then
		bad=1
	fi
	((passed += ok - skip, skipped += skip, failed += bad)) || true
	grep -aE '^(# )?not ok' "$log" | sed "s/^/$name: /" >>"$results/failures" || true
}

read -ra kernels <<<"${KERNELS:-6.1 6.12 debug}"
read -ra tests <<<"${TESTS:-$("$TOP/selftests/run.sh" --list | xargs)}"
mapfile -t packages < <(grep -v '^#' "$TOP/selftests/packages")
need_packages "${packages[@]}"
results=$(mktemp -d)
trap 'rm -r "$results"' EXIT
: >"$results/failures"

for name in "${kernels[@]}"; do
	kernel=$(kernel_dir "$name")
	say "building for $name"
	build_module "$name" "$kernel"
	built=$(build_selftests "$kernel")
	together=() alone=()
	for test in "${tests[@]}"; do
		if [[ ${ONLY_ON[$test]:-$name} != *"$name"* && -z ${TESTS:-} ]]; then
			continue
		elif [[ $test == *32 ]] && is_arm64 "$kernel"; then
			continue
		elif [[ $ALONE == *" $test "* ]]; then
			alone+=("$test")
		else
			together+=("$test")
		fi
	done
	((!${#together[@]})) || run_tests "$name" "$kernel" "${together[@]}"
	for test in "${alone[@]}"; do
		[[ $test != install ]] || build_packages "$kernel"
		[[ $test != upstream ]] || cached "$CACHE/upstream" build_upstream_tests
		run_tests "$name" "$kernel" "$test"
	done
done

if [[ -z ${TESTS:-}${KERNELS:-} ]]; then
	if FUZZ_RUNS=100000 "$TOP/scripts/fuzz.sh"; then
		((++passed))
	else
		((++failed))
		echo "not ok: the ELF parsers in user space" >>"$results/failures"
	fi
fi

cat "$results/failures"
if ((skipped)); then
	echo "$passed passed, $failed failed, $skipped skipped"
else
	echo "$passed passed, $failed failed"
fi
((passed && !failed))
