/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PLACE_H
#define SB_PLACE_H

#include "cache.h"
#include "list.h"
#include "types/symbol.h"

#define SB_STACK_MAX		32	/* frames that a line can show */
#define SB_SEARCH_DEPTH		64	/* and that the symbols filter looks at */

/* Rows at whose exit the registers and the stack are no longer the caller's. */
#define SB_PLACES_AT_ENTRY	(SB_EXECS | SB_SIGRETURNS)

/* An address that a call was made from, or waits on. */
struct sb_place {
	u64 address;
	const struct sb_cached *file;	/* NULL if it lies in none that we know */
	u64 file_address;		/* as nm has it */
	bool is_main;
	bool is_code;			/* then it is just after the instruction that counts */
};

struct sb_registers {
	u64 ip;
	u64 sp;
	u64 fp;
	u64 link;		/* where calls leave the return address in a register */
};

/* An SB_FACT_REQUEST: what is wanted of a call's places. */
struct sb_request {
	struct sb_registers registers;
	u32 filter;		/* the serial of the symbols to judge by, or 0 */
	u8 frames;		/* to show */
	bool name_futexes;
	bool incomplete;	/* the stack or the mappings did not all fit */
};

/* One process's memory: as it is now, or else as a record has kept it. */
struct sb_space {
	struct mm_struct *mm;
	struct sb_view *view;
	struct sb_mapping mapping;	/* the last one found, and its file */
	const struct sb_cached *file;
	struct sb_mapping *missing;	/* stopped here, for a file that is not in the cache */
	size_t globbed;			/* bytes of names that globs were tried on */
	bool unresolved;
};

/* One value of the symbols and addr_range parameters. */
struct sb_symbols {
	struct sb_list *list;
	u32 range;
	u32 serial;
	bool has_globs;
};

enum sb_outcome { SB_KEEP, SB_LEAVE_OUT, SB_NEEDS_FILE };

/* walk.c. Call with preemption off. */
enum sb_outcome sb_walk_places(struct sb_capture *cap, struct sb_space *space,
			       const struct sb_request *request);

/* places.c */
extern atomic64_t sb_unresolved;	/* calls with a place that got no name for lack of data */
extern atomic64_t sb_undecided;		/* calls that await a reader's verdict */

bool sb_capture_places(struct sb_capture *cap, struct sb_call *call, struct pt_regs *regs,
		       bool name_futexes, bool filter);
void sb_capture_futex_mappings(struct sb_capture *cap);
int sb_resolve_places(struct sb_capture *cap, bool *unresolved);
const struct sb_mapping *sb_recorded_mapping(const struct sb_view *view, u64 address, bool is_code);

/* filter/symbols.c */
const struct sb_symbols *sb_symbols_find(u32 serial);
void sb_symbols_exit(void);
size_t sb_symbols_judge(const struct sb_symbols *symbols, const struct sb_place *place,
			struct sb_verdict *verdict);

#endif
