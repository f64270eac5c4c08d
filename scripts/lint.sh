#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make lint: checkpatch and shellcheck on everything, W=1 and sparse on the module,
# and -Wall -Wextra and clang-tidy on the command.
# Any output fails, since sparse exits with 0 whatever it finds.
# shellcheck source-path=SCRIPTDIR disable=SC2317 # check() calls the functions
. "$(dirname "$0")/guest/guest.sh"

failed=0

check()
{
	local output

	say "$1"
	shift
	if ! output=$("$@" 2>&1) || [[ -n $output ]]; then
		echo "$output"
		failed=1
	fi
}

sources()
{
	find .ci command module scripts selftests -type f ! -path 'command/build/*' "$@" | sort
}

# Two rules misfire here: tables and iterators must use a macro's argument twice,
# and ENOSYS is data to a tracer. It runs elsewhere, since it leaves a cache where it runs.
run_checkpatch()
{
	sed "s|^|$TOP/|" | env -C "$WORK" xargs -P "$JOBS" -n 10 "$SOURCE/scripts/checkpatch.pl" \
		--strict --no-tree --quiet --terse --no-summary --show-types \
		--ignore "MACRO_ARG_REUSE,ENOSYS${1:+,$1}" --file
}

# The command cannot choose the names in its libraries.
checkpatch()
{
	local of_command=(\( -path '*command[/.]*' -o -name runtimes.c -o -name python_layout.c \))

	sources -name '*.[ch]' ! "${of_command[@]}" | run_checkpatch || echo "checkpatch failed"
	sources -name '*.[ch]' "${of_command[@]}" | run_checkpatch CAMELCASE
}

tidy()
{
	local flags

	build_command command >/dev/null
	read -ra flags < <(make -s -C command flags)
	# It counts the warnings in the system's headers, which it does not show.
	(cd command && find . -name '*.c' -print0 |
		xargs -0 -P "$JOBS" -I{} clang-tidy --quiet {} -- "${flags[@]}") 2>&1 |
		sed '/^[0-9]* warnings\? generated\.$/d'
}

shell_scripts()
{
	{
		sources -name '*.sh'
		sources -exec grep -qm1 -E '^#!/bin/(ba)?sh' {} \; -print
		echo dkms.conf
	} | sort -u | xargs shellcheck --external-sources
}

# Beyond its own guard, no other file may ask the preprocessor what it is built for.
differences()
{
	! grep -rnE --include='*.[ch]' --exclude=compat.h --exclude=arch.h \
		'^#\s*(if|elif)|\bIS_ENABLED\(|SB_HAVE_|LINUX_VERSION' module | grep -vE ':#ifndef SB_\w+_H$'
}

# layers TREE: includes point down the list in its LAYERS, and a folder can be taken in at a glance.
layers()
{
	find "$1" -name '*.[ch]' -exec awk -f scripts/layers.awk "$1/LAYERS" {} +
}

need_packages clang-tidy perl shellcheck sparse
need_command_libraries
need_source
cd "$TOP" || exit
check checkpatch checkpatch
check shellcheck shell_scripts
check "-Wall -Wextra and clang-tidy on the command" tidy
check "only compat.h and arch.h know how kernels differ" differences
check "the layers of module/" layers module
check "the layers of command/" layers command
for name in ${KERNELS:-6.12}; do
	kernel=$(kernel_dir "$name")
	check "W=1 and sparse on $name" build_module "$name" "$kernel" C=2
done
exit $failed
