#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: install.sh install|uninstall
#        install.sh build-command
#        DESTDIR=DIR install.sh files|source|command    all files or that part's, with no DKMS
set -eu
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/sbin:/sbin

version=$(sed -n 's/^PACKAGE_VERSION=//p' dkms.conf)
prefix=$(realpath -ms "${DESTDIR:-}${PREFIX:-/usr/local}")
source=${DESTDIR:-}/usr/src/sysbeauty-$version
command=$prefix/bin/sysbeauty
manual=$prefix/share/man/man8/sysbeauty.8
completion=$prefix/share/bash-completion/completions/sysbeauty
units=$prefix/lib/systemd/system
settings=${DESTDIR:-}/etc/sysbeauty/catch.conf
built=build
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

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

missing_libraries()
{
	make -s --no-print-directory -C command missing | uniq | xargs
}

# Only an install on this machine, by root, changes its packages.
get_libraries()
{
	missing=$(missing_libraries)
	[ -n "$missing" ] && [ -z "${DESTDIR:-}" ] && [ "$(id -u)" = 0 ] &&
		command -v apt-get >/dev/null || return 0
	echo "Installing what the command is built with: $missing"
	apt-get -q update || true
	# shellcheck disable=SC2086 # one word for each package
	DEBIAN_FRONTEND=noninteractive apt-get -qy install --no-install-recommends $missing || true
}

build_command()
{
	missing=$(missing_libraries)
	[ -z "$missing" ] || die "the command needs a C compiler and these packages:" \
		"$missing${1:-}"
	MAKEFLAGS='' make -s --no-print-directory -C command "-j$(nproc)" "OUTPUT=$built"
}

# A build as root is kept out of the checkout, unless one is there already.
install_command()
{
	get_libraries
	[ -d command/build ] || built=$scratch/command
	build_command "$@"
	(cd command && install -D "$built/sysbeauty" "$command")
	install -Dm644 docs/sysbeauty.8 "$manual"
	install -Dm644 scripts/sysbeauty.bash "$completion"
}

install_units()
{
	install -Dm644 -t "$units" scripts/systemd/*
	sed -i "s|=/usr/bin/sysbeauty|=${PREFIX:-/usr/local}/bin/sysbeauty|" "$units"/sysbeauty-*
	[ -e "$settings" ] || install -Dm644 scripts/catch.conf "$settings"
}

# Settings that the user has changed are the user's to delete.
remove_settings()
{
	cmp -s scripts/catch.conf "$settings" || return 0
	rm "$settings"
	rmdir --ignore-fail-on-non-empty "${settings%/*}"
}

# Otherwise the timer would go on without its command, and links to the units would stay.
retire_units()
{
	command -v systemctl >/dev/null && [ -e "$units/sysbeauty-recorder.service" ] || return 0
	set -- sysbeauty-metrics.timer sysbeauty-metrics.service sysbeauty-recorder.service \
		sysbeauty-catch.service
	[ ! -d /run/systemd/system ] || systemctl stop "$@"
	systemctl disable "$@"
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

# DKMS would try it again for each new kernel. The log goes with it, so its end is shown.
give_up()
{
	tail -n 20 "/var/lib/dkms/sysbeauty/$version/build/make.log" >&2 2>/dev/null || true
	dkms status "sysbeauty/$version" | grep -q ': installed' || remove_version "$version"
	die "cannot install the module for Linux $release; docs/install.md says what it needs"
}

install_module()
{
	release=$(uname -r)
	if [ -n "${KDIR:-}" ]; then
		release=$(cut -sd'"' -f2 "$KDIR/include/generated/utsrelease.h")
	fi
	copy_source "$scratch/source"
	if ! diff -r "$scratch/source" "$source" >/dev/null 2>&1; then
		remove_version "$version"
		copy_source "$source"
	fi
	# Build first: if that fails, an older version stays in place.
	dkms build "sysbeauty/$version" -k "$release" ${KDIR:+--kernelsourcedir "$KDIR"} ||
		give_up
	remove_all_but "$version"
	dkms install "sysbeauty/$version" -k "$release" || give_up
}

case ${1:-} in
source)
	copy_source "$source"
	echo "$source"
	;;
build-command)
	get_libraries
	build_command
	;;
command) install_command ;;
files)
	install_command
	install_units
	copy_source "$source"
	;;
install)
	need_dkms install
	install_module
	[ ! -d /sys/module/sysbeauty ] ||
		echo "The module that was loaded stays so until: modprobe -r sysbeauty"
	install_units
	install_command ". The module is installed; with them, run: make install-command"
	;;
uninstall)
	need_dkms uninstall
	retire_units
	[ ! -d /sys/module/sysbeauty ] || rmmod sysbeauty ||
		die "a program still has one of sysbeauty's files open; end it first"
	remove_all_but ""
	rm -f "$command" "$manual" "$completion" "$units"/sysbeauty-*
	remove_settings
	[ ! -d /run/systemd/system ] || systemctl daemon-reload
	;;
*) die "usage: $0 install|uninstall|build-command|files|source|command" ;;
esac
