/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Probes
 *
 * The code that runs in the traced task. hooks.c attaches it to the tracepoints, the gates
 * say which instances want a call, and call.c takes the call from its entry to their rings.
 * The layers above only turn an instance on and off, and say when its settings have changed.
 */
#ifndef SB_PROBE_H
#define SB_PROBE_H

#include "instance/instance.h"

int sb_probes_enable(struct sb_instance *instance, unsigned int enable);
void sb_probes_update(struct sb_instance *instance);
void sb_probes_catch_up(void);

#endif
