# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Builds for the guests. They happen in the cache, and leave the checkout clean.

# build_module NAME KERNEL_DIR [MAKE_ARG ...]: build in $WORK/NAME, a tree of links to ours.
build_module()
{
	local tree=$WORK/$1 kernel=$2 make=(make)

	shift 2
	[[ ! -d $kernel/toolchain ]] || make=(in_system "$kernel/toolchain" make)
	! is_arm64 "$kernel" || make+=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)
	mkdir -p "$tree"
	find "$tree" -type l -delete
	cp -rs "$TOP"/{Kbuild,dkms.conf,module,scripts} "$tree" --no-clobber
	find "$tree" -type l \( -name '*.o' -o -name '.*' \) -delete
	# Debug information would double the time, and an oops names its functions without it.
	"${make[@]}" -s -C "$kernel/build" "M=$tree" "-j$JOBS" CONFIG_DEBUG_INFO_BTF_MODULES= \
		KCFLAGS=-g0 "$@"
}

# build_selftests KERNEL_DIR: with the harness from the kernel's source. Prints their folder.
build_selftests()
{
	local output=$WORK/selftests compiler=gcc

	if is_arm64 "$1"; then
		output+=-arm64 compiler=aarch64-linux-gnu-gcc-12
	fi
	need_packages libc6-dev
	need_source
	mkdir -p "$output"
	make -s -C "$TOP/selftests" "-j$JOBS" "OUTPUT=$output" "CC=$compiler" \
		"KSELFTEST=$SOURCE/tools/testing/selftests" >&2
	echo "$output"
}

# build_with_dkms KERNEL_DIR: DKMS's own build step, in $WORK/dkms, for the guest to
# install. Compiling under emulation takes many minutes; DKMS_IN_GUEST=1 does it anyway.
build_with_dkms()
{
	local trees=$WORK/dkms source

	rm -rf "$trees"
	[[ -z ${DKMS_IN_GUEST:-} ]] || return 0
	say "building with DKMS"
	mkdir -p "$trees/var/lib/dkms"
	source=$(DESTDIR=$trees "$TOP/scripts/install.sh" source)
	dkms build "sysbeauty/${source##*-}" -k "$(<"$1/release")" --kernelsourcedir "$1/build" \
		--sourcetree "$trees/usr/src" --dkmstree "$trees/var/lib/dkms" >&2
	ln -sfn "${source#"$trees"}" "$trees/var/lib/dkms/sysbeauty/${source##*-}/source"
}
