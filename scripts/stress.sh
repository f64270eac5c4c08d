#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make stress [SHORT=1] [SEED=N]: storms, hostile programs and failing allocations, under KASAN.
# It can be stopped, and goes on from there while the sources are the same. AFRESH=1 starts anew.
set -eu

if [[ -n ${SHORT:-} ]]; then
	: "${STRESS_NG_SECONDS:=60}" "${STRESS_SECONDS:=40}" "${STRESS_LOADS:=20}"
	: "${STRESS_THREADS:=500}" "${STRESS_STRIDE:=8}"
else
	: "${STRESS_NG_SECONDS:=300}" "${STRESS_SECONDS:=120}" "${STRESS_LOADS:=500}"
	: "${STRESS_THREADS:=10000}" "${STRESS_STRIDE:=1}"
fi
export "${!STRESS_@}"
export KERNELS=${KERNELS:-debug} TIMEOUT=${TIMEOUT:-10800} RESUME=stress SHARE_SECONDS=1
TESTS=${TESTS:-stress hostile endurance ioctl32 json runtimes upstream wild32} \
	exec "$(dirname "$0")/test.sh"
