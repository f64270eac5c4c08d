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
