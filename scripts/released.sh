#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make released: the last release's selftests, against today's module and command. They stand
# for the scripts that users wrote. Those in selftests/released/differences.txt fail, and no other.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

# These test the release's own packages, or the kernel.
LEFT_OUT='install|stress|upstream|wild|wild32'

release=$CACHE/release-$LAST_RELEASE
tests=$WORK/released
mapfile -t packages < <(grep -v '^#' "$TOP/selftests/packages")
need_packages "${packages[@]}"
need_source
cached "$release" unpack_release
kernel=$(kernel_dir 6.12)
say "building for 6.12, and the selftests of $LAST_RELEASE"
build_module 6.12 "$kernel"
mkdir -p "$tests"/{built,scripts}
cp -a "$release"/{README,dkms.conf,docs,selftests} "$tests"
# Where they compare a whole line or object, they skip what is new, as the manual asked.
sed -i "s|^#include \"lib.h\"|&\n#include \"$TOP/selftests/released/new_notes.h\"|
	s|^\t\t\*end = '.0';|&\n\t\tskip_new_notes(all);|" "$tests/selftests/lib_lines.c"
sed -i 's/list(wait) ==/list(wait)[:16] ==/; s/list(lock) ==/list(lock)[:7] ==/' \
	"$tests/selftests/json_check.py"
sed -i 's/ = 0\$/ = 0( \\[.*)?$/' "$tests"/selftests/command_test.sh
ln -sf "$(build_command command)/sysbeauty" "$tests/scripts"
make -s -C "$tests/selftests" "-j$JOBS" "OUTPUT=$tests/built" \
	"KSELFTEST=$SOURCE/tools/testing/selftests" >/dev/null

# lockdown leaves a machine unfit for the others.
names=$("$tests/selftests/run.sh" --list | grep -vxE "$LEFT_OUT|lockdown" | xargs)
run="$tests/selftests/run.sh $tests/built" status=0
run_guest "$kernel" "$WORK/6.12/sysbeauty.ko" "${TIMEOUT:-3600}" \
	"$run $names; rmmod sysbeauty; $run lockdown" | tee "$tests/log" || status=$?
((status <= 1)) || die "the guest failed"

# A test's verdict follows those of its cases.
failures()
{
	awk '/^# not ok/ { sub(/^(global|test)\./, "", $5); cases[++n] = $5 }
	     /^not ok/ && !n { print $4 }
	     /^(not )?ok/ { for (; n; n--) print ($1 == "ok" ? $3 : $4) "." cases[n] }' "$tests/log"
}

diff -U0 --label "may fail" --label failed <(grep -o '^[a-z]\S*' "$TOP/selftests/released/differences.txt" | sort) \
	<(failures | sort) || die "the failures are not those of selftests/released/differences.txt"
echo "$(grep -ac '^# ok' "$tests/log") cases hold, and $(failures | wc -l) differ as listed"
