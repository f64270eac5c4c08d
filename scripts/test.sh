#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make test [KERNELS='6.1 6.12 debug'] [TESTS='futex pid']: the selftests, in guests.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

# These leave a machine unfit for the others, so each gets a boot of its own.
ALONE=" lockdown install upstream "
# Patterns for the kernels that a slow test runs on, unless TESTS names it.
declare -A ONLY_ON=(
	[install]=6.12 [upstream]=none [command]=6.12 [howto]='6.12|newest'
	[strace]='6.12|newest' [lockdown]='6.*|newest|arm64' [load]='6.*|newest|arm64|coverage'
	[symbols]='6.*|newest|arm64|coverage|debug-rt'
)
COUNTING_QEMU='-accel tcg,thread=single -icount shift=0 -smp 1'
# What some tests can be told.
SETTINGS='SEED|STRESS_\w+|DKMS_IN_GUEST|TEST_PACKAGE|TIMEOUT|VERBOSE'
SETTINGS=$(env | grep -E "^($SETTINGS)=[0-9]+$" | xargs || true)

# run_tests NAME KERNEL_DIR SELFTESTS_DIR TEST...
run_tests()
{
	local name=$1 kernel=$2 log=$results/$1.$4.log

	shift 2
	say "testing on $name: ${*:2}"
	if ! run_guest "$kernel" "$WORK/$name/sysbeauty.ko" "${TIMEOUT:-2400}" \
		"PATH=$TOP/scripts:\$PATH INSTALL=$WORK/install UPSTREAM=$CACHE/upstream $SETTINGS \
		 $TOP/selftests/run.sh $*" | tee "$log" || ! grep -aq '^# ok' "$log"; then
		# The cases are one level down in the KTAP, and a fault outside them counts as one.
		grep -aq '^# not ok' "$log" || echo "# not ok 0 the guest that began with $2" >>"$log"
	fi
}

test_on()
{
	local name=$1 kernel built test together=() alone=()

	kernel=$(kernel_dir "$name")
	say "building for $name"
	build_module "$name" "$kernel"
	built=$(build_selftests "$kernel")
	for test in "${tests[@]}"; do
		if [[ -z ${TESTS:-} && ! $name =~ ^(${ONLY_ON[$test]:-.*})$ ]]; then
			continue
		elif [[ $test == *32 ]] && is_arm64 "$kernel"; then
			continue
		elif [[ $ALONE == *" $test "* ]]; then
			alone+=("$test")
		else
			together+=("$test")
		fi
	done
	((!${#together[@]})) || run_tests "$name" "$kernel" "$built" "${together[@]}"
	for test in "${alone[@]}"; do
		[[ $test != install ]] || build_packages "$kernel"
		if [[ $test == upstream ]]; then
			cached "$CACHE/upstream" build_upstream_tests
			# They give a thread 10 ms to fall asleep, so time must go by instructions.
			GUEST_QEMU=$COUNTING_QEMU GUEST_APPEND=tsc=reliable \
				run_tests "$name" "$kernel" "$built" "$test"
		else
			run_tests "$name" "$kernel" "$built" "$test"
		fi
	done
}

# lane true|false: the slow kernels or the others, one after another.
lane()
{
	local name is_slow

	for name in "${kernels[@]}"; do
		[[ $name =~ ^(debug|arm64) ]] && is_slow=true || is_slow=false
		[[ $is_slow != "$1" ]] || test_on "$name"
	done
}

count()
{
	cat "$results"/*.log | grep -acE "$1" || true
}

read -ra kernels <<<"${KERNELS:-6.1 6.12 debug}"
read -ra tests <<<"${TESTS:-$("$TOP/selftests/run.sh" --list | xargs)}"
mapfile -t packages < <(grep -v '^#' "$TOP/selftests/packages")
need_packages "${packages[@]}"
results=$(mktemp -d)
trap 'rm -r "$results"' EXIT

# Building a kernel takes every core, and would starve a guest beside it.
for name in "${kernels[@]}"; do
	kernel_dir "$name" >/dev/null
done

# A guest keeps one core busy, so the slow kernels run beside the others, and print last.
if ((${#kernels[@]} == 1)); then
	test_on "${kernels[0]}"
else
	lane true >"$results/slow" &
	lane false
	wait $!
	cat "$results/slow"
fi

if [[ -z ${TESTS:-}${KERNELS:-} ]]; then
	FUZZ_RUNS=100000 "$TOP/scripts/fuzz.sh" && verdict=ok || verdict="not ok"
	echo "# $verdict 1 the ELF parsers in user space" | tee "$results/host.fuzz.log"
fi

(cd "$results" && grep -aHE '^# not ok' -- *.log) || true
skipped=$(count '^# ok [0-9].*# SKIP')
passed=$(($(count '^# ok [0-9]') - skipped))
failed=$(count '^# not ok [0-9]')
((!skipped)) || echo "$skipped skipped"
echo "$passed passed, $failed failed"
((passed && !failed))
