#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make test [KERNELS='6.1 6.12 debug'] [TESTS='futex pid']: the selftests, in guests.
# make check runs it with --quick, which leaves out the slow tests.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

# These leave a machine unfit for the others, so each gets a boot of its own.
ALONE=" lockdown install upstream software "
OLDEST=5.10
REBOOTS_MAX=5
# Patterns for the other kernels that a slow test runs on, unless TESTS names it.
declare -A ONLY_ON=(
	[install]=6.12 [upstream]=none [command]='6.12|arm64' [howto]='6.12|newest'
	[names]=6.12 [stuck]='6.12|newest|arm64' [contention]=6.12 [recording]=6.12 [software]=none
	[iproute]='6.12|newest' [fio]='6.12|newest' [uring32]='6.*|newest|coverage'
	[ioctl_struct32]='6.12|newest|coverage' [ioctl_secret32]='6.12|newest|coverage'
	[strace]='6.12|newest' [lockdown]='6.*|newest|arm64' [load]='6.*|newest|arm64|coverage'
	[symbols]='6.*|newest|arm64|coverage|debug-rt' [runtimes]='6.*|newest|arm64|coverage'
	[ioctl32]='6.*|newest|coverage' [wild32]='6.*|newest|coverage' [json]='6.*|newest|arm64|coverage'
	[stress]='6.1|.*-rt|newest|arm64|debug|coverage'
)
COUNTING_QEMU='-accel tcg,thread=single -icount shift=0 -smp 1'
# What some tests can be told.
SETTINGS='SEED|STRESS_\w+|DKMS_IN_GUEST|TEST_PACKAGE|TIMEOUT|VERBOSE'
SETTINGS=$(env | grep -E "^($SETTINGS)=[0-9]+$" | xargs || true)
# Clang's counters would add it to the environment of a traced command, and a test compares that.
SETTINGS+=${COUNT_COMMAND:+ __LLVM_PROFILE_RT_INIT_ONCE=__LLVM_PROFILE_RT_INIT_ONCE}

# step NAME COMMAND...: if it fails, that counts as a failed test, and the run goes on.
# Not for use in a condition, where the shell would carry on after an error within COMMAND.
step()
{
	set +e
	(
		set -e
		"${@:2}"
	)
	step_status=$?
	set -e
	((!step_status)) || echo "# not ok 0 $1" | tee -a "$results/steps.log"
}

# run_tests NAME KERNEL_DIR SELFTESTS_DIR TEST...
run_tests()
{
	local name=$1 kernel=$2 built=$3 log=$results/$1.$4.log status=0 finished

	shift 3
	say "testing on $name: $*"
	run_guest "$kernel" "$WORK/$name/sysbeauty.ko" "${TIMEOUT:-3600}" \
		"PATH=$(command_for "$kernel"):\$PATH INSTALL=$WORK/install UPSTREAM=$CACHE/upstream \
		 SERVERS=$CACHE/servers/root $SETTINGS \
		 $TOP/selftests/run.sh $built $*" | tee "$log" || status=$?
	if ((status == STATUS_EMULATOR && ${reboots:-0} < REBOOTS_MAX)); then
		# A new guest starts at the test that was cut short, whose passes must not count twice.
		finished=$(grep -acE '^(not )?ok ' "$log" || true)
		tac "$log" | sed -E '/^(not )?ok /,$! { /^# ok /d }' | tac >"$log.${reboots:-0}.log"
		rm "$log"
		((finished < $#)) || finished=$(($# - 1))
		reboots=$((${reboots:-0} + 1)) run_tests "$name" "$kernel" "$built" "${@:finished + 1}"
	elif ((status)) || ! grep -aq '^# ok' "$log"; then
		# The cases are one level down in the KTAP, and a fault outside them counts as one.
		grep -aq '^# not ok' "$log" || echo "# not ok 0 the guest that began with $1" >>"$log"
	fi
}

# test_alone NAME KERNEL_DIR SELFTESTS_DIR TEST
test_alone()
{
	[[ $4 != install ]] || build_packages "$2"
	[[ $4 != software ]] || cached "$CACHE/servers" unpack_servers
	if [[ $4 == upstream ]]; then
		cached "$CACHE/upstream" build_upstream_tests
		# They give a thread 10 ms to fall asleep, so time must go by instructions.
		GUEST_QEMU=$COUNTING_QEMU GUEST_APPEND=tsc=reliable run_tests "$@"
	else
		run_tests "$@"
	fi
}

test_on()
{
	local name=$1 kernel built test together=() alone=()

	kernel=$(kernel_dir "$name")
	say "building for $name"
	build_module "$name" "$kernel"
	command_for "$kernel" >/dev/null
	built=$(build_selftests "$kernel")
	for test in "${tests[@]}"; do
		if [[ -z ${TESTS:-} && $name != "$OLDEST" && ! $name =~ ^(${ONLY_ON[$test]:-.*})$ ]]; then
			continue
		elif [[ -z ${TESTS:-} && ${ONLY_ON[$test]:-} == none ]]; then
			continue
		elif [[ $mode == --quick && -z ${TESTS:-} && -n ${ONLY_ON[$test]:-} ]]; then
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
		step "preparing $test on $name" test_alone "$name" "$kernel" "$built" "$test"
	done
}

# lane true|false: the slow kernels or the others, one after another.
lane()
{
	local name is_slow

	for name in "${ready[@]}"; do
		[[ $name =~ ^(debug|arm64) ]] && is_slow=true || is_slow=false
		if [[ $is_slow == "$1" ]]; then
			step "building for $name" test_on "$name"
		fi
	done
}

# on_host NAME COMMAND...: a test that needs no guest.
on_host()
{
	step "$@"
	((step_status)) || echo "# ok 1 $1" | tee -a "$results/host.log"
}

command_on_host()
{
	FUZZ_RUNS=50000 "$TOP/scripts/command.sh" | tee "$results/command.log"
}

failed_steps_are_reported()
{
	local report

	report=$(KERNELS='none neither' "$0" 2>&1) && die "a run with no kernel passed"
	[[ $report == *$'\n0 passed, 2 failed' ]] || die "no totals in: $report"
}

count()
{
	cat "$results"/*.log | grep -acE "$1" || true
}

mode=${1:-}
read -ra kernels <<<"${KERNELS:-6.1 6.12 debug}"
read -ra tests <<<"${TESTS:-$("$TOP/selftests/run.sh" --list | xargs)}"
mapfile -t packages < <(grep -v '^#' "$TOP/selftests/packages")
need_packages "${packages[@]}"
results=$(mktemp -d)
trap 'rm -r "$results"' EXIT

# Building a kernel takes every core, and would starve a guest beside it.
ready=()
for name in "${kernels[@]}"; do
	step "preparing the kernel $name" kernel_dir "$name" >/dev/null
	((step_status)) || ready+=("$name")
done

# A guest keeps one core busy, so the slow kernels run beside the others, and print last.
if ((${#ready[@]} == 1)); then
	step "building for ${ready[0]}" test_on "${ready[0]}"
else
	lane true >"$results/slow" &
	lane false
	wait $!
	cat "$results/slow"
fi

if [[ -z ${TESTS:-}${KERNELS:-} ]]; then
	on_host "the module's parsers in user space" env FUZZ_RUNS=100000 "$TOP/scripts/fuzz.sh"
	on_host "the command in user space" command_on_host
	on_host "a failed step still ends in a report" failed_steps_are_reported
fi

(cd "$results" && grep -aHE '^# not ok' -- *.log) || true
skipped=$(count '^# ok [0-9].*# SKIP')
passed=$(($(count '^# ok [0-9]') - skipped))
failed=$(count '^# not ok [0-9]')
((!skipped)) || echo "$skipped skipped"
echo "$passed passed, $failed failed"
((passed && !failed))
