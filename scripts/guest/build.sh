# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Builds for the guests. They happen in the cache, and leave the checkout clean.

# build_module NAME KERNEL_DIR [MAKE_ARG ...]: build in $WORK/NAME, a tree of links to ours.
build_module()
{
	local tree=$WORK/$1 kernel=$2

	shift 2
	mkdir -p "$tree"
	find "$tree" -type l -delete
	cp -rs "$TOP"/{Kbuild,dkms.conf,module,scripts} "$tree" --no-clobber
	find "$tree" -type l \( -name '*.o' -o -name '.*' \) -delete
	# Debug information would double the time, and an oops names its functions without it.
	make -s -C "$kernel/build" "M=$tree" "-j$JOBS" CONFIG_DEBUG_INFO_BTF_MODULES= \
		KCFLAGS=-g0 "$@" modules
}

# build_selftests: build in $WORK/selftests, with the harness from the kernel's source.
build_selftests()
{
	need_packages libc6-dev
	need_source
	mkdir -p "$WORK/selftests"
	make -s -C "$TOP/selftests" "-j$JOBS" "OUTPUT=$WORK/selftests" \
		"KSELFTEST=$SOURCE/tools/testing/selftests"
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
