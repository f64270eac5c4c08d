/* SPDX-License-Identifier: GPL-2.0 */
/* All that the ELF parsers use of the kernel. scripts/fuzz has a twin for user space. */
#ifndef SB_PARSER_ENV_H
#define SB_PARSER_ENV_H

#include <linux/elf.h>
#include <linux/errno.h>
#include <linux/minmax.h>
#include <linux/sched.h>
#include <linux/sort.h>
#include <linux/string.h>

#include "memory.h"

#endif
