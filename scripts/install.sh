#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: install.sh install|uninstall
#        DESTDIR=DIR install.sh source|command    only copy files, and run no DKMS
set -eu
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/sbin:/sbin

version=$(sed -n 's/^PACKAGE_VERSION=//p' dkms.conf)
prefix=${DESTDIR:-}${PREFIX:-/usr/local}
source=${DESTDIR:-}/usr/src/sysbeauty-$version
command=$prefix/bin/sysbeauty
manual=$prefix/share/man/man8/sysbeauty.8
completion=$prefix/share/bash-completion/completions/sysbeauty

die()
{
	echo "error: $*" >&2
	exit 1
}

need_dkms()
{
	[ "$(id -u)" = 0 ] || die "this needs root: sudo make $1"
	command -v dkms >/dev/null || die "this needs the package dkms"
}

# A copy, so that DKMS can rebuild for a new kernel after the checkout has gone.
copy_source()
{
	mkdir -p "$1"
	find Kbuild dkms.conf module scripts/generate -type f ! -name '*.o' ! -name '.*' \
		-exec cp --parents -t "$1" {} +
	chmod -R u=rwX,go=rX "$1"
}

copy_command()
{
	install -D scripts/sysbeauty "$command"
	sed -i "s/^sb_version=.*/sb_version=$version/" "$command"
	install -Dm644 docs/sysbeauty.8 "$manual"
	install -Dm644 scripts/sysbeauty.bash "$completion"
}

remove_version()
{
	[ -z "$(dkms status "sysbeauty/$1")" ] || dkms remove "sysbeauty/$1" --all
	rm -rf "/usr/src/sysbeauty-$1"
}

remove_all_but()
{
	for other in /usr/src/sysbeauty-*/dkms.conf; do
		other=${other#*-}
		other=${other%/*}
		[ "$other" = "$1" ] || [ "$other" = '*' ] || remove_version "$other"
	done
}

install_module()
{
	release=$(uname -r)
	if [ -n "${KDIR:-}" ]; then
		release=$(cut -sd'"' -f2 "$KDIR/include/generated/utsrelease.h")
	fi
	fresh=$(mktemp -d)
	trap 'rm -rf "$fresh"' EXIT
	copy_source "$fresh"
	if ! diff -r "$fresh" "$source" >/dev/null 2>&1; then
		remove_version "$version"
		copy_source "$source"
	fi
	# Build first: if that fails, an older version stays in place.
	dkms build "sysbeauty/$version" -k "$release" ${KDIR:+--kernelsourcedir "$KDIR"}
	remove_all_but "$version"
	dkms install "sysbeauty/$version" -k "$release"
}

case ${1:-} in
source)
	copy_source "$source"
	echo "$source"
	;;
command) copy_command ;;
install)
	need_dkms install
	install_module
	copy_command
	[ ! -d /sys/module/sysbeauty ] ||
		echo "The module that was loaded stays so until: modprobe -r sysbeauty"
	;;
uninstall)
	need_dkms uninstall
	[ ! -d /sys/module/sysbeauty ] || rmmod sysbeauty ||
		die "a program still has one of sysbeauty's files open; end it first"
	remove_all_but ""
	rm -f "$command" "$manual" "$completion"
	;;
*) die "usage: $0 install|uninstall|source|command" ;;
esac
