#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make fuzz [FUZZ_RUNS=N] [SEED=N]: the parsers in user space, under sanitizers. Those for ELF
# must agree with readelf on Debian's libraries, then survive libFuzzer. So must netlink's.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/lib.sh"

need_packages clang-14 libclang-rt-14-dev binutils python3 gcc-12-multilib libstdc++6
dir=$WORK/fuzz
rm -rf "$dir/corpus"
mkdir -p "$dir/corpus"
cd "$dir" || exit

# As in the kernel, unsigned and signed sums wrap, and x86 and arm64 read unaligned words.
compile()
{
	clang-14 -O1 -g -Wall -Werror -fwrapv -fno-strict-aliasing "-fsanitize=$2" \
		-fno-sanitize=alignment -fno-sanitize-recover=all \
		-I"$TOP/scripts/fuzz" "${@:3}" "$TOP/scripts/fuzz/$1.c" -o "$1"
}

build()
{
	compile "$@" -I"$TOP/module/symbols/elf" "$TOP"/module/symbols/elf/{elf,cfi,image}.c
}

# run_fuzzer PROGRAM CORPUS [OPTION ...]
run_fuzzer()
{
	"./$1" "-runs=${FUZZ_RUNS:-5000000}" "-seed=${SEED:-1}" -timeout=10 -malloc_limit_mb=2 \
		"${@:3}" "$2" >log 2>&1 || { tail -n 60 log && die "the fuzzer found a fault"; }
	tail -n 2 log
}

say "comparing the parsers with readelf"
build dump address,undefined
"$TOP/scripts/fuzz/compare.py" ./dump /bin/bash /usr/bin/python3 /usr/lib32/libc.so.6 \
	/usr/lib/x86_64-linux-gnu/{libc.so.6,libm.so.6,libstdc++.so.6,ld-linux-x86-64.so.2}

say "fuzzing them; an input that fails is kept in $dir"
build fuzz fuzzer,address,undefined
for target in x86_64 i386 aarch64; do
	clang-14 -O1 "--target=$target-linux-gnu" -funwind-tables -c -xc -o "corpus/$target.o" - \
		<<<'int add(int), counter; int twice(int n) { return add(n) + add(counter); }'
done
for bits in 32 64; do
	gcc-12 -O2 "-m$bits" -shared -fPIC -nostdlib -Wl,-z,noseparate-code,-z,norelro \
		-I"$TOP/scripts/fuzz" -idirafter /usr/include/x86_64-linux-gnu \
		"$TOP/module/symbols/elf/image.c" -o "corpus/lib$bits.so"
done
run_fuzzer fuzz corpus -max_len=16384

say "fuzzing the netlink engine and its tables"
rm -rf include messages
mkdir -p include/{linux,uapi} messages
ln -s /usr/include/linux include/uapi/linux
# What the engines want of these is in kernel.h.
touch include/linux/{bitops,compat,hash,minmax,nospec,overflow,string,time64}.h
compile netlink fuzzer,address,undefined -include "$TOP/scripts/fuzz/kernel.h" -Iinclude \
	-I"$TOP/module" "$TOP"/module/decode/{netlink/*,names,scalar,struct,text_cache,type}.c \
	"$TOP"/module/{decode/common/bitmap,base/text}.c
python3 "$TOP/scripts/fuzz/netlink_seeds.py" messages
run_fuzzer netlink messages -max_len=2048
