#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# FUZZ_RUNS of libFuzzer on all that the command parses by itself, and on the readers of runtimes.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

need_packages zstd
command=$(build_sanitized_command)
say "fuzzing the command's parsers"
corpus=$(mktemp -d)
trap 'rm -r "$corpus"' EXIT
samples=$TOP/selftests/command/recordings
zstd -dcf "$samples"/*.{jsonl,zst} | split -l 1 -a 4 - "$corpus/"
# Checksums would stop nearly all changes to a .sb file, so the decoder gets its bare messages.
for calls in futex execve clone3,wait4,exited,delivered openat,clock_nanosleep; do
	"$command/sysbeauty" -i "$samples/version-1.sb" "syscalls=$calls" stack=3 -o "$corpus/made.sb"
	/usr/bin/python3 -B "$TOP/selftests/command/host/sb.py" <"$corpus/made.sb" >"$corpus/$calls"
done
printf '\xf0\xff\xff\xff\0\0\1\10\2\0\0\0\0\0\0\0%8s\0\x10\x40\0\0\0\0\0' '' >"$corpus/go"
read -ra flags <<<"$SANITIZE $(make -s -C "$TOP/command" flags libraries | xargs)"
mapfile -t objects < <(cd "$TOP/command" && find . -name '*.c' ! -name main.c ! -name command_line.c |
	sed "s|^.|$command|; s|c$|o|")

# fuzz NAME RUNS OPTION...
fuzz()
{
	env -C "$TOP/command" clang -fsanitize=fuzzer -o "$command/fuzz" "$TOP/scripts/fuzz/$1.c" \
		"${objects[@]}" "${flags[@]}" -Wno-missing-prototypes
	"$command/fuzz" "-runs=$2" -seed="${SEED:-1}" -detect_leaks=0 -close_fd_mask=2 \
		-rss_limit_mb=8192 -artifact_prefix="$command/" "${@:3}" 2>"$command/fuzz.log" || {
		tail -n 60 "$command/fuzz.log"
		die "the fuzzer found a fault"
	}
}

fuzz command "${FUZZ_RUNS:-2000000}" -max_len=8192 "$corpus"
say "fuzzing the readers of runtimes"
zstd -dq --output-dir-flat "$corpus" "$TOP"/selftests/command/images/*.zst
# Each run reads a whole process, and so takes a hundred times as long.
IMAGES="$corpus/*-[0-9]*" fuzz runtimes $((${FUZZ_RUNS:-2000000} / 100)) -max_len=257 -len_control=0 \
	-timeout=20
