#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make fuzz [FUZZ_RUNS=N] [SEED=N]: the ELF parsers in user space, under sanitizers.
# They must agree with readelf on Debian's libraries, then survive libFuzzer.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/lib.sh"

need_packages clang-14 libclang-rt-14-dev binutils python3 gcc-12-multilib libstdc++6
dir=$WORK/fuzz
rm -rf "$dir/corpus"
mkdir -p "$dir/corpus"
cd "$dir" || exit

# As in the kernel, unsigned and signed sums wrap, and x86 and arm64 read unaligned words.
build()
{
	clang-14 -O1 -g -Wall -Werror -fwrapv -fno-strict-aliasing "-fsanitize=$2" \
		-fno-sanitize=alignment -fno-sanitize-recover=all \
		-I"$TOP/scripts/fuzz" -I"$TOP/module/symbols/elf" \
		"$TOP"/module/symbols/elf/{elf,cfi,image}.c "$TOP/scripts/fuzz/$1.c" -o "$1"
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
./fuzz "-runs=${FUZZ_RUNS:-5000000}" "-seed=${SEED:-1}" -timeout=10 -malloc_limit_mb=2 \
	-max_len=16384 corpus >log 2>&1 || { tail -n 60 log && die "the fuzzer found a fault"; }
tail -n 2 log
