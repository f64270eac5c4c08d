#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The command's tests that need no kernel, under ASan and UBSan, and then FUZZ_RUNS of libFuzzer.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

SANITIZE='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

mapfile -t packages < <(grep -v '^#' "$TOP/selftests/packages")
need_packages "${packages[@]}" bash-completion dwz libclang-rt-14-dev llvm xz-utils
cached "$CACHE/servers" unpack_servers
built=$(build_selftests "$(kernel_dir 6.12)")
if [[ -n ${COUNT_COMMAND:-} ]]; then
	command=$(build_counting_command)
else
	command=$(build_command command-sanitized CC=clang "CFLAGS=$SANITIZE -fsanitize=fuzzer-no-link")
fi
PATH=$command:$PATH:$CACHE/servers/root/usr/bin BUILT=$built \
	/usr/bin/python3 -B "$TOP/selftests/command/on_host.py" "$@"
[[ -z ${COUNT_COMMAND:-} ]] || exit 0

say "fuzzing the command's parsers"
corpus=$(mktemp -d)
trap 'rm -r "$corpus"' EXIT
cat "$TOP"/selftests/command/recordings/* | split -l 1 -a 4 - "$corpus/"
printf '\xf0\xff\xff\xff\0\0\1\10\2\0\0\0\0\0\0\0%8s\0\x10\x40\0\0\0\0\0' '' >"$corpus/go"
read -ra flags <<<"$SANITIZE $(make -s -C "$TOP/command" flags libraries | xargs)"
mapfile -t objects < <(cd "$TOP/command" && find . -name '*.c' ! -name main.c | sed "s|^.|$command|; s|c$|o|")
env -C "$TOP/command" clang -fsanitize=fuzzer -o "$command/fuzz" "$TOP/scripts/fuzz/command.c" \
	"${objects[@]}" "${flags[@]}" -Wno-missing-prototypes
"$command/fuzz" -runs="${FUZZ_RUNS:-2000000}" -seed="${SEED:-1}" -max_len=8192 -detect_leaks=0 \
	-rss_limit_mb=8192 -artifact_prefix="$command/" "$corpus" 2>"$command/fuzz.log" || {
	tail -n 60 "$command/fuzz.log"
	die "the fuzzer found a fault"
}
