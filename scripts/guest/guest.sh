# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source-path=SCRIPTDIR
#
# Source this to build for guests and to run commands in them.

. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
. "$TOP/scripts/guest/foreign.sh"
. "$TOP/scripts/guest/kernels.sh"
. "$TOP/scripts/guest/build.sh"
. "$TOP/scripts/guest/boot.sh"
