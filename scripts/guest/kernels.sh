# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The kernels that guests boot. Each is a folder in the cache that holds
# vmlinuz, build/ (for modules), modules/ and a file with its release.
# Nothing is installed on the machine, whose boot would change.

SOURCE=$CACHE/linux-source

# depends PACKAGE PATTERN: the first dependency that matches. Point releases
# leave the mirror, so only the meta packages' names are written down here.
depends()
{
	apt-cache depends "$1" | grep -oPm1 "Depends: \K$2" ||
		die "apt knows no $1; the guests need Debian 12's packages"
}

unpack_packages()
{
	local deb

	say "downloading $*"
	apt-get -q -o APT::Sandbox::User="$(id -un)" download "$@"
	for deb in *.deb; do
		dpkg-deb -x "$deb" root
		rm "$deb"
	done
}

fetch_source()
{
	need_packages xz-utils
	apt_update
	unpack_packages linux-source-6.12
	say "unpacking the kernel's source"
	tar -I 'xz -T0' -xf root/usr/src/linux-source-6.12.tar.xz --strip-components=1
	rm -r root
}

need_source()
{
	cached "$SOURCE" fetch_source
}

fetch_debian_kernel()
{
	local headers release

	apt_update
	headers=$(depends "linux-headers-$1" 'linux-headers-.*')
	release=${headers#linux-headers-}
	unpack_packages "$headers" "linux-image-$release" \
		"$(depends "$headers" 'linux-headers-.*-common.*')" \
		"$(depends "$headers" 'linux-kbuild-.*')"
	sed -i "s| /usr/src/| $PWD/root/usr/src/|" "root/usr/src/$headers/Makefile"
	depmod -b root "$release"
	ln -s "root/usr/src/$headers" build
	ln -s "root/boot/vmlinuz-$release" vmlinuz
	ln -s "root/lib/modules/$release" modules
	echo "$release" >release
}

build_debug_kernel()
{
	local wanted=$TOP/scripts/guest/debug.config lost
	local make=(make -s -C "$SOURCE" "O=$PWD/build" "-j$JOBS")

	need_packages flex bison bc
	need_source
	say "building the debug kernel, once (about 8 minutes on two cores)"
	"${make[@]}" tinyconfig >/dev/null
	cat "$wanted" >>build/.config
	"${make[@]}" olddefconfig 2>/dev/null
	lost=$(grep '^CONFIG.*=[^n]' "$wanted" | grep -vxFf build/.config) &&
		die "the debug kernel would lack: $lost"
	"${make[@]}" --no-silent bzImage modules |
		awk '$1 == "CC" && ++n % 100 == 0 { print "    " n " files compiled"; fflush() }'
	ln -s build/arch/x86/boot/bzImage vmlinuz
	cp build/include/config/kernel.release release
	"${make[@]}" "INSTALL_MOD_PATH=$PWD/root" modules_install
	ln -s "root/lib/modules/$(<release)" modules
}

# kernel_dir NAME: make the kernel ready and print its folder.
kernel_dir()
{
	local dir=$CACHE/kernels/$1

	need_packages gcc gcc-12 make libelf-dev kmod xz-utils
	case $1 in
	6.1) cached "$dir" fetch_debian_kernel amd64 ;;
	6.12) cached "$dir" fetch_debian_kernel 6.12-amd64 ;;
	debug)
		dir+=-$(cksum <"$TOP/scripts/guest/debug.config" | cut -d' ' -f1)
		cached "$dir" build_debug_kernel
		;;
	*) die "no kernel is called '$1'; choose 6.1, 6.12 or debug" ;;
	esac
	echo "$dir"
}
