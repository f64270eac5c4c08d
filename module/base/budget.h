/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The budget of work. A probe runs with preemption off, on input that any user
 * chooses, so one run of it may take 250,000 instructions at most. Each step
 * whose number or size the program controls adds its cost to one sum, and each
 * stage stops at its own mark, so that no stage can starve a later one. The rest
 * of the 250,000 is for the comms filter and for copying the record.
 *
 * Costs are instructions, rounded up. "make bench" measures the worst cases.
 */
#ifndef SB_BUDGET_H
#define SB_BUDGET_H

#include <linux/types.h>

enum sb_mark {
	SB_UNTIL_WAIT		= 70000,	/* waiting for the mmap lock */
	SB_UNTIL_INTERPRETED	= 85000,	/* an interpreter's frames and code */
	SB_UNTIL_FILES		= 96000,	/* naming fds */
	SB_UNTIL_WALK		= 100000,	/* unwinding */
	SB_UNTIL_ARGUMENTS	= 112000,	/* reading what arguments point to */
	SB_UNTIL_PATHS		= 135000,	/* the paths filter */
	SB_UNTIL_DEFER		= 160000,	/* keeping the stack for a reader to unwind */
	SB_UNTIL_LOCKS		= 170000,	/* counting waits */
	SB_UNTIL_SUBSETS	= 180000,	/* copying facts for each of several instances */
};

/* The comms filters run before there is a call, and divide a sum of their own. */
#define SB_COMMS_WORK		30000

/* A reader can be preempted, so its sum begins this far below zero. */
#define SB_READER_WORK		5000000

/* Adds @cost to *@work, unless that would pass @mark. */
static inline bool sb_afford(int *work, long cost, int mark)
{
	if (*work + cost > mark)
		return false;
	*work += cost;
	return true;
}

#endif
