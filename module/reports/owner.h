/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_OWNER_H
#define SB_OWNER_H

#include "capture/capture.h"

/* For a remote capture: adds an SB_FACT_OWNER if the call waits for a lock that tells its owner. */
void sb_capture_owner(struct sb_capture *cap);

#endif
