# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The kernels that guests boot. Each is a folder in the cache that holds
# vmlinuz, build/ (for modules), root/ (with its own) and a file with its release.
# Some also hold toolchain/ to build with, or userland/ to run.
# Nothing is installed on the machine, whose boot would change.

SOURCE=$CACHE/linux-source

# depends PACKAGE PATTERN: the first dependency that matches. Point releases
# leave the mirror, so only the meta packages' names are written down here.
depends()
{
	grep -oPm1 "Depends: \K$2" <<<"$(apt-cache depends "$1")" ||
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

# fetch_debian_kernel FLAVOUR: as in the name of the package linux-headers-FLAVOUR.
fetch_debian_kernel()
{
	local headers release kbuild

	apt_update
	headers=$(depends "linux-headers-$1" 'linux-headers-.*')
	release=${headers#linux-headers-}
	unpack_packages "$headers" "linux-image-$release" \
		"$(depends "$headers" 'linux-headers-.*-common.*')"
	kbuild=$(depends "$headers" 'linux-kbuild-[^:]*')
	# These are programs for this machine, whatever the kernel is for.
	[[ $1 != arm64 ]] || unset APT_CONFIG
	unpack_packages "$kbuild"
	ln -s "root/boot/vmlinuz-$release" vmlinuz
	adopt_debian_kernel "$release"
}

adopt_debian_kernel()
{
	sed -i -E "s|([ =])/usr/src/|\1$PWD/root/usr/src/|" "root/usr/src/linux-headers-$1/Makefile"
	depmod -b root "$1"
	ln -s "root/usr/src/linux-headers-$1" build
	echo "$1" >release
}

# fetch_arm64_kernel PACKAGE_LIST: with the programs that the tests run.
fetch_arm64_kernel()
{
	local packages libraries

	need_packages gcc-12-aarch64-linux-gnu libc6-dev-arm64-cross
	mapfile -t packages < <(sed -E '/^# Only/,$d; /^#/d' "$1")
	read -ra libraries < <(make -s -C "$TOP/command" packages)
	use_archive arm64 bookworm
	unpack_system userland bash bsdutils busybox-static coreutils dash diffutils findutils grep \
		kmod make mount sed tar util-linux "${packages[@]}" "${libraries[@]}"
	fetch_debian_kernel arm64
}

# It asks for gcc 10, and loads what gcc 12 builds.
fetch_oldest_kernel()
{
	use_archive amd64 bullseye
	fetch_debian_kernel amd64
	sed -i 's/gcc-10/gcc-12/' build/.kernelvariables
}

# It is built with a newer compiler than Debian 12 has.
fetch_newest_kernel()
{
	local headers release

	use_archive amd64 trixie trixie-backports
	headers=$(depends linux-headers-amd64/trixie-backports 'linux-headers-.*')
	release=${headers#linux-headers-}
	unpack_system toolchain bash coreutils dash diffutils findutils grep libc6-dev libdw1t64 \
		libelf1t64 make pahole sed "$(depends "$headers" 'gcc-[0-9]+')"
	unpack_packages "$headers" "linux-"{base,binary,modules}"-$release" \
		"$(depends "$headers" 'linux-headers-.*-common.*')" \
		"$(depends "$headers" 'linux-kbuild-.*')"
	ln -s usr/lib root/lib
	ln -s "$(find root -name 'vmlinuz*' -type f)" vmlinuz
	adopt_debian_kernel "$release"
}

# configure COMPILER CONFIG...: tinyconfig and those files, of which the last has its way.
configure()
{
	local lost

	need_packages flex bison bc "$1"
	need_source
	KMAKE=(make -s -C "$SOURCE" "O=$PWD/build" "-j$JOBS" "CC=$1")
	"${KMAKE[@]}" tinyconfig >/dev/null
	cat "${@:2}" >>build/.config
	"${KMAKE[@]}" olddefconfig 2>/dev/null
	lost=$(grep '^CONFIG.*=[^n]' "${@: -1}" | grep -vxFf build/.config) &&
		die "the kernel would lack: $lost"
	return 0
}

build_kernel()
{
	configure gcc "$@"
	say "building a kernel, once (up to 10 minutes on two cores)"
	"${KMAKE[@]}" --no-silent bzImage modules |
		awk '$1 == "CC" && ++n % 100 == 0 { print "    " n " files compiled"; fflush() }'
	ln -s build/arch/x86/boot/bzImage vmlinuz
	cp build/include/config/kernel.release release
	"${KMAKE[@]}" "INSTALL_MOD_PATH=$PWD/root" modules_install
}

# Headers only: Debian's own are configured for gcc.
prepare_for_clang()
{
	configure clang "$@"
	"${KMAKE[@]}" modules_prepare
}

# kernel_dir NAME: make the kernel ready and print its folder.
kernel_dir()
{
	local dir=$CACHE/kernels/$1 here=$TOP/scripts/guest how configs=()

	need_packages gcc gcc-12 make libelf-dev kmod xz-utils
	case $1 in
	5.10) how=(fetch_oldest_kernel) ;;
	6.1) how=(fetch_debian_kernel amd64) ;;
	6.12 | 6.12-rt) how=(fetch_debian_kernel "$1-amd64") ;;
	newest) how=(fetch_newest_kernel) ;;
	arm64) how=(fetch_arm64_kernel) configs=("$TOP/selftests/packages") ;;
	coverage) kernel_dir debug && return ;;
	debug | minimal) how=(build_kernel) configs=("$here/$1.config") ;;
	debug-rt) how=(build_kernel) configs=("$here/debug.config" "$here/rt.config") ;;
	clang) how=(prepare_for_clang) configs=("$here/debug.config") ;;
	*) die "no kernel is called '$1'; choose 5.10, 6.1, 6.12, 6.12-rt, newest, arm64, debug or debug-rt" ;;
	esac
	((!${#configs[@]})) || dir+=-$(cat "${configs[@]}" | cksum | cut -d' ' -f1)
	cached "$dir" "${how[@]}" "${configs[@]}"
	echo "$dir"
}

is_arm64()
{
	[[ -d $1/userland ]]
}
