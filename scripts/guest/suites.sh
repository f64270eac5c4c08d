# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Which suites a kernel gets, how they are shared out among guests, and running one guest's share.

REBOOTS_MAX=5
# A boot and its cold caches cost some 20 seconds, and a stopped run loses its unfinished guests.
SHARE_SECONDS=${SHARE_SECONDS:-200}
# They give a thread 10 ms to fall asleep, so time must go by instructions.
COUNTING_QEMU='-accel tcg,thread=single -icount shift=0 -smp 1'

declare -A SECONDS_OF HOW KERNELS_OF
while read -r suite seconds how patterns; do
	SECONDS_OF[$suite]=$seconds HOW[$suite]=$how KERNELS_OF[$suite]=$patterns
done < <(grep '^[a-z]' "$TOP/selftests/suites")

# runs_on KERNEL SUITE
runs_on()
{
	local pattern patterns

	[[ $1 != arm64 || $2 != *32 ]] || return 1
	[[ -z ${TESTS:-} ]] || return 0
	[[ $1 != debug || $2 != *32 || -n ${THOROUGH:-} ]] || return 1
	[[ -z ${QUICK:-} || ${HOW[$2]:-quick} == quick ]] || return 1
	read -ra patterns <<<"${KERNELS_OF[$2]:-*}"
	for pattern in "${patterns[@]}"; do
		# shellcheck disable=SC2053 # it is a glob
		[[ $1 != ${pattern%"${THOROUGH:++}"} ]] || return 0
	done
	return 1
}

# shares_for KERNEL: prints "SECONDS SUITE..." for each guest, without those that have passed.
shares_for()
{
	local suite

	for suite in ${TESTS:-$("$TOP/selftests/run.sh" --list)}; do
		if runs_on "$1" "$suite" && ! has_passed "$1" "$suite"; then
			echo "${SECONDS_OF[$suite]:-2} $suite ${HOW[$suite]:-quick}"
		fi
	done | sort -rn | awk -v "jobs=$JOBS" -v "most=$SHARE_SECONDS" '
		$3 == "alone" { print $1, $2; next }
		{
			kind = $3 == "serial"
			seconds[kind, ++count[kind]] = $1
			name[kind, count[kind]] = $2
			total[kind] += $1
		}
		END {
			for (kind in count) {
				delete load
				delete share
				guests = total[kind] < 30 ? 1 : jobs * (1 + int(total[kind] / most / jobs))
				for (i = 1; i <= count[kind]; i++) {
					least = 1
					for (guest = 2; guest <= guests; guest++)
						least = load[guest] < load[least] ? guest : least
					load[least] += seconds[kind, i]
					share[least] = share[least] " " name[kind, i]
				}
				for (guest in share)
					print load[guest] share[guest]
			}
		}'
}

# prepare_suite SUITE KERNEL_DIR: builds or fetches what only that suite needs.
prepare_suite()
{
	case $1 in
	install) build_packages "$2" ;;
	software | requests)
		cached "$CACHE/servers" unpack_servers
		cached "$CACHE/services" unpack_applications
		;;
	systemd) need_packages systemd ;;
	upstream) cached "$CACHE/upstream" build_upstream_tests ;;
	versions) build_for_other_releases && link_runtimes ;;
	esac
}

# boot_for KERNEL KERNEL_DIR SUITE...
# shellcheck disable=SC2034 # run_guest() reads the GUEST_ variables
boot_for()
{
	local name=$1 kernel=$2 variables

	shift 2
	variables="PATH=$(command_for "$kernel"):\$PATH INSTALL=$WORK/install UPSTREAM=$CACHE/upstream"
	variables+=" SERVERS=$CACHE/servers/root APPLICATIONS=$CACHE/services/root"
	variables+=" VERSIONS=$WORK/versions $(test_settings)"
	# Clang's counters would add it to a traced command's environment, and a test compares that.
	variables+=${COUNT_COMMAND:+ __LLVM_PROFILE_RT_INIT_ONCE=__LLVM_PROFILE_RT_INIT_ONCE}
	# At a new address QEMU translates a library anew, which doubles the time to start a program.
	# The tests of addresses turn randomisation on again, and the other kernels keep it.
	[[ $name != @(6.12|debug|coverage) ]] || local GUEST_APPEND=norandmaps
	# Without KASAN the kernel merges its caches, and a merged one cannot be told to fail.
	[[ $name != debug-rt ]] || local GUEST_APPEND=slab_nomerge
	# Two emulated CPUs cost a third more than one, and the other kernels keep both.
	[[ $name != 6.12 || ${HOW[$1]:-} != serial && $1 != install ]] || local GUEST_CPUS=1
	[[ $1 != upstream ]] || local GUEST_QEMU=$COUNTING_QEMU GUEST_APPEND=tsc=reliable
	run_guest "$kernel" "$WORK/$name/sysbeauty.ko" "${TIMEOUT:-3600}" \
		"$variables $TOP/selftests/run.sh $(build_selftests "$kernel") $*"
}

# run_share KERNEL SUITE...: a fault of the guest, such as a leak, fails all of its suites.
run_share()
{
	local name=$1 kernel dir status suite

	shift
	kernel=$(kernel_dir "$name")
	dir=$(mktemp -d)
	for _ in $(seq $REBOOTS_MAX); do
		status=0
		boot_for "$name" "$kernel" "$@" >"$dir/.log" 2>"$dir/.errors" || status=$?
		((status == STATUS_EMULATOR)) || break
		cat "$dir/.errors"
	done
	awk -v "dir=$dir" '/^# Subtest: / { file = dir "/" $3 } file { print >file }
			   /^(not )?ok / { file = "" }' "$dir/.log"
	for suite; do
		if ((status > 1)) || ! grep -aqsE '^(not )?ok ' "$dir/$suite"; then
			touch "$dir/$suite"
			sed -i '/^ok /d' "$dir/$suite"
			cat "$dir/.errors" >>"$dir/$suite"
			echo "# not ok 0 the guest of $suite" >>"$dir/$suite"
		elif grep -aq '^not ok ' "$dir/$suite" && ! grep -aq '^# not ok ' "$dir/$suite"; then
			echo "# not ok 0 $suite, outside its cases" >>"$dir/$suite"
		fi
		keep_result "$name" "$suite" "$dir/$suite"
	done
	rm -r "$dir"
}
