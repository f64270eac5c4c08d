#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make released: the last release's selftests, as they were, against today's module and command.
# They stand for the scripts that users wrote. Those in selftests/released_differences fail, or
# would hang and are not run, and all others must pass.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

# These test the release's own packages, the kernel, or other people's software.
LEFT_OUT='install|software|stress|upstream|wild|wild32'

release=$CACHE/release-$LAST_RELEASE
dir=$WORK/released

# listed fails|hangs: as SUITE.CASE.
listed()
{
	awk -v "how=$1" '/^[a-z]/ && $2 == how { print $1 }' "$TOP/selftests/released_differences" | sort
}

# Each reason is a line of CHANGELOG, or says which wrong result the case had held us to.
check_reasons()
{
	local case reason

	while read -r case _ reason; do
		[[ $reason == wrong:* ]] || grep -qF -- "$reason" "$TOP/CHANGELOG" ||
			die "CHANGELOG does not give the reason for $case: $reason"
	done < <(grep '^[a-z]' "$TOP/selftests/released_differences")
}

# Puts a script in front of each program that has such cases. Shell suites get CASES instead.
leave_out_hanging_cases()
{
	local suite program

	for suite in $(listed hangs | cut -d. -f1 | uniq); do
		program=$dir/suites/${suite}_test
		if [[ -L $program ]]; then
			rm "$program"
			printf '#!/bin/sh\nexec %s %s\n' "$dir/built/${suite}_test" \
				"$(listed hangs | sed -n "s/^$suite\./-T /p" | xargs)" >"$program"
		else
			printf "#!/bin/sh\nCASES='^(%s)$' exec %s\n" \
				"$(grep -ohP '^test_\w+' "$release"/selftests/*/"${suite}_test.sh" |
					grep -vxFf <(listed hangs | sed -n "s/^$suite\./test_/p") | paste -sd'|')" \
				"$(echo "$release"/selftests/*/"${suite}_test.sh")" >"$program"
		fi
		chmod +x "$program"
	done
}

# use_todays FILE START: replaces one definition in the release's test library with today's.
# START is a pattern for the definition's first line.
use_todays()
{
	local definition="/$2/,/^}/"

	sed -n "${definition}p" "$TOP/selftests/lib/$1" >"$dir/definition"
	sed -i -e "$definition{/^}/r $dir/definition" -e 'd}' "$release/selftests/lib/$1"
}

# The release's tests set every parameter that they find to its default, so they need today's table.
# They also set apart the notes that any call can get on a busy machine, and there are new ones.
update_test_library()
{
	use_todays setup.c ' defaults\[\]\[2\] = {$'
	use_todays lines.c '^static bool is_sleep_note('
}

# in_guest LOG SUITE...
in_guest()
{
	local status=0

	GUEST_APPEND=norandmaps run_guest "$kernel" "$WORK/6.12/sysbeauty.ko" "${TIMEOUT:-3600}" \
		"PATH=$command:\$PATH $release/selftests/run.sh $dir/suites ${*:2}" >"$dir/$1.log" ||
		status=$?
	((status <= 1)) || die "the guest failed; see $dir/$1.log"
}

on_host()
{
	PATH=$command:$PATH:$CACHE/servers/root/usr/bin BUILT=$dir/built \
		/usr/bin/python3 -B "$release/selftests/command/on_host.py" >"$dir/host.log" 2>&1 &&
		echo "ok 1 host" >>"$dir/host.log" || echo "not ok 1 host" >>"$dir/host.log"
}

# A suite's verdict follows those of its cases.
failures()
{
	awk '/^# not ok/ { sub(/^[a-z]+\./, "", $5); cases[++n] = $5 }
	     /^not ok/ && !n { print $4 }
	     /^(not )?ok/ { for (; n; n--) print ($1 == "ok" ? $3 : $4) "." cases[n] }' "$dir"/*.log
}

check_reasons
need_test_packages
need_packages bash-completion dwz llvm xz-utils
need_source
cached "$CACHE/servers" unpack_servers
cached "$release" unpack_release
kernel=$(kernel_dir 6.12)
say "building for 6.12, and the selftests of $LAST_RELEASE"
build_module 6.12 "$kernel"
command=$(build_command command)
rm -rf "$dir/suites" "$dir"/*.log
mkdir -p "$dir"/{built,suites}
update_test_library
make -s -C "$release/selftests" "-j$JOBS" "OUTPUT=$dir/built" \
	"KSELFTEST=$SOURCE/tools/testing/selftests" >/dev/null
cp -al "$dir/built/." "$dir/suites"
ln -sf "$dir"/built/*_test "$dir/suites"
leave_out_hanging_cases

say "running them; their output is in $dir"
# lockdown needs a machine that is as it booted, and leaves it unfit for the others.
mapfile -t suites < <("$release/selftests/run.sh" --list | grep -vxE "$LEFT_OUT|lockdown")
in_guest first "${suites[@]::${#suites[@]} * 2 / 3}" &
first=$!
in_guest second "${suites[@]:${#suites[@]} * 2 / 3}"
in_guest lockdown lockdown
on_host
wait $first

diff -U0 --label listed --label failed <(listed fails) <(failures | sort) ||
	die "the failures are not those of selftests/released_differences"
echo "$(cat "$dir"/*.log | grep -a '^# ok' | grep -avc '# SKIP') cases hold; as listed," \
	"$(listed fails | wc -l) fail and $(listed hangs | wc -l) were not run"
