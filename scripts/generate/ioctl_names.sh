#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: ioctl_names.sh COMPILER [FLAG ...]
# Prints the table of every ioctl command in the target kernel's UAPI headers, and of the
# structs and the constants that they take.
#
# The headers are compiled as a program sees them, since the kernel's own do not
# compile for a 32-bit caller. Values are read from the assembly: nothing is run.
set -eu
export LC_ALL=C

here=$(dirname "$0")
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
trap 'exit 1' HUP INT TERM

# Of kbuild's flags, keep those that find the UAPI headers or choose the target.
cc='' flags='' roots=''
for word; do
	case $word in
	-I*/uapi) flags="$flags $word" roots="$roots ${word#-I}" ;;
	-m64 | -mabi=* | -m*-endian) flags="$flags $word" ;;
	--target=*) flags="$flags $word -ferror-limit=0" ;;
	-*) flags="$flags " ;;
	*) [ -n "$flags" ] || cc="$cc $word" ;;
	esac
done

compiler()
{
	# shellcheck disable=SC2086 # lists of words
	$cc $flags $abi -nostdinc -idirafter "$tmp/stubs" -std=gnu11 -w "$@"
}

# Makes $unit.i of the headers listed in $unit.list, with one declaration a line.
# If the preprocessor gives up in a header, that header ends with a line that fails.
preprocess()
{
	awk 'FILENAME == ARGV[1] { wanted[$1]; next }
	     $1 in wanted { sub(/^[^ ]* /, ""); print }
	     END { print "#pragma sb_end" }' "$unit.list" "$tmp/source" |
		compiler -E -P -include "$here/ioctl_prelude.h" -x c - 2>/dev/null |
		awk '{ depth += gsub(/[{]/, "{") - gsub(/[}]/, "}") }
		     $2 == "sb_end" { ended = 1 }
		     END { if (!ended) print "\n@" }
		     /^[ \t]*#/ { print "\n" $0; next }
		     { printf "%s%s", $0, !depth && /;[ \t]*$|^[}][ \t]*$/ ? "\n" : " " }' >"$unit.i"
}

# Succeeds if it finds lines that do not compile, and leaves their numbers in $unit.bad.
has_errors()
{
	: >"$unit.s"
	compiler -S -o - "$unit.i" >"$unit.out" 2>"$unit.log" && mv "$unit.out" "$unit.s"
	awk -F : '$2 ~ /^[0-9]+$/ && / error: / { print $2 }' "$unit.log" >"$unit.bad"
	[ -s "$unit.bad" ]
}

# Compiles $unit.i, without the lines that fail.
compile_what_can()
{
	while has_errors; do
		awk 'FILENAME == ARGV[1] { bad[$1]; next }
		     FNR in bad { dropped = 1; next }
		     { print }
		     END { exit !dropped }' "$unit.bad" "$unit.i" >"$unit.rest" || break
		mv "$unit.rest" "$unit.i"
	done
}

# Prints the notes and the assembly of $unit.i, with probes that measure its commands' structs.
describe()
{
	awk -v notes="$unit.notes" -f "$here/ioctl_parse.awk" -f "$here/ioctl_probe.awk" \
		"$here/ioctl_arguments.txt" "$tmp/commands" "$unit.i" >"$unit.probes"
	# Whatever becomes of the probes, the names stand.
	cat "$unit.notes" "$unit.s"
	if [ -s "$unit.probes" ]; then
		{ echo; cat "$unit.probes"; } >>"$unit.i"
		compile_what_can
		cat "$unit.s"
	fi
}

# Prints the notes and the assembly for one ABI.
evaluate()
{
	unit=$tmp/$1 abi=$2

	# One run for all headers is quickest. Those that fail or clash there go alone.
	cp "$tmp/headers" "$unit.list"
	: >"$unit.alone"
	while preprocess && has_errors; do
		awk 'FILENAME == ARGV[1] { bad[$1]; next }
		     /^_Static_assert[(]1, "header / { header = $3 }
		     FNR in bad && header && !seen[header]++ { print header }' \
			"$unit.bad" "$unit.i" >"$unit.failed"
		[ -s "$unit.failed" ] || break
		cat "$unit.failed" >>"$unit.alone"
		grep -vxFf "$unit.alone" "$tmp/headers" >"$unit.list" || :
	done
	describe

	# Alone, a header loses only the declarations and the commands that fail.
	while read -r header; do
		echo "$header" >"$unit.list"
		preprocess
		compile_what_can
		describe
	done <"$unit.alone"
}

# Some commands lie outside the UAPI: in the kernel's own headers, or in none that it installs.
mkdir -p "$tmp/uapi/scsi" "$tmp/uapi/net/bluetooth"
cp "$here/ioctl_private.h" "$tmp/uapi"
for root in $roots; do
	for header in scsi/sg.h net/bluetooth/hci_sock.h; do
		[ ! -f "${root%uapi}$header" ] || cp "${root%uapi}$header" "$tmp/uapi/$header"
	done
done
flags="$flags -I$tmp/uapi"

{
	for root in $roots; do
		[ ! -d "$root" ] || find "$root/" -name '*.h'
	done | sort
	find "$tmp/uapi" -name '*.h' | sort
} | awk -v tmp="$tmp" -v sets="$here/ioctl_constants.txt" -f "$here/ioctl_scan.awk"

# Whatever is included from libc or from inside the kernel is an empty file.
mkdir "$tmp/stubs"
(
	cd "$tmp/stubs"
	sed -n 's|/[^/]*$||p' ../includes | sort -u | xargs mkdir -p .
	xargs touch <../includes
)

# A compiler that knows no -m32 yields nothing, and both ABIs get the same numbers.
evaluate compat -m32 >"$tmp/compat.values" &
evaluate native '' >"$tmp/native.values"
wait
awk -f "$here/ioctl_values.awk" -f "$here/ioctl_sets.awk" -f "$here/ioctl_layout.awk" \
	-f "$here/ioctl_table.awk" "$tmp/native.values" "$tmp/compat.values" \
	"$here/ioctl_constants.txt" "$tmp/constants" "$here/ioctl_members.txt" "$tmp/commands"
