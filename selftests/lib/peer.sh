# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests that use programs/peer.c.

PORT=8471
URL=http://127.0.0.1:$PORT/
export URL

is_listening()
{
	grep -q "$(printf ':%04X 0*:0000 0A' $PORT)" /proc/net/tcp
}

# serve COUNT DELAY_MS: starts the server, and returns when it listens.
serve()
{
	peer $PORT "$@" &
	eventually is_listening
}

# ask COUNT: makes that many requests, as soon as the server listens.
ask()
{
	local i fd

	eventually is_listening
	for ((i = 0; i < $1; i++)); do
		exec {fd}<>/dev/tcp/127.0.0.1/$PORT
		printf 'GET / HTTP/1.0' >&$fd
		mapfile -u $fd
		exec {fd}>&-
	done
}
