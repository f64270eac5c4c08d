/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_AIO_H
#define SB_AIO_H

#include "decode/type.h"

extern const struct sb_type sb_aio_context_out, sb_aio_iocb, sb_aio_iocbs, sb_aio_events;

#endif
