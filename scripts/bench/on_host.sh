# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2034 # the caller uses them
#
# How a part that runs on the host begins. Its one argument is the command.
set -euo pipefail
. "$(dirname "$0")/rows.sh"

sysbeauty=$1
dir=$(mktemp -d)
trap 'rm -r "$dir"' EXIT
