#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make images [SAVE=1]: runs the readers of runtimes on each version that they know, and compares
# them with that runtime's own account. SAVE=1 renews the images in selftests/command/images.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

# check LANGUAGE ROOT PROGRAM [OPTION ...]: under names that say nothing of this machine.
check()
{
	# shellcheck disable=SC2016 # the inner shell expands these
	unshare --map-root-user --mount sh -ec '
		mount --bind "$0" /mnt && mount --bind "$1" /opt && mount -t tmpfs none /srv
		cd /srv && shift
		exec env -i HOME=/srv LC_ALL=C.UTF-8 CGO_ENABLED=0 PATH=/mnt:/usr/bin "$@"' \
		"$command" "$2" /usr/bin/python3 -B "$TOP/selftests/command/host/own_accounts.py" \
		"$images" "$1" "/opt/$3" "${@:4}"
}

need_test_packages
fetch_newest_release
command=$(build_sanitized_command)
link_program "$command" memory_image
images=$WORK/images
rm -rf "$images"
for version in $PYTHONS; do
	check python "$(conda_runtime "python=$version")" bin/python3 -S
done
for version in $JDKS 23; do
	check java "$(conda_runtime "openjdk=$version")" lib/jvm/bin/java
done
for option in -XX:+UseZGC -XX:+UseCompactObjectHeaders -XX:-UseCompressedOops; do
	check java "$(conda_runtime openjdk=25)" lib/jvm/bin/java $option
done
for version in 1.20 1.22 1.25; do
	check go "$(conda_runtime "go-nocgo=$version")" go/bin/go
done
check go "$CACHE/debian-sid/root/usr" lib/go/bin/go
# The tests run Debian's own versions live.
rm "$images"/{python-3-11,java-17}*
[[ -z ${SAVE:-} ]] || cp "$images"/* "$TOP/selftests/command/images"
